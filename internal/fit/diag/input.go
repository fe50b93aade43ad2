package diag

import "github.com/warmchain/warmchain/internal/model/likelihood"

// Chain is what one chain recorded. Predictions and densities are on the standardised scale.
type Chain struct {
	Index   int
	Sampler string

	// Predictions is [draw][probe row]: the network's mean, or the log probability of the true class.
	Predictions [][]float32
	// Noise is the mean predictive sigma of each probe row; nil for classification.
	Noise []float32
	// RowLPPD is, for each validation row, the log of the mean density over this chain's draws.
	RowLPPD []float32
	// RunningLPPD is the validation LPPD of the draws so far, at even intervals.
	RunningLPPD []float64

	// These have one value for each kept draw.
	LogDensity, Energy, Accept []float64
	TreeDepth                  []int

	// These count over all the steps after warm-up.
	Steps, Divergent, NonFinite, MaxDepthHits, Moves int

	Warmup    int  // steps
	ColdStart bool // it started from the prior, not from a trained network
}

// Target describes the outcomes that the chains saw.
type Target struct {
	Name string
	// Classes is nil for a regression, which has the rest.
	Classes         []string
	Least, Most, SD float64
	// Floor and Ceiling are limits that its values suggest and keep to, or infinite.
	Floor, Ceiling float64
	// Counted says that the values are whole and not large, and Graded that they are whole and few.
	Counted, Graded bool
	// Longest is the longest follow-up of lifetimes.
	Longest float64
}

// Setup is what was fitted, which decides what is left to try.
type Setup struct {
	Likelihood likelihood.Name
	// Chosen says that no option imposed the likelihood.
	Chosen, Transformed, Exposed bool
	Linear, LearnedPrior         bool
	// Draws is the most that a chain has.
	Draws int
	Leaks []Leak
	// PossibleEvent is a column that seems to mark targets that were cut short, though the fit took none to be.
	PossibleEvent string
}

// Forecast is what one model made of one row. A figure that it lacks is NaN.
type Forecast struct {
	Mean float64
	// Score is the log probability of the true class, or of the interval in which the outcome fell.
	Score float64
}

// Row is one row and its predictions, in the target's own units.
type Row struct {
	Y, Weight float64
	Test      bool
	// Group and Series are 0 if there are none. NewGroup is 0 unless the row's draws have seen none of its group,
	// and Period unless they have seen no row so late: it numbers stretches of time.
	Group, Series, NewGroup, Period int

	Model, Linear, Constant Forecast

	Probabilities        []float64
	Aleatoric, Epistemic float64
	// BelowFloor is how much lower the model's score would be, were there no least probability.
	BelowFloor float64
	// WildMean says that undoing a transform has made the mean useless.
	WildMean bool
	// Under and Over are the probabilities of an outcome well below the target's floor, and well above its ceiling.
	Under, Over float64
	// Spike says that many rows share this outcome, and that the density has a narrow peak on it.
	Spike bool
	// Lifetime is set if Y is one. The forecasts then have no means.
	Lifetime *Lifetime
}

// Input is everything that a verdict rests on.
type Input struct {
	Chains []Chain
	// ConstantLPPD and LinearLPPD are the baselines' log densities of each validation row.
	ConstantLPPD, LinearLPPD []float32
	// Weight is that of each of those rows, or nil if they count the same.
	Weight weights

	Setup  Setup
	Target Target
	// Holdout holds the rows on which predictions are judged. Seen rows are some of those that the chains saw, and
	// each Mixed row takes its columns from two real ones. Those two have no baselines.
	Holdout, Seen, Mixed []Row

	// PIT is the probability of an outcome below each holdout row's, for regression, and PITWidth that of the outcome itself, or nil.
	PIT, PITWidth []float64
	// Confidence is the probability of each row's predicted class, and Correct says whether it was right.
	Confidence []float64
	Correct    []bool
	// CalibrationWeight is that of each row of PIT or Confidence, or nil.
	CalibrationWeight weights

	// Times are those at which the survival of lifetimes is checked, and nil for other targets.
	Times []float64
	// Total is nil unless held-out rows have one that means something.
	Total *Total
	// Sweeps has one for each constraint.
	Sweeps []Sweep

	// Ahead is how far the latest holdout row lies past those that its draws had seen, in words, or empty.
	Ahead string

	HeldOut bool // false when rows that the chains saw stand in for the holdout
	Partial bool // the run has not finished
}
