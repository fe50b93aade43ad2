// Package fault marks the errors that a user can put right by changing the input, and carries the options that they are about.
package fault

import (
	"errors"
	"fmt"
)

// ErrInput matches, through errors.Is, every error made by Input.
var ErrInput = errors.New("bad input")

// phrased keeps its parts, so that each front end can word it.
type phrased struct {
	error
	format Phrase
	args   []any
	input  bool
}

func (e *phrased) Unwrap() error        { return e.error }
func (e *phrased) Is(target error) bool { return e.input && target == ErrInput }

// Errorf is fmt.Errorf with a format that names options, as any Phrase does.
// Arguments that are an Option, a Phrase or an error keep their options.
func Errorf(format string, args ...any) error { return newPhrased(false, format, args...) }

// Input is Errorf for an error that a file or an option caused.
func Input(format string, args ...any) error { return newPhrased(true, format, args...) }

func newPhrased(input bool, format string, args ...any) error {
	if false {
		_ = fmt.Errorf(format, args...) // which has vet check every caller's format
	}
	return &phrased{fmt.Errorf(Phrase(format).String(), args...), Phrase(format), args, input}
}

// IsInput reports whether err, or an error that it wraps, came from Input.
func IsInput(err error) bool { return errors.Is(err, ErrInput) }
