package mcmc

// Sampler names an algorithm.
type Sampler string

// The samplers.
const (
	NUTS       Sampler = "nuts"       // multinomial no-U-turn sampler
	MCLMC      Sampler = "mclmc"      // microcanonical Langevin Monte Carlo; needs two dimensions or more
	HMC        Sampler = "hmc"        // Hamiltonian Monte Carlo with a jittered path length
	MALA       Sampler = "mala"       // Metropolis-adjusted Langevin algorithm
	Metropolis Sampler = "metropolis" // random walk; needs no gradient
	SGHMC      Sampler = "sghmc"      // stochastic gradient Hamiltonian Monte Carlo, for a MinibatchTarget
)

// algorithms has every sampler. Each is declared in the file of its transition.
var algorithms = []algorithm{nutsAlgorithm, mclmcAlgorithm, hmcAlgorithm, malaAlgorithm, metropolisAlgorithm, sghmcAlgorithm}

// Traits are what a caller needs to know to plan a chain and to read its [Stats], whichever sampler it has.
type Traits struct {
	// Gradient is set if the sampler asks the target for gradients.
	Gradient bool
	// Adjusted is set if an accept step makes it exact. Any other takes Config's EnergyVariance and DecoherenceLength.
	Adjusted bool
	// Minibatch is set if it evaluates a [MinibatchTarget] on one batch at a time.
	Minibatch bool
	// Trajectory is set if each iteration draws a new momentum and follows it for up to 2^MaxDepth steps.
	Trajectory bool
	// Tree is set if it reports a TreeDepth.
	Tree bool
	// Preconditioner is what PreconditionDefault stands for, at the default EnergyVariance.
	Preconditioner Preconditioner

	// The rest are rough guides, which later releases may revise.

	// Cost is the time of an iteration in gradients, and HardCost the same on a density as hard as a network's posterior.
	Cost, HardCost float64
	// UsefulSteps are the iterations in which a chain on a hard density gains as much as one more
	// chain would give. FewestSteps, with warm-up, are the fewest that are worth running.
	UsefulSteps, FewestSteps int
}

// algorithm is all that is particular to one sampler.
type algorithm struct {
	name Sampler
	Traits
	targetAccept float64
	// energyVariance is the default, if that is not strictEnergyVariance.
	energyVariance float64
	fewestDims     int
	newKernel      func(config Config, dim int) kernel
}

// Samplers lists every sampler.
func Samplers() []Sampler {
	var names []Sampler
	for _, a := range algorithms {
		names = append(names, a.name)
	}
	return names
}

// Traits describes the sampler. They are zero for a name that is not one of [Samplers].
func (s Sampler) Traits() Traits { return s.algorithm().Traits }

func (s Sampler) algorithm() algorithm {
	for _, a := range algorithms {
		if a.name == s {
			return a
		}
	}
	return algorithm{}
}
