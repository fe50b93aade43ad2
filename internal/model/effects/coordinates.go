package effects

import (
	"math"
	"slices"
)

// A position counts in these units. A sampler that takes its scales from the gradient gives wide coordinates too short a step,
// so the effects are made about as narrow as a network's weights.
const scaleUnit, valueUnit = 4, 16

// Coordinates are those in which a sampler or an optimiser moves the effects. A coefficient with the prior variance v is
//
//	c = w·e + √w·z,  w = v/(1 + hv),
//
// where the rows, as Settle summed them up, have the information h on it and pull it by e, given the coarser ones.
// Every z is then near N(0, 1) in the posterior, whatever the scales and however many rows it has: there is no funnel either way
// (Papaspiliopoulos, Roberts and Sköld 2007). That summary changes how well a chain mixes, and never its posterior.
// One goroutine at a time may use them.
type Coordinates struct {
	*Model
	evidence []evidence
	// These are as the last call of Parameters left them.
	spreads     [][]spread
	states      []state
	scales      []float64
	path, pulls []float64
}

type state struct{ coefficient, variance, slack, gain float64 }

// NewCoordinates takes the summary that Settle gave, or nil for none.
func (m *Model) NewCoordinates(summary []float32) *Coordinates {
	knots := max(m.Knots, m.SeriesKnots, 1)
	c := &Coordinates{
		Model: m, evidence: make([]evidence, m.dim), states: make([]state, m.dim), spreads: make([][]spread, len(m.terms)),
		path: make([]float64, knots), pulls: make([]float64, knots),
	}
	if len(summary) != 2*m.dim {
		return c
	}
	for i := range c.terms {
		t := &c.terms[i]
		first, end := t.values()
		c.scales = c.scales[:0]
		for _, scale := range summary[t.first:first] {
			c.scales = append(c.scales, float64(scale))
		}
		c.setVariances(i)
		for at := first; at < end; at++ {
			c.evidence[at] = evidence{information: float64(summary[at]), pull: float64(summary[m.dim+at])}
		}
		for at := first; at < end; at += t.knots {
			t.eliminate(c.evidence[at:][:t.knots], c.states[at:][:t.knots])
		}
	}
	return c
}

// setVariances gives a term's coefficients those of c.scales.
func (c *Coordinates) setVariances(index int) {
	t := &c.terms[index]
	spreads := spreadsOf(t, c.scales, c.spreads[index])
	c.spreads[index] = spreads
	first, _ := t.values()
	shared := c.pulls[:t.knots]
	for knot, kind := range t.kind {
		if shared[knot] = spreads[kind].variance; t.drifts() {
			shared[knot] *= variance(c.scales[tiltScale] * t.lateness[knot])
		}
	}
	for path := range t.paths {
		factor, states := 1.0, c.states[first+path*t.knots:]
		if t.hasFactors() {
			factor = variance(c.scales[sharedScales+path])
		}
		for knot, v := range shared {
			states[knot].variance = v * factor
		}
		states[0].variance = spreads[levelKind].variance
	}
}

// setScales prepares a term's states for the scales of a position.
func (c *Coordinates) setScales(index int, position []float64) {
	t := &c.terms[index]
	first, end := t.values()
	c.scales = c.scales[:0]
	for _, x := range position[t.first:first] {
		c.scales = append(c.scales, scaleUnit*x)
	}
	c.setVariances(index)
	for at := first; at < end; at++ {
		s := &c.states[at]
		s.slack = 1 / (1 + c.evidence[at].information*s.variance)
		s.gain = math.Sqrt(s.variance * s.slack)
	}
}

// Parameters writes those that a position stands for.
func (c *Coordinates) Parameters(parameters []float32, position []float64) {
	for i := range c.terms {
		t := &c.terms[i]
		first, end := t.values()
		c.setScales(i, position)
		for at, scale := range c.scales {
			parameters[t.first+at] = float32(scale)
		}
		for at, x := first, c.path[:t.knots]; at < end; at += t.knots {
			states, evidence, z := c.states[at:], c.evidence[at:], position[at:]
			x[0] = 0 // the level's node reads it, and it may not be finite
			for step := range t.nodes {
				if step == firstInner {
					toEnds(x)
				}
				n := &t.nodes[step]
				s := &states[n.at]
				s.coefficient = s.gain * (s.gain*evidence[n.at].given(n, x) + valueUnit*z[n.at])
				x[n.at] = n.between(x) + s.coefficient
			}
			if len(t.nodes) == firstInner {
				toEnds(x)
			}
			for knot, value := range x {
				parameters[at+knot] = float32(value)
			}
		}
	}
}

