package main

import (
	"bytes"
	"fmt"
	"math"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

const demoRows = 600

func newDemoCommand() *cobra.Command {
	options := warmchain.Options{Data: "the demo table", Target: "output", Effort: 0.3}
	var json bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run the whole job on generated data, in seconds",
		Long: `Demo makes up a solar farm's hourly output, which is noisier under cloud, fits it, and predicts
a few hours whose true mean and noise are known.`,
		Example: `  warmchain demo
  warmchain demo --out demo-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.DataReader = demoTable()
			display := attachDisplay(cmd, &options.Execution)
			model, result, err := warmchain.FitModel(cmd.Context(), options)
			display.close()
			if err != nil {
				return withResumeHint(err)
			}
			if err := printResult(cmd, result, json); err != nil || json {
				return err
			}
			return printDemoPredictions(cmd, model)
		},
	}
	cmd.Flags().StringVar(&options.Out, "out", "", "keep the run in this `folder`")
	cmd.Flags().BoolVar(&options.Force, "force", false, "replace the run that is at --out")
	cmd.Flags().Uint64Var(&options.Seed, "seed", 0, "the `seed` of the split and of every draw")
	addThreadsFlag(cmd, &options.Threads)
	addJSONFlag(cmd, &json)
	return cmd
}

// solarOutput is the truth behind the demo.
func solarOutput(hour, cloud float64, panel string) (mean, sd float64) {
	sun := math.Sin(math.Pi * (hour - 5) / 14)
	if panel == "fixed" {
		sun *= sun
	}
	return 20 + 100*sun*(1-0.7*cloud), 2 + 8*sun*cloud
}

func demoTable() *bytes.Buffer {
	rng := random.New(0, "demo")
	table := bytes.NewBufferString("hour,cloud,panel,output\n")
	for range demoRows {
		hour, cloud, panel := 5+14*rng.Float64(), rng.Float64(), []string{"fixed", "tracking"}[rng.IntN(2)]
		mean, sd := solarOutput(hour, cloud, panel)
		fmt.Fprintf(table, "%.2f,%.2f,%s,%.1f\n", hour, cloud, panel, mean+sd*rng.NormFloat64())
	}
	return table
}

func printDemoPredictions(cmd *cobra.Command, model *warmchain.Model) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nhour\tcloud\tpanel\tpredicted\ttrue\t")
	for _, at := range []struct {
		hour, cloud float64
		panel       string
	}{{7, 0.1, "fixed"}, {7, 0.1, "tracking"}, {12, 0.1, "fixed"}, {12, 0.9, "fixed"}} {
		row := warmchain.Row{"hour": at.hour, "cloud": at.cloud, "panel": at.panel}
		predictions, err := model.Predict(cmd.Context(), []warmchain.Row{row}, warmchain.PredictOptions{})
		if err != nil {
			return err
		}
		mean, sd := solarOutput(at.hour, at.cloud, at.panel)
		fmt.Fprintf(table, "%g\t%g\t%s\t%.1f ± %.1f\t%.1f ± %.1f\t\n", at.hour, at.cloud, at.panel, predictions[0].Mean, predictions[0].SD, mean, sd)
	}
	return table.Flush()
}
