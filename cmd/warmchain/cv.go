package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/plain"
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
	flags, strict := addFitFlags(cmd), addStrictFlag(cmd, "the verdict on every fold")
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
			return cmp.Or(printJSON(cmd, cv), strict.check(cv.Verdict))
		}
		return cmp.Or(printCrossValidation(cmd, cv), printFoldVerdicts(cmd.OutOrStdout(), cv), strict.check(cv.Verdict))
	}
	return cmd
}

func printCrossValidation(cmd *cobra.Command, cv *warmchain.CrossValidation) error {
	means := []map[string]float64{cv.Constant, cv.Linear, cv.Ensemble, cv.Test}
	standardErrors := []map[string]float64{cv.ConstantSE, cv.LinearSE, cv.EnsembleSE, cv.TestSE}
	corner := fmt.Sprintf("%d folds, mean ± s.e.", len(cv.Folds))
	return printComparison(cmd.OutOrStdout(), corner, cv.Folds[0].Test, func(model int, column scoreColumn) (string, bool) {
		mean, defined := means[model][column.key]
		if !defined {
			return "-", len(means[model]) > 0
		}
		return plain.Number(mean) + " ± " + plain.Rough(standardErrors[model][column.key]), true
	})
}

func printFoldVerdicts(w io.Writer, cv *warmchain.CrossValidation) error {
	var verdicts, details, advice []string
	for fold, result := range cv.Folds {
		verdicts = append(verdicts, result.Verdict)
		for _, finding := range result.Findings {
			details = append(details, fmt.Sprintf("  - Fold %d: %s\n", fold+1, finding))
		}
		if result.Verdict != "ok" && !slices.Contains(advice, result.Advice+"\n") {
			advice = append(advice, result.Advice+"\n")
		}
	}
	_, err := fmt.Fprintf(w, "\nVerdict: %s. By fold: %s.\n%s", cv.Verdict, strings.Join(verdicts, ", "), strings.Join(append(details, advice...), ""))
	return err
}
