package plan

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

// WorkOptions say how much work fills the counts that are not set.
type WorkOptions struct {
	Budget time.Duration
	Effort float64
}

func (o Options) checkWork() error {
	return errors.Join(
		fault.InRange("effort", o.Effort, 1e4),
		fault.Unless(o.Budget == 0 || o.Effort == 0, "{budget} and {effort} both say how long to run: give one"),
		fault.Unless(o.Budget >= 0, "{budget} cannot be negative"),
	)
}

// countsByEffort fills the counts of a run without a budget, which depend on no machine.
func (o Options) countsByEffort(settings Settings, rows RowCounts) Counts {
	sampled := settings.Sampled(rows)
	costs := NominalCosts(settings.Network, settings.Sampling.Sampler, sampled)
	return Fill(settings, Resources{Seconds: cmp.Or(o.Effort, 1) * Allowance(sampled), Costs: costs})
}

// usualPlateau is about the share by which doubling one chain must still lower the CRPS or the log loss.
const usualPlateau = 0.004

// plateau spares draws that were asked for, and a model that mixes easily, which is fitted for more than its score.
func (o Options) plateau(network mlp.Spec) float64 {
	if o.Draws > 0 || len(o.Cuts) > 0 || mixesEasily(network) {
		return 0
	}
	return usualPlateau / max(o.Effort, 1)
}

// fillVariantLengths gives each variant's chains the work of the first's, as far as the given counts allow.
func (s *Settings) fillVariantLengths(given Length, rows RowCounts) {
	costs := func(variant Variant) Costs {
		return NominalCosts(variant.Network, s.Sampling.Sampler, s.Sampled(rows))
	}
	open := s.Counts
	open.Length = given
	for i, variant := range s.Variants {
		if s.Variants[i].Length = s.Counts.Length; i > 0 {
			seconds := float64(s.Counts.Chains*s.Counts.Steps()) * costs(s.Variants[0]).Step
			s.Variants[i].Length = FillLength(s.Sampling.Sampler, open, Resources{Seconds: seconds, Costs: costs(variant)})
		}
	}
}

// The shape of a default run. docs/benchmarks/accuracy.md has the ablations behind it.
const (
	warmStartShare            = 0.3 // of the time
	warmupShare               = 0.3 // of a chain's steps
	wellDeterminedWarmupShare = 0.2 // the same for MCLMC beyond wellDetermined
	mostTrials                = 4
	mostEpochs                = 1500
	fewestChains              = 2
	mostChains                = 32
	fewestDraws               = 64 // of one chain, for its diagnostics
	leastThin                 = 8  // a network's nearer draws are alike, and each costs time in the model stage
)

// wellDetermined is the number of rows for each parameter beyond which a chain stays close to its start,
// so that more starts do more good than longer chains, and fewer draws describe the posterior.
const wellDetermined = 2.5

// DrawsInAll is about how many draws a default run keeps over all its chains, before its model is thinned.
const DrawsInAll = 1024

// Resources are what a run may spend.
type Resources struct {
	// Seconds of processor time, over all threads.
	Seconds float64
	// Threads is set under a time budget only: counts then come in whole waves, and may be very small.
	Threads int
	Costs   Costs

	fewestSteps int // of a chain, if not the sampler's own
}

// Fill chooses the open counts of settings.
func Fill(settings Settings, have Resources) Counts {
	counts := settings.Counts
	warmStart := warmStartShare * have.Seconds
	if settings.ColdStart {
		counts.Trials, counts.Candidates, counts.Epochs, warmStart = 0, Open, 0, 0
	}
	if counts.Chains == Open {
		// More work goes equally to more chains and to longer ones.
		steps := (have.Seconds - warmStart) / have.Costs.Step
		chains := math.Round(math.Sqrt(steps / usefulSteps(settings, have.Costs)))
		chains = 2 * math.Floor(chains/2) // an odd chain would leave a core idle
		if counts.Warmup != Open && counts.Draws != Open {
			chains = min(chains, steps/float64(counts.Warmup+counts.Draws*max(counts.Thin, 1)))
		}
		counts.Chains = have.wholeWaves(clamp(chains, fewestChains, mostChains))
		if counts.Candidates != Open {
			counts.Chains = min(counts.Chains, counts.Candidates)
		}
	}
	if settings.ColdStart {
		counts.Candidates = 0
	} else {
		counts = fillWarmStart(settings, counts, have, warmStart)
		// What a small table's networks cannot use goes to the chains.
		warmStart = min(warmStart, have.epochOfAll(settings, counts)*float64(settings.Search.FirstCycle(counts.Epochs)))
	}
	counts.Length = FillLength(settings.Sampling.Sampler, counts, Resources{Seconds: have.Seconds - warmStart, Threads: have.Threads, Costs: have.Costs})
	return counts
}

