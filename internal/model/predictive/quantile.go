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

// quantile solves CDF(x) = p from the tables.
func (m *components) quantile(l level) float64 {
	// The start is the quantile of one component as wide as the mixture.
	x := m.mean + l.z*math.Sqrt(m.meanScale*m.meanScale+m.spread)
	low, high := m.bracket(l.z)
	x, _ = search(l, x, interval{low, high}, m.sharpness, maxRootSteps, m.excess)
	return x
}

func (l level) tail() float64 { return min(l.p, 1-l.p) }

// search is Halley's method inside a bracket. It bisects when a step leaves the bracket
// or fails to shrink, as happens between the modes of a mixture.
func search(l level, x float64, bracket interval, sharpness float64, steps int, excessAt func(x, p float64) (float64, point)) (root float64, settled bool) {
	low, high := bracket.low, bracket.high
	x = clamp(x, low, high)
	tail, previous := l.tail(), math.Inf(1)
	for range steps {
		excess, at := excessAt(x, l.p)
		if math.Abs(excess) <= 1e-9*tail {
			return at.x, true
		}
		if excess < 0 {
			low = at.x
		} else {
			high = at.x
		}
		step := -excess / at.density
		if bend := step * at.slope / (2 * at.density); math.Abs(bend) < 0.5 {
			step /= 1 + bend
		}
		next := at.x + step
		switch {
		case !(next >= low && next <= high && math.Abs(step) < previous/2):
			next = low + (high-low)/2
		case math.Abs(step*step*step)*sharpness < lastCube && math.Abs(excess) < lastExcess*tail && tail >= tabulatedTail:
			return next, true
		}
		if next == x {
			break
		}
		previous, x = math.Abs(next-x), next
	}
	return x, false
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
