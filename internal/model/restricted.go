package model

import "github.com/warmchain/warmchain/internal/model/predictive"

// DrawMeans is what Means does.
type DrawMeans interface {
	Each(rows Rows, visit func(row int, values []float64))
}

// NewMeansUpTo is NewMeans for a lifetime that is counted only up to a horizon, unless that is 0.
// Unlike the whole mean, this does not rest on a tail that nobody has seen.
func (m *Model) NewMeansUpTo(horizon float64) DrawMeans {
	if horizon == 0 {
		return m.NewMeans()
	}
	return &restrictedMeans{
		runner: m.NewRunner(), summarizer: predictive.NewSummarizer(m.Family().Predictive([]float64{1}), nil), horizon: horizon,
		own: make([]float32, m.Spec.Heads()), values: make([]float64, len(m.Draws)),
	}
}

type restrictedMeans struct {
	runner     *Runner
	summarizer *predictive.Summarizer // of one draw
	horizon    float64
	own        []float32
	values     []float64
}

// Each finds the area under each draw's survival curve, by the midpoint rule.
func (r *restrictedMeans) Each(rows Rows, visit func(row int, values []float64)) {
	const steps = 16
	r.runner.Each(rows.X, func(row int, heads []float32) {
		clear(r.values)
		for draw := range r.values {
			for head := range r.own {
				r.own[head] = heads[head*len(r.values)+draw]
			}
			r.summarizer.Load(r.own, rows.At(row).Conditions)
			for step := range steps {
				r.values[draw] += r.summarizer.Above((float64(step)+0.5)*r.horizon/steps) * r.horizon / steps
			}
		}
		visit(row, r.values)
	})
}
