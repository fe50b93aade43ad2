package warmchain

import (
	"cmp"
	"slices"

	"github.com/warmchain/warmchain/internal/dataset"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/plan"
	"github.com/warmchain/warmchain/internal/predictive"
	"github.com/warmchain/warmchain/internal/train"
	"github.com/warmchain/warmchain/mcmc"
)

const (
	heldOutShare = 0.15
	// studentDF gives heavy tails and still a variance.
	studentDF = 4
)

// withPreset fills what the user left unset from Appendix A.3 of the paper.
func (o Options) withPreset() Options {
	if o.Preset != presetPaper {
		return o
	}
	if o.Hidden == nil {
		o.Hidden = []int{16, 16}
	}
	o.Activation = cmp.Or(o.Activation, string(mlp.ReLU))
	o.PriorSD = cmp.Or(o.PriorSD, 1)
	o.Inputs = cmp.Or(o.Inputs, inputsStandard)
	o.Trials = cmp.Or(o.Trials, new(16))
	o.Schedule = cmp.Or(o.Schedule, scheduleConstant)
	o.Epochs = cmp.Or(o.Epochs, 4096)
	// The best cell of the paper's Table 1: four chains, and sixteen candidates for each.
	o.Chains = cmp.Or(o.Chains, min(4, cmp.Or(o.Candidates, 4)))
	o.Candidates = cmp.Or(o.Candidates, 16*o.Chains)
	o.Sampler = cmp.Or(o.Sampler, string(mcmc.NUTS))
	o.Warmup = cmp.Or(o.Warmup, new(100))
	o.Draws = cmp.Or(o.Draws, 2048)
	o.Thin = cmp.Or(o.Thin, 1)
	o.SampleOn = cmp.Or(o.SampleOn, onTrain)
	return o
}

// withDefaults fills every choice but the counts. docs/accuracy.md has the evidence for them.
func (o Options) withDefaults(trainingRows int) Options {
	o = o.withPreset()
	if o.Hidden == nil {
		o.Hidden = plan.Hidden(trainingRows)
	}
	if len(o.Hidden) == 0 || !valueOr(o.Standardize, true) {
		// A model that is asked to be linear or unscaled stays so, and so can be checked by hand.
		o.Inputs = cmp.Or(o.Inputs, inputsStandard)
	}
	if plan.NeedsRamps(o.Hidden) {
		o.Inputs = cmp.Or(o.Inputs, inputsRamped)
	}
	o.Inputs = cmp.Or(o.Inputs, inputsShaped)
	o.Activation = cmp.Or(o.Activation, string(mlp.SiLU))
	o.Likelihood = cmp.Or(o.Likelihood, string(mlp.Gaussian))
	o.PriorSD = cmp.Or(o.PriorSD, 1)
	o.Sampler = cmp.Or(o.Sampler, string(mcmc.MCLMC))
	o.SampleOn = cmp.Or(o.SampleOn, onTrainAndValidation)
	return o
}

// network is the model that filled options describe.
func (o *Options) network(data *dataset.Dataset, inputs int, target predictive.Target) mlp.Spec {
	spec := mlp.Spec{
		Inputs: inputs, Hidden: o.Hidden, PriorSD: o.PriorSD,
		Activation: mlp.Activation(o.Activation), Likelihood: mlp.Likelihood(o.Likelihood),
	}
	if data.Schema.Task == dataset.Classification {
		spec.Likelihood, spec.Classes = mlp.Categorical, len(data.Schema.Classes)
		return spec
	}
	spec.Noise = o.Noise / target.Scale
	if o.Noise == 0 {
		// Far from the training rows the scale is the prior's, and without a cap near the data a few draws would swamp the sd.
		spec.MaxNoise = target.Standardize(slices.Max(data.Train.Y)) - target.Standardize(slices.Min(data.Train.Y))
		if o.Transform != "" {
			spec.MaxNoise /= 4 // on a log scale the mean grows as exp(σ²/2)
		}
	}
	if spec.Likelihood == mlp.StudentT {
		spec.DF = studentDF
	}
	return spec
}

// settings are those of filled options, with plan.Open for each count that is not set.
func (o *Options) settings(network mlp.Spec, trainingRows int) plan.Settings {
	open := func(count int) int { return cmp.Or(count, plan.Open) }
	settings := plan.Settings{
		Seed: o.Seed, Network: network,
		Counts: plan.Counts{
			Trials: valueOr(o.Trials, plan.Open), Candidates: open(o.Candidates), Chains: open(o.Chains), Epochs: open(o.Epochs),
			Length: plan.Length{Warmup: valueOr(o.Warmup, plan.Open), Draws: open(o.Draws), Thin: open(o.Thin)},
		},
		ColdStart:          o.Init == initPrior,
		Search:             train.AnnealedSpace(trainingRows),
		Recycle:            o.Preset != presetPaper,
		Sampling:           plan.NewSampling(mcmc.Sampler(o.Sampler), network, trainingRows, mcmc.Preconditioner(o.Preconditioner), o.EnergyVariance),
		SampleOnValidation: o.SampleOn == onTrainAndValidation,
		KeepDraws:          o.KeepDraws,
	}
	settings.Sampling.DecoherenceLength = o.DecoherenceLength
	if settings.Sampling.Sampler == mcmc.MCLMC && o.Preset != presetPaper {
		settings.Sampling.DecoherenceLength = cmp.Or(o.DecoherenceLength, plan.DecoherenceLength(network, trainingRows))
	}
	if o.Schedule == scheduleConstant {
		settings.Search = train.PaperSpace()
	}
	settings.Search.ByRMSE = o.BestEpoch == byRMSE
	for _, cut := range o.Cuts {
		settings.Cuts = append(settings.Cuts, plan.Cut(cut))
	}
	return settings
}
