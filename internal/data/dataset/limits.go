package dataset

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const onlyInputsHaveLimits = "is a limit and not a value, which only an input may be: give a number, or leave the cell empty"

// readLimits turns the likes of <0.5 among numbers into their limits, and keeps the side on which each reading lay.
// Beside other words, as in "<5", "5-9", "10", they are labels.
func (s *store) readLimits() error {
	if s.asLabels || s.counts[cell.Number] == 0 {
		return nil
	}
	values, sides := make([]cell.Value, len(s.labels)), make([]cell.Side, len(s.labels))
	limits, others := 0, 0
	for code, text := range s.labels {
		if values[code], sides[code] = cell.Limit(text); sides[code] != cell.Exact {
			limits++
		} else if !cell.IsPlaceholder(text) {
			others++
		}
	}
	if limits == 0 || others > 0 && !s.hasManyValues() {
		return nil
	}
	for code, value := range values {
		if sides[code] != cell.Exact {
			if err := s.checkNumber(int(s.labelLines[code]), value); err != nil {
				return err
			}
		}
	}
	for i := range s.values.len {
		if s.tags.at(i).value(0).Kind == cell.Text {
			s.sides.set(i, sides[int(*s.values.at(i))])
		}
	}
	s.replaceLabels(values)
	return nil
}

func isLimit(text string) bool {
	_, side := cell.Limit(text)
	return side != cell.Exact
}

// learnLimits gives a feature to each side on which some training rows lay.
func (d *Dataset) learnLimits(column *Column, s *store, rows []int32) {
	if s.sides.len == 0 {
		return
	}
	on := func(side cell.Side) func(int32) bool {
		return func(row int32) bool { return s.sides.get(int(row)) == side }
	}
	column.Below, column.Above = slices.ContainsFunc(rows, on(cell.Below)), slices.ContainsFunc(rows, on(cell.Above))
	if n := len(rows) - countFunc(rows, on(cell.Exact)); n > 0 {
		d.note("column %s: in %s, read a limit such as <0.5 as that number, and marked the side on which the value lay",
			cell.Quote(s.name), count(n, "training row"))
	}
}

// limitFeatures counts the features that mark readings beyond a limit. They follow the value.
func (c Column) limitFeatures() int { return int(indicator(c.Below) + indicator(c.Above)) }

func (c Column) marks(side cell.Side) bool {
	return side == cell.Below && c.Below || side == cell.Above && c.Above
}

// mark sets the feature of a reading's side, in a row that encode has written.
func (c *coder) mark(side cell.Side, features []float64) {
	if c.marks(side) {
		features[c.start+1+int(indicator(side == cell.Above && c.Below))] = 1
	}
}

// write gives a stored row's features.
func (in input) write(row int32, features []float64) {
	value := in.at(row)
	if in.encode(value, features); in.names != nil && value == unseenLevel {
		features[in.start] = in.names[int(in.store.at(row))]
	}
	in.mark(in.store.sides.get(int(row)), features)
}

// asLimit reads a new cell of a column of numbers.
func (in *field) asLimit(text string) (r reading, ok bool) {
	value, side := cell.Limit(text)
	if in.Kind != kindNumber || side == cell.Exact || math.Abs(value.Number) > maxMagnitude {
		return r, false
	}
	r = in.measure(value)
	if r.side = side; !in.marks(side) {
		r.doubt = "was read as " + in.spell(r.number) + ", as no training row had such a limit"
	}
	return r, true
}

// checkExact refuses a limit in the target or a quantity of a file that was read like another.
func checkExact(s *store) error {
	if s.firstLimit.line > 0 {
		return s.errorAt(s.firstLimit, onlyInputsHaveLimits)
	}
	return nil
}
