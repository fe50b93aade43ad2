package mcmc

var malaAlgorithm = algorithm{
	name: MALA,
	Traits: Traits{
		Gradient: true, Adjusted: true, Preconditioner: PreconditionVarianceOverGradient,
		Cost: 1, HardCost: 1, UsefulSteps: 20_000, FewestSteps: 2000,
	},
	targetAccept: 0.574, // Roberts and Rosenthal 1998
	newKernel:    func(config Config, dim int) kernel { return newMALA(config, dim) },
}

// mala is the Metropolis-adjusted Langevin algorithm (Roberts and Tweedie 1996): a random walk
// whose mean follows the gradient.
type mala struct {
	dualAverage
	proposal point
	noise    []float64
}

func newMALA(config Config, dim int) *mala {
	return &mala{
		dualAverage: dualAverage{targetAccept: config.TargetAccept},
		proposal:    newPoint(dim),
		noise:       make([]float64, dim),
	}
}

// propose draws θ' = θ + ½ε²s²g + εsz and evaluates it. It returns -ln q(θ'|θ) and -ln q(θ|θ'),
// up to one constant: their difference is the Hastings term.
func (k *mala) propose(s *system, stepSize float64) (forward, backward float64) {
	n, half := len(s.scale), stepSize/2
	from, to, noise := &s.current, &k.proposal, k.noise[:n]
	forward = drawNormal(s.rng, noise) / 2
	for i, scale := range s.scale {
		noise[i] += half * scale * from.gradient[i]
		to.position[i] = from.position[i] + stepSize*scale*noise[i]
	}
	s.evaluate(to)
	for i, scale := range s.scale {
		z := noise[i] + half*scale*to.gradient[i] // minus the noise that would lead back
		backward += z * z
	}
	return forward, backward / 2
}

func (k *mala) transition(s *system) Stats {
	forward, backward := k.propose(s, s.stepSize)
	energy := forward - s.current.logDensity
	return s.acceptOrReject(&k.proposal, energy, backward-k.proposal.logDensity-energy)
}

func (k *mala) safe(s *system, stepSize float64) bool {
	forward, backward := k.propose(s, stepSize)
	return acceptance(k.proposal.logDensity-s.current.logDensity+forward-backward) > 0.5
}
