package report

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/answer/explain"
	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

const (
	mostEffects      = 11
	mostEffectCurves = 4
	effectDraws      = 100
)

// effect is the partial dependence of the prediction on one column (Friedman 2001), draw by draw.
type effect struct {
	feature
	sweep
	curves []band // one for each class shown, or one for the mean
}

// band is the posterior median, and 5% and 95% quantiles, at each value of a sweep.
type band struct{ middle, low, high []float64 }

// effectsOf runs the model on changed copies of some training rows.
type effectsOf struct {
	*subject
	examples [][]float64
	classes  []int // a regression has one, which stands for its mean
}

func (s *subject) newEffects() effectsOf {
	e := effectsOf{s, slices.Collect(slices.Chunk(s.problem.Rows.Examples, len(s.manifest.Schema.Features()))), []int{0}}
	// In a sorted table, evenly spread rows would be alike with their neighbours.
	random.New(1, "report examples").Shuffle(len(e.examples), func(i, j int) { e.examples[i], e.examples[j] = e.examples[j], e.examples[i] })
	switch {
	case s.spec.Classes == 2:
		e.classes = []int{s.model.Mixture().Rarer()}
	case s.spec.Classes > 2:
		e.classes = commonClasses(s.problem.Rows.Training().Y, s.spec.Classes, mostEffectCurves)
	}
	return e
}

// pack scales n rows, the i-th of which change makes from a copy of an example.
func (e effectsOf) pack(examples [][]float64, n int, change func(i int, features []float64)) *mlp.Data {
	width := e.spec.Inputs
	x, features := make([]float32, n*width), make([]float64, len(examples[0]))
	for i := range n {
		copy(features, examples[i%len(examples)])
		change(i, features)
		e.problem.Inputs.Apply(features, x[i*width:][:width])
	}
	return mlp.NewData(width, mlp.Table{X: x})
}

// respond calls visit with each draw's responses to the rows, class by class.
func (e effectsOf) respond(draws [][]float32, data *mlp.Data, visit func(shown int, responses []float64)) {
	evaluator, n := mlp.NewEvaluator(e.spec), data.Len()
	heads, responses := make([]float32, e.spec.Heads()*n), make([]float64, n)
	for _, weights := range draws {
		evaluator.Heads(weights, data, heads)
		for shown, class := range e.classes {
			for row := range responses {
				responses[row] = e.response(heads, row, n, class)
			}
			visit(shown, responses)
		}
	}
}

// ranked has the columns in order of importance or, in a model too wide to measure that, as the table has them.
func (e effectsOf) ranked() []effect {
	effects := mapped(usedColumns(e.manifest.Schema), func(f feature) effect { return effect{feature: f} })
	places := map[string]int{}
	for place, column := range e.importance {
		places[column.Column] = place
	}
	slices.SortStableFunc(effects, func(a, b effect) int { return cmp.Compare(places[a.Name], places[b.Name]) })
	return effects
}

// trace fills in an effect's sweep and curves.
func (e effectsOf) trace(f *effect) {
	f.sweep = newSweep(e.manifest.Schema, f.feature, e.examples)
	draws := spread(e.model.Draws, effectDraws)
	examples := first(e.examples, e.affordable(mostEffects*gridPoints*len(draws), 8, 128))
	n := len(examples)
	data := e.pack(examples, n*len(f.values), func(i int, features []float64) { f.set(f.values[i/n], features) })
	byDraw := make([][][]float64, len(e.classes))
	e.respond(draws, data, func(shown int, responses []float64) {
		means := mapped(slices.Collect(slices.Chunk(responses, n)), func(rows []float64) float64 { return e.inUnits(stat.Mean(rows, nil)) })
		byDraw[shown] = append(byDraw[shown], means)
	})
	f.curves = mapped(byDraw, func(draws [][]float64) (b band) {
		for at := range f.values {
			values := column(draws, at)
			b = band{append(b.middle, quantile(values, 0.5)), append(b.low, quantile(values, 0.05)), append(b.high, quantile(values, 0.95))}
		}
		return b
	})
}

func (e effectsOf) responseName() string {
	switch {
	case !e.classification():
		return e.target()
	case len(e.classes) == 1:
		return "probability of " + shorten(e.manifest.Schema.Classes[e.classes[0]], tickRunes)
	}
	return "probability"
}

// legend names the curves, if there are several.
func (e effectsOf) legend() (keys []chart.Key) {
	if len(e.classes) < 2 {
		return nil
	}
	for i, class := range e.classes {
		keys = append(keys, keyOf(shorten(e.manifest.Schema.Classes[class], labelRunes), chart.Palette[i]))
	}
	return keys
}

