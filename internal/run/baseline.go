package run

import (
	"github.com/warmchain/warmchain/internal/linear"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/predictive"
	"github.com/warmchain/warmchain/internal/record"
)

// newBaseline fits the baselines to the rows that the posterior will see.
func newBaseline(rows *record.Rows, withValidation bool, network mlp.Spec, target predictive.Target) (record.Baseline, error) {
	seen, classes := rows.Sampled(withValidation), network.Classes
	weight := record.Convert[float32](seen.Weight)
	fitted, err := linear.Fit(seen.X, seen.Width(), seen.Scaled, weight, classes)
	if err != nil {
		return record.Baseline{}, err
	}
	constant, err := linear.Fit(nil, 0, seen.Scaled, weight, classes)
	if err != nil {
		return record.Baseline{}, err
	}

	var baseline record.Baseline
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
			scorer.Add(heads, y, test.WeightOf(row))
		}
		baseline.Linear = new(scorer.Scores())
	}
	return baseline, nil
}
