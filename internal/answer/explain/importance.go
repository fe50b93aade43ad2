package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/answer/opening"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model"
)

// Importance is the size of a column's effect, averaged over rows. Each draw of the posterior has its own.
type Importance struct {
	Column string `json:"column"`
	// Value is the median over the draws, and Low and High are the 5% and 95% quantiles.
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// survey sizes the measuring of importance. Its passes through a network are shared among draws, rows and routes.
type survey struct{ passes, draws, fewestRows, fewestRoutes int }

var thorough = survey{passes: 12 << 20, draws: 64, fewestRows: 128, fewestRoutes: 8}

// enoughRoutes leave noise that adds about 1.5% to the size of a straight effect.
const enoughRoutes = 32

// Rank gives the importance of each column over some rows, largest first. Both sets need a row with weight.
func Rank(ctx context.Context, m *model.Model, rows, background model.Rows, options Options) ([]Importance, error) {
	s := thorough
	s.passes = options.scaled(s.passes)
	return s.rank(ctx, m, rows, background, options)
}

// Glance is a rough Rank of the rows that a model was fitted to, for a summary of what matters most. It takes a hundredth of the
// work of the chains' gradients, within its own limits, and gives nothing for a model too wide for those. A classifier's is over all its classes.
func Glance(ctx context.Context, m *model.Model, rows model.Rows, gradients, threads int) ([]Importance, error) {
	const mostPasses, usualWork, mostWork = 1 << 19, 3e9, 2e10 // work is in multiply-adds
	s, size := survey{fewestRows: 32, fewestRoutes: 2}, float64(m.Spec.Dim())
	s.passes = min(gradients*rows.Len()/32, mostPasses, int(usualWork/size)) // a gradient costs about three passes
	perDraw := s.fewestRows * s.fewestRoutes * (2*len(columnsOf(m)) + 1)
	if s.draws = min(max(s.passes/perDraw, 4), 20); float64(s.draws*perDraw)*size > mostWork {
		return nil, nil
	}
	return s.rank(ctx, m, rows, rows, Options{Class: EachClass, Threads: threads})
}

// Describe starts the opening of a model's summary, to which the caller adds the scores.
func Describe(m *model.Model, ranked []Importance) opening.Fit {
	fit := opening.Fit{Target: m.Schema.Target, Columns: len(columnsOf(m)), Classes: len(m.Schema.Classes), Importance: []opening.Influence{}}
	for _, column := range m.Schema.Columns {
		if column.Kind == "weight" {
			fit.Weight = column.Name
		}
	}
	if fit.Longest = m.Spec.FollowUp.Longest; fit.Classes == 2 {
		fit.Rarer = m.Schema.Classes[m.Mixture().Rarer()]
	}
	for _, column := range ranked {
		fit.Importance = append(fit.Importance, opening.Influence{Column: column.Column, Value: column.Value})
	}
	return fit
}

func (s survey) rank(ctx context.Context, m *model.Model, rows, background model.Rows, options Options) ([]Importance, error) {
	const rowsInTask = 4
	m, columns := m.Thinned(s.draws), columnsOf(m)
	draws := len(m.Draws)
	walks := s.passes / (s.draws * (2*len(columns) + 1))
	rows = representative(m, rows, max(walks/enoughRoutes, s.fewestRows))
	routes := routesFrom(representative(m, background, usualRoutes), len(columns))
	count := rows.Len()
	each := min(max(walks/count, s.fewestRoutes), len(routes))

	// Every draw takes the same walks, so the draws differ by the posterior's doubt alone.
	sizes := make([][]float64, (count+rowsInTask-1)/rowsInTask) // [column*draws+draw], summed over a task's rows
	err := inParallel(ctx, len(sizes), options.Threads, func(task int) {
		sizes[task] = make([]float64, len(columns)*draws)
		w, perColumn := newWalker(m, columns), m.Outputs()*draws
		effects, own := make([]float64, len(columns)*perColumn), make([]route, each)
		for row := task * rowsInTask; row < min((task+1)*rowsInTask, count); row++ {
			for i, at := range random.New(0, "importance", row).Perm(len(routes))[:each] {
				own[i] = routes[at]
			}
			clear(effects)
			w.walk(pointAt(rows, row), own, func(column int, change []float64) {
				floats.Add(effects[column*perColumn:][:perColumn], change)
			})
			for i, effect := range effects {
				sizes[task][i/perColumn*draws+i%draws] += options.shareOf(i%perColumn/draws, m.Outputs()) * math.Abs(effect)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, more := range sizes[1:] {
		floats.Add(sizes[0], more)
	}
	floats.Scale(1/float64(count*each), sizes[0])
	ranked := make([]Importance, len(columns))
	for i, c := range columns {
		byDraw := slices.Sorted(slices.Values(sizes[0][i*draws:][:draws]))
		quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, byDraw, nil) }
		ranked[i] = Importance{c.name, quantile(0.5), quantile(0.05), quantile(0.95)}
	}
	slices.SortStableFunc(ranked, func(a, b Importance) int { return cmp.Compare(b.Value, a.Value) })
	return ranked, nil
}

// shareOf weights an output's effects. Over all classes, probability that moves is counted once, not twice.
func (o Options) shareOf(output, outputs int) float64 {
	switch {
	case outputs == 1 || output == o.Class:
		return 1
	case o.Class == EachClass:
		return 0.5
	}
	return 0
}
