package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/plain"
)

func newCVCommand() *cobra.Command {
	var folds int
	cmd := &cobra.Command{
		Use:   "cv DATA --target COL --folds K",
		Short: "Cross-validate: scores with standard errors",
		Long: `Cv fits once for each fold, with that fold as the test rows, and takes the flags of fit.
--budget is for all the folds together. The runs are kept only if --out is given.`,
		Example: "  warmchain cv houses.csv --target price --folds 5",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().IntVar(&folds, "folds", 5, "`number` of folds")
	flags := addFitFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.resolve(cmd, args[0])
		if err != nil {
			return err
		}
		display := attachDisplay(cmd, &options.Execution)
		cv, err := warmchain.CrossValidate(cmd.Context(), options, folds)
		display.close()
		switch {
		case err != nil:
			return err
		case flags.json:
			return printJSON(cmd, cv)
		}
		return printCrossValidation(cmd, cv)
	}
	return cmd
}

func printCrossValidation(cmd *cobra.Command, cv *warmchain.CrossValidation) error {
	for fold, result := range cv.Folds {
		if result.Verdict != "ok" {
			notify(cmd, "warning: the verdict on fold %d is %s. %s", fold+1, result.Verdict, result.Summary)
		}
	}
	means := []map[string]float64{cv.Constant, cv.Linear, cv.Ensemble, cv.Test}
	standardErrors := []map[string]float64{cv.ConstantSE, cv.LinearSE, cv.EnsembleSE, cv.TestSE}
	corner := fmt.Sprintf("%d folds, mean ± s.e.", len(cv.Folds))
	return printComparison(cmd.OutOrStdout(), corner, cv.Task, func(model int, column scoreColumn) (string, bool) {
		mean, defined := means[model][column.key]
		if !defined {
			return "-", len(means[model]) > 0
		}
		return plain.Number(mean) + " ± " + plain.Rough(standardErrors[model][column.key]), true
	})
}
