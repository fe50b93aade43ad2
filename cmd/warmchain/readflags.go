package main

import (
	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

// addReadFlags adds the flags that override the guesses about a table.
func addReadFlags(cmd *cobra.Command, read *warmchain.ReadOptions) {
	flags := cmd.Flags()
	flags.StringVar(&read.Format, "format", "", "csv|tsv|parquet|xlsx (default: guessed)")
	flags.StringVar(&read.Separator, "separator", "", "comma|semicolon|tab|space|pipe|none, or one character (default: guessed)")
	flags.StringVar(&read.Decimal, "decimal", "", "point|comma (default: guessed)")
	flags.StringVar(&read.Encoding, "encoding", "", "the text `encoding` (default: guessed)")
	flags.StringVar(&read.Header, "header", "", "yes|no: whether the first row has the names (default: guessed)")
	flags.StringVar(&read.Sheet, "sheet", "", "the `name` or number of a sheet")
	flags.IntVar(&read.SkipLines, "skip-lines", 0, "`number` of lines above the header (default: guessed)")
}
