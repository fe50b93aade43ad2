// Package plan turns options into the settings of a run. [Resolve] holds every default and every check.
package plan

import (
	"fmt"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/fit/train"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

// Open marks a count that is still to be chosen.
const Open = -1

// Values of Settings.KeepDraws other than a number of draws.
const (
	KeepEnough = 0
	KeepAll    = -1
)

// Settings decide every draw of a run, given its rows and its kernel. They hold values and never
// "the default", so that a later release resumes a run as it began.
type Settings struct {
	Seed    uint64   `json:"seed"`
	Network mlp.Spec `json:"network"`
	Counts  Counts   `json:"counts"`

	// Variants, if there are any, are the models that the search decides between. The first has Network and Search.
	Variants []Variant `json:"rivals,omitempty"`
	// Reasons say, if no likelihood was named, why each of the variants' is possible. Cells are the intervals on which they are compared.
	Reasons []string         `json:"reasons,omitempty"`
	Cells   likelihood.Cells `json:"cells,omitzero"`

	// From names the run whose last draws are the candidates, if any. Nothing is then trained.
	From string `json:"from,omitempty"`
	// ColdStart starts each chain from a draw of the prior, with no training.
	ColdStart bool        `json:"cold_start"`
	Search    train.Space `json:"search"`
	// TrialRows, if positive, is the sample of a long table's training rows on which variants are compared.
	TrialRows int `json:"trial_rows,omitempty"`
	// Recycle makes the networks of the search the first candidates.
	Recycle bool `json:"recycle"`
	// Study starts chain i from candidate i, with no selection, and makes no model.
	Study bool `json:"study"`

	Sampling Sampling `json:"sampling"`
	// SampleOnValidation gives the chains the validation rows too, once selection is over.
	SampleOnValidation bool  `json:"sample_on_validation"`
	Cuts               []Cut `json:"cuts"`
	KeepDraws          int   `json:"keep_draws"`
	// HoldoutShare is the share of warm-up during which the validation rows are still kept from the chains, for the verdict.
	HoldoutShare float64 `json:"rehearsal,omitempty"`
	// SampleOnTest gives them the test rows as well, after TestShare of the warm-up. The draws until then are those that are tested.
	SampleOnTest bool    `json:"sample_on_test,omitempty"`
	TestShare    float64 `json:"test_share,omitempty"`
	// ChooseDraws picks the draws for KeepEnough, which otherwise thins evenly.
	ChooseDraws bool `json:"choose_draws,omitempty"`
	// Relevel gives the draws of the model a Gibbs step on their levels: see mlp.Relevel.
	Relevel bool `json:"relevel,omitempty"`
	// Plateau, if positive, ends a chain once doubling its draws has added less than this to its validation LPPD.
	Plateau float64 `json:"plateau,omitempty"`
	// MostStretch, if positive, lets the chains' length follow the signal, up to this factor: see Length.ForSignal.
	MostStretch float64 `json:"most_stretch,omitempty"`
}

// Counts say how much of each stage there is.
type Counts struct {
	Trials     int `json:"trials"`
	Candidates int `json:"candidates"`
	Chains     int `json:"chains"`
	Epochs     int `json:"epochs"`
	Length
}

// Length is the length of one chain: Warmup steps, and then Thin steps for each of Draws draws.
type Length struct {
	Warmup int `json:"warmup"`
	Draws  int `json:"draws"`
	Thin   int `json:"thin"`
}

// Steps counts warm-up and sampling together.
func (l Length) Steps() int { return l.Warmup + l.Draws*l.Thin }

// Cut records where a chain that ended early left its warm-up, and how many further steps it took.
type Cut struct {
	Chain  int `json:"chain"`
	Warmup int `json:"warmup"`
	Steps  int `json:"steps"`
}

// Sampling configures the sampler.
type Sampling struct {
	Sampler               mcmc.Sampler        `json:"sampler"`
	Preconditioner        mcmc.Preconditioner `json:"preconditioner"`
	EnergyVariance        float64             `json:"energy_variance"`
	InitialEnergyVariance float64             `json:"initial_energy_variance"`
	DecoherenceLength     float64             `json:"decoherence_length,omitempty"`
	LongSteps             bool                `json:"long_steps,omitempty"`
	MaxDepth              int                 `json:"max_depth"`
	// Batch is the rows in one step of a minibatch sampler, and otherwise 0.
	Batch int `json:"batch,omitempty"`
	// NoiseFollowsSignal makes the two variances the most that a chain gets: see ForSignal.
	NoiseFollowsSignal bool `json:"heat_follows_signal,omitempty"`
}

// Config is the configuration of one chain.
func (s Sampling) Config(warmup int, seed uint64) mcmc.Config {
	return mcmc.Config{
		Sampler:               s.Sampler,
		Preconditioner:        s.Preconditioner,
		EnergyVariance:        s.EnergyVariance,
		InitialEnergyVariance: s.InitialEnergyVariance,
		DecoherenceLength:     s.DecoherenceLength,
		LongSteps:             s.LongSteps,
		MaxDepth:              s.MaxDepth,
		Warmup:                warmup,
		Seed:                  seed,
	}
}

// Recycled is the number of candidates that are trials.
func (s Settings) Recycled() int {
	if !s.Recycle {
		return 0
	}
	return min(s.Counts.Trials, s.Counts.Candidates)
}

// Describe is the plan for a network, in one line.
func (s Settings) Describe(spec mlp.Spec) string {
	network := "a linear model"
	if hidden := spec.Hidden; len(hidden) > 0 {
		network = fmt.Sprintf("a %s network with hidden layers %v", spec.Activation, hidden)
	}
	start := plain.Count(s.Counts.Trials, "trial") + ", " + plain.Count(s.Counts.Candidates, "candidate")
	if s.ColdStart {
		start = "a cold start"
	}
	if s.From != "" {
		start = "a start from the end of " + s.From
	}
	if tried := min(len(s.tried()), s.Counts.Trials); tried > 1 {
		return fmt.Sprintf("the best of %d models, such as %s (%d parameters); %s, %d %s chains", tried, network, spec.Dim(), start, s.Counts.Chains, s.Sampling.Sampler)
	}
	return fmt.Sprintf("%s (%d parameters); %s, %d %s chains", network, spec.Dim(), start, s.Counts.Chains, s.Sampling.Sampler)
}
