package diag

import (
	"math"
	"slices"
)

func (r *review) checkCompleteness() {
	remedy := r.betterSteps()
	if r.Setup.Transformed && !r.coldStart() && slices.ContainsFunc(r.report.Chains, func(c ChainReport) bool { return c.Status == Dying }) {
		remedy = freeDistribution // a transform limits the noise, so a target that it does not suit sinks the chains
	}
	switch {
	case len(r.healthy) == 0 && r.Partial:
		r.find(Fail, resume, "The run has not finished, and has no healthy chain yet.")
	case len(r.healthy) == 0:
		r.find(Fail, remedy, "No chain is healthy, so there is no posterior to predict from.")
	case r.Partial:
		r.find(Warn, resume, "The run has not finished: these figures cover the draws so far.")
	}
	many := float64(len(r.Chains)-len(r.healthy)) > leftOutWarn*float64(len(r.Chains))
	for _, c := range r.report.Chains {
		const text = "Chain %d is %s and is left out: %s."
		switch {
		case c.Status == Healthy:
		case many:
			r.find(Warn, remedy, text, c.Index, c.Status, c.Reason)
		default:
			r.note(text, c.Index, c.Status, c.Reason)
		}
	}
	if !r.HeldOut && len(r.healthy) > 0 {
		r.note("The run has no held-out rows, so its predictions are judged on rows that the chains saw, which flatters it.")
	}
}

func (r *review) coldStart() bool { return len(r.Chains) > 0 && r.Chains[0].ColdStart }

// typicalRHat is the median of the healthy chains' own R-hats.
func (r *review) typicalRHat() float64 {
	return median(collect(r.healthy, func(c studied) float64 {
		if c.report.RHat == nil {
			return math.NaN()
		}
		return *c.report.RHat
	}))
}

func (r *review) count(holds func(studied) bool) (chains int) {
	for _, c := range r.healthy {
		if holds(c) {
			chains++
		}
	}
	return chains
}

// checkColdStart asks more of chains from the prior: no trained network vouches for where they are.
func (r *review) checkColdStart() {
	first := r.healthy[0]
	if !first.ColdStart {
		return
	}
	mixed := r.typicalRHat() <= mixedRHat && r.count(func(c studied) bool { return c.report.Draws < mixedDraws }) == 0
	rising := r.count(func(c studied) bool { return climbing(c.LogDensity) })
	switch {
	case first.Warmup < coldWarmup && !mixed:
		r.find(Fail, warmStart, "The chains started from the prior with only %d steps of warm-up, "+
			"and their draws do not show that they have reached the posterior.", first.Warmup)
	case 2*rising > len(r.healthy):
		r.find(severity(r.drifts(driftWarn)), warmStart, "The log density is still climbing in %d of %d chains: "+
			"they started from the prior and have not reached the posterior.", rising, len(r.healthy))
	}
}

// drifts reports whether the running LPPD still moves by more than the limit and than the rows can resolve.
func (r *review) drifts(limit float64) bool {
	drift := math.Abs(lateDrift(r.report.RunningLPPD))
	return drift > limit && !(drift <= r.Weight.errorOfMean(r.rowLPPD))
}

func (r *review) checkLength() {
	var draws int
	for _, c := range r.healthy {
		draws += c.report.Draws
	}
	if draws < fewDraws {
		r.find(Warn, r.moreDraws(), "The healthy chains hold only %d draws, too few to judge or to describe a posterior.", draws)
	}
	if warmup := r.healthy[0].Warmup; warmup < fewWarmup && r.typicalRHat() > mixedRHat {
		r.find(Warn, r.longerWarmup(), "The sampler had %d warm-up steps, too few to tune itself, and its chains have not mixed.", warmup)
	}
	r.checkDrift()
	switch mcse := r.report.RelativeMCSE; {
	case above(mcse, relativeMCSEWarn):
		r.find(Warn, r.moreDraws(), "Monte Carlo error is %.0f%% of the predictive standard deviation.", 100**mcse)
	case mcse != nil && r.typicalRHat() > mixedRHat:
		r.note("R-hat within chains is %.2f: they move slowly, as a network's chains do. "+
			"The Monte Carlo error that this leaves is %.1f%% of the predictive standard deviation.", r.typicalRHat(), 100**mcse)
	}
}

// checkDrift spares a short chain from a trained network, whose score rises as long as its draws add up.
func (r *review) checkDrift() {
	const text = "The running LPPD has not levelled off: it changed by %+.3f over the last quarter of the draws."
	switch drift := lateDrift(r.report.RunningLPPD); {
	case r.drifts(driftFail):
		r.find(severity(drift < 0 || r.coldStart()), r.longerWarmup(), text, drift)
	case r.drifts(driftWarn) && (drift < 0 || r.coldStart()):
		r.find(Warn, r.longerWarmup(), text, drift)
	case r.drifts(driftWarn):
		r.note(text+" Longer chains may predict a little better.", drift)
	}
}

func (r *review) checkAgreement() {
	between := r.report.Between
	farthest := r.healthy[0].report
	for _, c := range r.healthy {
		if farthest.Distance == nil || above(c.report.Distance, *farthest.Distance) {
			farthest = c.report
		}
	}
	switch {
	case above(farthest.Distance, distanceWarn):
		r.find(Warn, r.longerWarmup(), "The chains contradict each other: chain %d predicts %.1f of its standard deviations "+
			"away from the rest.", farthest.Index, *farthest.Distance)
	case below(between.Reach, reachWarn) && r.typicalRHat() > mixedRHat:
		r.warnOfSampler(r.betterSteps(), "The chains have hardly left their starting points: each covers %.1f%% of the spread "+
			"between them, so the draws add little to a plain ensemble.", 100**between.Reach)
	case above(between.RHat, mixedRHat) && between.Spread != nil:
		r.note("The chains are in different modes, as intended: their means spread over %.0f%% of the predictive "+
			"standard deviation.", 100**between.Spread)
	}
}

func (r *review) checkSteps() {
	var steps, failed, deepest int
	for _, c := range r.healthy {
		// A step that is not finite may also have been counted as divergent.
		steps, failed, deepest = steps+c.Steps, failed+max(c.Divergent, c.NonFinite), deepest+c.MaxDepthHits
	}
	const text = "%d of %d steps diverged or met a density that is not finite"
	const consequence = ", so the draws may miss part of the posterior."
	switch share := float64(failed) / float64(steps); {
	case share > failedStepsFail:
		r.find(Fail, r.betterSteps(), text+consequence, failed, steps)
	case share > failedStepsWarn:
		r.warnOfSampler(r.betterSteps(), text+consequence, failed, steps)
	case failed > 0:
		r.note(text+". None of those points is among the draws.", failed, steps)
	}
	if share := float64(deepest) / float64(steps); share > depthNote {
		r.note("%.0f%% of steps reached the maximum tree depth, which costs time but does not bias the draws.", 100*share)
	}
}

func (r *review) checkEnergy() {
	low := func(c studied) bool { return below(c.report.EBFMI, ebfmiWarn) }
	if chains := r.count(func(c studied) bool { return low(c) && len(c.Energy) >= ebfmiDraws }); chains > 0 {
		r.warnOfSampler(r.betterSteps(), "E-BFMI is below %g in %d of %d chains: they cross the posterior's energy levels slowly.",
			ebfmiWarn, chains, len(r.healthy))
	} else if chains := r.count(low); chains > 0 {
		r.note("E-BFMI is below %g in %d of %d chains, but under %d draws it mostly measures their drift.",
			ebfmiWarn, chains, len(r.healthy), ebfmiDraws)
	}
}
