package fault

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Option names an option as the command's flag does, without the dashes. A value may follow a space,
// as in "task classification", for a front end that has one word for both.
type Option string

// String is the flag.
func (o Option) String() string { return "--" + string(o) }

// A Spelling is a front end's name for an option, or "" where the flag has to do.
type Spelling func(Option) string

// Names is the Spelling of a table, which may be nil.
func Names(table map[Option]string) Spelling { return func(o Option) string { return table[o] } }

func (s Spelling) of(o Option) string {
	if name, value, has := strings.Cut(string(o), " "); has && s(o) == "" {
		return s.of(Option(name)) + " " + value
	}
	return cmp.Or(s(o), o.String())
}

// A Phrase is words of our own, in which {val-size} stands for that Option. A user's text is never made one.
type Phrase string

// String has flags for the options.
func (p Phrase) String() string { return p.spell(Option.String) }

func (p Phrase) spell(name func(Option) string) string {
	pieces := strings.Split(string(p), "{")
	for i, piece := range pieces[1:] {
		pieces[i+1] = "{" + piece // braces of another kind, as in JSON
		if option, after, closed := strings.Cut(piece, "}"); closed && option != "" && option[0] != ' ' && strings.Trim(option, "abcdefghijklmnopqrstuvwxyz- ") == "" {
			pieces[i+1] = name(Option(option)) + after
		}
	}
	return strings.Join(pieces, "")
}

// Spell is err's message, with each option as a front end names it.
func Spell(err error, spelling Spelling) string {
	var causes []error
	switch e := err.(type) { //nolint:errorlint // each layer words itself
	case *phrased:
		return e.spell(spelling)
	case *spelled:
		return Spell(e.cause, spelling)
	case interface{ Unwrap() error }:
		causes = []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = e.Unwrap()
	}
	// A plain wrapper quotes its causes, and has no option of its own.
	text := err.Error()
	for _, cause := range causes {
		if cause != nil {
			text = strings.Replace(text, cause.Error(), Spell(cause, spelling), 1)
		}
	}
	return text
}

func (e *phrased) spell(spelling Spelling) string {
	args := make([]any, len(e.args))
	for i, arg := range e.args {
		switch arg := arg.(type) {
		case Option:
			args[i] = spelling.of(arg)
		case Phrase:
			args[i] = arg.spell(spelling.of)
		case error:
			args[i] = errors.New(Spell(arg, spelling))
		default:
			args[i] = arg
		}
	}
	format := e.format.spell(func(o Option) string { return strings.ReplaceAll(spelling.of(o), "%", "%%") })
	return fmt.Errorf(format, args...).Error()
}

// Spelled is err with the message that Spell gives, and can be spelled again. An error with nothing to spell,
// nil included, stays itself.
func Spelled(err error, spelling Spelling) error {
	if err == nil {
		return nil
	}
	if text := Spell(err, spelling); text != err.Error() {
		return &spelled{text, err}
	}
	return err
}

type spelled struct {
	text  string
	cause error
}

func (e *spelled) Error() string { return e.text }
func (e *spelled) Unwrap() error { return e.cause }
