package mcmc

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

var mclmcAlgorithm = algorithm{
	name: MCLMC,
	Traits: Traits{
		Gradient: true, Preconditioner: PreconditionVarianceOverGradient,
		Cost: 2, HardCost: 2, UsefulSteps: 1000, FewestSteps: 400,
	},
	targetAccept: 0.8, // unused, but a saved chain holds it
	fewestDims:   2,
	newKernel:    func(config Config, dim int) kernel { return newMCLMC(config, dim) },
}

// mclmc is microcanonical Langevin Monte Carlo (Robnik, De Luca, Silverstein and Seljak 2023).
// The position moves at unit speed, the gradient bends its direction, and nothing is rejected.
type mclmc struct {
	velocity []float64 // of length 1; all zero until the first step
	next     particle
	gain     float64 // the change of log density in the last step
	energy   energyTuner
	length   lengthTuner
	lambda   float64
	retreats bool // from a step size that blows up after warm-up
}

// Values of the two-stage integrator's λ. The first has the least error at short steps (Omelyan, Mryglod and Folk 2003).
// Towards ¼, which is two leapfrog steps, it is stable at longer ones (Blanes, Casas and Sanz-Serna 2014).
const minimalNorm, longStepShare = 0.1931833275037836, 0.235

func newMCLMC(config Config, dim int) *mclmc {
	k := &mclmc{
		lambda:   minimalNorm,
		retreats: config.LongSteps && config.Warmup > 0,
		velocity: make([]float64, dim),
		next:     newParticle(dim),
		energy:   newEnergyTuner(config, dim),
		length:   newLengthTuner(config, dim),
	}
	if config.LongSteps {
		k.lambda = longStepShare
	}
	return k
}

func (k *mclmc) transition(s *system) Stats {
	if s.iteration == 0 {
		k.refresh(s, 0)
	}
	energyError := k.try(s, s.stepSize)
	if !finite(energyError) || math.Abs(energyError) > k.blowUp(s) {
		k.refresh(s, 0)
		stats := Stats{Energy: -s.current.logDensity, Divergent: true, NonFinite: !finite(energyError)}
		if !stats.NonFinite {
			stats.EnergyError = energyError
		}
		if k.retreats && !s.warming {
			k.energy.retreat(s)
		}
		return stats
	}
	s.moveTo(&k.next.point)
	k.velocity, k.next.momentum = k.next.momentum, k.velocity
	// The half refreshes that end this step and begin the next are made as one.
	k.refresh(s, math.Exp(-s.stepSize/k.length.value))
	return Stats{Energy: -s.current.logDensity, EnergyError: energyError, Accept: 1, Moved: true}
}

// blowUp is stricter for long steps once they are frozen: on a tiny table, an error far below a warm-up's limit throws the chain out for many draws.
func (k *mclmc) blowUp(s *system) float64 {
	if k.retreats && !s.warming {
		return max(blowUpSDs*math.Sqrt(k.energy.dim*k.energy.final), blowUpSDs)
	}
	return k.energy.blowUp(k.gain)
}

// try takes one step from the current point into k.next, and returns the energy error.
func (k *mclmc) try(s *system, stepSize float64) float64 {
	k.next.copyFrom(&s.current)
	copy(k.next.momentum, k.velocity)
	energyError := k.next.isokineticStep(s, k.lambda, stepSize)
	k.gain = k.next.logDensity - s.current.logDensity
	return energyError
}

func (k *mclmc) safe(s *system, stepSize float64) bool {
	if s.iteration == 0 {
		k.refresh(s, 0)
	}
	energyError := k.try(s, stepSize)
	return k.energy.variance(energyError, k.gain) < k.energy.wanted(s.iteration)
}

// isokineticStep is B(λε) A(ε/2) B((1−2λ)ε) A(ε/2) B(λε), with B a kick and A a drift. It returns
// ΔE = ΔK − Δℓ, which is not finite if any log density or gradient on the way was not.
func (z *particle) isokineticStep(s *system, lambda, stepSize float64) float64 {
	before := z.logDensity
	var kinetic float64
	for _, share := range [2]float64{lambda, 1 - 2*lambda} {
		if kinetic += z.kickAndDrift(s.scale, share*stepSize, stepSize/2); !finite(kinetic) {
			return math.NaN()
		}
		if s.evaluate(&z.point); !finite(z.logDensity) {
			return math.NaN()
		}
	}
	kinetic += z.kickAndDrift(s.scale, lambda*stepSize, 0)
	return kinetic - (z.logDensity - before)
}

// kickAndDrift turns the velocity towards the gradient for a time kick, moves along it for a time
// drift, and returns the change in kinetic energy (Ver Steeg and Galstyan 2021).
func (z *particle) kickAndDrift(scale []float64, kick, drift float64) float64 {
	n := len(scale)
	position, gradient, velocity := z.position[:n], z.gradient[:n], z.momentum[:n]
	var squares, along float64
	for i, s := range scale {
		g := s * gradient[i]
		squares += g * g
		along += g * velocity[i]
	}
	keep, turn, kinetic := 1.0, 0.0, 0.0
	if squares != 0 {
		norm := math.Sqrt(squares)
		cosine := min(max(along/norm, -1), 1)
		delta := kick * norm / float64(n-1)
		zeta := math.Exp(-delta)
		length := 1 + cosine + (1-cosine)*zeta*zeta // of the new velocity before it is normalised
		keep = 2 * zeta / length
		turn = (1 - zeta) * (1 + zeta + cosine*(1-zeta)) / (length * norm)
		kinetic = float64(n-1) * (delta + math.Log(length/2))
	}
	for i, s := range scale {
		u := keep*velocity[i] + turn*s*gradient[i]
		velocity[i] = u
		position[i] += drift * s * u
	}
	return kinetic
}

// refresh mixes noise into the velocity u, keeping a share of about keep = e^(−h/L). This is
// u + νz with ν² = (e^(2h/L) − 1)/d, multiplied by keep so that nothing overflows.
func (k *mclmc) refresh(s *system, keep float64) {
	u, z := k.velocity, k.next.momentum[:len(k.velocity)] // which is idle between steps
	drawNormal(s.rng, z)
	noise := math.Sqrt((1 - keep*keep) / float64(len(u)))
	var squares float64
	for i := range u {
		u[i] = keep*u[i] + noise*z[i]
		squares += u[i] * u[i]
	}
	floats.Scale(1/math.Sqrt(squares), u)
}

func (k *mclmc) restart(s *system) { k.energy.restart(s) }

func (k *mclmc) adapt(s *system, stats Stats) {
	k.length.observe(s)
	k.energy.adapt(s, stats, k.gain)
}

func (k *mclmc) freeze(s *system) {
	k.energy.freeze(s)
	k.length.release()
}

func (k *mclmc) fields(c *codec) {
	c.vector(k.velocity)
	c.require(floats.Dot(k.velocity, k.velocity) < 1.001)
	k.energy.fields(c)
	k.length.fields(c)
}
