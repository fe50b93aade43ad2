package effects

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Each scale has a half-Cauchy prior (Gelman 2006) with this median, in the units of an output.
const usualScale = 0.3

// factorSD, on a log scale, is how much more one series may drift than another.
const factorSD = 0.4

// A path is a sum of fractional Brownian motions (Mandelbrot and Van Ness 1968) with these exponents:
// swings that return, a random walk, a trend that itself drifts, and a steady slope.
var exponents = [...]float64{0.3, 1, 1.7, 2}

// parts has a value for each of the exponents.
type parts [len(exponents)]float64

// A variogram gives the variance of a path's change over a share h of its span: V(h) = Σ variance·h^exponent.
type variogram parts

func variogramOf[T float32 | float64](scales []T) (v variogram) {
	for i := range v {
		v[i] = variance(scales[driftScales+i])
	}
	return v
}

// limited keeps a logarithm where its prior has all but none of its mass, so that nothing overflows.
func limited[T float32 | float64](log T) float64 { return min(max(float64(log), -25), 12) }

func variance[T float32 | float64](logScale T) float64 { return math.Exp(2 * limited(logScale)) }

// of weighs the parts of a change or a bend.
func (v variogram) of(unit parts) float64 { return floats.Dot(v[:], unit[:]) }

// change has each motion's part of V(h) at a variance of 1.
func change(h float64) (unit parts) {
	for i, exponent := range exponents {
		unit[i] = math.Pow(math.Abs(h), exponent)
	}
	return unit
}

// bend is the same for a knot's distance from the line between two others, which lie this far to each side. A slope adds nothing.
func bend(left, right float64) (unit parts) {
	width := left + right
	toLeft, toRight, across := change(left), change(right), change(width)
	for i := range len(unit) - 1 {
		unit[i] = (right*toLeft[i]+left*toRight[i])/width - left*right*across[i]/(width*width)
	}
	return unit
}

// A tree writes a path as its level, its rise from end to end, and the bend of each other knot about the line between two
// coarser ones (Lévy's construction). The prior makes these coefficients independent, with the variances that V gives them.
// That is exact for a random walk with a slope. The level and the rise take the places of the first and the last knot.
type tree struct {
	// nodes has the inner knots, each after the two that it lies between.
	nodes []node
	// kind indexes shapes for each coefficient.
	kind   []int32
	shapes []parts
}

type node struct {
	at, left, right int32
	share           float64 // of right
}

const levelKind, riseKind = 0, 1

func newTree(knots int) *tree {
	t := &tree{kind: make([]int32, knots), shapes: []parts{{}, change(1)}[:min(knots, 2)]}
	t.kind[knots-1] = int32(len(t.shapes) - 1)
	kinds := map[[2]float64]int32{}
	var halve func(left, right int32)
	halve = func(left, right int32) {
		if right-left < 2 {
			return
		}
		at := (left + right) / 2
		shape := [2]float64{float64(at - left), float64(right - at)}
		if kinds[shape] == 0 {
			kinds[shape], t.shapes = int32(len(t.shapes)), append(t.shapes, bend(shape[0]/float64(knots-1), shape[1]/float64(knots-1)))
		}
		t.kind[at], t.nodes = kinds[shape], append(t.nodes, node{at, left, right, shape[0] / float64(right-left)})
		halve(left, at)
		halve(at, right)
	}
	halve(0, int32(knots-1))
	return t
}

// toValues turns a path's coefficients into its values, in place.
func (t *tree) toValues(x []float64) {
	if last := len(x) - 1; last > 0 {
		x[0], x[last] = x[0]-x[last]/2, x[0]+x[last]/2
	}
	for _, n := range t.nodes {
		x[n.at] += x[n.left] + n.share*(x[n.right]-x[n.left])
	}
}

// toCoefficients undoes toValues.
func (t *tree) toCoefficients(x []float64) {
	for i := len(t.nodes) - 1; i >= 0; i-- {
		n := &t.nodes[i]
		x[n.at] -= x[n.left] + n.share*(x[n.right]-x[n.left])
	}
	if last := len(x) - 1; last > 0 {
		x[0], x[last] = (x[0]+x[last])/2, x[last]-x[0]
	}
}

// pullBack is the transpose of toValues.
func (t *tree) pullBack(g []float64) {
	for i := len(t.nodes) - 1; i >= 0; i-- {
		n := &t.nodes[i]
		g[n.left] += (1 - n.share) * g[n.at]
		g[n.right] += n.share * g[n.at]
	}
	if last := len(g) - 1; last > 0 {
		g[0], g[last] = g[0]+g[last], (g[last]-g[0])/2
	}
}

// information gives each coefficient the curvature that it has from its knots'.
func (t *tree) information(out, byKnot []float64) {
	last := len(byKnot) - 1
	for knot, amount := range byKnot {
		if out[0] += amount; last > 0 {
			height := float64(knot)/float64(last) - 0.5
			out[last] += amount * height * height
		}
	}
	for _, n := range t.nodes {
		for knot := n.left + 1; knot < n.right; knot++ {
			height := min(float64(knot-n.left)/float64(n.at-n.left), float64(n.right-knot)/float64(n.right-n.at))
			out[n.at] += byKnot[knot] * height * height
		}
	}
}

// A spread is the prior variance of one kind of coefficient, and the derivatives of its logarithm by the scales.
type spread struct {
	variance float64
	by       [sharedScales]float64
}

func spreadsOf[T float32 | float64](t *term, scales []T, out []spread) []spread {
	out = append(out[:0], spread{variance(scales[levelScale]), [sharedScales]float64{levelScale: 2}})
	if !t.drifts() {
		return out
	}
	v := variogramOf(scales)
	for _, shape := range t.shapes[riseKind:] {
		s := spread{variance: v.of(shape)}
		for i, unit := range shape {
			s.by[driftScales+i] = 2 * v[i] * unit / s.variance
		}
		out = append(out, s)
	}
	return out
}

// scalePrior returns the log density of a term's scales, less its constant, and sets its gradient.
func scalePrior(scales, gradient []float64) (sum float64) {
	for i, x := range scales {
		if i >= sharedScales {
			sum, gradient[i] = sum-x*x/(2*factorSD*factorSD), -x/(factorSD*factorSD)
			continue
		}
		// The log of a half-Cauchy variable has the density of the hyperbolic secant.
		gap := x - math.Log(usualScale)
		sum, gradient[i] = sum-math.Abs(gap)-math.Log1p(math.Exp(-2*math.Abs(gap))), -math.Tanh(gap)
	}
	return sum
}
