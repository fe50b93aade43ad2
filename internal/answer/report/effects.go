package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/explain"
	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/plain"
)

const (
	mostEffects      = 11
	mostEffectCurves = 4
)

// ranked has the columns in order of importance or, in a model too wide to measure that, as the table has them.
// Those that the fit left out as noise have no effect to draw.
func (e effectsOf) ranked() (effects []effect) {
	for _, f := range usedColumns(e.manifest.Schema) {
		if len(e.inputsOf(f.start, f.end)) > 0 {
			effects = append(effects, effect{feature: f})
		}
	}
	places := map[string]int{}
	for place, column := range e.importance {
		places[column.Column] = place
	}
	slices.SortStableFunc(effects, func(a, b effect) int { return cmp.Compare(places[a.Name], places[b.Name]) })
	return effects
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
	all, shown := usedColumns(s.manifest.Schema), first(e.ranked(), mostEffects)
	for i := range shown {
		if err := s.ctx.Err(); err != nil {
			return section{}, err
		}
		e.trace(&shown[i])
	}
	scale := e.responseRange(shown)
	built := section{
		ID: "effects", Title: "Feature effects",
		Lead: "Each panel sets one column to each value in turn, in the same training rows, and shows the mean prediction with a 90% band for " +
			"the model's uncertainty about it. Marks along the bottom show where the data lie. The panels share a scale, and show association, not cause.",
	}
	if s.model.Adjustment == nil {
		built.Lead += " To estimate what changing a column would do, fit with --treatment and ask warmchain effect."
	}
	if len(e.classes) == 1 {
		built.Lead += " The dashed line is the average prediction for the rows that the model learned from, about " + s.spellPrediction(e.average[0]) + "."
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
			Title: "Which columns matter", SVG: asPanel(s.importanceChart()), Alt: s.importanceInWords(),
			Reading: "About how far each column moves a prediction from the average, with a 90% interval. warmchain explain --json measures it more closely.",
		}}
	}
	for _, f := range shown {
		built.Panels = append(built.Panels, figure{Title: shorten(f.Name, nameRunes), Legend: e.legend(), SVG: asPanel(e.draw(f, scale)), Alt: e.inWords(f), Reading: f.reading})
	}
	return built, nil
}

func (s *subject) spellPrediction(x float64) string {
	if s.classification() {
		return percent(x)
	}
	return number(x)
}

// inWords gives a panel's first curve at each level, or at its ends.
func (e effectsOf) inWords(f effect) string {
	var parts []string
	for i, value := range f.values {
		at := "at " + asWritten(value)
		switch {
		case f.levels != nil:
			at = "for " + shorten(f.levels[i], labelRunes)
		case i > 0 && i < len(f.values)-1:
			continue
		case f.Kind != "number":
			at = []string{"at first", "at last"}[min(i, 1)]
		}
		parts = append(parts, e.spellPrediction(f.curves[0].middle[i])+" "+at)
	}
	if len(e.classes) > 1 {
		return "probability of " + e.className(e.classes[0]) + ": " + strings.Join(parts, "; ")
	}
	return e.responseName() + ": " + strings.Join(parts, "; ")
}

func (s *subject) importanceInWords() string {
	return strings.Join(mapped(first(s.importance, mostEffects), func(column explain.Importance) string {
		return shorten(column.Column, labelRunes) + " " + plain.Rough(column.Value)
	}), "; ")
}

func (s *subject) importanceChart() *chart.Chart {
	c, columns := chart.New("change in the prediction", ""), first(s.importance, mostEffects)
	if s.classification() {
		c.X.Label, c.X.Scale = "change in the probability", chart.Percent
	}
	for i, column := range columns {
		c.Bar(0, column.Value, -float64(i)-0.35, -float64(i)+0.35, chart.Faded(chart.Blue, 0.6))
		c.Segment(column.Low, -float64(i), column.High, -float64(i), chart.Ink, 1.2)
	}
	c.ListDown(mapped(columns, func(column explain.Importance) string { return column.Column }))
	return c
}

// responseRange spans the bands of some effects, and the average.
func (e effectsOf) responseRange(effects []effect) [2]float64 {
	ends := slices.Clone(e.average)
	for _, f := range effects {
		for _, b := range f.curves {
			ends = slices.Concat(ends, b.low, b.middle, b.high)
		}
	}
	return [2]float64{quantile(ends, 0), quantile(ends, 1)}
}

func (e effectsOf) draw(f effect, scale [2]float64) *chart.Chart {
	low, high, response, unit := scale[0], scale[1], e.responseName(), chart.Plain
	if e.classification() {
		unit = chart.Percent
	}
	if f.levels != nil {
		c := chart.New(response, "")
		if c.X.Scale = unit; len(e.classes) == 1 {
			c.Guide(e.average[0], 0.4, e.average[0], 0.6-float64(len(f.levels)))
		}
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
	if f.Kind == "number" && allWhole(f.seen) {
		c.X.Scale = chart.Whole
	}
	if c.Y.Scale = unit; len(e.classes) == 1 {
		c.Guide(f.values[0], e.average[0], f.values[len(f.values)-1], e.average[0])
	}
	for _, x := range slices.Compact(spread(slices.Sorted(slices.Values(f.seen)), 80)) {
		c.Segment(x, low-(high-low)/25, x, low-(high-low)/200, chart.Faded(chart.Ink, 0.5), 0.7)
	}
	for i, b := range f.curves {
		c.Band(f.values, b.low, b.high, chart.Faded(chart.Palette[i], 0.22))
		c.Line(f.values, b.middle, chart.Palette[i], 1.8)
	}
	c.X.Min, c.X.Max, c.Y.Min, c.Y.Max = f.values[0], f.values[len(f.values)-1], low, high
	return c
}
