package posterior

import (
	"context"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// These bound the cost of testing the constraints.
const sweptRows, sweptDraws = 16_384, 32

// sweep adds to input what the rows that the chains saw say of each constraint.
func (s subject) sweep(ctx context.Context, pooled *model.Model, input *diag.Input, threads int) error {
	places := s.Inputs.Constrained()
	if places == nil {
		return nil
	}
	m, seen := s.newModel(thinned(pooled.Draws, sweptDraws), nil), s.Sampled().AtMost(sweptRows)
	moments := func(rows mlp.Rows) ([]diag.Row, error) {
		return predictRows(ctx, m, rows, threads, func(_ prediction, row *diag.Row) {
			if p := row.Probabilities; p != nil {
				row.Model.Mean, row.Aleatoric = p[1], math.Sqrt(p[0]*p[1])
			}
		})
	}
	rows, err := moments(seen)
	if err != nil {
		return err
	}
	for _, i := range places {
		in := &s.Inputs[i]
		sweep := diag.Sweep{Column: s.manifest.Schema.Features()[in.Feature].Column, Increasing: in.Order > 0, Rows: rows}
		held := mlp.Rows{X: slices.Clone(seen.X), Outcomes: seen.Outcomes}
		for row := range held.Len() {
			sweep.Positions, held.Row(row)[i] = append(sweep.Positions, float64(held.Row(row)[i])), float32(len(in.Widths)/2)
		}
		atMiddle, err := moments(held)
		if err != nil {
			return err
		}
		for _, row := range atMiddle {
			sweep.AtMiddle = append(sweep.AtMiddle, row.Model.Mean)
		}
		input.Sweeps = append(input.Sweeps, sweep)
	}
	return nil
}
