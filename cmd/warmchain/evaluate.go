package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newEvaluateCommand() *cobra.Command {
	var data warmchain.Table
	var options warmchain.EvaluateOptions
	var json bool
	cmd := &cobra.Command{
		Use:   "evaluate MODEL DATA",
		Short: "Score a model on labelled rows",
		Long: `Score a model on the rows of a table that have a target.
MODEL is a run folder or a model file. DATA is a path, or - for standard input.`,
		Example: `  warmchain evaluate run held-out.csv
  warmchain evaluate model.wcm held-out.csv --json`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := openModel(cmd, args[0])
			if err != nil {
				return err
			}
			scores, err := model.Evaluate(cmd.Context(), tableAt(cmd, args[1], data), options)
			if err != nil {
				return err
			}
			if json {
				return printJSON(cmd, scores)
			}
			return printEvaluation(cmd.OutOrStdout(), scores)
		},
	}
	addJSONFlag(cmd, &json)
	addTableFlags(cmd, &data, &options.Threads)
	return cmd
}

func printEvaluation(w io.Writer, s *warmchain.Scores) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	line := func(key string, value float64, meaning string) {
		fmt.Fprintf(table, "%s\t%s\t%s\n", key, formatScore(value), meaning)
	}
	fmt.Fprintf(table, "rows\t%d\tscored\n", s.Rows)
	line("lppd", s.LPPD, "mean log predictive density; higher is better")
	if s.Classification {
		line("accuracy", s.Accuracy, "share of labels that are right")
		line("brier", s.Brier, "squared error of the probabilities; lower is better")
		line("ece", s.ECE, "gap between confidence and accuracy; lower is better")
		return table.Flush()
	}
	line("lppd_standardized", s.LPPDStandardized, "the same, with the target divided by its training sd")
	line("rmse", s.RMSE, "root mean squared error of the mean")
	line("rmse_standardized", s.RMSEStandardized, "the same, divided by the training sd")
	line("crps", s.CRPS, "error of the whole distribution; lower is better")
	line("coverage90", s.Coverage90, "share of targets inside the 90% interval")
	line("gaussian_nll_standardized", s.GaussianNLLStandardized, "loss of a Gaussian with the predictive mean and sd")
	return table.Flush()
}
