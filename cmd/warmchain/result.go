package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

// scoreColumn is one column of a table of scores.
type scoreColumn struct {
	heading string
	key     string // in JSON
	value   func(*warmchain.Scores) float64
}

func scoreColumns(like *warmchain.Scores) []scoreColumn {
	lppd := scoreColumn{"LPPD", "lppd", func(s *warmchain.Scores) float64 { return s.LPPD }}
	if like.Lifetimes {
		return []scoreColumn{
			{"concordance", "concordance", func(s *warmchain.Scores) float64 { return s.Concordance }},
			{"integrated Brier", "integrated_brier", func(s *warmchain.Scores) float64 { return s.IntegratedBrier }},
			lppd,
		}
	}
	if like.Classification {
		return []scoreColumn{
			{"accuracy", "accuracy", func(s *warmchain.Scores) float64 { return s.Accuracy }},
			{"AUC", "auc", func(s *warmchain.Scores) float64 { return s.AUC }},
			{"avg. precision", "average_precision", func(s *warmchain.Scores) float64 { return s.AveragePrecision }},
			lppd,
			{"Brier", "brier", func(s *warmchain.Scores) float64 { return s.Brier }},
			{"ECE", "ece", func(s *warmchain.Scores) float64 { return s.ECE }},
		}
	}
	return []scoreColumn{
		{"MAE", "mae", func(s *warmchain.Scores) float64 { return s.MAE }},
		{"RMSE", "rmse", func(s *warmchain.Scores) float64 { return s.RMSE }},
		{"R²", "r2", func(s *warmchain.Scores) float64 { return s.R2 }},
		{"90% coverage", "coverage90", func(s *warmchain.Scores) float64 { return s.Coverage90 }},
		{"CRPS", "crps", func(s *warmchain.Scores) float64 { return s.CRPS }},
		lppd,
		{"LPPD (std.)", "lppd_standardized", func(s *warmchain.Scores) float64 { return s.LPPDStandardized }},
	}
}

// comparedModels are the rows of a table of scores.
var comparedModels = []string{"constant baseline", "linear baseline", "ensemble, before sampling", "posterior"}

// printComparison prints a row for each of comparedModels that has cells.
func printComparison(w io.Writer, corner string, like *warmchain.Scores, cell func(model int, column scoreColumn) (text string, ok bool)) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	row := []string{corner}
	for _, column := range scoreColumns(like) {
		row = append(row, column.heading)
	}
	fmt.Fprintln(table, strings.Join(row, "\t"))
	for model, name := range comparedModels {
		row = []string{name}
		for _, column := range scoreColumns(like) {
			if text, ok := cell(model, column); ok {
				row = append(row, text)
			}
		}
		if len(row) > 1 {
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
	}
	return table.Flush()
}

func printResult(cmd *cobra.Command, result *warmchain.Result, json bool) error {
	if json {
		return printJSON(cmd, result)
	}
	var text strings.Builder
	fmt.Fprintln(&text, terminal.Printable(strings.Join(result.Opening, "\n")))
	if result.Test != nil {
		scores := []*warmchain.Scores{result.Constant, result.Linear, result.Ensemble, result.Test}
		corner := plain.Count(result.Rows.Test, "test row")
		text.WriteString("\n")
		_ = printComparison(&text, corner, result.Test, func(model int, column scoreColumn) (string, bool) {
			if scores[model] == nil {
				return "", false
			}
			return plain.Number(column.value(scores[model])), true
		})
	}
	seconds := result.Seconds
	fmt.Fprintf(&text, "\n%.1f s: search %.1f, candidates %.1f, sampling %.1f (%d %s chains, %s gradients). The model keeps %s.\n",
		seconds.Total, seconds.Search, seconds.Candidates, seconds.Sampling, result.Chains, result.Sampler,
		plain.Whole(result.Gradients), plain.Count(result.ModelDraws, "draw"))
	if result.LikelihoodReason != "" {
		fmt.Fprintf(&text, "Likelihood: %s, since %s.\n", result.Likelihood, result.LikelihoodReason)
	}
	fmt.Fprintf(&text, "Verdict: %s. %s\n", result.Verdict, result.Summary)
	for _, finding := range result.Findings {
		if !strings.Contains(result.Summary, finding) {
			fmt.Fprintf(&text, "  - %s\n", finding)
		}
	}
	if result.Verdict != "ok" {
		fmt.Fprintln(&text, result.Advice)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text.String())
	return err
}
