package predict

import (
	"context"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Review scores rows that are already scaled, as Evaluate does those of a table, and shows each to visit in turn.
// It returns so many of the worst, each with its place among the rows as its Line.
func Review(ctx context.Context, m *model.Model, rows model.Rows, most, threads int, visit func(row int, scored *predictive.Scored)) ([]Miss, error) {
	w, scored := worst{most: most}, make([]predictive.Scored, min(rows.Len(), evaluationRows))
	for from := 0; from < rows.Len(); from += len(scored) {
		part := rows.Slice(from, min(from+len(scored), rows.Len()))
		if err := m.ScoreEach(ctx, part, threads, scored); err != nil {
			return nil, err
		}
		for i := range part.Len() {
			visit(from+i, &scored[i])
			w.offer(m, table.Record{Line: from + i}, part.Slice(i, i+1), &scored[i])
		}
	}
	return w.describe(ctx, m, threads)
}

// SpellMiss writes for people the number that was observed, and how far off its prediction was.
func SpellMiss(m Miss) (observed, off string) {
	observed, off = plain.Value(m.Observed), plain.Lean(m.Predicted-m.Observed, plain.Number)
	if m.Censored {
		return "over " + observed, "over " + off
	}
	return observed, off
}
