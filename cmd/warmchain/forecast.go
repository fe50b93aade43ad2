package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain/internal/base/fault"
)

func newForecastCommand() *cobra.Command {
	var f predictFlags
	var horizon int
	cmd := &cobra.Command{
		Use:   "forecast MODEL --horizon N",
		Short: "Predict the next steps of each series",
		Long: `Predict the next steps after the last time of training, series by series, as predict's CSV after the time and series columns.
The steps follow the training rows' calendar. If the model needs other columns, give their future values to predict.`,
		Example: `  warmchain forecast run --horizon 12
  warmchain forecast run --horizon 28 --quantiles 0.1,0.9 --simulate 1000 --out next.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("horizon") {
				return fault.Input("{horizon} is needed: give the number of steps to look ahead")
			}
			model, err := f.open(cmd, args[0])
			if err != nil {
				return err
			}
			err = writeAnswer(cmd, f.out, args, func(w io.Writer) error { return model.ForecastCSV(cmd.Context(), w, horizon, f.options) })
			if about := model.Describe(); err == nil && about.Group != "" && about.Series != nil && !slices.Contains(about.Series, about.Group) {
				notify(cmd, "note: each row is of a new group: for one that the model knows, give predict a table with the column %q", about.Group)
			}
			return err
		},
	}
	cmd.Flags().IntVar(&horizon, "horizon", 0, "the `number` of steps to look ahead")
	f.addOutputFlags(cmd)
	addThreadsFlag(cmd, &f.options.Threads)
	return cmd
}
