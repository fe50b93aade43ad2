// Package fault marks the errors that a user can put right by changing the input.
package fault

import (
	"errors"
	"fmt"
)

// ErrInput matches, through errors.Is, every error made by Input.
var ErrInput = errors.New("bad input")

type inputError struct{ error }

func (e inputError) Unwrap() error        { return e.error }
func (e inputError) Is(target error) bool { return target == ErrInput }

// Input formats an error, as fmt.Errorf does, and marks it as caused by a file, flag or option.
func Input(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

// IsInput reports whether err, or an error that it wraps, came from Input.
func IsInput(err error) bool { return errors.Is(err, ErrInput) }