func (s *subject) effects() (section, error) {
	if s.model == nil || len(s.problem.Rows.Examples) == 0 {
		return section{}, nil
	}
	e := s.newEffects()
	all := e.ranked()
	shown := first(all, mostEffects)
	for i := range shown {
		if err := s.ctx.Err(); err != nil {
			return section{}, err
		}
		e.trace(&shown[i])
	}
	scale := responseRange(shown)
	built := section{
		ID: "effects", Title: "Feature effects",
		Lead: "Each panel sets one column to each value in turn, in the same training rows, and shows the mean prediction with a 90% band for " +
			"the model's uncertainty about it. Marks along the bottom show where the data lie. The panels share a scale, and show association, not cause: " +
			"to estimate what changing a column would do, fit with --treatment and ask warmchain effect.",
	}
	if s.problem.Target.Transform != "" {
		built.Lead += " Rows are averaged on the log scale, so the lines show typical values, which lie below the mean."
	}
	if len(shown) < len(all) && s.importance == nil {
		built.Lead += fmt.Sprintf(" These are the first %d of %s: warmchain explain --json ranks them.", len(shown), count(len(all), "column"))
	} else if len(shown) < len(all) {
		built.Lead += fmt.Sprintf(" These are the %d strongest of %s.", len(shown), count(len(all), "column"))
	}
	if s.spec.Classes > mostEffectCurves {
		built.Lead += fmt.Sprintf(" The lines are the %d commonest classes.", mostEffectCurves)
	}
	if len(s.importance) > 1 {
		built.Panels = []figure{{
			Title: "Which columns matter", SVG: asPanel(importance(first(s.importance, mostEffects))),
			Reading: "About how far each column moves a prediction from the average, with the range over the draws.",
		}}
	}
	for _, f := range shown {
		panel := figure{Title: shorten(f.Name, nameRunes), Legend: e.legend(), SVG: asPanel(f.draw(e.responseName(), scale))}
		if len(f.Levels) > len(f.levels) {
			panel.Reading = fmt.Sprintf("The %d commonest of %s.", len(f.levels), count(len(f.Levels), "level"))
		} else if f.key != nil && len(f.key.Names) > len(f.levels) {
			panel.Reading = fmt.Sprintf("%d of the %s, among those with the most rows.", len(f.levels), whole(len(f.key.Names)))
		}
		built.Panels = append(built.Panels, panel)
	}
	return built, nil
}

func importance(columns []explain.Importance) *chart.Chart {
	c := chart.New("change in the prediction", "")
	for i, column := range columns {
		c.Bar(0, column.Value, -float64(i)-0.35, -float64(i)+0.35, chart.Faded(chart.Blue, 0.6))
		c.Segment(column.Low, -float64(i), column.High, -float64(i), chart.Ink, 1.2)
	}
	c.ListDown(mapped(columns, func(column explain.Importance) string { return column.Column }))
	return c
}

// responseRange spans the bands of some effects.
func responseRange(effects []effect) [2]float64 {
	var ends []float64
	for _, f := range effects {
		for _, b := range f.curves {
			ends = slices.Concat(ends, b.low, b.high)
		}
	}
	return [2]float64{quantile(ends, 0), quantile(ends, 1)}
}

func (f effect) draw(response string, scale [2]float64) *chart.Chart {
	low, high := scale[0], scale[1]
	if f.levels != nil {
		c := chart.New(response, "")
		for i, b := range f.curves {
			y := mapped(indices(len(f.levels)), func(level int) float64 {
				return -float64(level) + 0.15*(float64(len(f.curves)-1)/2-float64(i))
			})
			for level := range y {
				c.Segment(b.low[level], y[level], b.high[level], y[level], chart.Faded(chart.Palette[i], 0.4), 3.5)
			}
			c.Dots(b.middle, y, chart.Palette[i], 2.8)
		}
		c.ListDown(f.levels)
		c.X.Min, c.X.Max = low, high
		return c
	}
	c := chartAlong(f.Column, response)
	for _, x := range slices.Compact(slices.Sorted(slices.Values(first(f.seen, 80)))) {
		c.Segment(x, low-(high-low)/25, x, low-(high-low)/200, chart.Faded(chart.Ink, 0.5), 0.7)
	}
	for i, b := range f.curves {
		c.Band(f.values, b.low, b.high, chart.Faded(chart.Palette[i], 0.22))
		c.Line(f.values, b.middle, chart.Palette[i], 1.8)
	}
	c.X.Min, c.X.Max, c.Y.Min, c.Y.Max = f.values[0], f.values[len(f.values)-1], low, high
	return c
}
