package suggest

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Limits are what every suggestion must keep.
type Limits struct {
	// Ranges are each "COL=LOW:HIGH", "COL=LOW:HIGH:STEP" or "COL=VALUE", or for labels "COL=A|B".
	Ranges []string
	// Where has linear rules, such as "cement+slag<=500".
	Where []string
}

// A span is the range of one column: some labels, or else numbers.
type span struct {
	text      string
	labels    []string
	low, high float64
	step      float64 // 0 if none was given
}

// limits are checked Limits, on some named columns.
type limits struct {
	names []string
	spans []*span // nil for a column with no range
	rules []rule
}

// parse takes a column for one of numbers if isNumber says so, given the text of its range or, in a rule, none.
func (l Limits) parse(names []string, isNumber func(column int, text string) bool) (*limits, error) {
	parsed := &limits{names: names, spans: make([]*span, len(names))}
	for _, text := range l.Ranges {
		at, values := splitRange(text, names)
		switch {
		case at < 0:
			return nil, fault.Input("{range} %s must be COL=LOW:HIGH, with one of the columns %s", cell.Quote(text), dataset.List(names, 20))
		case parsed.spans[at] != nil:
			return nil, fault.Input("{range} is given twice for column %s: give it once", cell.Quote(names[at]))
		}
		s := &span{text: text}
		if parsed.spans[at] = s; !isNumber(at, values) {
			s.labels = strings.Split(values, "|")
		} else if err := s.parseNumbers(values); err != nil {
			return nil, err
		}
	}
	for _, text := range l.Where {
		rules, err := parseRules(text, names)
		if err != nil {
			return nil, err
		}
		parsed.rules = append(parsed.rules, rules...)
	}
	for _, r := range parsed.rules {
		for at, name := range names {
			if r.sum[at] != 0 && !isNumber(at, "") {
				return nil, fault.Input("{where} %s names %s, which does not hold numbers: list its values with {range}, as COL=A|B", cell.Quote(r.text), cell.Quote(name))
			}
		}
	}
	return parsed, nil
}

// splitRange tries each equals sign, since a name may hold one.
func splitRange(text string, names []string) (column int, values string) {
	for i := range text {
		if text[i] == '=' {
			if at := findName(names, text[:i]); at >= 0 {
				return at, text[i+1:]
			}
		}
	}
	return -1, ""
}

func (s *span) parseNumbers(text string) error {
	var numbers []float64
	for part := range strings.SplitSeq(text, ":") {
		number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if numbers = append(numbers, number); err != nil || !(math.Abs(number) < 1e100) || len(numbers) > 3 {
			return fault.Input("{range} %s must give numbers, as LOW:HIGH, LOW:HIGH:STEP or one value", cell.Quote(s.text))
		}
	}
	if s.low, s.high = numbers[0], numbers[min(1, len(numbers)-1)]; len(numbers) == 3 {
		s.step = numbers[2]
	}
	if len(numbers) == 3 && !(s.step > 0) {
		return fault.Input("{range} %s needs a step above 0", cell.Quote(s.text))
	}
	return fault.Unless(s.low <= s.high, "{range} %s runs backwards: put the lower end first", cell.Quote(s.text))
}

// holds is false at a gap.
func (s *span) holds(value float64, text string) bool {
	switch {
	case s == nil:
		return true
	case s.labels != nil:
		return findName(s.labels, text) >= 0
	case s.step > 0 && math.Abs(math.Remainder(value-s.low, s.step)) > 1e-6*s.step:
		return false
	}
	return value >= s.low && value <= s.high
}

// ReadPool encodes a table, and closes it. Its Real rows are those that keep the limits, which may name any of its columns.
func (r *Request) ReadPool(ctx context.Context, t predict.Table, within Limits, keepAll bool) (*predict.Encoded, error) {
	names, schema := t.Columns(), r.model.Schema
	inputs := poolInputs(schema, names)
	l, err := within.parse(names, func(at int, text string) bool {
		if in := inputs[at]; in != nil {
			return in.isNumber
		}
		return text == "" || strings.Contains(text, ":")
	})
	if err != nil {
		_ = t.Close()
		return nil, err
	}
	usual := newUsual(schema, func(name string) int {
		return slices.IndexFunc(schema.Features(), func(f dataset.Feature) bool { return f.Column == name })
	}, func(string) bool { return false })
	limited, values := len(within.Ranges)+len(within.Where) > 0, make([]float64, len(names))
	var unusual []bool // of the rows that are admitted
	admit := func(record table.Record, features []float64, flags []string) bool {
		if limited && !l.keptBy(record, inputs, features, flags, values) {
			return false
		}
		unusual = append(unusual, len(usual.flagged(features, flags)) > len(flags))
		return true
	}
	pool, err := r.engine.Read(ctx, t, predict.Reading{KeepAll: keepAll, Flags: true, Admit: admit})
	if err != nil {
		return nil, err
	}
	for i, row := range pool.Real {
		if unusual[i] {
			pool.Flags[row] = append(pool.Flags[row], unusualMix)
		}
	}
	if !limited {
		return pool, nil
	}
	pool.Notes = append(pool.Notes, fmt.Sprintf("%s of the pool's %s keep the ranges and rules", plain.Whole(len(pool.Real)), plain.Count(len(pool.Records), "row")))
	return pool, fault.Unless(len(pool.Real) > 0, "no row of the pool keeps every {range} and {where}: loosen one")
}

// keptBy works in values, which has a place for each field.
func (l *limits) keptBy(record table.Record, inputs []*poolInput, features []float64, flags []string, values []float64) bool {
	for at, text := range record.Fields {
		if in := inputs[at]; in != nil && !slices.Contains(flags, in.gapFlag) {
			values[at] = features[in.feature]
		} else {
			values[at] = numberIn(text)
		}
		if !l.spans[at].holds(values[at], text) {
			return false
		}
	}
	return !slices.ContainsFunc(l.rules, func(r rule) bool { return !r.holds(values) })
}

// A poolInput is a column that the model takes, and so reads as training did.
type poolInput struct {
	feature  int
	isNumber bool
	gapFlag  string
}

// poolInputs has nil for each column that gives no features.
func poolInputs(schema *dataset.Schema, names []string) []*poolInput {
	inputs, feature := make([]*poolInput, len(names)), 0
	for i, width := range schema.Widths() {
		if c := schema.Columns[i]; width > 0 && findName(names, c.Name) >= 0 {
			inputs[findName(names, c.Name)] = &poolInput{feature, c.Kind == "number" || c.Kind == "boolean", "imputed:" + c.Name}
		}
		feature += width
	}
	return inputs
}

func numberIn(text string) float64 {
	if value := cell.Parse(text); value.Kind == cell.Number {
		return value.Number
	}
	return math.NaN()
}
