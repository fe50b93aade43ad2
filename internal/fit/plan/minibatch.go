package plan

import (
	"cmp"

	"github.com/warmchain/warmchain/internal/fit/train"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

// minibatchFrom is the number of rows from which minibatches make the better model of the same work.
// docs/benchmarks/components.md has the measurement.
const minibatchFrom = 100_000

// usualSampler keeps MCLMC for a linear model, whose gradients stay cheap, and where an option is in its units.
func (o Options) usualSampler(rows int) mcmc.Sampler {
	if rows < minibatchFrom || o.linear() || o.EnergyVariance > 0 || o.DecoherenceLength > 0 {
		return mcmc.MCLMC
	}
	return mcmc.SGHMC
}

const (
	// A batch is a small share of the rows, so that its noise limits the step, and not the stiffest direction.
	// The bounds keep the work on the parameters small beside that on the rows, and the steps many.
	batchesPerEpoch                = 100
	fewestBatchRows, mostBatchRows = 384, 768
	momentumSteps                  = 100

	// Excess temperature costs a draw's LPPD up to half of itself over the rows per parameter, so it is set in proportion to those.
	// Warm-up starts hot and is long, because it goes on with the training. Four times as hot can wreck a network.
	initialExcessPerRow, finalExcessPerRow = 0.2, 0.05
	minibatchWarmupShare                   = 0.6
	// A network that has found a strong signal gets all of that excess temperature, and one that has learned nothing this share.
	leastExcessShare = 0.025
	// These bound the bias: a linear model is fitted for its epistemic sd.
	mostExcess, strictExcess = 1, 0.25
)

// batchRows is at least the number of effects, since a step moves them all.
func batchRows(network mlp.Spec, rows int) int {
	tiles := max(clamp(float64(rows)/batchesPerEpoch, fewestBatchRows, mostBatchRows), network.EffectsDim()) / kernel.TileRows
	return min(tiles*kernel.TileRows, rows)
}

// onMinibatches completes the configuration of a minibatch sampler. A zero excess temperature asks for the default.
func (s Sampling) onMinibatches(network mlp.Spec, rows int, excess float64) Sampling {
	s.Batch, s.DecoherenceLength = batchRows(network, rows), momentumSteps
	if mixesEasily(network) {
		s.EnergyVariance = cmp.Or(excess, strictExcess)
		s.InitialEnergyVariance = initialVarianceFactor * s.EnergyVariance
		return s
	}
	s.Preconditioner = cmp.Or(s.Preconditioner, mcmc.PreconditionGradient)
	s.EnergyVariance, s.InitialEnergyVariance = excess, initialVarianceFactor*excess
	if s.NoiseFollowsSignal = excess == 0; s.NoiseFollowsSignal {
		s.EnergyVariance = min(finalExcessPerRow*rowsPerParameter(network, rows), mostExcess)
		s.InitialEnergyVariance = initialExcessPerRow * rowsPerParameter(network, rows)
	}
	return s
}

// ForSignal cools a chain whose start has learned few nats a row. The loss that a sharp model shrugs off would be all that it knows.
func (s Sampling) ForSignal(information float64) Sampling {
	share := leastExcessShare
	if signal := information / train.StrongSignal; signal > 0 {
		share = min(max(signal*signal, share), 1)
	}
	s.EnergyVariance, s.InitialEnergyVariance = share*s.EnergyVariance, share*s.InitialEnergyVariance
	return s
}

// minibatchCost is the seconds of one step, given those of a gradient on all the rows.
func minibatchCost(network mlp.Spec, rows int, gradient float64) float64 {
	const perRow, perInput, perParameter = 40e-9, 2e-9, 16e-9 // to fetch a row and pack it, and to move a parameter
	row := gradient/float64(rows) + perRow + perInput*float64(network.Inputs)
	return float64(batchRows(network, rows))*row + perParameter*float64(network.Dim()) + nominalPerEffect*float64(network.EffectsDim())
}