// Position undoes Parameters.
func (c *Coordinates) Position(position []float64, parameters []float32) {
	for i := range c.terms {
		t := &c.terms[i]
		first, end := t.values()
		for at := t.first; at < first; at++ {
			position[at] = float64(parameters[at]) / scaleUnit
		}
		c.setScales(i, position)
		for at, x := first, c.path[:t.knots]; at < end; at += t.knots {
			for knot := range x {
				x[knot] = float64(parameters[at+knot])
			}
			for step, n := range slices.Backward(t.nodes) {
				if step == firstInner-1 {
					fromEnds(x)
				}
				gain := c.states[at+int(n.at)].gain
				position[at+int(n.at)] = ((x[n.at]-n.between(x))/gain - gain*c.evidence[at+int(n.at)].given(&n, x)) / valueUnit
			}
		}
	}
}

// LogPrior is that of the position last given to Parameters, less its constant. gradient comes with the
// log likelihood's derivative by each value, as Gather sums it, and leaves with the log posterior's by the position.
func (c *Coordinates) LogPrior(position, gradient []float64) (sum float64) {
	for i := range c.terms {
		t := &c.terms[i]
		first, _ := t.values()
		byScale, byKind := gradient[t.first:first], make([]float64, len(t.shapes))
		for at := range byScale {
			value, slope := scalePrior(at, scaleUnit*position[t.first+at])
			sum, byScale[at] = sum+value, slope
		}
		for path := range t.paths {
			logDensity, byFactor, byTilt := c.pullBack(t, first+path*t.knots, position, gradient, byKind)
			if t.drifts() {
				byScale[tiltScale] += byTilt
			}
			if sum += logDensity; t.hasFactors() {
				byScale[sharedScales+path] += byFactor
			}
		}
		for kind, spread := range c.spreads[i] {
			for scale := range min(len(byScale), sharedScales) {
				byScale[scale] += byKind[kind] * spread.by[scale]
			}
		}
		for at := range byScale {
			byScale[at] *= scaleUnit
		}
	}
	return sum
}

// pullBack is LogPrior for the path that starts at a place. It adds to the derivatives by each kind's log variance.
func (c *Coordinates) pullBack(t *term, at int, position, gradient, byKind []float64) (sum, byFactor, byTilt float64) {
	g, states, evidence, z := c.pulls[:t.knots], c.states[at:], c.evidence[at:], position[at:]
	copy(g, gradient[at:])
	product := 1.0 // of slacks, whose logarithms one by one would take most of the time
	for step := len(t.nodes) - 1; step >= 0; step-- {
		if last := len(g) - 1; step == firstInner-1 {
			g[0], g[last] = g[0]+g[last], (g[last]-g[0])/2
		}
		n := &t.nodes[step]
		s, e, byValue := &states[n.at], &evidence[n.at], g[n.at]
		shrinkage := s.coefficient / s.variance
		byCoefficient, squared := byValue-shrinkage, s.coefficient*shrinkage
		gradient[at+int(n.at)] = byCoefficient * s.gain * valueUnit
		byPull := byCoefficient * s.gain * s.gain
		g[n.left] += n.leftShare*byValue - e.byLeft*byPull
		g[n.right] += n.rightShare*byValue - e.byRight*byPull
		byLogVariance := byCoefficient*s.slack*(s.coefficient-s.gain*valueUnit*z[n.at]/2) + (squared+s.slack-1)/2
		if byKind[t.kind[n.at]] += byLogVariance; step > 0 {
			byFactor, byTilt = byFactor+2*byLogVariance, byTilt+2*byLogVariance*t.lateness[n.at]
		}
		sum -= squared / 2
		if product *= s.slack; product < 1e-200 {
			sum, product = sum+math.Log(product)/2, 1
		}
	}
	return sum + math.Log(product)/2, byFactor, byTilt
}
