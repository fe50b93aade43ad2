package scaling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A chiSquare is a statistic that has the χ² distribution if a column is idle.
type chiSquare struct{ value, freedom float64 }

func (c chiSquare) plus(other chiSquare) chiSquare {
	return chiSquare{c.value + other.value, c.freedom + other.freedom}
}

// standardized ranks statistics whose chances are too small to tell apart.
func (c chiSquare) standardized() float64 {
	return (c.value - c.freedom) / math.Sqrt(2*max(c.freedom, 1))
}

// chance is the p-value.
func (c chiSquare) chance() float64 { return distuv.ChiSquared{K: max(c.freedom, 1)}.Survival(c.value) }

// steps sorts the rows by the knot of a curve that is nearest.
type steps struct {
	curve              Input
	knot               []uint8
	weight, knotWeight []float64
	// places number the knots evenly, with a mean of 0 over the rows.
	places []float64
}

func newSteps(curve Input, column, weight []float64) steps {
	s := steps{curve: curve, knot: make([]uint8, len(column)), weight: weight, knotWeight: make([]float64, len(curve.Knots))}
	for row, x := range column {
		s.knot[row] = uint8(math.Round(curve.alongCurve(x)))
		s.knotWeight[s.knot[row]] += weight[row]
	}
	s.places = floats.Span(make([]float64, len(s.knotWeight)), 0, 1)
	floats.AddConst(-stat.Mean(s.places, s.knotWeight), s.places)
	return s
}

func (s steps) means(residual []float64) []float64 {
	means := make([]float64, len(s.knotWeight))
	for row, knot := range s.knot {
		means[knot] += s.weight[row] * residual[row] / max(s.knotWeight[knot], math.SmallestNonzeroFloat32)
	}
	return means
}

// test is an analysis of variance: for any effect, and for a straight trend along the knots.
func (s steps) test(residuals [][]float64) (effect, trend chiSquare) {
	spread := floats.Sum(s.knotWeight) * stat.Moment(2, s.places, s.knotWeight)
	for _, residual := range residuals {
		variance, between, along := stat.Moment(2, residual, s.weight), 0.0, 0.0
		if !(variance > 0 && spread > 0) {
			continue
		}
		for knot, mean := range s.means(residual) {
			between += s.knotWeight[knot] * mean * mean
			along += s.knotWeight[knot] * mean * s.places[knot]
		}
		effect = effect.plus(chiSquare{between / variance, float64(len(s.places) - 1)})
		trend = trend.plus(chiSquare{along * along / (spread * variance), 1})
	}
	return effect, trend
}

// strongestInteraction tests the product of this column's trend with each partner's, by a score test with White's (1980) variance.
func (s steps) strongestInteraction(partners []steps, residuals [][]float64) chiSquare {
	values, terms := make([]float64, len(partners)), make([]float64, len(s.knot))
	for _, residual := range residuals {
		for row, knot := range s.knot {
			terms[row] = s.weight[row] * residual[row] * s.places[knot]
		}
		for p, partner := range partners {
			sum, squares := 0.0, math.SmallestNonzeroFloat64
			for row, knot := range partner.knot {
				term := terms[row] * partner.places[knot]
				sum, squares = sum+term, squares+term*term
			}
			values[p] += sum * sum / squares
		}
	}
	return chiSquare{slices.Max(values), float64(len(residuals))}
}

func (s steps) remove(residual []float64) {
	means := s.means(residual)
	for row, knot := range s.knot {
		residual[row] -= means[knot]
	}
}
