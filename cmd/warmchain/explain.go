package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

func newExplainCommand() *cobra.Command {
	var data warmchain.Table
	var options warmchain.ExplainOptions
	var background, out string
	var json bool
	cmd := &cobra.Command{
		Use:   "explain MODEL DATA",
		Short: "Say what each column adds to each row's prediction, or which columns matter most",
		Long: `Write one CSV row for each row of a table: a baseline, and each column's effect, which add up to the mean.
With --json, rank the columns by the size of their effects instead.
MODEL is a run folder or a model file. DATA is a path, or - for standard input.`,
		Example: `  warmchain explain run new.csv --keep id
  warmchain explain run houses.csv --json
  warmchain explain model.wcm new.csv --background houses.csv`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := openModel(cmd, args[0])
			if err != nil {
				return err
			}
			if background == "-" && args[1] == "-" {
				return fault.Input("{background} and DATA cannot both be standard input: save one as a file")
			}
			if background != "" {
				options.Background, args = new(tableAt(cmd, background, data)), append(args, background)
			}
			notify(cmd, "note: %s", explainCaveat(model.Describe().Treatment))
			return writeAnswer(cmd, out, args, func(w io.Writer) error {
				if !json {
					return model.ExplainCSV(cmd.Context(), w, tableAt(cmd, args[1], data), options)
				}
				ranking, err := model.Importance(cmd.Context(), tableAt(cmd, args[1], data), options)
				if err != nil {
					return err
				}
				return writeJSON(w, ranking)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Keep, "keep", nil, "input `columns` to copy to the output")
	flags.StringVar(&background, "background", "", "a `table` of rows to compare with (default: a run's training rows)")
	flags.StringVar(&options.Class, "class", "", "explain the probability of this `class` (default: the rarer of two, or each row's label)")
	flags.Var(parsed(&options.Effort, positive(parseFloat)), "effort", "a `factor` on the work; 4 halves the sampling error (default 1)")
	addOutFlag(cmd, &out)
	addJSONFlag(cmd, &json)
	addTableFlags(cmd, &data, &options.Threads)
	return cmd
}

func explainCaveat(treatment string) string {
	const caveat = "these effects describe the model's predictions, and do not estimate what changing a column would do: "
	if treatment != "" {
		return caveat + "warmchain effect does, for " + cell.Quote(treatment)
	}
	return caveat + "for that, fit with --treatment and ask warmchain effect"
}
