package predictive

import "math"

// These bounds lie far outside anything that a fitted network gives. Within them, no square or
// product below can overflow.
const (
	smallestScale = 1e-30
	farthest      = 1e100
)

// component is one draw's distribution for a row, on the network's scale.
type component struct{ weight, mean, scale, precision float64 }

// components is one row's mixture on the network's scale, without the draws that have no weight.
type components struct {
	noise *noise
	parts []component

	total           float64 // of the weights, added in the order that at adds them
	mean, spread    float64 // mean and variance of the components' means
	meanSquareScale float64
	narrowest       float64
}

func locationAndScale(mean, scale float32) (float64, float64) {
	return clamp(float64(mean), -math.MaxFloat32, math.MaxFloat32), clamp(float64(scale), smallestScale, math.MaxFloat32)
}

func (m *components) load(heads []float32, weights []float64) {
	means, scales := heads[:len(weights)], heads[len(weights):][:len(weights)]
	parts := m.parts[:0]
	var total, sum, squares float64
	narrowest := math.Inf(1)
	for draw, weight := range weights {
		if weight == 0 {
			continue
		}
		mean, scale := locationAndScale(means[draw], scales[draw])
		parts = append(parts, component{weight, mean, scale, 1 / scale})
		total += weight
		sum += weight * mean
		squares += weight * scale * scale
		if scale < narrowest {
			narrowest = scale
		}
	}
	mean := sum / total
	var spread float64
	for i := range parts {
		d := parts[i].mean - mean
		spread += parts[i].weight * d * d
	}
	*m = components{m.noise, parts, total, mean, spread, squares, narrowest}
}

// point is the mixture's CDF at x, with its first two derivatives.
type point struct{ x, cdf, density, slope float64 }

// at reads the tables. Nearly all the time of quantiles and CRPS is spent in this loop.
func (m *components) at(x float64) point {
	body := &m.noise.body
	var cdf, density, slope float64 // the derivatives are per table piece, and slope is halved
	for i := range m.parts {
		part := &m.parts[i]
		z := (x - part.mean) * part.precision
		u := z*piecesPerUnit + bodyPieces/2
		perUnit := part.weight * part.precision
		if !(u > 0 && u < bodyPieces) {
			f, d, s := m.noise.beyondBody(z)
			cdf += part.weight * f
			density += perUnit * d * (1.0 / piecesPerUnit)
			slope += perUnit * part.precision * s * (0.5 / piecesPerUnit / piecesPerUnit)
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
		density += perUnit * (first + t*second)
		slope += perUnit * part.precision * (second + top)
	}
	return point{x, cdf / m.total, density * piecesPerUnit, slope * 2 * piecesPerUnit * piecesPerUnit}
}

// logDensity is a log-sum-exp about the nearest component, so it is finite however far away x is.
func (m *components) logDensity(x float64) float64 {
	nearest := math.Inf(1)
	for _, part := range m.parts {
		if z := (x - part.mean) * part.precision; z*z < nearest {
			nearest = z * z
		}
	}
	shift := m.noise.logDecay(nearest)
	var sum float64
	for _, part := range m.parts {
		z := (x - part.mean) * part.precision
		// The conversion forbids a fused subtraction, which would not cancel for the nearest.
		sum += part.weight * part.precision * math.Exp(float64(m.noise.logDecay(z*z))-shift)
	}
	return m.noise.logPeak + shift + math.Log(max(sum, math.SmallestNonzeroFloat64))
}
