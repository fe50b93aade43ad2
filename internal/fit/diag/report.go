package diag

import "slices"

// Verdict says how far a run can be trusted.
type Verdict string

// The verdicts, from best to worst.
const (
	OK   Verdict = "ok"
	Warn Verdict = "warn"
	Fail Verdict = "fail"
)

// Worst is the worst of some verdicts.
func Worst(verdicts []Verdict) Verdict {
	for _, verdict := range []Verdict{Fail, Warn} {
		if slices.Contains(verdicts, verdict) {
			return verdict
		}
	}
	return OK
}

// Report is the result of Diagnose. A nil number is undefined; no list is nil.
type Report struct {
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
	Advice  string  `json:"advice"`
	// Findings are the reasons for a warning or a failure, worst first. Notes leave the verdict alone.
	Findings []string `json:"findings"`
	Notes    []string `json:"notes"`
	// Remedies has one for each finding. Advice joins those of the worst.
	Remedies []Remedy `json:"remedies"`

	Chains  []ChainReport `json:"chains"`
	HeldOut bool          `json:"held_out"`
	Partial bool          `json:"partial"`

	// The rest describes the healthy chains together.
	LPPD       *float64 `json:"lppd_standardized"`
	LinearLPPD *float64 `json:"linear_lppd_standardized"`
	// RunningLPPD is the mean of the chains' own curves, at even fractions of their length.
	RunningLPPD []float64 `json:"running_lppd_standardized"`
	// RelativeMCSE is the Monte Carlo error of the pooled prediction, in predictive standard deviations.
	RelativeMCSE *float64    `json:"relative_mcse"`
	Between      Between     `json:"between_chains"`
	Calibration  Calibration `json:"calibration"`
	Predictions  Predictions `json:"predictions"`
	Checked      Checked     `json:"checked,omitzero"`
	// Survival is for lifetimes. Its first curve is of all the rows.
	Survival []SurvivalCurve `json:"survival,omitempty"`
	Total    *Total          `json:"total,omitempty"`
}

// Predictions compares the model with the baselines, on the rows of the calibration.
type Predictions struct {
	// Rows counts them all, and TestRows those that are test rows.
	Rows     int   `json:"rows"`
	TestRows int   `json:"test_rows"`
	Model    Skill `json:"model"`
	Linear   Skill `json:"linear"`
	Constant Skill `json:"constant"`
	// Bias is the mean prediction less the mean outcome.
	Bias *float64 `json:"bias"`
}

// Skill is how well one model predicts.
type Skill struct {
	RMSE *float64 `json:"rmse"`
	// LogScore is the mean log probability of the true class, or of the interval in which the outcome fell.
	LogScore *float64 `json:"log_score"`
}

// ChainReport describes one chain. R-hat, ESS and MCSE are medians over the probe rows unless named otherwise.
type ChainReport struct {
	Health
	Sampler string `json:"sampler"`
	Draws   int    `json:"draws"`
	Steps   int    `json:"steps"`

	RHat       *float64 `json:"rhat"` // of the chain cut in four
	MaxRHat    *float64 `json:"rhat_max"`
	BulkESS    *float64 `json:"ess_bulk"`
	MinBulkESS *float64 `json:"ess_bulk_min"`
	TailESS    *float64 `json:"ess_tail"`
	MCSE       *float64 `json:"mcse_standardized"`

	Accept       *float64 `json:"acceptance"`
	Divergent    int      `json:"divergences"`
	NonFinite    int      `json:"non_finite"`
	TreeDepth    *float64 `json:"tree_depth"`
	MaxDepthHits int      `json:"max_depth_hits"`
	EBFMI        *float64 `json:"ebfmi"`

	LPPD        *float64  `json:"lppd_standardized"`
	RunningLPPD []float64 `json:"running_lppd_standardized"`
	// Distance is how far its predictions lie from the other healthy chains', in its predictive standard deviations.
	Distance *float64 `json:"distance"`
}

// Between says how far the healthy chains differ, as medians over the probe rows.
type Between struct {
	RHat *float64 `json:"rhat"`
	// Spread is the standard deviation of the chains' mean predictions, in predictive standard deviations.
	Spread *float64 `json:"spread"`
	// Reach is the standard deviation within a chain over that of the chains' means.
	Reach *float64 `json:"reach"`
}

// Calibration compares the stated uncertainty with what happened.
type Calibration struct {
	Rows int `json:"rows"`
	// Coverage and PITHistogram, the count of rows in equal bins, are for regression.
	Coverage     []Coverage `json:"coverage"`
	PITHistogram []int      `json:"pit_histogram"`
	// PITDistance is the largest gap between a level and the share of the PITs below it.
	PITDistance *float64 `json:"pit_distance"`
	// ECE and Reliability, which leaves out empty bins, are for classification.
	ECE         *float64         `json:"ece"`
	Reliability []ReliabilityBin `json:"reliability"`
}

// Coverage is the share of rows inside the central interval of one level.
type Coverage struct {
	Level    float64 `json:"level"`
	Observed float64 `json:"observed"`
}

// ReliabilityBin sums up the rows that were predicted with similar confidence.
type ReliabilityBin struct {
	Rows       int     `json:"rows"`
	Confidence float64 `json:"confidence"`
	Accuracy   float64 `json:"accuracy"`
}

// defined turns NaN and the infinities into nil.
func defined(x float64) *float64 {
	if !finite(x) {
		return nil
	}
	return &x
}

// above reports whether x is defined and exceeds the limit.
func above(x *float64, limit float64) bool { return x != nil && *x > limit }

// below reports whether x is defined and under the limit.
func below(x *float64, limit float64) bool { return x != nil && *x < limit }
