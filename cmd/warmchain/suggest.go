package main

import (
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/answer/suggest"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

func newSuggestCommand() *cobra.Command {
	var pool warmchain.Table
	options := warmchain.SuggestOptions{Within: new(warmchain.Limits)}
	var out string
	var json bool
	cmd := &cobra.Command{
		Use:   "suggest MODEL [POOL]",
		Short: "Choose the rows to label next, to learn most or to find the best outcome",
		Long: `Write a batch of the pool's rows as CSV, best first, with each one's line, score and prediction.
With no pool, write settings to try. A column with no --range then varies as it did in training.
MODEL is a run folder or a model file. POOL is a path, or - for standard input.`,
		Example: `  warmchain suggest run unlabelled.csv --count 20
  warmchain suggest run recipes.csv --count 5 --goal max
  warmchain suggest run --goal max --range water=140:200 --range age=28 --where 'cement+slag<=500'`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := openModel(cmd, args[0])
			if err != nil {
				return err
			}
			return writeAnswer(cmd, out, args, func(w io.Writer) error {
				if len(args) == 1 {
					return writeSettings(cmd, w, model, options, json)
				}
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
	cmd.Flags().StringArrayVar(&options.Within.Ranges, "range", nil, "keep a column within `COL=LOW:HIGH`, or LOW:HIGH:STEP, one value, or labels A|B; may be repeated")
	cmd.Flags().StringArrayVar(&options.Within.Where, "where", nil, "keep a linear `rule` such as a+2*b<=500; may be repeated")
	addOutFlag(cmd, &out)
	addJSONFlag(cmd, &json)
	addTableFlags(cmd, &pool, &options.Threads)
	return cmd
}

func writeSettings(cmd *cobra.Command, w io.Writer, model *warmchain.Model, options warmchain.SuggestOptions, json bool) error {
	batch, notes, err := model.SuggestSettings(cmd.Context(), options)
	if err != nil {
		return err
	}
	for _, note := range notes {
		notify(cmd, "note: %s", note)
	}
	if json {
		return writeJSON(w, map[string]any{"suggestions": batch})
	}
	return suggest.WriteSettings(terminal.Guard(w), model.Describe().Columns, batch)
}
