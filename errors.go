package warmchain

import "github.com/warmchain/warmchain/internal/fault"

// ErrBadInput matches, through errors.Is, every error that a change of file or option would put right.
var ErrBadInput = fault.ErrInput
