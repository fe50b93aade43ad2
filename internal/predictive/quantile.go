package predictive

import "math"

const (
	// tabulatedTail is the smallest tail probability for which the tables are accurate enough.
	tabulatedTail = 1e-4
	// A Halley step below lastStep times the narrowest scale leaves an error of about its cube.
	lastStep = 0.01
	// A bracket halves at least every other step, so this is enough for the whole range of scales.
	maxRootSteps = 1600
)

// quantile solves CDF(x) = p by Halley's method inside a bracket. It bisects when a step leaves
// the bracket or fails to shrink, as happens between the modes of a mixture.
func (m *components) quantile(l level) float64 {
	low, high, x := m.bracket(l.z)
	tail := min(l.p, 1-l.p)
	previous := math.Inf(1)
	for range maxRootSteps {
		excess, at := m.excess(x, l.p)
		if math.Abs(excess) <= 1e-9*tail {
			break
		}
		if excess < 0 {
			low = x
		} else {
			high = x
		}
		step := -excess / at.density
		if bend := step * at.slope / (2 * at.density); math.Abs(bend) < 0.5 {
			step /= 1 + bend
		}
		next := x + step
		switch {
		case !(next >= low && next <= high && math.Abs(step) < previous/2):
			next = low + (high-low)/2
		case math.Abs(step) < lastStep*m.narrowest && math.Abs(excess) < lastStep*tail && tail >= tabulatedTail:
			return next
		}
		if next == x {
			break
		}
		previous, x = math.Abs(next-x), next
	}
	return x
}

// bracket returns the least and greatest of the components' own quantiles, between which the
// mixture's lies, and a start: the quantile of one component with the mixture's mean and spread.
func (m *components) bracket(z float64) (low, high, start float64) {
	low, high = math.Inf(1), math.Inf(-1)
	var scale float64
	for i := range m.parts {
		part := &m.parts[i]
		q := part.mean + z*part.scale
		if q < low {
			low = q
		}
		if q > high {
			high = q
		}
		scale += part.weight * part.scale
	}
	return low, high, clamp(m.mean+z*math.Sqrt(scale*scale+m.spread), low, high)
}

// excess returns CDF(x) − p. Far out it adds exact tails, which do not cancel against 1.
func (m *components) excess(x, p float64) (float64, point) {
	if min(p, 1-p) >= tabulatedTail {
		at := m.at(x)
		return at.cdf - p, at
	}
	side := 1.0
	if p > 0.5 {
		side, p = -1, 1-p
	}
	at := point{x: x}
	var tail float64
	for _, part := range m.parts {
		z := (x - part.mean) * part.precision
		tail += part.weight * m.noise.cdf(side*z)
		at.density += part.weight * part.precision * m.noise.density(z)
	}
	return side * (tail - p), at
}
