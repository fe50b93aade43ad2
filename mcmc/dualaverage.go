package mcmc

import "math"

// dualAverage tunes the step size towards a mean acceptance probability (Hoffman and Gelman 2014,
// equation 6). The exact samplers embed it.
type dualAverage struct {
	targetAccept float64
	first        float64 // the step size at the last restart
	updates      int
	shortfall    float64 // mean of targetAccept - Accept
	logAverage   float64
}

const (
	dualShrinkage = 0.05 // γ
	dualDelay     = 10   // t₀
	dualDecay     = 0.75 // κ
)

func (d *dualAverage) restart(s *system) {
	*d = dualAverage{targetAccept: d.targetAccept, first: s.stepSize, logAverage: math.Log(s.stepSize)}
}

func (d *dualAverage) adapt(s *system, stats Stats) {
	d.updates++
	t := float64(d.updates)
	d.shortfall += (d.targetAccept - stats.Accept - d.shortfall) / (t + dualDelay)
	s.stepSize = bounded(10 * d.first * math.Exp(-math.Sqrt(t)/dualShrinkage*d.shortfall))
	d.logAverage += math.Pow(t, -dualDecay) * (math.Log(s.stepSize) - d.logAverage)
}

func (d *dualAverage) freeze(s *system) {
	s.stepSize = bounded(math.Exp(d.logAverage))
	if d.updates < dualDelay {
		// The first updates try ten times the first step size on purpose, and that one passed
		// only a single trial. Neither can be trusted yet, and too small a step is merely slow.
		s.stepSize = bounded(min(s.stepSize, d.first/2))
	}
}

func (d *dualAverage) fields(c *codec) {
	c.length(&d.first)
	c.count(&d.updates, math.MaxInt/2)
	c.numbers(&d.shortfall, &d.logAverage)
}
