package plan

import (
	"cmp"

	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

// Hidden is the default network for a number of training rows.
func Hidden(rows int) []int {
	if rows < 4000 {
		return []int{16, 16, 16}
	}
	return []int{32, 32, 32}
}

// MCLMC's energy variance sets its bias. A network gains more from long steps than it loses to
// that bias; a small or linear model mixes anyway, and gets the strict value.
const (
	strictVariance       = 5e-4
	networkVariance      = 0.1
	fewestNetworkWeights = 100
)

// NewSampling completes the configuration of a sampler. An empty preconditioner or a zero variance asks for the default.
func NewSampling(sampler mcmc.Sampler, network mlp.Spec, preconditioner mcmc.Preconditioner, energyVariance float64) Sampling {
	sampling := Sampling{Sampler: sampler, Preconditioner: preconditioner, MaxDepth: 10}
	if sampler == mcmc.NUTS && len(network.Hidden) == 0 {
		// Stan's estimate is slow to learn the scales of unstandardised columns.
		sampling.Preconditioner = cmp.Or(preconditioner, mcmc.PreconditionVarianceOverGradient)
	}
	if sampler != mcmc.MCLMC {
		return sampling
	}
	if len(network.Hidden) == 0 || network.Dim() < fewestNetworkWeights {
		energyVariance = cmp.Or(energyVariance, strictVariance)
	}
	sampling.EnergyVariance = cmp.Or(energyVariance, networkVariance)
	sampling.InitialEnergyVariance = 5 * sampling.EnergyVariance
	return sampling
}
