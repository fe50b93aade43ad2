package mcmc

import (
	"cmp"
	"fmt"
	"slices"
)

// Preconditioner says how warm-up estimates s, the scale of each coordinate.
// For NUTS and HMC the inverse mass is s².
type Preconditioner string

// The preconditioners.
const (
	// PreconditionDefault is PreconditionVariance for NUTS, PreconditionGradient for MCLMC with an
	// EnergyVariance of 0.01 or more, and otherwise PreconditionVarianceOverGradient. Metropolis,
	// which has no gradient, finds its scales by moving one coordinate at a time.
	PreconditionDefault Preconditioner = ""
	// PreconditionNone keeps s = 1.
	PreconditionNone Preconditioner = "none"
	// PreconditionVariance is Stan's s² = (n Var θ + 0.005)/(n + 5). For a standard
	// deviation below 3e-4 the 0.005 is scaled down, so that it does not swamp the estimate.
	PreconditionVariance Preconditioner = "variance"
	// PreconditionGradient is s = (mean g² + 1)^(-1/4). It suits networks, whose weights drift for
	// too long to have a variance.
	PreconditionGradient Preconditioner = "gradient"
	// PreconditionVarianceOverGradient is nutpie's s² = √(Var θ / Var g). It needs few draws.
	PreconditionVarianceOverGradient Preconditioner = "variance-over-gradient"
)

// Config describes a chain. The zero value of each field but Warmup asks for a good default.
type Config struct {
	// Sampler is the algorithm. The default is NUTS.
	Sampler Sampler
	// Warmup is the number of iterations spent on tuning. With 0, nothing is tuned.
	Warmup int
	// Seed and the iteration number decide all randomness. Give each chain its own.
	Seed uint64
	// StepSize is the first step size, and stays fixed if Warmup is 0. With 0, one is searched for.
	StepSize float64
	// Preconditioner chooses the estimate of each coordinate's scale.
	Preconditioner Preconditioner

	// TargetAccept is the mean acceptance probability that warm-up aims at. The default is 0.8
	// for NUTS and HMC, 0.574 for MALA and 0.234 for Metropolis.
	TargetAccept float64
	// MaxDepth limits a trajectory of NUTS or HMC to 2^MaxDepth leapfrog steps. The default is 10.
	MaxDepth int
	// PathLength is the longest time for which HMC integrates. With 0 it is tuned.
	PathLength float64

	// EnergyVariance is the variance of the energy error, per step and dimension, that MCLMC aims
	// at by the end of warm-up. It sets the bias. The default, 5e-4, loses about 1% of a normal's
	// standard deviation; 0.03 suits networks.
	//
	// For SGHMC it is the excess temperature: the variance that the noise of the batches may add to a momentum
	// whose own is 1. The default, 0.1, widens a normal's standard deviation by at most about 5%.
	EnergyVariance float64
	// InitialEnergyVariance is the same at the start of warm-up. The default is EnergyVariance.
	InitialEnergyVariance float64
	// DecoherenceLength is the distance L over which MCLMC forgets its direction. With 0 it is tuned.
	// For SGHMC it counts steps, and the default is 10.
	DecoherenceLength float64
	// LongSteps gives MCLMC an integrator that stays stable at longer steps, which pays where a large EnergyVariance
	// is asked for. A step that blows up after a warm-up then shortens all later ones, down to a quarter of the tuned size.
	LongSteps bool
}

const (
	defaultMaxDepth      = 10
	deepestTree          = 20
	longestWarmup        = 1 << 40
	strictEnergyVariance = 5e-4
	looseEnergyVariance  = 0.01
)

func (c Config) withDefaults() Config {
	c.Sampler = cmp.Or(c.Sampler, NUTS)
	c.MaxDepth = cmp.Or(c.MaxDepth, defaultMaxDepth)
	algorithm := c.Sampler.algorithm()
	c.EnergyVariance = cmp.Or(c.EnergyVariance, algorithm.energyVariance, strictEnergyVariance)
	c.InitialEnergyVariance = cmp.Or(c.InitialEnergyVariance, c.EnergyVariance)

	preconditioner := algorithm.Preconditioner
	if !algorithm.Adjusted && !algorithm.Minibatch && c.EnergyVariance >= looseEnergyVariance {
		preconditioner = PreconditionGradient
	}
	c.TargetAccept = cmp.Or(c.TargetAccept, algorithm.targetAccept)
	c.Preconditioner = cmp.Or(c.Preconditioner, preconditioner)
	return c
}

// Validate reports why [NewChain] would refuse the configuration for a target of dim dimensions.
func (c Config) Validate(dim int) error { return c.withDefaults().validate(dim) }

// validate checks a configuration whose defaults are filled in.
func (c Config) validate(dim int) error {
	switch {
	case !slices.Contains(Samplers(), c.Sampler):
		return fmt.Errorf("unknown sampler %q: choose one of %v", c.Sampler, Samplers())
	case dim < 1:
		return fmt.Errorf("the target has %d dimensions: it needs at least 1", dim)
	case dim < c.Sampler.algorithm().fewestDims:
		return fmt.Errorf("%s needs at least %d dimensions and the target has %d: use nuts", c.Sampler, c.Sampler.algorithm().fewestDims, dim)
	case c.Warmup < 0 || int64(c.Warmup) > longestWarmup:
		return fmt.Errorf("the config's Warmup is %d: it must be between 0 and 2^40", c.Warmup)
	case !(c.TargetAccept > 0 && c.TargetAccept < 1):
		return fmt.Errorf("the config's TargetAccept is %v: it must be above 0 and below 1", c.TargetAccept)
	case c.MaxDepth < 1 || c.MaxDepth > deepestTree:
		return fmt.Errorf("the config's MaxDepth is %d: it must be between 1 and %d", c.MaxDepth, deepestTree)
	}
	for _, field := range []struct {
		name  string
		value float64
	}{
		{"StepSize", c.StepSize},
		{"PathLength", c.PathLength},
		{"EnergyVariance", c.EnergyVariance},
		{"InitialEnergyVariance", c.InitialEnergyVariance},
		{"DecoherenceLength", c.DecoherenceLength},
	} {
		if field.value != 0 && field.value != bounded(field.value) {
			return fmt.Errorf("the config's %s is %v: it must be between %g and %g, or 0 for the default",
				field.name, field.value, smallest, largest)
		}
	}
	return c.validatePreconditioner()
}

func (c Config) validatePreconditioner() error {
	switch c.Preconditioner {
	case PreconditionDefault, PreconditionNone, PreconditionVariance:
		return nil
	case PreconditionGradient, PreconditionVarianceOverGradient:
		if !c.Sampler.Traits().Gradient {
			return fmt.Errorf("%s has no gradient for the %q preconditioner: use the default", c.Sampler, c.Preconditioner)
		}
		return nil
	}
	return fmt.Errorf("unknown preconditioner %q: use one of the Precondition constants", c.Preconditioner)
}
