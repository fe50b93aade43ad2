package scaling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	mostBins  = 24
	mostRamps = 12
	// On fewer rows than this, ramps were found to overfit.
	fewestRampRows = 3000
	// smallestShare of the residual variance is what a ramp must explain to pay for its cost.
	smallestShare = 0.002
	// mostRampCandidates bounds the time and memory of the choice on a wide table.
	mostRampCandidates = 512
)

// chooseRamps picks inputs that rise from −1 to 1 between two neighbouring quantiles of a feature
// (a piecewise-linear encoding, as in Gorishniy, Rubachev and Babenko 2022). Each ramp slows every
// gradient, so they are chosen one at a time, by what they add to a linear fit of the target.
func chooseRamps(inputs Inputs, columns [][]float64, target []float64) Inputs {
	numeric := 0
	for _, column := range columns {
		numeric += min(len(column), 1)
	}
	bins := min(mostBins, mostRampCandidates/max(numeric, 1))
	if bins < 3 || len(target) < fewestRampRows {
		return nil
	}
	fit := forwardFit{residual: centred(slices.Clone(target))}
	var ramps Inputs
	for feature, column := range columns {
		for _, ramp := range rampsOver(feature, column, bins) {
			ramps, fit.columns = append(ramps, ramp), append(fit.columns, ramp.over(column))
		}
	}
	for feature, column := range columns {
		if column != nil {
			fit.columns = append(fit.columns, inputs[feature].over(column))
		}
	}
	for base := len(ramps); base < len(fit.columns); base++ {
		fit.include(base)
	}

	// A ramp must explain more than the best of this many useless ones would.
	threshold := max((math.Log(float64(len(target)))+2*math.Log(float64(len(ramps)+1)))/float64(len(target)), smallestShare)
	var chosen Inputs
	for len(chosen) < mostRamps {
		best, share := fit.best(len(ramps))
		if share < threshold {
			break
		}
		fit.include(best)
		chosen = append(chosen, ramps[best])
	}
	return chosen
}

func rampsOver(feature int, column []float64, bins int) Inputs {
	if column == nil {
		return nil
	}
	sorted := slices.Sorted(slices.Values(column))
	knots := slices.Compact(slices.Clone(sorted))
	if len(knots) > bins+1 {
		knots = quantiles(sorted, bins)
	}
	var ramps Inputs
	for i := 1; i < len(knots); i++ {
		if half := knots[i]/2 - knots[i-1]/2; half > 0 {
			ramps = append(ramps, Input{Feature: feature, Centre: knots[i-1] + half, Scale: half, Low: -1, High: 1})
		}
	}
	return ramps
}

func (in *Input) over(column []float64) []float64 {
	values := make([]float64, len(column))
	for row, x := range column {
		values[row] = in.value(x)
	}
	return centred(values)
}

func centred(values []float64) []float64 {
	floats.AddConst(-stat.Mean(values, nil), values)
	return values
}

// forwardFit is least squares, one column at a time: the residual and every column are kept
// orthogonal to the columns included so far.
type forwardFit struct {
	residual []float64
	columns  [][]float64
}

// negligible is the squared length of a column that the included ones already span.
const negligible = 1e-6

func (f *forwardFit) include(column int) {
	direction := slices.Clone(f.columns[column])
	length := floats.Dot(direction, direction)
	if length < negligible {
		return
	}
	for _, other := range append(f.columns[:len(f.columns):len(f.columns)], f.residual) {
		floats.AddScaled(other, -floats.Dot(other, direction)/length, direction)
	}
}

// best finds, among the first n columns, the one that explains the largest share of the residual.
func (f *forwardFit) best(n int) (column int, share float64) {
	unexplained := floats.Dot(f.residual, f.residual)
	for i, values := range f.columns[:n] {
		if length := floats.Dot(values, values); length > negligible && unexplained > negligible {
			along := floats.Dot(values, f.residual)
			if explained := along * along / length / unexplained; explained > share {
				column, share = i, explained
			}
		}
	}
	return column, share
}
