package main

import (
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newSuggestCommand() *cobra.Command {
	var pool warmchain.Table
	var options warmchain.SuggestOptions
	var out string
	var json bool
	cmd := &cobra.Command{
		Use:   "suggest MODEL POOL",
		Short: "Choose the rows to label next, to learn most or to find the best outcome",
		Long: `Write a batch of the pool's rows as CSV, best first, with each one's line and score.
MODEL is a run folder or a model file. POOL is a path, or - for standard input.`,
		Example: `  warmchain suggest run unlabelled.csv --count 20
  warmchain suggest run recipes.csv --count 5 --goal max`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := openModel(cmd, args[0])
			if err != nil {
				return err
			}
			return writeAnswer(cmd, out, args, func(w io.Writer) error {
				if !json {
					return model.SuggestCSV(cmd.Context(), w, tableAt(cmd, args[1], pool), options)
				}
				batch, err := model.Suggest(cmd.Context(), tableAt(cmd, args[1], pool), options)
				if err != nil {
					return err
				}
				return writeJSON(w, map[string]any{"suggestions": batch})
			})
		},
	}
	cmd.Flags().Var(parsed(&options.Count, positive(strconv.Atoi)), "count", "`number` of rows (default 10)")
	addChoice(cmd, &options.Goal, "goal", "(default: learn)", "learn", "max", "min")
	cmd.Flags().StringVar(&options.Class, "class", "", "the `class` whose probability max and min are about (default: the rarer of two)")
	addOutFlag(cmd, &out)
	addJSONFlag(cmd, &json)
	addTableFlags(cmd, &pool, &options.Threads)
	return cmd
}
