package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/answer/opening"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

func newEvaluateCommand() *cobra.Command {
	var data warmchain.Table
	var options warmchain.AssessOptions
	var json bool
	cmd := &cobra.Command{
		Use:   "evaluate MODEL DATA",
		Short: "Score a model on labelled rows, and show where it fails",
		Long: `Score a model on the rows of a table that have a target.
MODEL is a run folder or a model file. DATA is a path, or - for standard input.`,
		Example: `  warmchain evaluate run held-out.csv
  warmchain evaluate run held-out.csv --by region --worst 10 --keep id
  warmchain evaluate model.wcm held-out.csv --json`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := openModel(cmd, args[0])
			if err != nil {
				return err
			}
			evaluation, err := model.Assess(cmd.Context(), tableAt(cmd, args[1], data), options)
			if err != nil {
				return err
			}
			if json {
				return printJSON(cmd, evaluation)
			}
			return printEvaluation(cmd.OutOrStdout(), evaluation, options.By)
		},
	}
	cmd.Flags().StringVar(&options.By, "by", "", "also score the rows of each value of this `column`, or of each band of a number")
	cmd.Flags().IntVar(&options.Worst, "worst", 0, "list this `number` of the rows that were predicted worst")
	cmd.Flags().StringSliceVar(&options.Keep, "keep", nil, "input `columns` to show with the worst rows")
	addThresholdFlag(cmd, &options.Threshold)
	addJSONFlag(cmd, &json)
	addTableFlags(cmd, &data, &options.Threads)
	return cmd
}

func printEvaluation(w io.Writer, e *warmchain.Evaluation, by string) error {
	var text strings.Builder
	if e.Class != "" && !math.IsNaN(e.Scores.AUC) {
		fmt.Fprintf(&text, "%s\n\n", terminal.Printable(strings.Join(opening.RareClass(e.Class, &e.Scores), "\n")))
	}
	writeTable(&text, scoreLines(&e.Scores, &e.Constant))
	if len(e.Groups) > 0 {
		text.WriteString("\n")
		writeTable(&text, groupLines(by, e.Groups))
	}
	if len(e.Worst) > 0 {
		text.WriteString("\nThe worst rows:\n")
		writeTable(&text, worstLines(e.Worst))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func scoreLines(s, constant *warmchain.Scores) [][]string {
	lines := [][]string{{"rows", plain.Whole(s.Rows), "scored"}}
	line := func(key string, value float64, meaning string) {
		lines = append(lines, []string{key, plain.Number(value), meaning})
	}
	const guess = "  the same for a guess that reads no column"
	if s.Lifetimes {
		line("events", s.Events, "rows whose event was seen; the others were cut short")
		line("concordance", s.Concordance, "chance of telling which of two rows lasts longer; 0.5 is a guess")
		line("integrated_brier", s.IntegratedBrier, "squared error of the chances of survival; lower is better")
		line("constant_integrated_brier", constant.IntegratedBrier, guess)
		line("lppd", s.LPPD, "mean log density, or log chance of lasting so long; higher is better")
		return lines
	}
	if s.Classification {
		line("accuracy", s.Accuracy, "share of labels that are right")
		line("constant_accuracy", constant.Accuracy, guess)
		line("auc", s.AUC, "chance of ranking a row of the class above another; 0.5 is a guess")
		line("average_precision", s.AveragePrecision, "share that is of the class among the top-ranked rows, on average")
		line("base_rate", s.BaseRate, "share that is of the class among all rows")
		line("precision", s.Precision, "share that is of the rarer of two classes among the rows so labelled")
		line("recall", s.Recall, "share of that class's rows that are so labelled")
		line("lppd", s.LPPD, "mean log probability of the true class; higher is better")
		line("constant_lppd", constant.LPPD, guess)
		line("brier", s.Brier, "squared error of the probabilities; lower is better")
		line("constant_brier", constant.Brier, guess)
		line("ece", s.ECE, "gap between confidence and accuracy; lower is better")
		return lines
	}
	line("mae", s.MAE, "how far off a prediction is, on average")
	line("constant_mae", constant.MAE, guess)
	line("rmse", s.RMSE, "root mean squared error, in which large misses count more")
	line("constant_rmse", constant.RMSE, guess)
	line("r2", s.R2, "share of the target's variance that is accounted for")
	line("bias", s.Bias, "mean prediction less mean target: above 0 is too high")
	line("coverage90", s.Coverage90, "share of targets inside the 90% interval")
	line("coverage90_split", s.Coverage90Split, "the same, with a whole number at an end counted in part; should be near 0.9")
	line("crps", s.CRPS, "error of the whole distribution; lower is better")
	line("lppd", s.LPPD, "mean log predictive density; higher is better")
	line("lppd_standardized", s.LPPDStandardized, "lppd, with densities per training sd; probabilities stay")
	line("rmse_standardized", s.RMSEStandardized, "rmse, divided by the training sd")
	line("gaussian_nll_standardized", s.GaussianNLLStandardized, "loss of a Gaussian with the predictive mean and sd")
	return lines
}

func groupLines(by string, groups []warmchain.Group) [][]string {
	lines := [][]string{{by, "rows", "mae", "rmse", "bias", "coverage90", "lppd"}}
	if groups[0].Scores.Classification {
		lines[0] = []string{by, "rows", "accuracy", "auc", "average_precision", "base_rate", "lppd"}
	}
	if groups[0].Scores.Lifetimes {
		lines[0] = []string{by, "rows", "events", "concordance", "integrated_brier", "lppd"}
	}
	for _, group := range groups {
		s, line := group.Scores, []string{cmp.Or(group.Value, "(empty)"), plain.Whole(group.Scores.Rows)}
		values := []float64{s.MAE, s.RMSE, s.Bias, s.Coverage90, s.LPPD}
		if s.Classification {
			values = []float64{s.Accuracy, s.AUC, s.AveragePrecision, s.BaseRate, s.LPPD}
		}
		if s.Lifetimes {
			values = []float64{s.Events, s.Concordance, s.IntegratedBrier, s.LPPD}
		}
		for _, value := range values {
			line = append(line, plain.Number(value))
		}
		lines = append(lines, line)
	}
	return lines
}

func worstLines(worst []warmchain.Miss) [][]string {
	kept, own := slices.Sorted(maps.Keys(worst[0].Kept)), []string{"observed", "predicted", "off by", "90% interval"}
	if worst[0].Class != "" {
		own = []string{"observed", "its probability", "label"}
	}
	lines := [][]string{slices.Concat([]string{"line"}, kept, own)}
	for _, miss := range worst {
		line := []string{strconv.Itoa(miss.Line)}
		for _, name := range kept {
			line = append(line, miss.Kept[name])
		}
		if miss.Class != "" {
			line = append(line, miss.Class, plain.Percent(miss.Probability), miss.Label)
		} else {
			observed, off := predict.SpellMiss(miss)
			line = append(line, observed, plain.Number(miss.Predicted), off, plain.Value(miss.Low)+" to "+plain.Value(miss.High))
		}
		lines = append(lines, line)
	}
	return lines
}
