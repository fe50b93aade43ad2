package scaling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// A table with more than fewCurves numbers gets curves only for those that show an effect.
	// The others would cost most of a gradient, and give the network room to fit noise.
	fewCurves = 12
	// MostCurves bounds the cost however many do.
	MostCurves = 32
	// These are in standard deviations of the χ² that an idle column would have. It passes each about once in 60 tests.
	clearEffect, clearTrend = 2.5, 3.5
	// idleGain shrinks a number that shows no effect. Its weights must then be that much larger to matter,
	// which costs a few nats of the learned prior: little beside a real effect, and more than noise can pay.
	idleGain = 0.1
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
// A column is idle if it showed neither an effect nor a trend, on its own or beside any of those that were kept.
func screen(curves Inputs, columns [][]float64, outcome Outcome) (kept, idle Inputs) {
	residuals, waiting := outcome.responses(), make([]steps, len(curves))
	for i, curve := range curves {
		waiting[i] = newSteps(curve, columns[curve.Feature], outcome.Weight)
	}
	for len(kept) < MostCurves && len(waiting) > 0 {
		effects := make([]float64, len(waiting))
		for i := range waiting {
			s := &waiting[i]
			var trend float64
			effects[i], trend = s.test(residuals)
			s.noticed = s.noticed || effects[i] > clearEffect || trend > clearTrend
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
	for _, s := range waiting {
		if !s.noticed {
			idle = append(idle, s.curve)
		}
	}
	slices.SortFunc(kept, func(a, b Input) int { return a.Feature - b.Feature })
	return kept, idle
}

// steps sorts the rows by the knot of a curve that is nearest.
type steps struct {
	curve              Input
	knot               []uint8
	weight, knotWeight []float64
	noticed            bool
}

func newSteps(curve Input, column, weight []float64) steps {
	s := steps{curve: curve, knot: make([]uint8, len(column)), weight: weight, knotWeight: make([]float64, len(curve.Knots))}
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

// test returns two χ² of an analysis of variance: for any effect, and for a straight trend along the knots.
// Each is less its mean and over its standard deviation for an idle column.
func (s steps) test(residuals [][]float64) (effect, trend float64) {
	places := floats.Span(make([]float64, len(s.knotWeight)), 0, 1)
	floats.AddConst(-stat.Mean(places, s.knotWeight), places)
	for _, residual := range residuals {
		variance, along := stat.Moment(2, residual, s.weight), 0.0
		if variance == 0 {
			continue
		}
		for knot, mean := range s.means(residual) {
			effect += s.knotWeight[knot] * mean * mean / variance
			along += s.knotWeight[knot] * mean * places[knot]
		}
		trend += along * along / (floats.Sum(s.knotWeight) * stat.Moment(2, places, s.knotWeight) * variance)
	}
	standardized := func(chiSquare float64, freedom int) float64 {
		return (chiSquare - float64(freedom)) / math.Sqrt(2*float64(freedom))
	}
	return standardized(effect, len(residuals)*(len(places)-1)), standardized(trend, len(residuals))
}

func (s steps) remove(residual []float64) {
	means := s.means(residual)
	for row, knot := range s.knot {
		residual[row] -= means[knot]
	}
}
