package mcmc

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Target is a density to sample, known up to a constant.
type Target interface {
	// Dim is the number of coordinates.
	Dim() int
	// LogDensity returns the log density at position and overwrites gradient with its gradient.
	// The gradient is nil when the sampler needs none. It must not keep either slice or change
	// position. A value that is not finite marks a place where the chain cannot go.
	LogDensity(position, gradient []float64) float64
}

// Stats says what happened in one iteration. Every number is finite.
type Stats struct {
	// LogDensity is the target's value at the new position: for SGHMC, its estimate from one batch.
	LogDensity float64
	// Energy is the Hamiltonian at the new position; for MCLMC, SGHMC and Metropolis, -LogDensity.
	Energy float64
	// EnergyError is the change in energy along the proposal (for NUTS, up to the chosen point).
	// It is 0 where it could not be computed.
	EnergyError float64
	// Accept is the acceptance probability: for NUTS its mean over the tree, and for MCLMC and SGHMC,
	// which have no accept step, 1 unless the step was undone.
	Accept float64
	// StepSize is the step size that the iteration used.
	StepSize float64
	// Evaluations counts calls of the target, with those spent on starting and on searching for
	// a step size.
	Evaluations int
	// TreeDepth is the number of times NUTS doubled its trajectory.
	TreeDepth int
	// Divergent is set when the energy of NUTS, HMC, MCLMC or SGHMC blew up or was not finite.
	Divergent bool
	// NonFinite is set when a log density or gradient was NaN or infinite. That point was not used.
	NonFinite bool
	// Moved is set when the position changed.
	Moved bool
	// Warmup is set when the iteration was used for tuning, and so is not a draw.
	Warmup bool
}

// kernel is one algorithm: a Markov transition and the tuning of its own settings.
type kernel interface {
	// transition moves the system by one iteration.
	transition(s *system) Stats
	// safe tries a step of the given size without moving.
	safe(s *system, stepSize float64) bool
	// restart begins tuning afresh from the system's step size.
	restart(s *system)
	// adapt learns from a warm-up iteration.
	adapt(s *system, stats Stats)
	// freeze chooses the settings to sample with.
	freeze(s *system)
	// fields passes all that lasts from one iteration to the next through the codec.
	fields(c *codec)
}

// Chain is one Markov chain. It is not safe for concurrent use.
type Chain struct {
	config Config
	system system
	kernel kernel
	scales scaleEstimator
}

// NewChain starts a chain at a copy of start, where the log density and gradient must be finite.
func NewChain(target Target, start []float64, config Config) (*Chain, error) {
	c, err := allocateChain(target, config)
	if err != nil {
		return nil, fmt.Errorf("mcmc: %w", err)
	}
	s := &c.system
	if err := s.startAt(start); err != nil {
		return nil, fmt.Errorf("mcmc: %w", err)
	}
	s.reseed("mcmc start")
	if config.StepSize == 0 {
		s.searchStepSize(c.kernel.safe)
	}
	c.kernel.restart(s)
	return c, nil
}

func allocateChain(target Target, config Config) (*Chain, error) {
	config, dim := config.withDefaults(), target.Dim()
	if err := config.validate(dim); err != nil {
		return nil, err
	}
	c := &Chain{config: config, scales: newScaleEstimator(config, dim)}
	c.system = system{
		target:   target,
		batched:  config.Sampler.Traits().Minibatch,
		seed:     config.Seed,
		current:  newPoint(dim),
		scale:    slices.Repeat([]float64{1}, dim),
		stepSize: cmp.Or(config.StepSize, 1),
		warming:  config.Warmup > 0,
	}
	c.system.rng = rand.New(&c.system.source)
	algorithm := config.Sampler.algorithm()
	c.kernel = algorithm.newKernel(config, dim)
	if !algorithm.Gradient {
		c.system.current.gradient = nil
	}
	return c, nil
}

func (s *system) startAt(start []float64) error {
	if len(start) != s.dim() {
		return fmt.Errorf("the start has %d coordinates and the target has %d", len(start), s.dim())
	}
	notFinite := func(x float64) bool { return !finite(x) }
	if i := slices.IndexFunc(start, notFinite); i >= 0 {
		return fmt.Errorf("coordinate %d of the start is %v: it must be finite", i, start[i])
	}
	copy(s.current.position, start)
	s.evaluate(&s.current)
	const advice = "start where the log density and its gradient are finite"
	if !finite(s.current.logDensity) {
		return fmt.Errorf("the log density at the start is %v: %s", s.current.logDensity, advice)
	}
	if i := slices.IndexFunc(s.current.gradient, notFinite); i >= 0 {
		return fmt.Errorf("coordinate %d of the gradient at the start is %v: %s", i, s.current.gradient[i], advice)
	}
	return nil
}

// Step runs one iteration. The first Config.Warmup calls also tune the sampler.
func (c *Chain) Step() Stats {
	s := &c.system
	s.reseed("mcmc")
	stats := c.kernel.transition(s)
	stats.LogDensity, stats.StepSize, stats.Warmup = s.current.logDensity, s.stepSize, s.warming
	s.iteration++
	if s.warming {
		c.adapt(stats)
	}
	stats.Evaluations, s.evaluations = s.evaluations, 0
	return stats
}

func (c *Chain) adapt(stats Stats) {
	s := &c.system
	c.kernel.adapt(s, stats)
	if c.scales.observe(s, stats.Moved) {
		// What was learnt about the step size belongs to the old scales. The search starts high:
		// far from the mode, rounding in the density can make any tiny step look unsafe.
		s.stepSize = max(s.stepSize, 1)
		s.searchStepSize(c.kernel.safe)
		c.kernel.restart(s)
	}
	if s.iteration >= c.config.Warmup {
		c.EndWarmup()
	}
}

// EndWarmup stops tuning now, so that every later iteration is a draw. It keeps the last complete
// estimate of the scales, and settles on a step size as the end of a full warm-up would.
// After warm-up it does nothing.
func (c *Chain) EndWarmup() {
	if c.system.warming {
		c.kernel.freeze(&c.system)
		c.system.warming = false
	}
}

// WarmingUp reports whether the next Step will be a warm-up iteration.
func (c *Chain) WarmingUp() bool { return c.system.warming }

// Position is the current position. Do not change it; copy it to keep it past the next Step.
func (c *Chain) Position() []float64 { return c.system.current.position }

// Iteration is the number of steps taken, warm-up included.
func (c *Chain) Iteration() int { return c.system.iteration }

// Sample warms up a chain, then returns that many draws with the Stats of each.
// If ctx ends first, it returns the draws made so far and the context's error.
func Sample(ctx context.Context, target Target, start []float64, config Config, draws int) ([][]float64, []Stats, error) {
	if draws < 0 {
		return nil, nil, fmt.Errorf("mcmc: cannot make %d draws: ask for 0 or more", draws)
	}
	chain, err := NewChain(target, start, config)
	if err != nil {
		return nil, nil, err
	}
	var positions [][]float64
	var stats []Stats
	for len(positions) < draws {
		if err := ctx.Err(); err != nil {
			return positions, stats, err
		}
		if step := chain.Step(); !step.Warmup {
			positions = append(positions, slices.Clone(chain.Position()))
			stats = append(stats, step)
		}
	}
	return positions, stats, nil
}
