package effects

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Each scale has a half-Cauchy prior (Gelman 2006) with this median, in the units of an output.
const usualScale = 0.3

// On a log scale, one series may drift more than another by factorSD, and a path's end more than its start by tiltSD.
const factorSD, tiltSD = 0.4, 0.7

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

// scalePrior is the log density of one of a term's scales, less its constant, and its derivative.
func scalePrior(index int, x float64) (logDensity, slope float64) {
	if index >= tiltScale {
		sd := factorSD
		if index == tiltScale {
			sd = tiltSD
		}
		return -x * x / (2 * sd * sd), -x / (sd * sd)
	}
	// The log of a half-Cauchy variable has the density of the hyperbolic secant.
	gap := x - math.Log(usualScale)
	return -math.Abs(gap) - math.Log1p(math.Exp(-2*math.Abs(gap))), -math.Tanh(gap)
}
