package model

import "github.com/warmchain/warmchain/internal/predictive"

// EvenDraws spaces n draws evenly by weight, so that each stands for an equal share of the posterior.
func (m *Model) EvenDraws(n int) []int { return m.SpacedDraws(n, 0.5) }

// SpacedDraws takes each draw from an offset, between 0 and 1, into its share.
func (m *Model) SpacedDraws(n int, offset float64) []int {
	draws := make([]int, n)
	draw, through := 0, m.Weights[0]
	for i := range draws {
		for through < (float64(i)+offset)/float64(n) && draw+1 < len(m.Weights) {
			draw++
			through += m.Weights[draw]
		}
		draws[i] = draw
	}
	return draws
}

// Only returns the model of some draws, equally weighted. It shares their memory.
func (m *Model) Only(draws []int) *Model {
	few := *m
	few.Draws, few.Chains, few.Weights = nil, nil, predictive.EqualWeights(len(draws))
	for _, draw := range draws {
		few.Draws, few.Chains = append(few.Draws, m.Draws[draw]), append(few.Chains, m.Chains[draw])
	}
	return &few
}

// Thinned is the model of at most n even draws.
func (m *Model) Thinned(n int) *Model { return m.Only(m.EvenDraws(min(n, len(m.Draws)))) }

// Outputs counts what a draw predicts for a row: one mean, or a probability for each class.
func (m *Model) Outputs() int { return max(len(m.Schema.Classes), 1) }

// largestMean leaves room for sums and squares of means that a logarithm has made wild.
const largestMean = 1e100

// Means gives each draw's own prediction. It holds scratch space, so each goroutine needs its own.
type Means struct {
	runner     *Runner
	mixture    predictive.Mixture
	summarizer *predictive.Summarizer
	values     []float64
}

// NewMeans returns a Means that shares the model's draws.
func (m *Model) NewMeans() *Means {
	mixture := m.Mixture()
	return &Means{m.NewRunner(), mixture, predictive.NewSummarizer(mixture, nil), make([]float64, m.Outputs()*len(m.Draws))}
}

// Each calls visit for each row with values[output*draws+draw], which are valid only during the call.
// A draw that has no mean gives its median.
func (p *Means) Each(rows Rows, visit func(row int, values []float64)) {
	draws := len(p.mixture.Weights)
	p.runner.Each(rows.X, func(row int, heads []float32) {
		if p.mixture.Classes > 0 {
			for i := range p.values {
				p.values[i] = p.mixture.DrawProbability(heads, i%draws, i/draws)
			}
		} else {
			p.summarizer.Load(heads, valueOr(rows.Exposure, row, 0))
			for draw := range p.values {
				p.values[draw] = min(max(p.summarizer.DrawMean(draw), -largestMean), largestMean)
			}
		}
		visit(row, p.values)
	})
}

// Count is the number of rows.
func (m *Model) Count(rows Rows) int { return len(rows.X) / m.Spec.Inputs }

// Row is the inputs of one row.
func (m *Model) Row(rows Rows, row int) []float32 { return rows.X[row*m.Spec.Inputs:][:m.Spec.Inputs] }

// Span is the inputs and exposures of consecutive rows, in the same memory.
func (m *Model) Span(rows Rows, first, end int) Rows {
	span := Rows{X: rows.X[first*m.Spec.Inputs : end*m.Spec.Inputs]}
	if rows.Exposure != nil {
		span.Exposure = rows.Exposure[first:end]
	}
	return span
}

// Pick copies the inputs and exposures of some rows.
func (m *Model) Pick(rows Rows, picked []int) Rows {
	var some Rows
	for _, row := range picked {
		one := m.Span(rows, row, row+1)
		some.X, some.Exposure = append(some.X, one.X...), append(some.Exposure, one.Exposure...)
	}
	return some
}
