package mcmc

import (
	"cmp"
	"math"
)

var hmcAlgorithm = algorithm{
	name: HMC,
	Traits: Traits{
		Gradient: true, Adjusted: true, Trajectory: true, Preconditioner: PreconditionVarianceOverGradient,
		Cost: 32, HardCost: 32, UsefulSteps: 100, FewestSteps: 200,
	},
	targetAccept: 0.8,
	newKernel:    func(config Config, dim int) kernel { return newHMC(config, dim) },
}

// hmc is Hamiltonian Monte Carlo (Neal 2011). Each path's length is uniform up to pathLength,
// because one fixed length can match a period of the target and go nowhere.
type hmc struct {
	dualAverage
	particle   particle
	maxSteps   float64
	pathLength float64
	tunePath   bool
	turned     bool // whether the last path was heading back when it ended
}

const (
	firstPathSteps = 10
	// With a quarter of the paths heading back, the longest on a normal is two thirds of a period.
	wantedTurns = 0.25
	pathGain    = 0.2
)

func newHMC(config Config, dim int) *hmc {
	return &hmc{
		dualAverage: dualAverage{targetAccept: config.TargetAccept},
		particle:    newParticle(dim),
		maxSteps:    math.Ldexp(1, config.MaxDepth),
		pathLength:  config.PathLength,
		tunePath:    config.PathLength == 0,
	}
}

func (k *hmc) safe(s *system, stepSize float64) bool { return k.particle.safeLeapfrog(s, stepSize) }

func (k *hmc) transition(s *system) Stats {
	z := &k.particle
	energy, rise := z.launch(s), 0.0
	steps := 1 + int(s.rng.Float64()*min(k.pathLength/s.stepSize, k.maxSteps))
	for range steps {
		if rise = z.leapfrog(s, s.stepSize) - energy; diverged(rise) {
			return Stats{Energy: energy, Divergent: true, NonFinite: !finite(rise)}
		}
	}
	var outward float64
	for i, scale := range s.scale {
		outward += (z.position[i] - s.current.position[i]) / scale * z.momentum[i]
	}
	k.turned = outward < 0
	return s.acceptOrReject(&z.point, energy, rise)
}

func (k *hmc) restart(s *system) {
	k.dualAverage.restart(s)
	k.pathLength = cmp.Or(k.pathLength, bounded(firstPathSteps*s.stepSize))
}

func (k *hmc) adapt(s *system, stats Stats) {
	if k.tunePath && !stats.Divergent {
		change := wantedTurns
		if k.turned {
			change--
		}
		length := k.pathLength * math.Exp(pathGain*change)
		typicalStep := math.Exp(k.logAverage)
		k.pathLength = bounded(min(max(length, typicalStep), k.maxSteps*typicalStep))
	}
	k.dualAverage.adapt(s, stats)
}

func (k *hmc) fields(c *codec) {
	k.dualAverage.fields(c)
	c.length(&k.pathLength)
}
