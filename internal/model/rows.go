package model

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/warmchain/warmchain/internal/kernel"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/predictive"
)

const (
	// BlockRows is the unit of parallel work. It is fixed, so the threads cannot change a sum.
	BlockRows = kernel.TileRows
	// maxHeadValues bounds a Runner's buffer when there are many draws or classes.
	maxHeadValues = 1 << 21
)

// Runner runs every draw over scaled rows. It holds scratch space, so each goroutine needs its own.
type Runner struct {
	predictor      *mlp.Predictor
	inputs, perRow int
	heads          []float32
}

// NewRunner returns a Runner that shares the model's draws.
func (m *Model) NewRunner() *Runner {
	return &Runner{
		predictor: mlp.NewPredictor(m.Spec, m.Draws),
		inputs:    m.Spec.Inputs,
		perRow:    m.Spec.Heads() * len(m.Draws),
	}
}

// Each calls visit with the heads of each row of x in turn. They are valid only during the call.
func (r *Runner) Each(x []float32, visit func(row int, heads []float32)) {
	total, step := len(x)/r.inputs, min(max(maxHeadValues/r.perRow, 1), BlockRows)
	if size := min(total, step) * r.perRow; len(r.heads) < size {
		r.heads = make([]float32, size)
	}
	for first := 0; first < total; first += step {
		rows := min(step, total-first)
		r.predictor.Heads(x[first*r.inputs:][:rows*r.inputs], r.heads[:rows*r.perRow])
		for row := range rows {
			visit(first+row, r.heads[row*r.perRow:][:r.perRow])
		}
	}
}

// Score scores scaled rows, which x holds one after another. y is in the target's own units, or the
// index of the class. A nil weight counts every row once, and threads of 0 means every core.
func (m *Model) Score(ctx context.Context, x []float32, y, weight []float64, threads int) (predictive.Scores, error) {
	var tally predictive.Tally
	err := m.Tally(ctx, &tally, x, y, weight, threads)
	return tally.Scores(m.Mixture()), err
}

// Tally is Score for a table that comes in parts: it adds one part to total.
func (m *Model) Tally(ctx context.Context, total *predictive.Tally, x []float32, y, weight []float64, threads int) error {
	tallies := make([]predictive.Tally, (len(y)+BlockRows-1)/BlockRows)
	err := InBlocks(ctx, len(y), threads, func() func(first, end int) {
		runner, scorer := m.NewRunner(), predictive.NewScorer(m.Mixture())
		return func(first, end int) {
			runner.Each(x[first*m.Spec.Inputs:end*m.Spec.Inputs], func(row int, heads []float32) {
				w := 1.0
				if weight != nil {
					w = weight[first+row]
				}
				scorer.Add(heads, y[first+row], w)
			})
			tallies[first/BlockRows] = scorer.Take()
		}
	})
	if err != nil {
		return err
	}
	for _, tally := range tallies {
		total.Merge(tally)
	}
	return nil
}

// Summarize describes the predictive distribution of each scaled row. y is as for Score, and may
// be nil or hold NaN where the target is not known.
func (m *Model) Summarize(ctx context.Context, x []float32, y, quantiles []float64, threads int) ([]predictive.Summary, error) {
	summaries := make([]predictive.Summary, len(x)/m.Spec.Inputs)
	err := InBlocks(ctx, len(summaries), threads, func() func(first, end int) {
		runner, summarizer := m.NewRunner(), predictive.NewSummarizer(m.Mixture(), quantiles)
		return func(first, end int) {
			runner.Each(x[first*m.Spec.Inputs:end*m.Spec.Inputs], func(row int, heads []float32) {
				observed := math.NaN()
				if y != nil {
					observed = y[first+row]
				}
				summarizer.Summarize(heads, observed, &summaries[first+row])
			})
		}
	})
	if err != nil {
		return nil, err
	}
	return summaries, nil
}

// Threads is the number of goroutines to use when asked for that many, where 0 means every core.
func Threads(asked int) int {
	if asked > 0 {
		return min(asked, 4*runtime.GOMAXPROCS(0)) // more would only take memory
	}
	return runtime.GOMAXPROCS(0)
}

// InBlocks shares blocks of rows among goroutines. Each calls newWorker once, for its scratch space.
func InBlocks(ctx context.Context, rows, threads int, newWorker func() func(first, end int)) error {
	var taken atomic.Int64
	drain := func() error {
		work := newWorker()
		for ctx.Err() == nil {
			first := int(taken.Add(BlockRows)) - BlockRows
			if first >= rows {
				return nil
			}
			work(first, min(first+BlockRows, rows))
		}
		return ctx.Err()
	}
	var others errgroup.Group
	for range min(Threads(threads), (rows+BlockRows-1)/BlockRows) - 1 {
		others.Go(drain)
	}
	return cmp.Or(drain(), others.Wait())
}
