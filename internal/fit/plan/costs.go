package plan

import (
	"math"

	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

// Costs are seconds on one thread.
type Costs struct {
	Gradient float64
	Step     float64
	Epoch    float64

	rows             int
	rowsPerParameter float64
	mixesEasily      bool
}

// The machine that a run without a budget is planned for, since its counts must not depend on the real one.
const (
	nominalFLOPS = 45e9
	// An embedding waits for memory, so each of its operations costs this many more.
	nominalLookupExcess = 1.2
	// Seconds that a sampler spends on each parameter for each gradient, and on a call whatever its size.
	nominalPerParameter = 8e-9
	nominalPerCall      = 2e-6
	// nominalPerOperation is for each row, in each pass of a likelihood's formula.
	nominalPerOperation = 1e-10
	gradientsPerEpoch   = 1.7
	// Seconds that a sampler's gradient spends on each parameter of the effects, and on each key of a row.
	nominalPerEffect, nominalPerKey = 15e-9, 4e-9
)

// Allowance is the processor time, on the nominal machine, of a run without a budget. A small table's fit should feel
// instant, and can: its posterior is wide, and soon crossed.
func Allowance(rows int) float64 {
	const smallRows, instant, rowsPerSecond, most = 500, 0.5, 140, 400
	return min(instant+float64(max(rows-smallRows, 0))/rowsPerSecond, max(3.4*math.Pow(float64(rows)/1000, 0.85), instant), most)
}

// NominalCosts are the costs on the nominal machine.
func NominalCosts(spec mlp.Spec, sampler mcmc.Sampler, rows int) Costs {
	network := (spec.FLOPs(rows) + nominalLookupExcess*spec.LookupFLOPs(rows)) / nominalFLOPS
	network += float64(rows*spec.Effects.Keys()) * nominalPerKey
	return CostsOf(spec, sampler, rows, network+float64(rows*(spec.Family().Operations()+spec.RiseOperations()))*nominalPerOperation+nominalPerCall)
}

// CostsOf derives the costs from the seconds of one gradient on all the rows.
func CostsOf(spec mlp.Spec, sampler mcmc.Sampler, rows int, gradient float64) Costs {
	gradientsPerStep := sampler.Traits().HardCost
	if len(spec.Hidden) == 0 {
		gradientsPerStep = sampler.Traits().Cost
	}
	perGradient := gradient + nominalPerParameter*float64(spec.Dim()) + nominalPerEffect*float64(spec.EffectsDim())
	if sampler.Traits().Minibatch {
		perGradient = minibatchCost(spec, rows, gradient)
	}
	return Costs{
		Gradient: gradient,
		Step:     gradientsPerStep * perGradient,
		Epoch:    gradientsPerEpoch * gradient,

		rows:             rows,
		rowsPerParameter: rowsPerParameter(spec, rows),
		mixesEasily:      mixesEasily(spec),
	}
}
