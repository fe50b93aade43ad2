package effects

import "math"

// Coordinates are those in which a sampler or an optimiser moves the effects. A coefficient with the prior variance v,
// on which the rows have the information h, is
//
//	x = z·√(v/(1 + hv)),  so that z has the prior N(0, 1 + hv).
//
// Every z then has a posterior sd near 1, whatever the scales and however many rows it has. There is no funnel either way
// (partial non-centring: Papaspiliopoulos, Roberts and Sköld 2007). h changes how well a chain mixes, and never its posterior.
// One goroutine at a time may use them.
type Coordinates struct {
	*Model
	information []float64
	// These are as the last call of Parameters left them.
	spreads     [][]spread
	gain, slack []float64 // x/z, and 1/(1 + hv)
	path        []float64
}

// NewCoordinates takes the information on each value that Settle gave, or nil for none.
func (m *Model) NewCoordinates(information []float32) *Coordinates {
	c := &Coordinates{
		Model: m, information: make([]float64, m.dim), gain: make([]float64, m.dim), slack: make([]float64, m.dim),
		spreads: make([][]spread, len(m.terms)), path: make([]float64, max(m.Knots, m.SeriesKnots, 1)),
	}
	for _, t := range m.terms {
		first, end := t.values()
		for at, path := first, c.path[:t.knots]; at < end && information != nil; at += t.knots {
			for knot := range path {
				path[knot] = float64(information[at+knot])
			}
			t.tree.information(c.information[at:], path)
		}
	}
	return c
}

// scale sets the gains and slacks of a term from its scales.
func (c *Coordinates) scale(index int, scales []float64) {
	t := &c.terms[index]
	spreads := spreadsOf(t, scales, c.spreads[index])
	c.spreads[index] = spreads
	first, _ := t.values()
	for path := range t.paths {
		factor, at := 1.0, first+path*t.knots
		if t.hasFactors() {
			factor = variance(scales[sharedScales+path])
		}
		for knot, kind := range t.kind {
			v := spreads[kind].variance
			if kind != levelKind {
				v *= factor
			}
			slack := 1 / (1 + c.information[at+knot]*v)
			c.slack[at+knot], c.gain[at+knot] = slack, math.Sqrt(v*slack)
		}
	}
}

// Parameters writes those that a position stands for.
func (c *Coordinates) Parameters(parameters []float32, position []float64) {
	for i := range c.terms {
		t := &c.terms[i]
		first, end := t.values()
		for at := t.first; at < first; at++ {
			parameters[at] = float32(position[at])
		}
		c.scale(i, position[t.first:first])
		for at, path := first, c.path[:t.knots]; at < end; at += t.knots {
			for knot := range path {
				path[knot] = c.gain[at+knot] * position[at+knot]
			}
			t.toValues(path)
			for knot, value := range path {
				parameters[at+knot] = float32(value)
			}
		}
	}
}

// Position undoes Parameters.
func (c *Coordinates) Position(position []float64, parameters []float32) {
	for at, value := range parameters {
		position[at] = float64(value)
	}
	for i := range c.terms {
		t := &c.terms[i]
		first, end := t.values()
		c.scale(i, position[t.first:first])
		for at := first; at < end; at += t.knots {
			t.toCoefficients(position[at:][:t.knots])
		}
		for at := first; at < end; at++ {
			position[at] /= c.gain[at]
		}
	}
}

// LogPrior is that of the position last given to Parameters, less its constant. gradient comes with the
// log likelihood's derivative by each value, as Gather sums it, and leaves with the log posterior's by the position.
func (c *Coordinates) LogPrior(position, gradient []float64) (sum float64) {
	product := 1.0 // of slacks, whose logarithms one by one would take most of the time
	for i := range c.terms {
		t := &c.terms[i]
		first, _ := t.values()
		sum += scalePrior(position[t.first:first], gradient[t.first:first])
		byKind := make([]float64, len(t.shapes))
		for path := range t.paths {
			start, byFactor := first+path*t.knots, 0.0
			t.pullBack(gradient[start:][:t.knots])
			for knot, kind := range t.kind {
				at := start + knot
				z, pull, slack := position[at], gradient[at]*c.gain[at], c.slack[at]
				sum, gradient[at] = sum-z*z*slack/2, pull-z*slack
				if product *= slack; product < 1e-200 {
					sum, product = sum+math.Log(product)/2, 1
				}
				byLogVariance := (pull*z*slack + (1-slack)*(z*z*slack-1)) / 2
				if byKind[kind] += byLogVariance; kind != levelKind {
					byFactor += 2 * byLogVariance
				}
			}
			if t.hasFactors() {
				gradient[t.first+sharedScales+path] += byFactor
			}
		}
		for kind, spread := range c.spreads[i] {
			for scale := range min(t.scales(), sharedScales) {
				gradient[t.first+scale] += byKind[kind] * spread.by[scale]
			}
		}
	}
	return sum + math.Log(product)/2
}
