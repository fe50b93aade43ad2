package mcmc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Sampler names an algorithm.
type Sampler string

// The samplers.
const (
	NUTS       Sampler = "nuts"       // multinomial no-U-turn sampler
	MCLMC      Sampler = "mclmc"      // microcanonical Langevin Monte Carlo; needs two dimensions or more
	HMC        Sampler = "hmc"        // Hamiltonian Monte Carlo with a jittered path length
	MALA       Sampler = "mala"       // Metropolis-adjusted Langevin algorithm
	Metropolis Sampler = "metropolis" // random walk; needs no gradient
)

// Samplers lists every sampler.
func Samplers() []Sampler { return []Sampler{NUTS, MCLMC, HMC, MALA, Metropolis} }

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
	// standard deviation; 0.1 is usual for networks.
	EnergyVariance float64
	// InitialEnergyVariance is the same at the start of warm-up. The default is EnergyVariance.
	InitialEnergyVariance float64
	// DecoherenceLength is the distance L over which MCLMC forgets its direction. With 0 it is tuned.
	DecoherenceLength float64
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
	c.EnergyVariance = cmp.Or(c.EnergyVariance, strictEnergyVariance)
	c.InitialEnergyVariance = cmp.Or(c.InitialEnergyVariance, c.EnergyVariance)

	accept, preconditioner := 0.8, PreconditionVarianceOverGradient
	switch {
	case c.Sampler == NUTS:
		preconditioner = PreconditionVariance
	case c.Sampler == MCLMC && c.EnergyVariance >= looseEnergyVariance:
		preconditioner = PreconditionGradient
	case c.Sampler == MALA:
		accept = 0.574 // Roberts and Rosenthal 1998
	case c.Sampler == Metropolis:
		accept, preconditioner = 0.234, PreconditionDefault // Roberts, Gelman and Gilks 1997
	}
	c.TargetAccept = cmp.Or(c.TargetAccept, accept)
	c.Preconditioner = cmp.Or(c.Preconditioner, preconditioner)
	return c
}

// validate checks a configuration whose defaults are filled in.
func (c Config) validate(dim int) error {
	switch {
	case !slices.Contains(Samplers(), c.Sampler):
		return fmt.Errorf("unknown sampler %q: choose one of %v", c.Sampler, Samplers())
	case dim < 1:
		return fmt.Errorf("the target has %d dimensions: it needs at least 1", dim)
	case dim == 1 && c.Sampler == MCLMC:
		return errors.New("mclmc needs at least 2 dimensions and the target has 1: use nuts")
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
		if c.Sampler == Metropolis {
			return fmt.Errorf("metropolis has no gradient for the %q preconditioner: use the default", c.Preconditioner)
		}
		return nil
	}
	return fmt.Errorf("unknown preconditioner %q: use one of the Precondition constants", c.Preconditioner)
}
