package model

import "github.com/warmchain/warmchain/internal/model/predictive"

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
	few.Adjustment = nil // it names draws by their places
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
//
// A likelihood's formulas run across draws, and are slow on a few. So several rows stand side by side, as the draws of one wide row.
type Means struct {
	runner     *Runner
	draws      int
	summarizer *predictive.Summarizer // of the wide row
	abreast    int
	wide       []float32
	values     []float64
}

// NewMeans returns a Means that shares the model's draws.
func (m *Model) NewMeans() *Means {
	width, draws := 256, len(m.Draws)
	if m.Spec.Exposure > 0 { // only rows of one exposure can stand together, and there are seldom many
		width = 32
	}
	abreast := max(width/draws, 1)
	return &Means{
		runner: m.NewRunner(), draws: draws, abreast: abreast,
		summarizer: predictive.NewSummarizer(m.Family().Predictive(predictive.EqualWeights(abreast*draws)), nil),
		wide:       make([]float32, m.Spec.Heads()*abreast*draws), values: make([]float64, m.Outputs()*draws),
	}
}

// Each calls visit for each row in turn with values[output*draws+draw], which are valid only during the call.
// A draw that has no mean gives its median.
func (p *Means) Each(rows Rows, visit func(row int, values []float64)) {
	draws, first, total := p.draws, 0, rows.Len()
	p.runner.Each(rows.X, func(row int, heads []float32) {
		for head := range len(heads) / draws {
			copy(p.wide[(head*p.abreast+row-first)*draws:], heads[head*draws:][:draws])
		}
		given, end := rows.At(row).Conditions, row+1
		if end-first < p.abreast && end < total && rows.At(end).Conditions == given {
			return
		}
		p.summarizer.Load(p.wide, given)
		for place := range end - first {
			for i := range p.values {
				p.values[i] = min(max(p.summarizer.DrawMean(place*draws+i%draws, i/draws), -largestMean), largestMean)
			}
			visit(first+place, p.values)
		}
		first = end
	})
}
