package model

import (
	"context"
	"runtime"

	"github.com/warmchain/warmchain/internal/base/parallel"
	"github.com/warmchain/warmchain/internal/model/beyond"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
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
	beyond         *beyond.Runner // nil for a model that takes every row alike
	inputs, perRow int
	heads          []float32
}

// NewRunner returns a Runner that shares the model's draws.
func (m *Model) NewRunner() *Runner {
	r := &Runner{
		predictor: mlp.NewPredictor(m.Spec, m.Draws, m.Seen),
		inputs:    m.Spec.Inputs,
		perRow:    m.Spec.Heads() * len(m.Draws),
	}
	if plan := m.Beyond(); plan != nil {
		r.beyond = plan.NewRunner(r.predictor, m.Draws, m.Weights)
	}
	return r
}

// Beyond says how the model takes the rows that training did not cover. It is nil if it takes them as any other.
func (m *Model) Beyond() *beyond.Plan {
	spec := m.Spec
	spec.Settings = spec.OrTarget(m.Target)
	return beyond.New(m.Schema, m.Inputs, spec, len(m.Draws))
}

// Each calls visit with the heads of each row of x in turn. They are valid only during the call.
func (r *Runner) Each(x []float32, visit func(row int, heads []float32)) {
	total, step := len(x)/r.inputs, min(max(maxHeadValues/r.perRow, 1), BlockRows)
	if size := min(total, step) * r.perRow; len(r.heads) < size {
		r.heads = make([]float32, size)
	}
	for first := 0; first < total; first += step {
		rows := min(step, total-first)
		block, heads := x[first*r.inputs:][:rows*r.inputs], r.heads[:rows*r.perRow]
		if r.predictor.Heads(block, heads); r.beyond != nil {
			r.beyond.Mend(block, heads)
		}
		for row := range rows {
			visit(first+row, r.heads[row*r.perRow:][:r.perRow])
		}
	}
}

// Rows are scaled rows, with what is known of their outcomes.
type Rows = mlp.Rows

// eachRow shares the rows among goroutines, where threads of 0 means every core. Each calls newVisitor once.
func (m *Model) eachRow(ctx context.Context, x []float32, threads int, newVisitor func() func(row int, heads []float32)) error {
	return InBlocks(ctx, len(x)/m.Spec.Inputs, threads, func() func(first, end int) {
		runner, visit := m.NewRunner(), newVisitor()
		return func(first, end int) {
			runner.Each(x[first*m.Spec.Inputs:end*m.Spec.Inputs], func(row int, heads []float32) { visit(first+row, heads) })
		}
	})
}

// Score scores labelled rows. Threads of 0 means every core.
func (m *Model) Score(ctx context.Context, rows Rows, threads int) (predictive.Scores, error) {
	var tally predictive.Tally
	err := m.Tally(ctx, &tally, rows, threads)
	return tally.Scores(m.Mixture()), err
}

// Tally is Score for a table that comes in parts: it adds one part to total.
func (m *Model) Tally(ctx context.Context, total *predictive.Tally, rows Rows, threads int) error {
	tallies := make([]predictive.Tally, (len(rows.Y)+BlockRows-1)/BlockRows)
	err := m.eachRow(ctx, rows.X, threads, func() func(int, []float32) {
		scorer := predictive.NewScorer(m.Mixture())
		return func(row int, heads []float32) {
			scorer.Add(heads, rows.At(row))
			if (row+1)%BlockRows == 0 || row+1 == len(rows.Y) {
				tallies[row/BlockRows] = scorer.Take()
			}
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

// Summarize describes the predictive distribution of each row.
func (m *Model) Summarize(ctx context.Context, rows Rows, quantiles []float64, threads int) ([]predictive.Summary, error) {
	summaries := make([]predictive.Summary, rows.Len())
	err := m.eachRow(ctx, rows.X, threads, func() func(int, []float32) {
		summarizer := predictive.NewSummarizer(m.Mixture(), quantiles)
		return func(row int, heads []float32) {
			summarizer.Summarize(heads, rows.At(row), &summaries[row])
		}
	})
	if err != nil {
		return nil, err
	}
	repeats := map[[2]float64]int{} // identical rows would otherwise pile their PITs on one value
	for i := range summaries {
		if s := &summaries[i]; s.AtMost > s.Below {
			s.RandomizePIT(repeats[[2]float64{s.Below, s.AtMost}])
			repeats[[2]float64{s.Below, s.AtMost}]++
		}
	}
	return summaries, nil
}

// CellLogProbabilities gives, for each row of a regression, the log probability of the cell in which its target fell.
// Unlike log densities, these compare between any two likelihoods. It reads only the model's Spec, Draws and Weights.
func (m *Model) CellLogProbabilities(rows Rows, cells likelihood.Cells) []float64 {
	logs, summarizer := make([]float64, len(rows.Y)), predictive.NewSummarizer(m.Mixture(), nil)
	m.NewRunner().Each(rows.X, func(row int, heads []float32) {
		summarizer.Load(heads, rows.At(row).Conditions)
		logs[row] = summarizer.LogProbability(cells.Around(rows.Y[row]))
	})
	return logs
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
	return parallel.Each(ctx, (rows+BlockRows-1)/BlockRows, Threads(threads), func() func(int) {
		work := newWorker()
		return func(block int) { work(block*BlockRows, min((block+1)*BlockRows, rows)) }
	})
}

// ScoreEach scores labelled rows into out, which has a place for each, and leaves the tallying to the caller.
func (m *Model) ScoreEach(ctx context.Context, rows Rows, threads int, out []predictive.Scored) error {
	return m.eachRow(ctx, rows.X, threads, func() func(int, []float32) {
		scorer := predictive.NewScorer(m.Mixture())
		return func(row int, heads []float32) {
			scorer.Score(heads, rows.At(row), &out[row])
		}
	})
}
