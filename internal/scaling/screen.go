package scaling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// A table with more than fewCurves numbers gets curves only for those that show an effect, and at most MostCurves.
	// The others would cost most of a gradient, and give the network room to fit noise.
	fewCurves  = 12
	MostCurves = 32
	// clearEffect is in standard deviations of the χ² that an idle column would have.
	clearEffect = 2.5
	// mostScreenedClasses bounds the cost. Further classes share their indicators with the first ones.
	mostScreenedClasses = 8
)

// Outcome is what the training rows are to predict. Weight may be nil, and Classes is 0 for a regression.
type Outcome struct {
	Y, Weight []float64
	Classes   int
}

// at picks rows, and scales their weights to add up to their effective number (Kish 1965).
func (o Outcome) at(rows []int) Outcome {
	picked := Outcome{make([]float64, len(rows)), slices.Repeat([]float64{1}, len(rows)), o.Classes}
	for i, row := range rows {
		if picked.Y[i] = o.Y[row]; o.Weight != nil {
			picked.Weight[i] = o.Weight[row]
		}
	}
	floats.Scale(floats.Sum(picked.Weight)/floats.Dot(picked.Weight, picked.Weight), picked.Weight)
	return picked
}

// responses are the target's ranks, which no outlier can rule, or an indicator for each class but the last.
// They are uncorrelated, so that their χ² add up.
func (o Outcome) responses() [][]float64 {
	responses := make([][]float64, max(min(o.Classes-1, mostScreenedClasses), 1))
	sorted := slices.Sorted(slices.Values(o.Y))
	for r := range responses {
		responses[r] = make([]float64, len(o.Y))
		for row, y := range o.Y {
			if o.Classes == 0 {
				below, _ := slices.BinarySearch(sorted, y)
				responses[r][row] = float64(below)
			} else if int(y)%(mostScreenedClasses+1) == r {
				responses[r][row] = 1
			}
		}
		floats.AddConst(-stat.Mean(responses[r], o.Weight), responses[r])
		for _, earlier := range responses[:r] {
			if variance := stat.Moment(2, earlier, o.Weight); variance > 0 {
				floats.AddScaled(responses[r], -stat.BivariateMoment(1, 1, earlier, responses[r], o.Weight)/variance, earlier)
			}
		}
	}
	return responses
}

// screen is the forward selection of an additive model of steps, one around each knot. The curves keep their order.
func screen(curves Inputs, columns [][]float64, outcome Outcome) (kept Inputs) {
	residuals, waiting := outcome.responses(), make([]steps, len(curves))
	for i, curve := range curves {
		waiting[i] = newSteps(curve, columns[curve.Feature], outcome.Weight)
	}
	for len(kept) < MostCurves && len(waiting) > 0 {
		effects := make([]float64, len(waiting))
		for i, s := range waiting {
			effects[i] = s.effect(residuals)
		}
		best := floats.MaxIdx(effects)
		if !(effects[best] > clearEffect) {
			break
		}
		for _, residual := range residuals {
			waiting[best].remove(residual)
		}
		kept, waiting = append(kept, waiting[best].curve), slices.Delete(waiting, best, best+1)
	}
	slices.SortFunc(kept, func(a, b Input) int { return a.Feature - b.Feature })
	return kept
}

// steps sorts the rows by the knot of a curve that is nearest.
type steps struct {
	curve              Input
	knot               []uint8
	weight, knotWeight []float64
}

func newSteps(curve Input, column, weight []float64) steps {
	s := steps{curve, make([]uint8, len(column)), weight, make([]float64, len(curve.Knots))}
	for row, x := range column {
		s.knot[row] = uint8(math.Round(curve.alongCurve(x)))
		s.knotWeight[s.knot[row]] += weight[row]
	}
	return s
}

func (s steps) means(residual []float64) []float64 {
	means := make([]float64, len(s.knotWeight))
	for row, knot := range s.knot {
		means[knot] += s.weight[row] * residual[row] / max(s.knotWeight[knot], math.SmallestNonzeroFloat32)
	}
	return means
}

// effect is the χ² of an analysis of variance, less its mean and over its standard deviation for an idle column.
func (s steps) effect(residuals [][]float64) float64 {
	var chiSquare float64
	for _, residual := range residuals {
		if variance := stat.Moment(2, residual, s.weight); variance > 0 {
			for knot, mean := range s.means(residual) {
				chiSquare += s.knotWeight[knot] * mean * mean / variance
			}
		}
	}
	freedom := float64(len(residuals) * (len(s.knotWeight) - 1))
	return (chiSquare - freedom) / math.Sqrt(2*freedom)
}

func (s steps) remove(residual []float64) {
	means := s.means(residual)
	for row, knot := range s.knot {
		residual[row] -= means[knot]
	}
}