// usefulSteps are those after which a chain adds less than another start would.
func usefulSteps(settings Settings, costs Costs) float64 {
	useful := float64(settings.Sampling.Sampler.Traits().UsefulSteps)
	tiny := costs.rowsPerParameter*parametersPerTinyTableRow < 1
	switch {
	case settings.Sampling.LongSteps && (tiny || settings.Network.EffectsDim() > 0):
		// A chain holds on to one view of what the rows leave open: which columns matter, and what a later time or a new group is like.
		return useful / 8
	case costs.rowsPerParameter > wellDetermined:
		return useful * 2 / 5
	}
	return useful
}

func fillWarmStart(settings Settings, counts Counts, have Resources, seconds float64) Counts {
	if counts.Candidates == Open {
		counts.Candidates = have.slots(counts.Chains + counts.Chains/4)
	}
	if counts.Trials == Open && settings.Variants != nil {
		counts.Trials = trialsPerVariant * len(settings.tried())
	}
	if counts.Trials == Open {
		counts.Trials = min(have.wholeWaves(mostTrials), counts.Candidates)
	}
	if counts.Epochs == Open {
		counts.Epochs = clamp(seconds/have.epochOfAll(settings, counts), 1, cmp.Or(settings.Search.MostEpochs, mostEpochs))
		if first := settings.Search.FirstEpochs; first > 0 && counts.Epochs > first {
			spare := (seconds - have.epochOfAll(settings, counts)*float64(first)) / (float64(have.slots(counts.Candidates)) * have.Costs.Epoch)
			counts.Epochs = clamp(float64(first)+spare, first, settings.Search.MostEpochs)
		}
	}
	return counts
}

// epochOfAll is the cost of one epoch of every network of the warm start.
func (r Resources) epochOfAll(settings Settings, counts Counts) float64 {
	settings.Counts = counts
	trials := float64(r.slots(counts.Trials))
	if settings.TrialRows > 0 {
		trials *= float64(settings.TrialRows) / float64(r.Costs.rows)
	}
	return (trials + float64(r.slots(counts.Candidates-settings.Recycled()))) * r.Costs.Epoch
}

// FillLength chooses the open parts of a chain's length, so that counts.Chains chains spend what there is.
func FillLength(sampler mcmc.Sampler, counts Counts, have Resources) Length {
	length := counts.Length
	fewest := cmp.Or(have.fewestSteps, sampler.Traits().FewestSteps)
	if have.Threads > 0 {
		fewest = 2
	}
	steps := clamp(have.Seconds/(float64(have.slots(counts.Chains))*have.Costs.Step), fewest, math.MaxInt32)
	share := warmupShare
	if !sampler.Traits().Adjusted && have.Costs.rowsPerParameter > wellDetermined {
		share = wellDeterminedWarmupShare
	}
	if sampler.Traits().Minibatch && !have.Costs.mixesEasily {
		share = minibatchWarmupShare
	}
	warmup := max(int(share*float64(steps)), 1)
	sampling := steps - warmup
	if length.Warmup != Open {
		warmup, sampling = length.Warmup, max(steps-length.Warmup, sampling/4, 1)
	}
	draws := min(max(DrawsInAll/counts.Chains, fewestDraws), sampling)
	if !sampler.Traits().Trajectory && !have.Costs.mixesEasily {
		draws = min(draws, max(sampling/leastThin, fewestDraws))
	}
	switch {
	case length.Thin != Open:
	case length.Draws == Open:
		length.Thin = sampling / draws
	case length.Warmup == Open || have.Threads > 0:
		length.Thin = max(sampling/length.Draws, 1)
	default:
		length.Thin = 1
	}
	if length.Draws == Open {
		length.Draws = max(sampling/length.Thin, 1)
	}
	length.Warmup = warmup
	return length
}

// wholeWaves rounds a number of tasks to one that leaves no thread idle.
func (r Resources) wholeWaves(tasks int) int {
	threads := max(r.Threads, 1)
	return max((tasks+threads/2)/threads, 1) * threads
}

// slots counts the tasks, and the threads that idle beside the last of them.
func (r Resources) slots(tasks int) int {
	threads := max(r.Threads, 1)
	return (tasks + threads - 1) / threads * threads
}

func clamp(x float64, low, high int) int {
	return int(min(max(x, float64(low)), float64(high)))
}
