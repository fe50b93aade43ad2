package pipeline

import (
	"context"
	"slices"

	"github.com/warmchain/warmchain/internal/diag"
	"github.com/warmchain/warmchain/internal/predictive"
)

// negativeShare of the rows must have a negative 5% quantile before that is worth a warning.
const negativeShare = 0.01

// HeldOut returns rows on which to judge calibration, and whether the posterior has never seen them.
// The test rows serve when the chains have seen the validation rows: they shape a report, and never a draw.
func (r *Run) HeldOut() (rows Part, unseen bool) {
	counts := r.Rows.Counts
	switch {
	case counts.Validation > 0 && !r.Manifest.Settings.SampleOnValidation:
		return r.Rows.Check(), true
	case counts.Test > 0:
		return r.Rows.Test().AtMost(mostCheckRows), true
	}
	return r.Rows.Check(), false
}

// calibrate adds to input how the pooled model's stated uncertainty compares with what happened.
func (r *Run) calibrate(ctx context.Context, posterior *Posterior, input *diag.Input, threads int) error {
	rows, unseen := r.HeldOut()
	input.HeldOut = unseen
	summaries, err := posterior.Model.Summarize(ctx, rows.X, rows.Y, []float64{0.05}, threads)
	if err != nil {
		return err
	}
	classification := r.Manifest.Settings.Network.Classes > 0
	negative := 0
	for row, summary := range summaries {
		if classification {
			input.Confidence = append(input.Confidence, summary.Probabilities[summary.Label])
			input.Correct = append(input.Correct, summary.Label == int(rows.Y[row]))
			continue
		}
		input.PIT = append(input.PIT, summary.PIT)
		negative += count(summary.Quantiles[0] < 0)
	}
	share := float64(negative) / float64(rows.Len())
	if share >= negativeShare && r.Manifest.Target.Transform == "" && slices.Min(r.Rows.Sampled(true).Y) >= 0 {
		posterior.warn("%s is never negative, but the 5%% quantile is for %.0f%% of the rows: consider --transform %s",
			r.Manifest.Schema.Target, 100*share, predictive.Log1p)
	}
	return nil
}
