package dataset

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// coder writes one column's features. Training and prediction both go through it, so they cannot differ.
type coder struct {
	Column
	position   int // among the schema's columns
	start, end int // among the features
	levels     levels
	terms      []term
	// These come from the Coverage: covered is nil, and axis −1, for a column that it does not list.
	covered     *Range
	axis        int
	namesLevels bool
}

func (s *Schema) coders() []*coder {
	var coders []*coder
	start := 0
	for i, column := range s.Columns {
		if column.width() == 0 {
			continue
		}
		c := &coder{Column: column, position: i, start: start, end: start + column.width(), levels: newLevels(column.Levels, column.Rare, column.Numbered).ofEdition(column.Edition)}
		c.covered, c.axis, c.namesLevels = s.Covered.rangeOf(column.Name), s.Covered.axisOf(column.Name), s.Covered != nil
		for _, name := range column.Calendar {
			t, _ := termNamed(name)
			c.terms = append(c.terms, t)
		}
		coders, start = append(coders, c), c.end
	}
	return coders
}

// encode writes the features of a value, a level or NaN into the column's share of features.
func (c *coder) encode(value float64, features []float64) {
	out := features[c.start:c.end]
	missing := math.IsNaN(value)
	if missing {
		value = c.Fill
	}
	switch c.Kind {
	case kindCategory:
		clear(out)
		if common := len(c.Levels); value != unseenLevel && int(value) < common {
			out[int(value)] = 1
		} else if len(c.Rare) > 0 {
			out[common] = 1 + max(value-float64(common), 0)
		}
	case kindDate:
		out[0] = c.bounded(value) / day
	case kindClock:
		out[0] = c.bounded(value) / 3600
	default:
		out[0] = c.bounded(value)
		clear(out[1:])
	}
	for i, t := range c.terms {
		out[1+i] = t.value(value)
	}
	if c.HasGaps {
		out[len(out)-1] = indicator(missing)
	}
}

// bounded keeps a value within a million training ranges of the data, so that float32 cannot overflow on it.
func (c *coder) bounded(value float64) float64 {
	if value >= c.Min && value <= c.Max {
		return value
	}
	reach := 1e6 * (c.Max - c.Min)
	return min(max(value, c.Min-reach), c.Max+reach)
}

// usual is the training range, without any codes for a gap.
func (c *coder) usual() (low, high float64) {
	if c.Written != nil && len(c.Written.Usual) > 0 {
		return c.Written.Usual[0], c.Written.Usual[1]
	}
	return c.Min, c.Max
}

// farOutside reports whether a value misses the training range by more than half of that range.
func (c *coder) farOutside(value float64) bool {
	low, high := c.usual()
	margin := (high - low) / 2
	return value < low-margin || value > high+margin
}

// outOfRange is for a flag. It includes the likes of -999 among values that were never negative, however wide their range.
func (c *coder) outOfRange(value float64) bool {
	low, high := c.usual()
	outside := c.farOutside(value)
	if r := c.covered; r != nil {
		outside = value < max(r.Low, low)-r.Below || value > min(r.High, high)+r.Above
	}
	return outside || c.Written != nil && value < 0 && low >= 0 && isCode(c.Kind, value)
}

func indicator(on bool) float64 {
	if on {
		return 1
	}
	return 0
}

const unseenLevel = -1

// levels finds a label's level: by its spelling or, failing that, by what it means if only one level means that.
type levels struct{ bySpelling, byMeaning, byLetters map[string]int }

// newLevels numbers the common labels in order, and gives all the rare ones the next number,
// or else each its own after that.
func newLevels(common, rare []string, numbered bool) levels {
	l := levels{bySpelling: map[string]int{}, byMeaning: map[string]int{}}
	add := func(text string, level int) {
		l.bySpelling[text] = level
		key := meaning(cell.Parse(text))
		if other, ok := l.byMeaning[key]; ok && other != level {
			level = unseenLevel
		}
		l.byMeaning[key] = level
	}
	for i, text := range common {
		add(text, i)
	}
	level := len(common)
	for _, text := range rare {
		if numbered {
			level++
		}
		add(text, level)
	}
	return l
}

// ofEdition adds the looser matching that came with the first edition of the rules.
func (l levels) ofEdition(edition int) levels {
	if edition == 0 {
		return l
	}
	l.byLetters = make(map[string]int, len(l.bySpelling))
	for text, level := range l.bySpelling {
		key := loosely(text)
		if other, ok := l.byLetters[key]; ok && other != level {
			level = unseenLevel
		}
		l.byLetters[key] = level
	}
	return l
}

// meaning is the same for Hill and hill, for 007 and 7, and for yes, true and 1.
func meaning(value cell.Value) string {
	if truth, ok := cell.Boolean(value.Text); ok && len(value.Text) > 1 {
		return cell.FormatNumber(truth)
	}
	if value.Kind == cell.Number && math.Abs(value.Number) >= 1e15 {
		return value.Text // a long code, which float64 would round
	}
	return fold(value.String())
}

func (l levels) find(value cell.Value) int {
	if level, ok := l.bySpelling[label(value)]; ok {
		return level
	}
	if level, ok := l.byMeaning[meaning(value)]; ok {
		return level
	}
	if level, ok := l.byLetters[loosely(value.Text)]; ok {
		return level
	}
	return unseenLevel
}

func (l levels) ofLabels(labels []string) []float64 {
	found := make([]float64, len(labels))
	for i, text := range labels {
		level, ok := l.bySpelling[text]
		if !ok {
			level = l.find(cell.Parse(text))
		}
		found[i] = float64(level)
	}
	return found
}

// Setter returns a function that rewrites one used column's features in a row, from a value or a level's index.
func (s *Schema) Setter(column string) func(value float64, features []float64) {
	coders := s.coders()
	return coders[slices.IndexFunc(coders, func(c *coder) bool { return c.Name == column })].encode
}
