package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/answer/explain"
	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/data/dataset"
)

const (
	daySeconds = 86400
	gridPoints = 40
	mostLevels = 10
)

// feature is one of the user's columns, and its place among the encoded features.
type feature struct {
	dataset.Column
	start, end int
	// key is set for the group or the series. Its place is then that of the key's own feature, with which others move.
	key    *dataset.Key
	others []int
}

func usedColumns(schema *dataset.Schema) []feature {
	byName, features, keys := map[string]*feature{}, schema.Features(), schema.Keys()
	for i, encoded := range features {
		name := explain.NameOf(schema, encoded.Column)
		f := cmp.Or(byName[name], &feature{start: i})
		if byName[name], f.end, f.others = f, i+1, append(f.others, i); i >= len(features)-len(keys) {
			f.start, f.key = i, keys[i-len(features)+len(keys)]
		}
	}
	var used []feature
	for _, column := range schema.Columns {
		name := explain.NameOf(schema, column.Name)
		if f := byName[name]; f != nil && column.Kind != "ignored" {
			if f.Column = column; f.key != nil {
				f.Column = dataset.Column{Name: name, Kind: column.Kind}
			}
			used = append(used, *f)
			delete(byName, name)
		}
	}
	return used
}

// unitOf is a column's own units in one of a chart's: a day for a date, and an hour for a time.
func unitOf(column dataset.Column) float64 {
	return cmp.Or(map[dataset.Kind]float64{"date": daySeconds, "time": 3600}[column.Kind], 1)
}

// chartAlong has a column along the bottom.
func chartAlong(column dataset.Column, yLabel string) *chart.Chart {
	c := chart.New(shorten(column.Name, labelRunes), yLabel)
	switch column.Kind {
	case "date":
		c.X.Scale = chart.Date
	case "time":
		c.X.Label += ", in hours"
	case "duration":
		c.X.Label += ", in seconds"
	}
	return c
}

// sweep is the values that a column is given in turn: days for a date, hours for a time, and indices for levels.
type sweep struct {
	values []float64
	levels []string  // nil unless the column has levels
	seen   []float64 // the examples' own values
	set    func(value float64, features []float64)
	// reading says which levels these are, if not all.
	reading string
}

// valuesIn has a measured column's value in each of some encoded rows that has one.
func (f feature) valuesIn(examples [][]float64) (values []float64) {
	for _, example := range examples {
		if !f.HasGaps || example[f.end-1] == 0 {
			values = append(values, example[f.start])
		}
	}
	return values
}

func (e effectsOf) newSweep(f feature) sweep {
	switch {
	case f.key != nil:
		return keySweep(f, e.examples())
	case levelNames(f) != nil:
		return e.levelSweep(f)
	}
	s := sweep{set: e.manifest.Schema.Setter(f.Name), seen: f.valuesIn(e.examples())}
	unit := unitOf(f.Column)
	if s.values = slices.Compact(slices.Sorted(slices.Values(s.seen))); len(s.values) < 2 {
		s.values = floats.Span(make([]float64, gridPoints), f.Min/unit, f.Max/unit)
	} else if len(s.values) > gridPoints {
		s.values = floats.Span(make([]float64, gridPoints), quantile(s.seen, 0.01), quantile(s.seen, 0.99))
	}
	encode, period := s.set, 0.0
	if f.Kind == "date" {
		period = keptPeriod((f.Max - f.Min) / unit)
	}
	s.set = func(value float64, features []float64) {
		if own := features[f.start]; period > 0 {
			value = own + period*math.Round((value-own)/period)
		}
		encode(value*unit, features)
	}
	return s
}

// keptPeriod is the step, in days, by which rows move along a date. Each keeps its own weekday and
// time of day, or else the grid would turn cycles too short for it into false waves.
func keptPeriod(days float64) float64 {
	switch {
	case days >= 2*gridPoints:
		return 7
	case days >= gridPoints/4:
		return 1
	}
	return 0
}

// levelSweep takes the commonest levels, in the column's own order.
func (e effectsOf) levelSweep(f feature) sweep {
	l, s := e.levelsOf(f), sweep{set: e.manifest.Schema.Setter(f.Name)}
	shown, which := first(indices(len(l.names)), mostLevels), "first"
	if len(l.byKey) == len(l.names) && len(l.names) > mostLevels {
		shown, which = l.commonest(e.problem.Sampled()), "commonest"
	}
	for _, level := range shown {
		s.values, s.levels = append(s.values, float64(level)), append(s.levels, l.names[level])
	}
	if all := len(l.names) + len(f.Rare); len(shown) == len(l.names) && len(shown) < all {
		s.reading = fmt.Sprintf("The %d commonest of %s in the training rows.", len(shown), count(all, "level"))
	} else if len(shown) < all {
		s.reading = fmt.Sprintf("The %d %s of %s.", len(shown), which, count(all, "level"))
	}
	return s
}

// keySweep takes the groups or series that most examples are of, and gives a row all the features that name one.
func keySweep(f feature, examples [][]float64) (s sweep) {
	byPlace := map[float64][]float64{}
	var observed []float64
	for _, example := range examples {
		if place := example[f.start]; place >= 0 {
			byPlace[place], observed = example, append(observed, place)
		}
	}
	s.levels = []string{}
	for _, place := range commonest(rowsOfEach(observed, len(f.key.Names)), min(mostLevels, len(byPlace))) {
		s.values, s.levels = append(s.values, float64(place)), append(s.levels, strings.Join(f.key.Names[place], ", "))
	}
	if len(s.levels) < len(f.key.Names) {
		s.reading = fmt.Sprintf("%d of the %s: the commonest in a sample of %s.", len(s.levels), whole(len(f.key.Names)), count(len(examples), "row"))
	}
	s.set = func(place float64, features []float64) {
		if example := byPlace[place]; example != nil {
			for _, i := range f.others {
				features[i] = example[i]
			}
		}
	}
	return s
}
