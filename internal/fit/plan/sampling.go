package plan

import (
	"cmp"
	"errors"
	"math"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

// SamplingOptions say how the chains run, and what is kept of them.
type SamplingOptions struct {
	Sampler, Preconditioner           string
	EnergyVariance, DecoherenceLength float64
	Warmup                            *int
	Draws, Thin, KeepDraws            int
	SampleOn                          string
	Cuts                              []Cut
}

const (
	onTrain              = "train"
	onTrainAndValidation = "train+validation"
)

// holdoutShare leaves the samplers a last estimate of their scales, and of their step size, on all the rows.
const holdoutShare = 0.5

// Test rows that the model is to learn from come in later, since their scores stand for the model's.
const holdoutShareBeforeTest, testShare = 0.35, 0.8

// EnoughTestRows judge a model alone. Fewer are joined by the validation rows.
const EnoughTestRows = 500

// Samplers are the words that the Sampler option takes.
func Samplers() []string {
	var names []string
	for _, sampler := range mcmc.Samplers() {
		names = append(names, string(sampler))
	}
	return names
}

func (o Options) checkSampling() error {
	err := errors.Join(
		fault.OneOf("sampler", o.Sampler, Samplers()...),
		fault.OneOf("preconditioner", o.Preconditioner, "none", "variance", "gradient", "variance-over-gradient"),
		fault.OneOf("sample-on", o.SampleOn, onTrain, onTrainAndValidation),
		fault.InRange("energy-variance", o.EnergyVariance, 100),
		fault.InRange("decoherence-length", o.DecoherenceLength, 1e9),
		fault.InRange("warmup", valueOr(o.Warmup, 0), mostSteps),
		CheckDraws(o.Draws),
		fault.InRange("thin", o.Thin, mostSteps),
		fault.Unless(o.KeepDraws >= KeepAll, "{keep-draws} must be a positive number, or all"),
	)
	if err != nil {
		return err
	}
	o.defaultSampling(RowCounts{})
	return Sampling{Sampler: mcmc.Sampler(o.Sampler), Preconditioner: mcmc.Preconditioner(o.Preconditioner)}.check(math.MaxInt)
}

func (o *Options) defaultSampling(rows RowCounts) {
	if o.paper() {
		o.Sampler = cmp.Or(o.Sampler, string(mcmc.NUTS))
		o.Warmup = cmp.Or(o.Warmup, new(100))
		o.Draws = cmp.Or(o.Draws, 2048)
		o.Thin = cmp.Or(o.Thin, 1)
	}
	o.Sampler = cmp.Or(o.Sampler, string(o.usualSampler(rows.sampled(o.learnsValidation(), o.learnsTest()))))
}

func (o Options) setSampling(s *Settings, rows RowCounts) {
	s.Counts.Length = Length{Warmup: valueOr(o.Warmup, Open), Draws: cmp.Or(o.Draws, Open), Thin: cmp.Or(o.Thin, Open)}
	s.SampleOnValidation, s.Cuts, s.KeepDraws = o.learnsValidation(), o.Cuts, o.KeepDraws
	if s.SampleOnValidation && rows.Validation > 0 && !o.paper() && o.Runs == nil {
		s.HoldoutShare = holdoutShare
	}
	if s.SampleOnTest = o.learnsTest(); s.SampleOnTest && rows.Test > 0 {
		s.TestShare = testShare
		if s.HoldoutShare = min(s.HoldoutShare, holdoutShareBeforeTest); rows.Test >= EnoughTestRows {
			s.HoldoutShare = 0
		}
	}
	sampled := s.Sampled(rows)
	s.Sampling = NewSampling(mcmc.Sampler(o.Sampler), s.Network, sampled, mcmc.Preconditioner(o.Preconditioner), o.EnergyVariance)
	s.Sampling.DecoherenceLength = cmp.Or(o.DecoherenceLength, s.Sampling.DecoherenceLength)
	s.Relevel = o.relevels(*s)
	if !s.Sampling.Sampler.Traits().Adjusted && !o.paper() {
		s.Sampling.DecoherenceLength = cmp.Or(s.Sampling.DecoherenceLength, DecoherenceLength(s.Network, sampled))
	}
}

// check asks the sampler itself, which would otherwise refuse only after the training.
func (s Sampling) check(dim int) error {
	if err := s.Config(0, 0).Validate(dim); err != nil {
		return fault.Input("{sampler} %s cannot go with these settings: %w", s.Sampler, err)
	}
	return nil
}

func (s Settings) checkCuts() error {
	for _, cut := range s.Cuts {
		if chains := s.Counts.Chains; cut.Chain < 0 || cut.Chain >= chains || cut.Warmup < 0 || cut.Steps < 1 {
			return fault.Input("{cuts} has %d:%d:%d, but the chains are 0 to %d, and each takes at least one step", cut.Chain, cut.Warmup, cut.Steps, chains-1)
		}
	}
	return nil
}

// rowsPerParameter says how narrow a posterior is, so rows are always those that the chains see.
func rowsPerParameter(network mlp.Spec, rows int) float64 {
	return float64(rows) / float64(network.NetworkDim())
}

// FewestKeptDraws is where the search for a thinned model's size starts. It keeps more of a wide
// posterior, whose loss from thinning shows on new rows far more than on those that the chains saw.
func FewestKeptDraws(network mlp.Spec, rows int) int {
	switch ratio := rowsPerParameter(network, rows); {
	case len(network.Hidden) == 0:
		// A linear model is fitted for its epistemic sd, which the LPPD hardly feels; these give it to about 1%.
		return 4096
	case ratio <= wellDetermined:
		return 2 * DrawsInAll
	case ratio <= 3*wellDetermined:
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
	tinyTableVariance         = 0.01
	parametersPerTinyTableRow = 5
	// initialVarianceFactor multiplies the variance at the start of warm-up, to leave the optimum quickly.
	initialVarianceFactor = 5
	deepestTree           = 10
	// decoherenceScale times the root of the parameters is a decoherence length of some hundreds of steps.
	decoherenceScale = 10
)

func mixesEasily(network mlp.Spec) bool {
	return len(network.Hidden) == 0 || network.NetworkDim() < fewestNetworkWeights
}

// DecoherenceLength is MCLMC's L, or 0 to have it tuned. A well-determined network drifts along
// a valley for longer than a warm-up can measure, so tuning finds an L that turns the drift into a random walk.
func DecoherenceLength(network mlp.Spec, rows int) float64 {
	if mixesEasily(network) || rowsPerParameter(network, rows) <= wellDetermined {
		return 0
	}
	return math.Round(decoherenceScale * math.Sqrt(float64(network.Dim())))
}

// NewSampling completes the configuration of a sampler. An empty preconditioner or a zero variance asks for the default.
func NewSampling(sampler mcmc.Sampler, network mlp.Spec, rows int, preconditioner mcmc.Preconditioner, energyVariance float64) Sampling {
	sampling := Sampling{Sampler: sampler, Preconditioner: preconditioner, MaxDepth: deepestTree}
	linear := len(network.Hidden) == 0
	switch {
	case sampler.Traits().Minibatch:
		return sampling.onMinibatches(network, rows, energyVariance)
	case sampler.Traits().Preconditioner == mcmc.PreconditionVariance && linear:
		// Stan's estimate is slow to learn the scales of unstandardised columns.
		sampling.Preconditioner = cmp.Or(preconditioner, mcmc.PreconditionVarianceOverGradient)
	case sampler.Traits().Adjusted:
	case mixesEasily(network):
		sampling.EnergyVariance = cmp.Or(energyVariance, strictVariance)
	default:
		if network.NetworkDim() > parametersPerTinyTableRow*rows {
			energyVariance = cmp.Or(energyVariance, tinyTableVariance)
		}
		sampling.EnergyVariance = cmp.Or(energyVariance, networkVariance)
		sampling.LongSteps = sampling.EnergyVariance > strictVariance
		sampling.Preconditioner = cmp.Or(preconditioner, mcmc.PreconditionGradient)
	}
	sampling.InitialEnergyVariance = initialVarianceFactor * sampling.EnergyVariance
	return sampling
}
