package dataset

import (
	"errors"
	"maps"
	"math"
	"slices"
)

// Coverage sums up where the training rows lie. It holds none of them.
type Coverage struct {
	Ranges []Range `json:"ranges,omitempty"`
	// Holes are the empty parts of the planes that pairs of Axes span.
	Axes  []Axis `json:"axes,omitempty"`
	Holes []Hole `json:"holes,omitempty"`
	Joint *Joint `json:"joint,omitempty"`
}

// A Range is what training covered of one column of measurements, without its stray values.
type Range struct {
	Column string  `json:"column"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	// Below and Above are how far past those a value can lie without a flag.
	Below float64 `json:"below,omitempty"`
	Above float64 `json:"above,omitempty"`
	// Tails are the shares of the range that the lowest and the highest few values span.
	Tails [2]float64 `json:"tails,omitzero"`
}

const (
	// These are the shares of ordinary rows that are meant to be flagged, for one column and for a pair.
	flaggedAlone, flaggedTogether = 0.0075, 0.005
	// The last tailValues of a column show how quickly it thins out.
	tailValues = 10
	// An end has one stray at most, and one more for each rowsPerStray.
	rowsPerStray, mostStrays = 500, 5
	// A stray is parted from the rest by this many lengths of their tail, and this share of their range.
	strayTails, strayShare = 3, 0.1
	// shortestTail, as a share of the range, is for a column that ends abruptly.
	shortestTail = 0.02
)

// A tail has the outermost values at one end of a column, outermost first. Those of the low end are negated.
type tail []rowValue

type rowValue struct {
	row   int32
	value float64
}

func (t *tail) add(row int32, value float64) {
	const kept = mostStrays + tailValues + 1
	at := len(*t)
	for at > 0 && (*t)[at-1].value < value {
		at--
	}
	if at < kept {
		*t = slices.Insert((*t)[:min(len(*t), kept-1)], at, rowValue{row, value})
	}
}

func (t tail) at(i int) float64 { return t[min(i, len(t)-1)].value }

// length is the distance that the tail spans from its ith value inwards.
func (t tail) length(i int, span float64) float64 {
	return max(t.at(i)-t.at(i+tailValues-1), shortestTail*span)
}

// trimmed drops up to so many values that stand apart, as a typing error does.
func (t tail) trimmed(strays int, other tail) tail {
	for i := min(strays, len(t)-1); i > 0; i-- {
		span := t.at(i) + other.at(strays)
		gap := t.at(i-1) - t.at(i)
		nextCount := gap == 1 && t.at(i) == math.Trunc(t.at(i))
		if span > 0 && gap > strayShare*span && gap > strayTails*t.length(i, span) && !nextCount {
			return t[i:]
		}
	}
	return t
}

// ends are the two tails of a column.
type ends struct {
	column    string
	low, high tail
}

func endsOf(in input, rows []int32) ends {
	e := ends{column: in.Name}
	for _, row := range rows {
		if value := in.at(row); !math.IsNaN(value) {
			e.low.add(row, -value)
			e.high.add(row, value)
		}
	}
	return e
}

// withoutStrays takes fewer from each end if they are so many in all that they must be ordinary, but always one.
func withoutStrays(all []ends, rows int) []ends {
	kept := slices.Clone(all)
	for strays := min(1+rows/rowsPerStray, mostStrays); strays > 0; strays-- {
		found := 0
		for i, e := range all {
			if len(e.low) > tailValues {
				kept[i].low, kept[i].high = e.low.trimmed(strays, e.high), e.high.trimmed(strays, e.low)
				found += 2*len(e.low) - len(kept[i].low) - len(kept[i].high)
			}
		}
		if found <= mostStrays+rows/rowsPerStray {
			break
		}
	}
	return kept
}

// learnCoverage follows learnStructure, since time is expected to move on.
func (f *Frame) learnCoverage(s *Schema, rows []int32) {
	var inputs []input
	s.Covered = nil // it may be an earlier run's
	for _, c := range s.coders() {
		if stored := f.data.columns[c.position]; stored != nil && !s.isTime(c.Name) {
			inputs = append(inputs, newInput(c, stored))
		}
	}
	s.Covered = &Coverage{Ranges: learnRanges(inputs, rows), Joint: learnJoint(inputs, rows)}
	s.Covered.Axes, s.Covered.Holes = learnHoles(inputs, rows)
	if t := s.Time; t != nil {
		s.Covered.Ranges = append(s.Covered.Ranges, Range{Column: t.Column, Low: t.First, High: t.Last, Below: t.Last - t.First, Above: t.Last - t.First})
	}
}

func (s *Schema) isTime(column string) bool { return s.Time != nil && s.Time.Column == column }

// learnRanges leaves a slack at each end, in lengths of its tail. A row that holds an extreme would have been outside
// had it been left out, so those rows show how much slack keeps the flags of all the columns together as rare as they should be.
func learnRanges(inputs []input, rows []int32) (ranges []Range) {
	var all []ends
	for _, in := range inputs {
		if in.Kind == kindCategory || in.Kind == kindBoolean {
			continue
		}
		if e := endsOf(in, rows); e.low != nil {
			all = append(all, e)
		}
	}
	excesses := map[int32]float64{}
	for _, e := range withoutStrays(all, len(rows)) {
		low, high := e.low, e.high
		span := high.at(0) + low.at(0)
		r := Range{Column: e.column, Low: 0 - low.at(0), High: high.at(0), Below: low.length(0, span), Above: high.length(0, span)}
		if span > 0 {
			r.Tails = [2]float64{min(r.Below/span, 1), min(r.Above/span, 1)}
		}
		ranges = append(ranges, r)
		for _, t := range []tail{low, high} {
			if gap := t.at(0) - t.at(1); gap > 0 {
				excesses[t[0].row] = max(excesses[t[0].row], gap/max(t.length(1, span), math.SmallestNonzeroFloat32))
			}
		}
	}
	slack := exceededBy(flaggedAlone, len(rows), excesses)
	for i := range ranges {
		r := &ranges[i]
		most := (r.High - r.Low) / 2
		r.Below, r.Above = min(slack*r.Below, most), min(slack*r.Above, most)
	}
	return ranges
}

// exceededBy is the score that at most a share of new rows can be expected to exceed. Rows without a score have 0.
// If the rows are too few to vouch for any, it is twice the highest.
func exceededBy(share float64, rows int, scores map[int32]float64) float64 {
	sorted := slices.Sorted(maps.Values(scores))
	switch rank := int(share * float64(rows+1)); {
	case max(rank, 1) > len(sorted):
		return 0
	case rank == 0:
		return 2 * sorted[len(sorted)-1]
	default:
		return sorted[len(sorted)-rank]
	}
}

// rangeOf is nil for a column without one, and for all those of a model that is older than Coverage.
func (c *Coverage) rangeOf(column string) *Range {
	for i := 0; c != nil && i < len(c.Ranges); i++ {
		if c.Ranges[i].Column == column {
			return &c.Ranges[i]
		}
	}
	return nil
}

// Edges are the ends of a Range in the units of the feature that holds its column's value.
type Edges struct {
	Feature   int
	Low, High float64
	Tails     [2]float64
}

// Edges lists those of every Range that has a length.
func (s *Schema) Edges() (edges []Edges) {
	features := make([]float64, s.width())
	for _, c := range s.coders() {
		if r := c.covered; r != nil {
			c.encode(r.Low, features)
			low := features[c.start]
			if c.encode(r.High, features); low < features[c.start] {
				edges = append(edges, Edges{c.start, low, features[c.start], r.Tails})
			}
		}
	}
	return edges
}

func (s *Schema) validateCoverage() error {
	c := s.Covered
	if c == nil {
		return nil
	}
	used := map[string]Kind{}
	for _, column := range s.Columns {
		if column.width() > 0 {
			used[column.Name] = column.Kind
		}
	}
	if !c.Joint.valid(used) || len(c.Axes) > mostAxes || slices.ContainsFunc(c.Ranges, func(r Range) bool {
		return used[r.Column] == "" || used[r.Column] == kindCategory || !(-maxMagnitude <= r.Low && r.Low <= r.High && r.High <= maxMagnitude && min(r.Below, r.Above, r.Tails[0], r.Tails[1]) >= 0 && max(r.Tails[0], r.Tails[1]) <= 1)
	}) || slices.ContainsFunc(c.Axes, func(a Axis) bool {
		return used[a.Column] == "" || len(a.Cuts) >= axisBins || len(a.Levels) > axisBins
	}) || slices.ContainsFunc(c.Holes, func(h Hole) bool { return min(h.First, h.Second) < 0 || max(h.First, h.Second) >= len(c.Axes) }) {
		return errors.New("what training covered does not fit the columns")
	}
	return nil
}

// SpellTime writes a value of the Timeline for people.
func (s *Schema) SpellTime(value float64) string {
	return s.Columns[s.named(s.Time.Column)].spell(value)
}
