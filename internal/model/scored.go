package model

import (
	"context"

	"github.com/warmchain/warmchain/internal/model/predictive"
)

// ScoreEach scores labelled rows into out, which has a place for each, and leaves the tallying to the caller.
func (m *Model) ScoreEach(ctx context.Context, rows Rows, threads int, out []predictive.Scored) error {
	return m.eachRow(ctx, rows.X, threads, func() func(int, []float32) {
		scorer := predictive.NewScorer(m.Mixture())
		return func(row int, heads []float32) {
			scorer.Score(heads, valueOr(rows.Exposure, row, 0), rows.Y[row], &out[row])
		}
	})
}
