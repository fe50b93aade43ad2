package scaling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	// mostShapingRows are enough to find quantiles and the large bends of a feature's effect.
	mostShapingRows = 10_000
	// A feature has a long tail if some value lies further out than this many standard deviations.
	longTail = 4
	// smallestIndicatorSD keeps a rare level from becoming an input of great size.
	smallestIndicatorSD = 0.25
)

// Shaping is what Shaped needs beside the rows.
type Shaping struct {
	// Indicator marks the features that are 0 or 1.
	Indicator []bool
	// Target is on the network's scale. It is nil for classification, which gets no ramps.
	Target []float64
}

// Shaped improves on standard for a small network: it draws in long tails, and adds ramps where
// the target changes sharply along one feature.
func Shaped(standard Inputs, rows Rows, shaping Shaping) Inputs {
	inputs := slices.Clone(standard)
	n := min(rows.Len(), mostShapingRows)
	columns, row := make([][]float64, len(inputs)), make([]float64, len(inputs))
	var target []float64
	for i := range n {
		picked := i * rows.Len() / n
		rows.Features(picked, row)
		for feature, x := range row {
			if !shaping.Indicator[feature] {
				columns[feature] = append(columns[feature], x)
			}
		}
		if shaping.Target != nil {
			target = append(target, shaping.Target[picked])
		}
	}
	for feature := range inputs {
		if shaping.Indicator[feature] {
			inputs[feature].Scale = max(inputs[feature].Scale, smallestIndicatorSD)
		} else {
			inputs[feature] = withShortTails(inputs[feature], columns[feature])
		}
	}
	if target == nil {
		return inputs
	}
	return append(inputs, chooseRamps(inputs, columns, target)...)
}

// withShortTails scales a long-tailed feature by its central values, and makes its tails logarithmic.
func withShortTails(in Input, column []float64) Input {
	sorted := slices.Sorted(slices.Values(column))
	if max(-in.value(sorted[0]), in.value(sorted[len(sorted)-1])) <= longTail {
		return in
	}
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
	// For a normal, these quantiles are one standard deviation either side of the mean.
	if spread := quantile(0.841)/2 - quantile(0.159)/2; spread > 0 {
		in.Centre, in.Scale = quantile(0.5), math.Min(spread, in.Scale)
	}
	in.Knee = 1.5
	return in
}
