package explain

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/model"
)

const (
	// usualRoutes is the number of background rows, and so of walks for each row, at an effort of 1.
	usualRoutes = 256
	// The routes are dealt among teams of draws. Each walk is run by one team, so that many draws take part at the cost of few.
	mostTeams, teamDraws = 64, 4
	// EachClass is the Options.Class that explains each row's most probable class, and measures importance over all classes.
	EachClass = -1
)

// Options say what to explain, and how closely.
type Options struct {
	// Class is the index of the class whose probability is explained, or EachClass. It is 0 for regression.
	Class int
	// Effort multiplies the work, and defaults to 1.
	Effort  float64
	Threads int
}

func (o Options) scaled(work int) int { return int(float64(work) * cmp.Or(o.Effort, 1)) }

// Explanation is one row's prediction taken apart: Baseline and Effects add up to Mean.
type Explanation struct {
	Class          int
	Baseline, Mean float64
	Effects        []float64
}

// Explainer explains rows against one background. A row's numbers do not depend on the other rows.
type Explainer struct {
	model     *model.Model
	options   Options
	columns   []column
	teams     []team
	routes    int
	baselines []float64 // for each output
}

type team struct {
	draws  *model.Model
	routes []route
}

// New prepares to explain rows against a background, in which some row must have weight.
func New(ctx context.Context, m *model.Model, background model.Rows, options Options) (*Explainer, error) {
	background = representative(m, background, max(options.scaled(usualRoutes), 8))
	e := &Explainer{model: m, options: options, columns: columnsOf(m), routes: background.Len(), baselines: make([]float64, m.Outputs())}
	e.teams = make([]team, min(e.routes, mostTeams))
	for i, r := range routesFrom(background, len(e.columns)) {
		e.teams[i%len(e.teams)].routes = append(e.teams[i%len(e.teams)].routes, r)
	}
	draws := m.EvenDraws(len(e.teams) * teamDraws)
	for i := range e.teams {
		var members []int
		for at := i; at < len(draws); at += len(e.teams) {
			members = append(members, draws[at])
		}
		e.teams[i].draws = m.Only(members)
	}
	means, err := e.means(ctx, background)
	if err != nil {
		return nil, err
	}
	for _, mean := range means {
		floats.AddScaled(e.baselines, 1/float64(len(means)), mean)
	}
	return e, nil
}

// Columns names the Effects.
func (e *Explainer) Columns() []string {
	names := make([]string, len(e.columns))
	for i, c := range e.columns {
		names[i] = c.name
	}
	return names
}

// means gives each row's outputs under all the draws.
func (e *Explainer) means(ctx context.Context, rows model.Rows) ([][]float64, error) {
	m := e.model
	means := make([][]float64, rows.Len())
	return means, model.InBlocks(ctx, len(means), e.options.Threads, func() func(first, end int) {
		each := m.NewMeans()
		return func(first, end int) {
			each.Each(rows.Slice(first, end), func(row int, values []float64) {
				mean := make([]float64, m.Outputs())
				for output := range mean {
					mean[output] = floats.Dot(m.Weights, values[output*len(m.Draws):][:len(m.Draws)])
				}
				if len(mean) > 1 {
					floats.Scale(1/max(floats.Sum(mean), math.SmallestNonzeroFloat32), mean) // as predict does
				}
				means[first+row] = mean
			})
		}
	})
}

// Each explains the rows in order, a few at a time.
func (e *Explainer) Each(ctx context.Context, rows model.Rows, visit func(row int, explanation Explanation) error) error {
	const together = 32
	for first, total := 0, rows.Len(); first < total; first += together {
		explanations, err := e.explain(ctx, rows.Slice(first, min(first+together, total)))
		if err != nil {
			return err
		}
		for i, explanation := range explanations {
			if err := visit(first+i, explanation); err != nil {
				return err
			}
		}
	}
	return nil
}

// credits are the sums, for each row and column, of the changes that the column made and of their squares.
type credits struct{ sums, squares []float64 }

func (e *Explainer) explain(ctx context.Context, rows model.Rows) ([]Explanation, error) {
	means, err := e.means(ctx, rows)
	if err != nil {
		return nil, err
	}
	explanations, width := make([]Explanation, len(means)), len(e.columns)
	for row, mean := range means {
		class := e.options.Class
		if class == EachClass {
			class = floats.MaxIdx(mean)
		}
		explanations[row] = Explanation{Class: class, Baseline: e.baselines[class], Mean: mean[class]}
	}
	byTeam := make([]credits, len(e.teams))
	err = inParallel(ctx, len(e.teams), e.options.Threads, func(t int) {
		c := credits{make([]float64, len(means)*width), make([]float64, len(means)*width)}
		w := newWalker(e.teams[t].draws, e.columns)
		for row := 0; row < len(means) && ctx.Err() == nil; row++ {
			w.walk(pointAt(rows, row), e.teams[t].routes, func(column int, change []float64) {
				mean := floats.Sum(change[explanations[row].Class*teamDraws:][:teamDraws]) / teamDraws
				c.sums[row*width+column] += mean
				c.squares[row*width+column] += mean * mean
			})
		}
		byTeam[t] = c
	})
	if err != nil {
		return nil, err
	}
	all := byTeam[0]
	for _, c := range byTeam[1:] {
		floats.Add(all.sums, c.sums)
		floats.Add(all.squares, c.squares)
	}
	floats.Scale(1/float64(e.routes), all.sums)
	for row := range explanations {
		explanations[row].settle(all.sums[row*width:(row+1)*width:(row+1)*width], all.squares[row*width:][:width])
	}
	return explanations, nil
}

// settle takes effects that add up under the teams' draws, and makes them add up under all the draws.
// The small gap is sampling error, so it goes to the columns whose changes were largest.
func (x *Explanation) settle(effects, squares []float64) {
	if total := floats.Sum(squares); total > 0 {
		gap := x.Mean - x.Baseline - floats.Sum(effects)
		for i := range effects {
			effects[i] += gap * (squares[i] / total)
		}
	}
	x.Effects = effects
}
