package fault

import (
	"fmt"
	"strings"
)

// Option names an option as the command's flag does, without the dashes.
type Option string

// String is the flag.
func (o Option) String() string { return "--" + string(o) }

// A Phrase is words of our own, in which {val-size} stands for that Option. A user's text is never made one.
type Phrase string

// String has flags for the options.
func (p Phrase) String() string { return p.spell(Option.String) }

func (p Phrase) spell(name func(Option) string) string {
	var text strings.Builder
	for rest := string(p); ; {
		before, opened, _ := strings.Cut(rest, "{")
		option, after, closed := strings.Cut(opened, "}")
		if !closed {
			return text.String() + rest
		}
		if option == "" || strings.Trim(option, "abcdefghijklmnopqrstuvwxyz-") != "" { // braces of another kind, as in JSON
			text.WriteString(before + "{")
			rest = opened
			continue
		}
		text.WriteString(before + name(Option(option)))
		rest = after
	}
}

// Spell is err's message, with each option as a front end names it.
func Spell(err error, name func(Option) string) string {
	var causes []error
	switch e := err.(type) { //nolint:errorlint // each layer words itself
	case *inputError:
		args := make([]any, len(e.args))
		for i, arg := range e.args {
			switch arg := arg.(type) {
			case Option:
				args[i] = name(arg)
			case Phrase:
				args[i] = arg.spell(name)
			case error:
				args[i] = worded(Spell(arg, name))
			default:
				args[i] = arg
			}
		}
		return fmt.Errorf(e.format.spell(name), args...).Error()
	case interface{ Unwrap() error }:
		causes = []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = e.Unwrap()
	}
	// A plain wrapper quotes its causes, and has no option of its own.
	text := err.Error()
	for _, cause := range causes {
		if cause != nil {
			text = strings.Replace(text, cause.Error(), Spell(cause, name), 1)
		}
	}
	return text
}

type worded string

func (w worded) Error() string { return string(w) }
