package diag

// Every number that decides a chain's status or a verdict. docs/diagnostics.md gives the reasons.

// Leaving chains out.
const (
	stuckMoveShare = 0.01 // a chain that moves on fewer of its steps is stuck
	dyingErrors    = 4    // paired standard errors below a constant predictor, or below the median chain
	dyingGap       = 0.5  // LPPD by which it must also trail the median chain
)

// Convergence.
const (
	fewDraws  = 40 // over all healthy chains
	fewWarmup = 20 // steps, below which a sampler estimates no scales

	driftWarn = 0.03 // change of the running LPPD over its last quarter, if also beyond its standard error
	driftFail = 0.25

	relativeMCSEWarn = 0.25 // predictive standard deviations

	coldWarmup   = 100 // a cold start with fewer steps of warm-up fails, unless it shows that it has mixed:
	mixedDraws   = 100 // this many draws in each chain,
	mixedRHat    = 1.1 // and no higher R-hat
	climbingRise = 5   // rise of the log density from the first quarter to the last, in the last one's standard deviations

	distanceWarn = 3   // predictive standard deviations between one chain and the rest
	reachWarn    = 0.1 // spread within chains over spread between them, for chains that have not mixed

	// leastClassNoise floors √(p(1−p)), which stands for the noise of a class probability.
	leastClassNoise = 0.05
)

// The samplers' own signals.
const (
	failedStepsWarn = 0.05 // share of steps that diverged or met a density that is not finite
	failedStepsFail = 0.5
	ebfmiWarn       = 0.3
	ebfmiDraws      = 200 // in a shorter chain the drift from its start dominates the energy's variance
	depthNote       = 0.1 // share of steps at the maximum tree depth

	clearingRows = 50   // held-out rows that must find no fault, for a sampler's figure to be only a note
	leftOutWarn  = 0.25 // share of the chains left out, up to which the rest are enough
)

// Predictions.
const (
	fewestCompared = 10   // rows, for a test against a baseline or of bias
	baselineErrors = 3    // paired standard errors by which a baseline is better,
	baselineGap    = 0.02 // and the gap in log score,
	rmseWarn       = 1.05 // or the ratio of RMSEs
	rmseFail       = 1.5  // against a constant
	leastRMSE      = 0.02 // sds of the target; below it the model is as good as exact
	ruinousGap     = 0.1  // in log score, when a few rows were given almost no chance,
	ruinousTotal   = 20   // and summed over the rows

	biasErrors      = 3.5 // standard errors by which the mean is off,
	biasSDs         = 0.1 // and sds of the target,
	biasShare       = 0.1 // or this share of a total, or of a class's frequency
	classBiasErrors = 4   // more, as each class is tested
	leastClassBias  = 0.01
	sharedBias      = 0.3 // of the held-out rows' bias; if the seen rows have less, the rows differ

	totalChance = 0.0025 // of a held-out total so far out on one side, if it is also off by biasShare

	contraryErrors = 4 // standard errors by which the rows go against a constraint, in the best of many places
	sweptParts     = 8 // of equal size, into which a constrained column is cut

	pitWarn   = 0.04 // Kolmogorov distance, beyond
	pitChance = 1.95 // this over √rows, which chance passes once in a thousand times

	coverageChance = 0.005 // binomial tail probability, taken at the nearer edge of a band
	coverage90Fail = 0.7

	novelCoverage = 0.8   // of later rows or new groups by the 90% interval, under which no run should be ok
	novelErrors   = 1.645 // standard errors above that, which rule it out
	novelWarn     = 0.83  // a coverage under this warns unless they do

	eceWarn   = 0.05 // beyond what chance gives a calibrated model on as many rows
	eceFail   = 0.25
	eceErrors = 3

	calibrationBins = 10
	pitLevels       = 100 // at which the distance is measured
)

// Predictions that are absurd whatever the outcome.
const (
	explodedWarn  = 1 // distance of a mean from the target's range, in units of that range
	explodedFail  = 10
	wildMeansWarn = 0.01 // share of rows

	doubtWarn      = 0.02 // share of rows whose epistemic sd is over half the range
	mixedDoubtWarn = 0.05
	fewestDoubted  = 1.5 // rows: one may just be strange

	impossibleLevel  = 0.05 // probability of an outcome beyond the target's floor, or its ceiling
	impossibleWarn   = 0.05 // share of rows that have more
	impossibleNote   = 0.01
	surelyBeyondRows = 7 // expected; none is then seen once in a thousand times

	spikesWarn = 0.05 // share of rows
)

// coverageBands holds the coverage that is accepted at each level that is judged.
var coverageBands = []struct{ level, low, high float64 }{
	{0.9, 0.87, 0.95},
	{0.5, 0.40, 0.65},
}

// coverageLevels are reported.
var coverageLevels = []float64{0.5, 0.8, 0.9, 0.95, 0.99}
