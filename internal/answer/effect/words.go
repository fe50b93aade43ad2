package effect

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

// poorOverlap is the share of the rows without overlap from which the mean effect gets a warning.
const poorOverlap = 0.1

var comparisons = map[string]string{
	treatment.WithinGroups: "Rows are compared within their groups, so nothing that is constant in a group can mislead.",
	treatment.BetweenGroups: "Whole groups or series are compared, so those that were treated must not differ from the rest in any other way that " +
		"the columns do not show. The interval counts groups, and not rows.",
	treatment.NearbyTimes: "Rows are compared with those near them in time, so slow drift cannot mislead. The effect must not carry over to later rows.",
	treatment.Changes:     "Changes within each series or group are compared with the others' at the same time. Untreated, they must have moved in parallel.",
}

func (r *Request) assumptions() []string {
	name, target := r.name(), cell.Quote(r.schema.Target)
	assumes := []string{
		fmt.Sprintf("Either %s was assigned at random, or all that bears on both it and %s is among the model's columns. No table can show that.", name, target),
		fmt.Sprintf("None of those columns is itself changed by %s. Leave out any that was measured after it.", name),
		"One row's treatment does not change another row's outcome.",
	}
	if words := comparisons[r.adjustment.Comparison]; words != "" {
		assumes = append(assumes, words)
	}
	if horizon := r.adjustment.Horizon; horizon > 0 {
		assumes = append(assumes, fmt.Sprintf("The effect is on the part of %s up to %s, past which too few rows were watched. "+
			"Among rows of one treatment, when a row was cut short must say nothing of how long it would have lasted.", target, cell.FormatNumber(horizon)))
	}
	return assumes
}

func (r *Request) warnings(overall []Estimate) []string {
	warnings := []string{}
	if len(r.adjustment.Corrections) == 0 {
		warnings = append(warnings, fmt.Sprintf("too few groups, series or stretches of time differ in %s to tell its effect from their own differences and drift, "+
			"so this estimate is the network's alone: it may be shrunk, and its interval too narrow", r.name()))
	}
	worst := slices.MaxFunc(overall, func(a, b Estimate) int { return a.NoOverlap - b.NoOverlap })
	if share := float64(worst.NoOverlap) / float64(worst.Rows); share >= poorOverlap {
		warnings = append(warnings, fmt.Sprintf("the treatments do not overlap for %s of the rows, whose effect is therefore carried over from the others", plain.Percent(share)))
	}
	return warnings
}

// Contrast says in a few words what is compared with what.
func (e Estimate) Contrast() string {
	if e.Level == "" {
		return "one unit more"
	}
	return e.Level + " against " + e.Against
}

// WriteCSV writes each row's effects, in order, for a request that asked for them. It returns the answer about all the rows.
func (r *Request) WriteCSV(ctx context.Context, out io.Writer, data *predict.Encoded) (*Effects, error) {
	var names []string
	for _, arm := range r.arms[1:] {
		for _, output := range r.outputs {
			var suffix string
			if len(r.arms) > 2 {
				suffix = "_" + arm.Label
			}
			if len(r.outputs) > 1 {
				suffix += "_" + r.schema.Classes[output]
			}
			names = append(names, "effect"+suffix, "low"+suffix, "high"+suffix)
		}
	}
	line := predict.Header(data.Kept, append(names, predict.FlagsColumn))
	return r.over(ctx, data, func(row int, own []Estimate) error {
		line = predict.AppendTexts(line, data.Records[row].Fields...)
		var flag string
		for _, e := range own {
			if line = predict.AppendNumbers(line, e.Value, e.Low, e.High); e.NoOverlap > 0 {
				flag = "no_overlap"
			}
		}
		_, err := out.Write(predict.EndLine(predict.AppendTexts(line, flag)))
		line = line[:0]
		return err
	})
}
