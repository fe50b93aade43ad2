package diag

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

// Input is everything that a verdict rests on.
type Input struct {
	Chains []Chain
	// ConstantLPPD and LinearLPPD are the baselines' log densities of each validation row.
	ConstantLPPD, LinearLPPD []float32
	// Weight is that of each of those rows, or nil if they count the same.
	Weight weights

	// PIT is the pooled posterior's CDF at each validation row's target, for regression.
	PIT []float64
	// Confidence is the probability of each row's predicted class, and Correct says whether it was right.
	Confidence []float64
	Correct    []bool
	// CalibrationWeight is that of each row of PIT or Confidence, or nil.
	CalibrationWeight weights

	HeldOut bool // false when the run has no validation rows and training rows stand in
	Partial bool // the run has not finished
}
