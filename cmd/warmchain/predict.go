package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
)

type predictFlags struct {
	data           warmchain.Table
	options        warmchain.PredictOptions
	quantiles, out string
	above          []string
	total          bool
	by             string
}

func newPredictCommand() *cobra.Command {
	var f predictFlags
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Write one CSV row of predictions for each row of a table",
		Long: `Write one CSV row of predictions for each row of a table, in order and as the rows arrive.
MODEL is a run folder or a model file. DATA is a path, or - for standard input.`,
		Example: `  warmchain predict run new.csv --keep id
  warmchain predict run new.csv --above 250000 --simulate 1000
  warmchain predict run next-year.csv --total --by region
  warmchain predict run new.csv --quantiles 0.025,0.975 --out predictions.csv`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1]) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Keep, "keep", nil, "input `columns` to copy to the output")
	flags.BoolVar(&f.total, "total", false, "write one row, for the sum of the outcomes or the count of each class")
	flags.StringVar(&f.by, "by", "", "with --total, write a row for each value of this `column`")
	f.addOutputFlags(cmd)
	addTableFlags(cmd, &f.data, &f.options.Threads)
	return cmd
}

// addOutputFlags adds those that forecast has too.
func (f *predictFlags) addOutputFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.quantiles, "quantiles", "0.05,0.5,0.95", "`levels` between 0 and 1, or none")
	flags.IntVar(&f.options.Samples, "samples", 0, "add the network's mean under this `number` of draws")
	flags.StringArrayVar(&f.above, "above", nil, "add the probability that the outcome is more than each of these `values`")
	flags.IntVar(&f.options.Simulate, "simulate", 0, "add this `number` of simulated outcomes; each column is one possible world")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "the `seed` of the simulated outcomes")
	addThresholdFlag(cmd, &f.options.Threshold)
	addOutFlag(cmd, &f.out)
}

// open completes the options, and opens the model.
func (f *predictFlags) open(cmd *cobra.Command, path string) (model *warmchain.Model, err error) {
	if cmd.Flags().Changed("quantiles") {
		if f.options.Quantiles, err = predict.ParseQuantiles(f.quantiles); err != nil {
			return nil, err
		}
	}
	if f.options.Above, err = predict.ParseAbove(strings.Join(f.above, ",")); err != nil {
		return nil, err
	}
	if model, err = openModel(cmd, path); err == nil && f.options.Quantiles != nil && !f.total && len(model.Describe().Classes) > 0 {
		notify(cmd, "note: --quantiles has no effect, as the model is a classifier")
	}
	return model, err
}

func (f *predictFlags) checkTotal(cmd *cobra.Command) error {
	for _, name := range []fault.Option{"keep", "samples", "simulate", "threshold"} {
		if f.total && cmd.Flags().Changed(string(name)) {
			return fault.Input("%s is about single rows, so it does not go with {total}", name)
		}
	}
	return fault.Unless(f.total || !cmd.Flags().Changed("by"), "{by} goes with {total}: to copy a column to each row's prediction, use {keep}")
}

func (f *predictFlags) run(cmd *cobra.Command, modelPath, dataPath string) error {
	if err := f.checkTotal(cmd); err != nil {
		return err
	}
	model, err := f.open(cmd, modelPath)
	if err != nil {
		return err
	}
	return writeAnswer(cmd, f.out, []string{modelPath, dataPath}, func(w io.Writer) error {
		data, o := tableAt(cmd, dataPath, f.data), f.options
		if f.total {
			return model.TotalsCSV(cmd.Context(), w, data, warmchain.TotalOptions{By: f.by, Quantiles: o.Quantiles, Above: o.Above, Seed: o.Seed, Threads: o.Threads})
		}
		return model.PredictCSV(cmd.Context(), w, data, o)
	})
}

func addThresholdFlag(cmd *cobra.Command, threshold **float64) {
	cmd.Flags().Var(optional(threshold, parseFloat), "threshold", "with two classes, give the rarer as the label from this `probability` on")
}
