package suggest

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/model"
)

// eachRow calls visit, from several goroutines, with the draws' values of each of the request's outputs. More is better.
func (r *Request) eachRow(ctx context.Context, rows model.Rows, threads int, visit func(row, output int, values []float64)) error {
	m, draws := r.model, len(r.model.Draws)
	return model.InBlocks(ctx, rows.Len(), threads, func() func(first, end int) {
		means := m.NewMeans()
		return func(first, end int) {
			means.Each(rows.Slice(first, end), func(row int, values []float64) {
				for i := 0; r.goal == Min && i < len(values); i++ {
					values[i] = -values[i]
				}
				for i, output := range r.outputs {
					visit(first+row, i, values[output*draws:][:draws])
				}
			})
		}
	})
}

// shortlist gives the rows to choose from, and the pool's average prediction. Of a large pool it keeps the most promising
// rows and as many spread evenly, since the first may be all alike.
func (r *Request) shortlist(ctx context.Context, pool *predict.Encoded, threads int) (rows []int, average float64, err error) {
	means, promise := make([]float64, len(pool.Records)), make([]float64, len(pool.Records))
	err = r.eachRow(ctx, pool.Rows, threads, func(row, _ int, values []float64) {
		mean, sd := stat.PopMeanStdDev(values, nil)
		means[row] = mean
		if promise[row] += sd; r.goal != Learn {
			promise[row] = mean + 2*sd
		}
	})
	for _, row := range pool.Real {
		average += means[row] / float64(len(pool.Real))
	}
	half := max(mostCandidates/len(r.outputs)/2, r.count)
	if len(pool.Real) <= 2*half {
		return pool.Real, average, err
	}
	rows = slices.Clone(pool.Real)
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(promise[b], promise[a]) })
	rows = rows[:half]
	for i := range half {
		rows = append(rows, pool.Real[i*len(pool.Real)/half])
	}
	slices.Sort(rows)
	return slices.Compact(rows), average, err
}
