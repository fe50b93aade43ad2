package mcmc

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// MinibatchTarget is a density that sums over rows of data, and can be estimated from a few of them.
// Only [SGHMC] asks for that, so LogDensity should be exact until SelectBatch is called.
type MinibatchTarget interface {
	Target
	// SelectBatch makes LogDensity and its gradient unbiased estimates from one batch of rows, which must depend on
	// nothing but the two arguments. The seed is the chain's, and batch counts its iterations. The bias of the draws
	// is least if consecutive batches use every row before any row twice.
	SelectBatch(seed uint64, batch int)
}

var sghmcAlgorithm = algorithm{
	name: SGHMC,
	Traits: Traits{
		Gradient: true, Minibatch: true, Preconditioner: PreconditionVarianceOverGradient,
		Cost: 1, HardCost: 1, UsefulSteps: 30_000, FewestSteps: 2000,
	},
	targetAccept:   0.8, // unused, but a saved chain holds it
	energyVariance: 0.1,
	newKernel:      func(config Config, dim int) kernel { return newSGHMC(config, dim) },
}

// sghmc is stochastic gradient Hamiltonian Monte Carlo (Chen, Fox and Guestrin 2014): Langevin dynamics
// with friction, here in the BAOAB order, which is exact for a normal (Leimkuhler and Matthews 2013).
//
// Friction forgets a share of the momentum's variance in each step, and fresh noise puts that share back. The noise of
// a kick εs⊙g adds to it, and so heats the chain by its mean square over that share. The step size holds this excess temperature at a wanted value.
type sghmc struct {
	momentum, noise []float64
	next            point
	keep, share     float64 // of the momentum in a step, and 1 − keep²

	initial, final float64 // the excess temperature at the start of warm-up, and from iteration settle on
	settle         float64
	power, weight  float64 // the fading mean of (s⊙g)² over steps and coordinates, and the steps behind it
}

const (
	defaultMomentumSteps = 10
	powerMemory          = 0.99
	// loudestBatch bounds one step's part in the mean power, since gradients have heavy tails.
	loudestBatch = 10
	// hardestKick, in standard deviations of the momentum, keeps one wild row from throwing the chain out.
	hardestKick = 3
)

func newSGHMC(config Config, dim int) *sghmc {
	steps := config.DecoherenceLength
	if steps == 0 {
		steps = defaultMomentumSteps
	}
	return &sghmc{
		momentum: make([]float64, dim), noise: make([]float64, dim), next: newPoint(dim),
		keep: math.Exp(-1 / steps), share: -math.Expm1(-2 / steps),
		initial: config.InitialEnergyVariance, final: config.EnergyVariance, settle: 0.9 * float64(config.Warmup),
	}
}

func (k *sghmc) excess(s *system) float64 {
	if !s.warming || float64(s.iteration) >= k.settle {
		return k.final
	}
	return k.initial + (k.final-k.initial)*float64(s.iteration)/k.settle
}

func (k *sghmc) transition(s *system) Stats {
	if s.iteration == 0 {
		drawNormal(s.rng, k.momentum)
	}
	drawNormal(s.rng, k.noise)
	n, variance := s.dim(), 1+k.excess(s)
	from, gradient, to := s.current.position[:n], s.current.gradient[:n], k.next.position[:n]
	momentum, noise := k.momentum[:n], k.noise[:n]
	step, limit, keep, spread := s.stepSize, hardestKick*math.Sqrt(variance), k.keep, math.Sqrt(k.share)
	var kicks float64
	for i, scale := range s.scale {
		kick := step * scale * gradient[i]
		if kicks += kick * kick; math.Abs(kick) > limit {
			kick = math.Copysign(limit, kick)
		}
		kicked := momentum[i] + kick
		momentum[i] = keep*kicked + spread*noise[i]
		to[i] = from[i] + step*scale*(kicked+momentum[i])/2
	}
	if s.evaluate(&k.next); !finite(k.next.logDensity) || !finite(meanPower(s.scale, k.next.gradient)) {
		floats.Scale(-1, momentum) // it bounces off
		return Stats{Energy: -s.current.logDensity, Divergent: true, NonFinite: true}
	}
	s.moveTo(&k.next)
	return Stats{Energy: -s.current.logDensity, Accept: 1, Moved: true, Divergent: kicks > limit*limit*float64(n)}
}

func meanPower(scale, gradient []float64) (mean float64) {
	for i, g := range gradient[:len(scale)] {
		mean += scale[i] * g * scale[i] * g
	}
	return mean / float64(len(scale))
}

// safe judges the kick after a random drift, since the gradient at a mode is zero.
func (k *sghmc) safe(s *system, stepSize float64) bool {
	drawNormal(s.rng, k.noise)
	for i, scale := range s.scale {
		k.next.position[i] = s.current.position[i] + stepSize*scale*k.noise[i]
	}
	s.evaluate(&k.next)
	return finite(k.next.logDensity) && stepSize*stepSize*meanPower(s.scale, k.next.gradient) < k.share*k.excess(s)
}

// restart counts the system's step size as one estimate.
func (k *sghmc) restart(s *system) {
	k.power, k.weight = bounded(k.share*k.excess(s)/(s.stepSize*s.stepSize)), 1
}

func (k *sghmc) adapt(s *system, stats Stats) {
	power := loudestBatch * k.power
	if !stats.NonFinite {
		power = min(power, meanPower(s.scale, s.current.gradient))
	}
	k.weight = powerMemory*k.weight + 1
	k.power = bounded(k.power + (power-k.power)/k.weight)
	s.stepSize = k.stepFor(k.excess(s))
}

func (k *sghmc) freeze(s *system) { s.stepSize = k.stepFor(k.final) }

func (k *sghmc) stepFor(excess float64) float64 {
	return bounded(math.Sqrt(k.share * excess / k.power))
}

func (k *sghmc) fields(c *codec) {
	c.vector(k.momentum)
	c.length(&k.power)
	c.length(&k.weight)
}
