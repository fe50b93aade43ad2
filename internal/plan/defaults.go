package plan

import (
	"cmp"
	"math"

	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

// largeTable is the number of training rows from which a wider network pays.
const largeTable = 4000

// Hidden is the default network for a number of training rows.
func Hidden(rows int) []int {
	if rows < largeTable {
		return []int{16, 16, 16, 16}
	}
	return []int{24, 24, 24, 24}
}

// NeedsRamps reports whether a network is too shallow to build sharp steps itself. A deeper one overfits with them.
func NeedsRamps(hidden []int) bool { return len(hidden) <= 2 }

func rowsPerParameter(network mlp.Spec, rows int) float64 {
	return float64(rows) / float64(network.Dim())
}

// FewestKeptDraws is where the search for a thinned model's size starts. It keeps more of a wide
// posterior, whose loss from thinning shows on new rows far more than on those that the chains saw.
func FewestKeptDraws(network mlp.Spec, rows int) int {
	switch ratio := rowsPerParameter(network, rows); {
	case len(network.Hidden) == 0:
		// A linear model is fitted for its epistemic sd, which the LPPD hardly feels; these give it to about 1%.
		return 4096
	case ratio <= pinnedDown:
		return 2 * DrawsInAll
	case ratio <= 3*pinnedDown:
		return 512
	}
	return 256
}

// MCLMC's energy variance sets its bias. A network gains more from long steps than it loses to
// that bias; a small or linear model mixes anyway, and gets the strict value.
const (
	strictVariance       = 5e-4
	networkVariance      = 0.03
	fewestNetworkWeights = 100
	// With many parameters for each row, a chain wanders into narrow regions where the noise is tiny,
	// and long steps trap it there.
	tinyTableVariance         = 0.002
	parametersPerTinyTableRow = 5
	// warmupBoldness multiplies the variance at the start of warm-up, to leave the optimum quickly.
	warmupBoldness = 5
	deepestTree    = 10
	// glideFactor times the root of the parameters is a decoherence length of some hundreds of steps.
	glideFactor = 10
)

func mixesEasily(network mlp.Spec) bool {
	return len(network.Hidden) == 0 || network.Dim() < fewestNetworkWeights
}

// DecoherenceLength is MCLMC's L, or 0 to have it tuned. A network that its rows pin down drifts along
// a valley for longer than a warm-up can measure, so tuning finds an L that turns the drift into a random walk.
func DecoherenceLength(network mlp.Spec, rows int) float64 {
	if mixesEasily(network) || rowsPerParameter(network, rows) <= pinnedDown {
		return 0
	}
	return math.Round(glideFactor * math.Sqrt(float64(network.Dim())))
}

// NewSampling completes the configuration of a sampler. An empty preconditioner or a zero variance asks for the default.
func NewSampling(sampler mcmc.Sampler, network mlp.Spec, rows int, preconditioner mcmc.Preconditioner, energyVariance float64) Sampling {
	sampling := Sampling{Sampler: sampler, Preconditioner: preconditioner, MaxDepth: deepestTree}
	linear := len(network.Hidden) == 0
	switch {
	case sampler == mcmc.NUTS && linear:
		// Stan's estimate is slow to learn the scales of unstandardised columns.
		sampling.Preconditioner = cmp.Or(preconditioner, mcmc.PreconditionVarianceOverGradient)
	case sampler != mcmc.MCLMC:
	case mixesEasily(network):
		sampling.EnergyVariance = cmp.Or(energyVariance, strictVariance)
	default:
		if network.Dim() > parametersPerTinyTableRow*rows {
			energyVariance = cmp.Or(energyVariance, tinyTableVariance)
		}
		sampling.EnergyVariance = cmp.Or(energyVariance, networkVariance)
		sampling.Preconditioner = cmp.Or(preconditioner, mcmc.PreconditionGradient)
	}
	sampling.InitialEnergyVariance = warmupBoldness * sampling.EnergyVariance
	return sampling
}
