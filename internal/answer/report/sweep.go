package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
}

func usedColumns(schema *dataset.Schema) []feature {
	byName := map[string]*feature{}
	for i, encoded := range schema.Features() {
		if byName[encoded.Column] == nil {
			byName[encoded.Column] = &feature{start: i}
		}
		byName[encoded.Column].end = i + 1
	}
	var used []feature
	for _, column := range schema.Columns {
		if f := byName[column.Name]; f != nil && column.Kind != "ignored" {
			used = append(used, feature{column, f.start, f.end})
		}
	}
	return used
}

// sweep is the values that a column is given in turn: days for a date, hours for a time, and indices for levels.
type sweep struct {
	values []float64
	levels []string  // nil unless the column has levels
	seen   []float64 // the examples' own values
	set    func(value float64, features []float64)
}

func newSweep(schema *dataset.Schema, f feature, examples [][]float64) sweep {
	s := sweep{set: schema.Setter(f.Name)}
	switch {
	case f.Kind == "category":
		s.chooseLevels(f, examples)
		return s
	case f.Kind == "boolean":
		s.values, s.levels = []float64{0, 1}, []string{"false", "true"}
		return s
	case f.Binary:
		s.values, s.levels = []float64{0, 1}, []string{"0", "1"}
		return s
	}
	for _, example := range examples {
		if !f.HasGaps || example[f.end-1] == 0 {
			s.seen = append(s.seen, example[f.start])
		}
	}
	unit := cmp.Or(map[dataset.Kind]float64{"date": daySeconds, "time": 3600}[f.Kind], 1)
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

// chooseLevels takes the commonest levels, in the column's own order.
func (s *sweep) chooseLevels(f feature, examples [][]float64) {
	names := f.Levels
	if len(f.Rare) > 0 {
		names = append(slices.Clone(names), "(rare levels)")
	}
	observed := mapped(examples, func(example []float64) float64 { return float64(floats.MaxIdx(example[f.start:][:len(names)])) })
	for _, level := range commonClasses(observed, len(names), mostLevels) {
		s.values, s.levels = append(s.values, float64(level)), append(s.levels, names[level])
	}
}
