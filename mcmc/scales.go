package mcmc

import (
	"math"
	"slices"
)

// moments keeps a running mean and variance of each coordinate (Welford 1962).
type moments struct {
	n             int
	mean, squares []float64
}

func newMoments(dim int) moments {
	return moments{mean: make([]float64, dim), squares: make([]float64, dim)}
}

func (m *moments) add(x []float64) {
	m.n++
	weight := 1 / float64(m.n)
	mean, squares := m.mean[:len(x)], m.squares[:len(x)]
	for i, value := range x {
		delta := value - mean[i]
		mean[i] += delta * weight
		// An overflow would leave a state that cannot be saved.
		if squares[i] += delta * (value - mean[i]); squares[i] > math.MaxFloat64 {
			squares[i] = math.MaxFloat64
		}
	}
}

func (m *moments) variance(i int) float64 { return m.squares[i] / float64(max(m.n-1, 1)) }

func (m *moments) reset() {
	m.n = 0
	clear(m.mean)
	clear(m.squares)
}

func (m *moments) fields(c *codec) {
	c.count(&m.n, math.MaxInt/2)
	if m.n > 0 {
		c.vector(m.mean)
		c.vector(m.squares)
	}
}

// scaleEstimator estimates the system's scales anew in each of several windows of warm-up.
type scaleEstimator struct {
	method               Preconditioner
	bounds               []int // window k runs from iteration bounds[k] to bounds[k+1]
	positions, gradients moments
	moves                int
}

const (
	shortestScaledWarmup = 20
	fewestMoves          = 3 // a window with fewer is joined to the next
)

func newScaleEstimator(config Config, dim int) scaleEstimator {
	e := scaleEstimator{method: config.Preconditioner, positions: newMoments(dim), gradients: newMoments(dim)}
	switch {
	case config.Warmup < shortestScaledWarmup, e.method == PreconditionNone, e.method == PreconditionDefault:
	case e.method == PreconditionVariance && config.Sampler.Traits().Adjusted:
		e.bounds = stanWindows(config.Warmup)
	default:
		e.bounds = growingWindows(config.Warmup)
	}
	return e
}

// stanWindows leaves 75 iterations before, and 50 after, windows of 25, 50, 100, …
func stanWindows(warmup int) []int {
	if warmup < 150 {
		return []int{warmup * 15 / 100, warmup - warmup/10}
	}
	bounds, last := []int{75}, warmup-50
	for end, size := 100, 25; end+2*size <= last; end += size {
		bounds = append(bounds, end)
		size *= 2
	}
	return append(bounds, last)
}

// growingWindows covers the first 70% of warm-up. Estimates that use the gradient are useful after
// a few iterations, and updating often lets a chain that starts far away speed up as it goes.
func growingWindows(warmup int) []int {
	const shortest = 8
	bounds, last := []int{0}, warmup*7/10
	for end := shortest; end+max(shortest, end/3) <= last; end += max(shortest, end/3) {
		bounds = append(bounds, end)
	}
	return append(bounds, last)
}

// observe takes in the iteration that has just ended, and reports whether the scales changed.
func (e *scaleEstimator) observe(s *system, moved bool) bool {
	window, atEnd := slices.BinarySearch(e.bounds, s.iteration)
	if window == 0 || window == len(e.bounds) {
		return false
	}
	if e.method != PreconditionGradient {
		e.positions.add(s.current.position)
	}
	if e.method != PreconditionVariance {
		e.gradients.add(s.current.gradient)
	}
	if moved {
		e.moves++
	}
	if !atEnd || e.moves < fewestMoves {
		return false
	}
	for i := range s.scale {
		if scale := e.estimate(i); scale > 0 && finite(scale) {
			s.scale[i] = bounded(scale)
		}
	}
	e.positions.reset()
	e.gradients.reset()
	e.moves = 0
	return true
}

func (e *scaleEstimator) estimate(i int) float64 {
	switch e.method {
	case PreconditionVariance:
		// Stan shrinks towards 1e-3, which would leave a very narrow coordinate far too wide.
		n, variance := float64(e.positions.n), e.positions.variance(i)
		return math.Sqrt((n*variance + 5*min(1e-3, 1e4*variance)) / (n + 5))
	case PreconditionGradient:
		g := &e.gradients
		return 1 / math.Sqrt(math.Sqrt(g.mean[i]*g.mean[i]+g.squares[i]/float64(g.n)+1))
	default:
		return math.Sqrt(math.Sqrt(e.positions.variance(i) / e.gradients.variance(i)))
	}
}

func (e *scaleEstimator) fields(c *codec) {
	c.count(&e.moves, math.MaxInt/2)
	e.positions.fields(c)
	e.gradients.fields(c)
}
