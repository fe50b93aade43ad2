package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// printJSON writes the one object that --json promises.
func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// notices is where progress, notes and warnings go: standard error, unless --quiet is set.
func notices(cmd *cobra.Command) io.Writer {
	if quiet, _ := cmd.Flags().GetBool("quiet"); quiet {
		return io.Discard
	}
	return cmd.ErrOrStderr()
}

// notify writes one line to notices.
func notify(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(notices(cmd), printable(fmt.Sprintf(format, args...)))
}

// printable keeps control characters in users' text from reaching a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
