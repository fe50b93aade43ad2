package mcmc

import "math"

var metropolisAlgorithm = algorithm{
	name: Metropolis,
	Traits: Traits{
		Adjusted: true,
		Cost:     0.5, HardCost: 0.5, UsefulSteps: 20_000, FewestSteps: 2000,
	},
	targetAccept: 0.234, // Roberts, Gelman and Gilks 1997
	newKernel:    func(config Config, dim int) kernel { return newMetropolis(config, dim) },
}

// metropolis is the random walk θ' = θ + εsz (Metropolis et al. 1953).
//
// A walk in all coordinates at once is held to the narrowest of them, and would take very long to
// see how wide the others are. So three quarters of warm-up move one coordinate at a time and
// tune its scale alone (Roberts and Rosenthal 2009, section 3).
type metropolis struct {
	dualAverage
	proposal point
	sweepEnd int // iterations before this one move a single coordinate
}

const (
	fewestSweeps = 20 // in the whole of warm-up
	// Below ½, so that the scale grows on a slope, where half of all proposals are accepted.
	sweepAccept = 0.35
)

func newMetropolis(config Config, dim int) *metropolis {
	k := &metropolis{
		dualAverage: dualAverage{targetAccept: config.TargetAccept},
		proposal:    point{position: make([]float64, dim)},
	}
	if config.Preconditioner == PreconditionDefault && config.Warmup >= fewestSweeps*dim {
		k.sweepEnd = config.Warmup - config.Warmup/4
	}
	return k
}

// propose moves the coordinates from first up to end, and returns the fall in log density.
func (k *metropolis) propose(s *system, stepSize float64, first, end int) float64 {
	from, to := s.current.position, k.proposal.position
	copy(to, from)
	drawNormal(s.rng, to[first:end])
	for i := first; i < end; i++ {
		to[i] = from[i] + stepSize*s.scale[i]*to[i]
	}
	s.evaluate(&k.proposal)
	return s.current.logDensity - k.proposal.logDensity
}

func (k *metropolis) transition(s *system) Stats {
	first, end := 0, s.dim()
	if s.iteration < k.sweepEnd {
		first = s.iteration % s.dim()
		end = first + 1
	}
	return s.acceptOrReject(&k.proposal, -s.current.logDensity, k.propose(s, s.stepSize, first, end))
}

func (k *metropolis) safe(s *system, stepSize float64) bool {
	return math.Abs(k.propose(s, stepSize, 0, s.dim())) < 1
}

func (k *metropolis) adapt(s *system, stats Stats) {
	if s.iteration > k.sweepEnd {
		k.dualAverage.adapt(s, stats)
		return
	}
	// The gain starts high to cross orders of magnitude, and ends low to settle.
	gain := 0.1 + 2*(1-float64(s.iteration)/float64(k.sweepEnd))
	i := (s.iteration - 1) % s.dim()
	s.scale[i] = bounded(s.scale[i] * math.Exp(gain*(stats.Accept-sweepAccept)))
	if s.iteration == k.sweepEnd {
		k.endSweeps(s)
	}
}

// endSweeps shares the step that suited one coordinate among all of them.
func (k *metropolis) endSweeps(s *system) {
	k.sweepEnd = s.iteration
	s.stepSize = bounded(s.stepSize / math.Sqrt(float64(s.dim())))
	k.restart(s)
}

func (k *metropolis) freeze(s *system) {
	if s.iteration < k.sweepEnd {
		k.endSweeps(s)
	}
	k.dualAverage.freeze(s)
}

func (k *metropolis) fields(c *codec) {
	k.dualAverage.fields(c)
	c.count(&k.sweepEnd, k.sweepEnd)
}
