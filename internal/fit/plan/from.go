package plan

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/fit/refit"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// Origin is the finished run whose chains a new one continues.
type Origin struct {
	Design
	Schema   *dataset.Schema
	Settings Settings
	Rows     RowCounts
	// Chains counts those that are in its model.
	Chains int
	// Spent is the share of their planned steps that they took. A fresh run would stop about as early.
	Spent float64
	// Tally compares the new table with its rows.
	Tally refit.Tally
}

// A continued run gets a share of a fresh one's work. The more rows have changed, the further its chains
// have to go, up to all that a fresh run's would do.
const (
	leastContinuedShare = 0.16
	sharePerChangedRow  = 1.5
)

// leastContinuedThin keeps a short chain from saving every step. Neighbours are alike, and each draw costs time in the model stage.
const leastContinuedThin = 4

func (o Options) checkFrom() error {
	return fault.Unless(o.From == "" || o.Runs == nil && o.Folds == nil, "{from} is for a single fit: its chains have seen rows that folds and studies hold out")
}

// Growth says how the origin's network takes in new levels.
func (origin *Origin) Growth() refit.Growth {
	if len(origin.Network.Levels) == 0 {
		return refit.Growth{}
	}
	return refit.Growth{Room: mlp.LevelRoom}
}

// SplitAfter holds out the shares that the origin did, unless the options name others.
func (o Options) SplitAfter(origin *Origin) dataset.Split {
	if origin.Settings.SampleOnTest {
		rows := float64(origin.Settings.Sampled(origin.Rows))
		return o.split(o.Split(int(rows)).TestSize, float64(origin.Rows.Validation)/rows)
	}
	// Test rows that came from a file of their own are not in the tally.
	rows := float64(origin.Rows.Train + origin.Rows.Validation + origin.Tally.Tested)
	return o.split(float64(origin.Tally.Tested)/rows, float64(origin.Rows.Validation)/rows)
}

// CheckAgainst refuses the options that ask for another model than the origin's.
func (o Options) CheckAgainst(origin *Origin) error {
	network := origin.Network
	prior := priorNormal
	if network.Scales != nil {
		prior = priorLearned
	}
	noise := network.Noise * origin.Target.Scale
	agrees := func(same bool, option fault.Option, had any) error {
		return fault.Unless(same, "the run of {from} has %s %v, and its model is kept: drop %[1]s, or drop {from}", option, had)
	}
	return errors.Join(
		agrees(o.Hidden == nil || slices.Equal(o.Hidden, network.Hidden), "hidden", network.Hidden),
		agrees(o.Activation == "" || o.Activation == string(network.Activation), "activation", network.Activation),
		agrees(o.auto() || o.Likelihood == string(network.Likelihood), "likelihood", network.Likelihood),
		agrees(cmp.Or(o.Prior, prior) == prior, "prior", prior),
		agrees(cmp.Or(o.PriorSD, network.PriorSD) == network.PriorSD, "prior-sd", network.PriorSD),
		agrees(o.Noise == 0 || math.Abs(noise/o.Noise-1) < 1e-9, "noise", noise),
		agrees(o.Transform == "" || o.Transform == origin.Target.Transform, "transform", cmp.Or(origin.Target.Transform, "none")),
		o.checkConstraintsAgainst(origin),
		agrees(o.SampleOn != onTrain || !origin.Settings.SampleOnValidation, "sample-on", onTrainAndValidation),
	)
}

