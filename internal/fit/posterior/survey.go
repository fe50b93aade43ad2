package posterior

import (
	"context"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// These bound the cost of a survey.
const (
	surveyedRows  = 2048
	surveyedDraws = 128
	mixedDraws    = 256
)

const (
	// trifle, in sds of the target, spares a quantile that has only just passed a limit.
	trifle = 0.01
	// An outcome is tied if fewestTies of the surveyed rows have it.
	fewestTies = 5
	// A spike has most of its cell's probability, and at least leastSpike, in this share of the cell's width.
	spikeWidth, leastSpike = 0.2, 0.05
	// A mixed row takes this share of its columns from a second row. With more, it would be strange enough to excuse any answer.
	mixedShare = 0.25
)

// survey adds to input the final draws' predictions of rows that the chains saw, and of made-up rows like them.
// It finds faults that arose after the holdout phase, and those too rare for the holdout's rows to show.
func (s subject) survey(ctx context.Context, pooled *model.Model, cells likelihood.Cells, input *diag.Input, threads int) (err error) {
	seen, regression := s.Sampled().AtMost(surveyedRows), s.Network.Classes == 0
	ties := map[float64]int{}
	for _, y := range seen.Y {
		ties[y]++
	}
	input.Seen, err = predictRows(ctx, s.newModel(thinned(pooled.Draws, surveyedDraws), nil), seen, threads, func(p prediction, row *diag.Row) {
		p.describeLifetime(row, input.Times)
		if floor := input.Target.Floor; regression && !math.IsInf(floor, 0) {
			row.Under = 1 - p.Above(floor-trifle*s.Target.SD)
		}
		if ceiling := input.Target.Ceiling; regression && !math.IsInf(ceiling, 0) {
			row.Over = p.Above(ceiling + trifle*s.Target.SD)
		}
		// A value that has a probability of its own is no spike.
		if regression && ties[row.Y] >= fewestTies && p.AtMost == p.Below {
			within := func(width float64) float64 { return p.Above(row.Y-width/2) - p.Above(row.Y+width/2) }
			row.Spike = within(spikeWidth*cells.Width) > max(within(cells.Width)/2, leastSpike)
		}
	})
	// A linear model has no room for surprises between its rows, and is right to be unsure where they break a collinearity.
	if err == nil && regression && len(s.Network.Hidden) > 0 && input.Times == nil {
		input.Mixed, err = predictRows(ctx, s.newModel(thinned(pooled.Draws, mixedDraws), nil), s.mixedRows(), threads, func(prediction, *diag.Row) {})
	}
	return err
}

// mixedRows gives each example row some columns of another. The features of one column stay together.
func (s subject) mixedRows() (rows mlp.Rows) {
	features, stream := s.manifest.Schema.Features(), random.New(0, "mixed rows")
	examples := slices.Collect(slices.Chunk(s.Rows.Examples, len(features)))
	scaled := make([]float32, s.Inputs.Width())
	for _, example := range examples {
		mixed, other, swapped := slices.Clone(example), examples[stream.IntN(len(examples))], false
		for i, feature := range features {
			if i == 0 || feature.Column != features[i-1].Column {
				swapped = stream.Float64() < mixedShare
			}
			if swapped {
				mixed[i] = other[i]
			}
		}
		s.Inputs.Apply(mixed, scaled)
		rows.Append(scaled, outcome.Of(math.NaN()))
	}
	return rows
}
