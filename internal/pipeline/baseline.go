package pipeline

import (
	"github.com/warmchain/warmchain/internal/linear"
	"github.com/warmchain/warmchain/internal/mlp"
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
func NewBaseline(rows *Rows, withValidation bool, network mlp.Spec, target predictive.Target) (Baseline, error) {
	seen, classes := rows.Sampled(withValidation), network.Classes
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
		if network.Noise > 0 {
			heads[1] = float32(network.Noise) // a chain is not to blame for the noise that it was given
		}
		summarizer.Summarize(heads, float64(y), &summary)
		return float32(summary.LogDensity)
	}
	check := rows.Check()
	for row, y := range check.Scaled {
		baseline.LinearLPPD = append(baseline.LinearLPPD, logDensity(fitted, check.Row(row), y))
		baseline.ConstantLPPD = append(baseline.ConstantLPPD, logDensity(constant, nil, y))
	}

	if network.Noise > 0 && len(network.Hidden) == 0 {
		baseline.ConstantLPPD = nil // this posterior has one mode, however badly it predicts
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
