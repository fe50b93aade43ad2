package pipeline

import (
	"github.com/warmchain/warmchain/internal/linear"
	"github.com/warmchain/warmchain/internal/predictive"
)

// Baseline holds what simple predictors achieve.
type Baseline struct {
	// Linear is the linear model's test scores, or nil with no test rows.
	Linear *predictive.Scores `json:"linear"`
	// Log densities of the check rows, on the network's scale.
	LinearLPPD   []float32 `json:"-"`
	ConstantLPPD []float32 `json:"-"`
}

// NewBaseline fits the baselines to the rows that the posterior will see.
// classes is 0 for regression.
func NewBaseline(rows *Rows, withValidation bool, classes int, target predictive.Target) (Baseline, error) {
	seen := rows.Sampled(withValidation)
	weight := singles(seen.Weight)
	fitted, err := linear.Fit(seen.X, seen.width(), seen.Scaled, weight, classes)
	if err != nil {
		return Baseline{}, err
	}
	constant, err := linear.Fit(nil, 0, seen.Scaled, weight, classes)
	if err != nil {
		return Baseline{}, err
	}

	var baseline Baseline
	mixture := predictive.Mixture{Classes: classes, Target: predictive.Target{Scale: 1, SD: 1}, Weights: []float64{1}}
	summarizer, heads := predictive.NewSummarizer(mixture, nil), make([]float32, max(classes, 2))
	logDensity := func(model *linear.Model, x []float32, y float32) float32 {
		var summary predictive.Summary
		model.Heads(x, heads)
		summarizer.Summarize(heads, float64(y), &summary)
		return float32(summary.LogDensity)
	}
	check := rows.Check()
	for row, y := range check.Scaled {
		baseline.LinearLPPD = append(baseline.LinearLPPD, logDensity(fitted, check.Row(row), y))
		baseline.ConstantLPPD = append(baseline.ConstantLPPD, logDensity(constant, nil, y))
	}

	if test := rows.Test(); test.Len() > 0 {
		mixture.Target = target
		scorer := predictive.NewScorer(mixture)
		for row, y := range test.Y {
			fitted.Heads(test.Row(row), heads)
			scorer.Add(heads, y, test.weightOf(row))
		}
		baseline.Linear = new(scorer.Scores())
	}
	return baseline, nil
}

func (p Part) weightOf(row int) float64 {
	if p.Weight == nil {
		return 1
	}
	return p.Weight[row]
}
