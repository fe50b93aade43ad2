// Package explain shares a prediction out among the user's columns, as Shapley values.
//
// A column that is left out takes its value from a background row (the interventional form of
// Lundberg and Lee 2017), and orders of the columns are sampled (Štrumbelj and Kononenko 2014).
package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/parallel"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model"
)

// column is one of the user's columns. All its inputs move together, and only ever take the values of
// a real row, since some are positions in tables.
type column struct {
	name   string
	inputs []int
	// condition is the kind of a column that goes to the likelihood, and not to the network.
	condition string
}

// NameOf is what a column's effect is called. Columns that name a series together have one effect, since they pick one path.
func NameOf(schema *dataset.Schema, column string) string {
	if schema.Series != nil && slices.Contains(schema.Series.Columns, column) {
		return strings.Join(schema.Series.Columns, "+")
	}
	return column
}

// columnsOf lists the columns that the fit was given, in the training table's order. One that it left out as noise has no inputs.
func columnsOf(m *model.Model) []column {
	features, inputs := m.Schema.Features(), map[string][]int{}
	for _, feature := range features {
		inputs[NameOf(m.Schema, feature.Column)] = []int{}
	}
	for i, in := range m.Inputs {
		if name := NameOf(m.Schema, features[in.Feature].Column); in.Terms == nil {
			inputs[name] = append(inputs[name], i)
		}
	}
	var columns []column
	for _, c := range m.Schema.Columns {
		name := NameOf(m.Schema, c.Name)
		one := column{name: name, inputs: inputs[name]}
		if new(outcome.Conditions).Named(string(c.Kind)) != nil {
			one.condition = string(c.Kind)
		}
		if one.condition != "" || one.inputs != nil {
			columns = append(columns, one)
			delete(inputs, name)
		}
	}
	return columns
}

// point is one row as the model takes it.
type point struct {
	x []float32
	outcome.Conditions
}

func pointAt(rows model.Rows, row int) point { return point{rows.Row(row), rows.At(row).Conditions} }

func (c *column) differs(a, b point) bool {
	if c.condition != "" {
		return *a.Named(c.condition) != *b.Named(c.condition)
	}
	return slices.ContainsFunc(c.inputs, func(i int) bool { return a.x[i] != b.x[i] })
}

// route is a background row, and an order in which to change its columns.
type route struct {
	start point
	order []int
}

func routesFrom(background model.Rows, columns int) []route {
	routes := make([]route, background.Len())
	for i := range routes {
		routes[i] = route{pointAt(background, i), random.New(0, "shapley order", i).Perm(columns)}
	}
	return routes
}

// walker follows routes under a few draws. Each goroutine needs its own.
//
// A walk changes the background row into the explained one a column at a time, and then changes it back in
// the same order. Read backwards, the way back is the reverse order, and the mean of the two is exact for
// any function whose columns interact only in pairs (Mitchell, Cooper, Frank and Holmes 2022).
type walker struct {
	columns  []column
	means    *model.Means
	contrast func(row []float32)

	here   point
	points model.Rows
	steps  []step // the one that leads to each point
	last   []float64
	change []float64
}

type step struct {
	column int
	share  float64 // of the change that is the column's; 0 at a walk's first point
}

func newWalker(m *model.Model, columns []column) *walker {
	size := m.Outputs() * len(m.Draws)
	return &walker{columns: columns, means: m.NewMeans(), contrast: m.Inputs.NewContraster(), last: make([]float64, size), change: make([]float64, size)}
}

// walk calls credit at each step with a column and what it did to each value of model.Means. A column's
// credits add up to the sum over the routes of its effect. One that never differs gets none.
func (w *walker) walk(row point, routes []route, credit func(column int, change []float64)) {
	var moved []int
	for i, r := range routes {
		moved = moved[:0]
		for _, c := range r.order {
			if w.columns[c].differs(row, r.start) {
				moved = append(moved, c)
			}
		}
		w.here = point{append(w.here.x[:0], r.start.x...), r.start.Conditions}
		w.mark(step{})
		w.travel(moved, row, 0.5)
		w.travel(moved, r.start, -0.5)
		if len(w.steps) >= 4*model.BlockRows || i == len(routes)-1 {
			w.run(credit)
		}
	}
}

func (w *walker) travel(order []int, to point, share float64) {
	for _, c := range order {
		for _, i := range w.columns[c].inputs {
			w.here.x[i] = to.x[i]
		}
		if kind := w.columns[c].condition; kind != "" {
			*w.here.Named(kind) = *to.Named(kind)
		}
		w.contrast(w.here.x)
		w.mark(step{c, share})
	}
}

func (w *walker) mark(s step) {
	w.points.Append(w.here.x, outcome.Unknown(w.here.Conditions))
	w.steps = append(w.steps, s)
}

func (w *walker) run(credit func(column int, change []float64)) {
	w.means.Each(w.points, func(at int, values []float64) {
		if s := w.steps[at]; s.share != 0 {
			for i, value := range values {
				w.change[i] = s.share * (value - w.last[i])
			}
			credit(s.column, w.change)
		}
		copy(w.last, values)
	})
	w.points.Clear()
	w.steps = w.steps[:0]
}

// inParallel runs tasks that each keep their own results, so that the threads cannot change a sum.
func inParallel(ctx context.Context, tasks, threads int, run func(task int)) error {
	return parallel.Each(ctx, tasks, model.Threads(threads), func() func(int) { return run })
}
