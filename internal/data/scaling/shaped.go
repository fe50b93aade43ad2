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
	// A feature with more skewness than this is tried on logarithmic scales, down to one whose bend
	// is sharpestLog times finer than its standard deviation. A sharper one must remove worthwhileSkew more.
	skewed         = 0.7
	sharpestLog    = 50
	worthwhileSkew = 0.05
	// smallestIndicatorSD keeps a rare level from becoming an input of great size.
	smallestIndicatorSD = 0.5
)

// Shaping is what Shaped needs beside the rows.
type Shaping struct {
	// Indicator marks the features that are 0 or 1.
	Indicator []bool
	// Target is on the network's scale. Without it there are no ramps.
	Target []float64
}

// Shaped improves on standard for a small network: it draws in long tails, and adds ramps where
// the target changes sharply along one feature.
func Shaped(standard Inputs, rows Rows, shaping Shaping) Inputs {
	inputs, columns := slices.Clone(standard), sampleColumns(rows, shaping.Indicator)
	for feature := range inputs {
		if shaping.Indicator[feature] {
			inputs[feature].Scale = max(inputs[feature].Scale, smallestIndicatorSD)
		} else {
			inputs[feature] = withShortTails(inputs[feature], columns[feature])
		}
	}
	if shaping.Target == nil {
		return inputs
	}
	var target []float64
	for _, row := range sampleRows(rows) {
		target = append(target, shaping.Target[row])
	}
	return append(inputs, chooseRamps(inputs, columns, target)...)
}

func sampleRows(rows Rows) []int {
	picked := make([]int, min(rows.Len(), mostShapingRows))
	for i := range picked {
		picked[i] = i * rows.Len() / len(picked)
	}
	return picked
}

// sampleColumns has nil for each indicator.
func sampleColumns(rows Rows, indicator []bool) [][]float64 {
	columns, features := make([][]float64, len(indicator)), make([]float64, len(indicator))
	for _, row := range sampleRows(rows) {
		rows.Features(row, features)
		for feature, x := range features {
			if !indicator[feature] {
				columns[feature] = append(columns[feature], x)
			}
		}
	}
	return columns
}

// withShortTails gives a skewed feature a logarithmic scale, and draws in both tails of one that has far values.
func withShortTails(standard Input, column []float64) Input {
	sorted := slices.Sorted(slices.Values(column))
	lowest, highest := sorted[0], sorted[len(sorted)-1]
	best, skew := standard, stat.Skew(standard.over(column), nil)
	if math.Abs(skew) > skewed {
		edge, side := lowest, -1.0
		if skew < 0 {
			edge, side = highest, 1
		}
		for width := standard.Scale; width > standard.Scale/sharpestLog; width /= 2 {
			bent := standard.bent(edge+side*width, width, column)
			if left := stat.Skew(bent.over(column), nil); math.Abs(left) < math.Abs(skew)-worthwhileSkew {
				best, skew = bent, left
			}
		}
	}
	if max(-best.value(lowest), best.value(highest)) > longTail {
		quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
		// For a normal, these quantiles are one standard deviation either side of the mean.
		if spread := quantile(0.841)/2 - quantile(0.159)/2; spread > 0 && (best.Knee == 0 || spread < standard.Scale/sharpestLog) {
			return standard.bent(quantile(0.5), spread, column)
		}
	}
	return best
}

// bent is asinh((x − centre)/width), moved and scaled to mean 0 and standard deviation 1 over column.
func (in *Input) bent(centre, width float64, column []float64) Input {
	const farthestBent = 1e12 // its logarithm is harmless
	unit := Input{Feature: in.Feature, Centre: centre, Scale: width, Low: -farthestBent, High: farthestBent, Knee: 1}
	values := make([]float64, len(column))
	for row, x := range column {
		values[row] = unit.value(x)
	}
	mean, sd := stat.MeanStdDev(values, nil)
	unit.Scale, unit.Knee, unit.Shift = width*sd, 1/sd, mean/sd
	if (Inputs{unit}).Validate(in.Feature+1) != nil {
		return *in
	}
	return unit
}
