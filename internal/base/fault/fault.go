// Package fault marks the errors that a user can put right by changing the input, and carries the options that they are about.
package fault

import (
	"errors"
	"fmt"
)

// ErrInput matches, through errors.Is, every error made by Input.
var ErrInput = errors.New("bad input")

// inputError keeps its parts, so that each front end can word it.
type inputError struct {
	error
	format Phrase
	args   []any
}

func (e *inputError) Unwrap() error        { return e.error }
func (e *inputError) Is(target error) bool { return target == ErrInput }

// Input formats an error, as fmt.Errorf does, and marks it as caused by a file or an option.
// The format names options as any Phrase does. Arguments that are an Option, a Phrase or an error keep their options.
func Input(format string, args ...any) error {
	e := &inputError{format: Phrase(format), args: args}
	e.error = fmt.Errorf(Phrase(format).String(), args...)
	return e
}

// IsInput reports whether err, or an error that it wraps, came from Input.
func IsInput(err error) bool { return errors.Is(err, ErrInput) }
