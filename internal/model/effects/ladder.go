package effects

import (
	"math"
	"math/bits"
)

// farthest is how many spans of training a path is carried on. It is held beyond that, where it says nothing anyway.
const farthest = 64

// A ladder carries paths on past their edge, to 1, 2, 4, … knots out. Each rung is drawn given the earlier ones, and given the path
// at 1, 2, 4, … knots in and at its far end (kriging). So a trend goes on, or a swing returns, as far as the draw's variogram says.
// Its slices of floats have a value for each draw.
type ladder struct {
	// offsets from the edge are negative for the known knots, which come first.
	offsets []int
	rungs   []rung
	// bends has the sd of a midpoint, by the log of its distance from either side.
	bends [][]float64
}

// A rung's change from the edge is a weighted sum of the earlier offsets' changes, plus noise.
type rung struct {
	weights [][]float64
	sd      []float64
}

func newLadder(t *term, draws [][]float32, span int) *ladder {
	l := &ladder{offsets: []int{-span}}
	for back := 1; 3*back < 2*span; back *= 2 {
		l.offsets = append(l.offsets, -back)
	}
	known := len(l.offsets)
	for level := range bits.Len(uint(farthest*t.knots)) + 1 {
		step := rung{sd: make([]float64, len(draws))}
		for range l.offsets {
			step.weights = append(step.weights, make([]float64, len(draws)))
		}
		l.offsets, l.rungs, l.bends = append(l.offsets, 1<<level), append(l.rungs, step), append(l.bends, make([]float64, len(draws)))
	}
	unit := 1 / float64(t.knots-1)
	units := l.covariances(unit)
	for draw, parameters := range draws {
		v := variogramOf(parameters[t.first:])
		weights, variances := regressInTurn(len(l.offsets), func(i, j int) float64 { return v.of(units[i][j]) })
		for level, step := range l.rungs {
			for i, weight := range weights[known+level] {
				step.weights[i][draw] = weight
			}
			gap := unit * float64(int(1)<<level)
			step.sd[draw], l.bends[level][draw] = math.Sqrt(variances[known+level]), math.Sqrt(v.of(bend(gap, gap)))
		}
	}
	return l
}

// covariances is the lower triangle of those of the changes from the edge: (V(s) + V(t) − V(s − t))/2.
func (l *ladder) covariances(knot float64) (rows [][]parts) {
	for i, s := range l.offsets {
		row := make([]parts, i+1)
		for j, t := range l.offsets[:i+1] {
			toS, toT, between := change(knot*float64(s)), change(knot*float64(t)), change(knot*float64(s-t))
			for part := range row[j] {
				row[j][part] = (toS[part] + toT[part] - between[part]) / 2
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// regressInTurn regresses each variable on those before it, by Gram–Schmidt, and gives the variances that are left.
func regressInTurn(n int, covariance func(i, j int) float64) (weights [][]float64, variances []float64) {
	const leastShare = 1e-10 // a pure slope would leave nothing but rounding
	for i := range n {
		own, left := make([]float64, i), covariance(i, i)
		for j, earlier := range weights {
			shared := covariance(i, j)
			for k, weight := range earlier {
				shared -= weight * covariance(i, k)
			}
			slope := shared / variances[j]
			own[j], left = own[j]+slope, left-slope*shared
			for k, weight := range earlier {
				own[k] -= slope * weight
			}
		}
		weights, variances = append(weights, own), append(variances, max(left, leastShare*covariance(i, i)))
	}
	return weights, variances
}
