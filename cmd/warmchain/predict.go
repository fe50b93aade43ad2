package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/answer/predict"
)

type predictFlags struct {
	data           warmchain.Table
	options        warmchain.PredictOptions
	quantiles, out string
	above          []string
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
  warmchain predict run new.csv --quantiles 0.025,0.975 --out predictions.csv`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1]) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Keep, "keep", nil, "input `columns` to copy to the output")
	flags.StringVar(&f.quantiles, "quantiles", "0.05,0.5,0.95", "`levels` between 0 and 1, or none")
	flags.IntVar(&f.options.Samples, "samples", 0, "add the network's mean under this `number` of draws")
	flags.StringArrayVar(&f.above, "above", nil, "add the probability that the outcome is more than each of these `values`")
	flags.IntVar(&f.options.Simulate, "simulate", 0, "add this `number` of simulated outcomes; each column sums to one simulated total")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "the `seed` of the simulated outcomes")
	addThresholdFlag(cmd, &f.options.Threshold)
	addOutFlag(cmd, &f.out)
	addTableFlags(cmd, &f.data, &f.options.Threads)
	return cmd
}

func (f *predictFlags) run(cmd *cobra.Command, modelPath, dataPath string) (err error) {
	if f.options.Quantiles, err = predict.ParseQuantiles(f.quantiles); err != nil {
		return err
	}
	if f.options.Above, err = predict.ParseAbove(strings.Join(f.above, ",")); err != nil {
		return err
	}
	model, err := openModel(cmd, modelPath)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("quantiles") && len(model.Describe().Classes) > 0 {
		notify(cmd, "note: --quantiles has no effect, as the model is a classifier")
	}
	return writeAnswer(cmd, f.out, []string{modelPath, dataPath}, func(w io.Writer) error {
		return model.PredictCSV(cmd.Context(), w, tableAt(cmd, dataPath, f.data), f.options)
	})
}

func addThresholdFlag(cmd *cobra.Command, threshold **float64) {
	cmd.Flags().Var(optional(threshold, parseFloat), "threshold", "with two classes, give the rarer as the label from this `probability` on")
}
