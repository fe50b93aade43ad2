// Package terminal keeps the control characters in a user's text, which a terminal would obey, from reaching one.
package terminal

import (
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Is reports whether w is a terminal.
func Is(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Guard is w itself, so that a file or a pipe loses nothing, unless w is a terminal. Then it writes what is Printable.
func Guard(w io.Writer) io.Writer {
	if !Is(w) {
		return w
	}
	return transform.NewWriter(w, runes.Map(printable))
}

// Printable has U+FFFD for each control character but the line feed, and for each byte that is not UTF-8.
func Printable(text string) string { return strings.Map(printable, text) }

func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\n' {
		return unicode.ReplacementChar
	}
	return r
}
