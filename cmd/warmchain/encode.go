package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newEncodeCommand() *cobra.Command {
	var data warmchain.Table
	var out string
	cmd := &cobra.Command{
		Use:   "encode MODEL DATA",
		Short: "Write the rows of a table as the input of a model's ONNX graph",
		Long: `Write one CSV row for each row of a table: its features, its exposure if the model has one, and its flags.
MODEL is a run folder, a model file, or an exported file whose name ends in .onnx. DATA is a path, or - for standard input.`,
		Example: "  warmchain encode houses.onnx new.csv --out features.csv",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return writeAnswer(cmd, out, args, func(w io.Writer) error {
				return warmchain.EncodeCSV(cmd.Context(), w, args[0], tableAt(cmd, args[1], data))
			})
		},
	}
	addOutFlag(cmd, &out)
	addChoice(cmd, &data.DateOrder, "date-order", "for dates that could be either (default: as in training)", "dmy", "mdy")
	addReadFlags(cmd, &data.Read)
	return cmd
}
