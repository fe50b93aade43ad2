package effects

import "math"

// Each scale has a half-Cauchy prior (Gelman 2006) with one of these medians, in the units of an output.
const usualLevel, usualDrift = 0.3, 0.05

const (
	// exponentSD, on log odds, centres a path on a random walk and lets it be far rougher or smoother.
	exponentSD = 1
	// factorSD, on a log scale, is how much more one series may drift than another.
	factorSD = 0.4
)

// A variogram gives the variance of a path's change over h knots of n:
//
//	V(h) = drift·(h/√n)^exponent + slope·(h/n)²
//
// The first part is fractional Brownian motion (Mandelbrot and Van Ness 1968): a random walk at an exponent of 1, a level that
// tends to return below that, and a trend that itself drifts above. The second is a steady slope.
type variogram struct {
	drift, exponent, slope float64
	span                   float64
}

func variogramOf[T float32 | float64](scales []T, knots int) variogram {
	return variogram{variance(scales[driftScale]), 2 / (1 + math.Exp(-limited(scales[exponent]))), variance(scales[slopeScale]), float64(knots - 1)}
}

// limited keeps a logarithm where its prior has all but none of its mass, so that nothing overflows.
func limited[T float32 | float64](log T) float64 { return min(max(float64(log), -25), 12) }

func variance[T float32 | float64](logScale T) float64 { return math.Exp(2 * limited(logScale)) }

// wander is the first part of V, and its derivative by the exponent.
func (v variogram) wander(h float64) (value, byExponent float64) {
	if h == 0 {
		return 0, 0
	}
	log := math.Log(math.Abs(h) / math.Sqrt(v.span))
	value = v.drift * math.Exp(v.exponent*log)
	return value, value * log
}

func (v variogram) at(h float64) float64 {
	wander, _ := v.wander(h)
	return wander + v.slope*h*h/(v.span*v.span)
}

// bend is the variance of a knot about the line between two others, at these distances from it. A slope adds nothing.
func (v variogram) bend(left, right float64) (value, byExponent float64) {
	width := left + right
	for _, part := range [3][2]float64{{left, right / width}, {right, left / width}, {width, -left * right / (width * width)}} {
		wander, slope := v.wander(part[0])
		value, byExponent = value+part[1]*wander, byExponent+part[1]*slope
	}
	return value, byExponent
}

// A tree writes a path as its level, its rise from end to end, and the bend of each other knot about the line between two
// coarser ones (Lévy's construction). The prior makes these coefficients independent, with the variances that V gives them.
// That is exact for a random walk with a slope. The level and the rise take the places of the first and the last knot.
type tree struct {
	// nodes has the inner knots, each after the two that it lies between.
	nodes []node
	// kind indexes shapes for each coefficient.
	kind   []int32
	shapes [][2]float64
}

type node struct {
	at, left, right int32
	share           float64 // of right
}

const levelKind, riseKind = 0, 1

func newTree(knots int) *tree {
	t := &tree{kind: make([]int32, knots), shapes: make([][2]float64, min(knots, 2))}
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
			kinds[shape], t.shapes = int32(len(t.shapes)), append(t.shapes, shape)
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
	v := variogramOf(scales, t.knots)
	for kind, shape := range t.shapes[riseKind:] {
		var wander, byExponent, slope float64
		if kind == 0 {
			wander, byExponent = v.wander(v.span)
			slope = v.slope
		} else {
			wander, byExponent = v.bend(shape[0], shape[1])
		}
		total := max(wander+slope, math.SmallestNonzeroFloat32)
		out = append(out, spread{total, [sharedScales]float64{
			driftScale: 2 * wander / total, exponent: byExponent * v.exponent * (1 - v.exponent/2) / total, slopeScale: 2 * slope / total,
		}})
	}
	return out
}

// scalePrior returns the log density of a term's scales, less its constant, and sets its gradient.
func scalePrior(scales, gradient []float64) (sum float64) {
	for i, x := range scales {
		switch i {
		case levelScale, slopeScale, driftScale:
			median := usualLevel
			if i == driftScale {
				median = usualDrift
			}
			// The log of a half-Cauchy variable has the density of the hyperbolic secant.
			gap := math.Abs(x - math.Log(median))
			sum, gradient[i] = sum-gap-math.Log1p(math.Exp(-2*gap)), -math.Tanh(x-math.Log(median))
		default:
			sd := factorSD
			if i == exponent {
				sd = exponentSD
			}
			sum, gradient[i] = sum-x*x/(2*sd*sd), -x/(sd*sd)
		}
	}
	return sum
}
