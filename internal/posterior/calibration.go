package posterior

import (
	"context"
	"slices"

	"github.com/warmchain/warmchain/internal/diag"
)

// negativeShare of the rows must have a negative 5% quantile before that is worth a warning.
const negativeShare = 0.01

// calibrate adds to input how the pooled model's stated uncertainty compares with what happened.
func (s subject) calibrate(ctx context.Context, posterior *Posterior, input *diag.Input, threads int) error {
	rows, unseen := s.HeldOut()
	input.HeldOut, input.CalibrationWeight = unseen, rows.Weight
	summaries, err := posterior.Model.Summarize(ctx, rows.ForModel(), []float64{0.05}, threads)
	if err != nil {
		return err
	}
	classification := s.Network.Classes > 0
	negative := 0
	for row, summary := range summaries {
		if classification {
			input.Confidence = append(input.Confidence, summary.Probabilities[summary.Label])
			input.Correct = append(input.Correct, summary.Label == int(rows.Y[row]))
			continue
		}
		input.PIT = append(input.PIT, summary.PIT)
		if summary.Quantiles[0] < 0 {
			negative++
		}
	}
	share := float64(negative) / float64(rows.Len())
	if share >= negativeShare && s.Target.Transform == "" && slices.Min(s.Rows.Sampled(true).Y) >= 0 {
		posterior.warn("%s is never negative, but %.0f%% of the rows have a 5%% quantile below zero: "+
			"try --likelihood hurdle for amounts, or negative-binomial for counts", s.manifest.Schema.Target, 100*share)
	}
	return nil
}
