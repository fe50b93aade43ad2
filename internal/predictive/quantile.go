package predictive

import "math"

const (
	// tabulatedTail is the smallest tail probability for which the tables are accurate enough.
	tabulatedTail = 1e-4
	// A Halley step leaves an error in the CDF of about a tenth of its cube times the sharpness, and
	// in the tails of about the cube of the relative excess. Steps below these need no other.
	lastCube   = 1e-5
	lastExcess = 0.04
	// A bracket halves at least every other step, so this is enough for the whole range of scales.
	maxRootSteps = 1600
)

// quantile solves CDF(x) = p by Halley's method inside a bracket. It bisects when a step leaves
// the bracket or fails to shrink, as happens between the modes of a mixture.
func (m *components) quantile(l level) float64 {
	low, high := m.bracket(l.z)
	// The start is the quantile of one component as wide as the mixture.
	x := clamp(m.mean+l.z*math.Sqrt(m.meanScale*m.meanScale+m.spread), low, high)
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
		case math.Abs(step*step*step)*m.sharpness < lastCube && math.Abs(excess) < lastExcess*tail && tail >= tabulatedTail:
			return next
		}
		if next == x {
			break
		}
		previous, x = math.Abs(next-x), next
	}
	return x
}

// bracket holds every component's quantile, and so the mixture's, where the noise's own is z.
func (m *components) bracket(z float64) (low, high float64) {
	narrow, wide := z*m.scales.low, z*m.scales.high
	return m.means.low + min(narrow, wide), m.means.high + max(narrow, wide)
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
		at.density += part.perUnit * m.noise.density(z)
	}
	return side * (tail - p), at
}
