package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

// printJSON writes the one object that --json promises.
func printJSON(cmd *cobra.Command, value any) error { return writeJSON(cmd.OutOrStdout(), value) }

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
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
	fmt.Fprintln(notices(cmd), terminal.Printable(fmt.Sprintf(format, args...)))
}

// writeTable aligns lines of cells, which may hold users' text.
func writeTable(text *strings.Builder, lines [][]string) {
	table := tabwriter.NewWriter(text, 0, 0, 3, ' ', 0)
	for _, line := range lines {
		cells := make([]string, len(line))
		for i, cell := range line {
			cells[i] = terminal.Printable(strings.ReplaceAll(cell, "\n", " "))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // a Builder cannot fail
}

// printNotice labels each of the library's notices, for a command that shows no progress.
func printNotice(cmd *cobra.Command) func(warmchain.Notice) {
	return func(notice warmchain.Notice) {
		if notice.Warning {
			notify(cmd, "warning: %s", notice.Text)
		} else {
			notify(cmd, "note: %s", notice.Text)
		}
	}
}

// destination is what --out names, where - is standard output.
func destination(cmd *cobra.Command, out string) warmchain.Destination {
	if out == "-" {
		return warmchain.Destination{Writer: cmd.OutOrStdout()}
	}
	return warmchain.Destination{Out: out}
}