// resolveFrom is Resolve for a run that has an Origin: it trains nothing, and has a candidate for each chain.
func (o Options) resolveFrom(data *dataset.Dataset, measure Measure) (Plan, error) {
	origin, rows := o.Origin, CountRows(data)
	design := origin.grown(data)
	o.Transform, o.Hidden = design.Target.Transform, append([]int{}, design.Network.Hidden...)
	if err := cmp.Or(design.Network.Validate(), o.checkTargets(data),
		o.locate(data, likelihood.Admits(design.Network.Likelihood, design.Network.Settings, targets(data)))); err != nil {
		return Plan{}, err
	}
	chains := cmp.Or(o.Chains, origin.Chains)
	settings := Settings{Seed: o.Seed, From: o.From, Network: design.Network, Counts: Counts{Candidates: chains, Chains: chains}}
	o.inheritSampling(origin.Settings)
	o.setSampling(&settings, rows)
	settings.ChooseDraws = o.choosesDraws()
	settings.HoldoutShare = 0 // its starts have seen the validation rows
	if sampling := &settings.Sampling; sampling.Batch > 0 {
		sampling.InitialEnergyVariance = sampling.EnergyVariance // a hot start would forget them
	}
	p := Plan{Settings: settings, Design: design, Warnings: append(o.warningsFrom(), data.Warnings...)}
	if data.OutlierWarning != "" && !design.Network.ResistsOutliers() {
		p.Warnings = append(p.Warnings, data.OutlierWarning)
	}

	sampled := settings.Sampled(rows)
	have := Resources{
		Seconds: cmp.Or(o.Effort, 1) * origin.share() * Allowance(sampled), Costs: NominalCosts(design.Network, settings.Sampling.Sampler, sampled),
	}
	have.fewestSteps = settings.Sampling.Sampler.Traits().FewestSteps / 4 // these chains start at home
	if o.Budget > 0 {
		var err error
		if have, err = measure(p); err != nil {
			return Plan{}, err
		}
	}
	length := FillLength(settings.Sampling.Sampler, settings.Counts, have)
	if gap := min(leastContinuedThin/length.Thin, length.Draws/fewestDraws); gap > 1 && o.Draws == 0 && o.Thin == 0 && !settings.Sampling.Sampler.Traits().Trajectory {
		length.Thin, length.Draws = length.Thin*gap, length.Draws/gap
	}
	p.Settings.Counts.Length = length
	return p, cmp.Or(p.Settings.CheckSize(design.Network), p.Settings.checkCuts(), p.Settings.Sampling.check(design.Network.Dim()))
}

func (origin *Origin) share() float64 {
	t := origin.Tally
	changed := float64(t.New+t.Lost) / float64(t.Seen+t.Tested+t.New)
	return origin.Spent * min(max(sharePerChangedRow*changed, leastContinuedShare), 1-warmStartShare)
}

// grown is the origin's design, with inputs for whatever the schema has gained.
func (origin *Origin) grown(data *dataset.Dataset) Design {
	design, schema := origin.Design, data.Schema
	design.Inputs = scaling.Extended(design.Inputs, refit.Places(schema, origin.Schema), len(schema.Features())-len(schema.Keys()), categoryInputs(schema))
	design.Network.Effects = effectsFor(data)
	design.Inputs = withKeys(design.Inputs, schema, design.Network.Effects)
	design.Network.Inputs = design.Inputs.Width()
	design.Network.Curves, design.Network.Levels = design.Inputs.Lookups()
	return design
}

// inheritSampling fills what is not set from the origin. Another sampler gets its own defaults.
func (o *Options) inheritSampling(origin Settings) {
	was := origin.Sampling
	if o.Sampler = cmp.Or(o.Sampler, string(was.Sampler)); o.Sampler == string(was.Sampler) {
		o.Preconditioner = cmp.Or(o.Preconditioner, string(was.Preconditioner))
		if !was.NoiseFollowsSignal {
			o.EnergyVariance = cmp.Or(o.EnergyVariance, was.EnergyVariance)
		}
		o.DecoherenceLength = cmp.Or(o.DecoherenceLength, was.DecoherenceLength)
	}
	o.KeepDraws = cmp.Or(o.KeepDraws, origin.KeepDraws)
	o.defaultSampling(RowCounts{})
}

// warningsFrom names the options that are given and have nothing to act on.
func (o Options) warningsFrom() []string {
	var idle []string
	for flag, given := range map[string]bool{
		"--inputs": o.Inputs != "", "--standardize": o.Standardize != nil, "--trials": o.Trials != nil, "--candidates": o.Candidates != 0,
		"--epochs": o.Epochs != 0, "--schedule": o.Schedule != "", "--best-epoch": o.BestEpoch != "", "--init": o.Init != "",
	} {
		if given {
			idle = append(idle, flag)
		}
	}
	if idle == nil {
		return nil
	}
	slices.Sort(idle)
	return []string{"--from keeps the run's scaling and trains no network, so these have no effect: " + strings.Join(idle, ", ")}
}
