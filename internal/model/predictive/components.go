package predictive

import (
	"math"
	"slices"
)

// These bounds lie far outside anything that a fitted network gives. Within them, no square or
// product below can overflow.
const (
	smallestScale = 1e-30
	farthest      = 1e100
)

// component is one draw's distribution for a row, on the network's scale.
type component struct {
	weight, mean, scale, precision float64
	perUnit, perSquare             float64 // weight × precision, and that × precision again
}

// components is one row's mixture on the network's scale, without the draws that have no weight.
type components struct {
	noise *noise
	parts []component

	total                      float64 // of the weights
	mean, spread               float64 // mean and variance of the components' means
	meanScale, meanSquareScale float64
	means, scales              interval
	// sharpness is the mean cubed precision. With the noise's shape, it bounds the CDF's third derivative.
	sharpness float64
}

type interval struct{ low, high float64 }

func (i interval) including(v float64) interval {
	if v < i.low {
		i.low = v
	}
	if v > i.high {
		i.high = v
	}
	return i
}

func locationAndScale(mean, scale float32) (float64, float64) {
	return clamp(float64(mean), -math.MaxFloat32, math.MaxFloat32), clamp(float64(scale), smallestScale, math.MaxFloat32)
}

func (m *components) load(means, scales []float32, weights []float64) {
	parts, used := slices.Grow(m.parts[:0], len(weights))[:len(weights)], 0
	empty := interval{math.Inf(1), math.Inf(-1)}
	meanRange, scaleRange := empty, empty
	var total, sum, scaleSum, squares, sharpness float64
	for draw, weight := range weights {
		if weight == 0 {
			continue
		}
		part := &parts[used]
		used++
		mean, scale := locationAndScale(means[draw], scales[draw])
		part.weight, part.mean, part.scale, part.precision = weight, mean, scale, 1/scale
		part.perUnit = weight * part.precision
		part.perSquare = part.perUnit * part.precision
		total += weight
		sum += weight * mean
		scaleSum += weight * scale
		squares += weight * scale * scale
		sharpness += part.perSquare * part.precision
		meanRange, scaleRange = meanRange.including(mean), scaleRange.including(scale)
	}
	parts = parts[:used]
	mean := sum / total
	var spread float64
	for i := range parts {
		d := parts[i].mean - mean
		spread += parts[i].weight * d * d
	}
	*m = components{m.noise, parts, total, mean, spread, scaleSum, squares, meanRange, scaleRange, sharpness}
}

// point is the mixture's CDF at x, with its first two derivatives.
type point struct{ x, cdf, density, slope float64 }

// piece locates x in the body table, which holds it if the result is between 0 and bodyPieces.
func (c *component) piece(x float64) float64 {
	return float64((x-c.mean)*c.precision)*piecesPerUnit + bodyPieces/2
}

// at reads the tables. The CRPS spends nearly all its time in this loop, so it makes
// no call, which would push its sums out of the registers.
func (m *components) at(x float64) point {
	body, parts := &m.noise.body, m.parts
	var cdf, density, slope float64 // the derivatives are per table piece, and slope is halved
	anyFar := false
	for i := range parts {
		part := &parts[i]
		u := part.piece(x)
		if !(u > 0 && u < bodyPieces) {
			anyFar = true
			continue
		}
		piece := int(u)
		c, t := &body[piece&(bodyPieces-1)], u-float64(piece)
		// Horner's rule, carried on to the derivatives.
		top := t * c[3]
		second := c[2] + top
		first := c[1] + t*second
		cdf += part.weight * (c[0] + t*first)
		second += top
		density += part.perUnit * (first + t*second)
		slope += part.perSquare * (second + top)
	}
	at := point{x, cdf, density * piecesPerUnit, slope * 2 * piecesPerUnit * piecesPerUnit}
	if anyFar {
		at = m.addFar(at)
	}
	at.cdf /= m.total
	return at
}

// addFar adds the components that at passed over.
func (m *components) addFar(at point) point {
	for i := range m.parts {
		part := &m.parts[i]
		if u := part.piece(at.x); !(u > 0 && u < bodyPieces) {
			cdf, density, slope := m.noise.beyondBody((at.x - part.mean) * part.precision)
			at.cdf += part.weight * cdf
			at.density += part.perUnit * density
			at.slope += part.perSquare * slope
		}
	}
	return at
}

// logDensity is a log-sum-exp about the nearest component, so it is finite however far away x is.
func (m *components) logDensity(x float64) float64 {
	nearest := math.Inf(1)
	for i := range m.parts {
		part := &m.parts[i]
		if z := (x - part.mean) * part.precision; z*z < nearest {
			nearest = z * z
		}
	}
	shift := m.noise.logDecay(nearest)
	var sum float64
	for i := range m.parts {
		part := &m.parts[i]
		z := (x - part.mean) * part.precision
		// The conversion forbids a fused subtraction, which would not cancel for the nearest.
		sum += part.perUnit * math.Exp(float64(m.noise.logDecay(z*z))-shift)
	}
	return m.noise.logPeak + shift + math.Log(max(sum, math.SmallestNonzeroFloat64))
}
