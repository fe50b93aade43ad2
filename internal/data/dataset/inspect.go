package dataset

import (
	"math"
	"slices"
)

// The bounds on a category's levels that get a feature each: their number, and the rows of one.
const (
	MostLevels      = maxLevels
	FewestLevelRows = rareBelow
)

// Source names the file that is split.
func (f *Frame) Source() string { return f.data.source }

// Sizes are the rows that a split asks to hold out. A test file stands in for test rows.
func (f *Frame) Sizes(split Split) (test, validation int, err error) {
	if f.test != nil {
		split.TestSize = 0
	}
	return rowsFor(split.TestSize, f.Rows()), rowsFor(split.ValidationSize, f.Rows()), split.check()
}

// EachRow visits the usable rows as the schema that read them encodes them. Units hold the same row numbers.
func (f *Frame) EachRow(s *Schema, visit func(row int32, features []float64, y float64)) error {
	return f.data.eachRow(s, visit)
}

// DropTestRows takes rows out of the test file, if there is one, and warns of them: why completes "left out 3 test rows".
func (f *Frame) DropTestRows(s *Schema, why string, drop func(features []float64, y float64) bool) error {
	b, dropped := f.test, map[int32]bool{}
	if b == nil {
		return nil
	}
	err := b.eachRow(s, func(row int32, features []float64, y float64) {
		if drop(features, y) {
			dropped[row] = true
		}
	})
	if len(dropped) > 0 {
		b.rows = slices.DeleteFunc(b.rows, func(row int32) bool { return dropped[row] })
		b.warnings = append(b.warnings, b.source+": left out "+count(len(dropped), "test row")+" "+why)
	}
	return err
}

func (b *body) eachRow(s *Schema, visit func(row int32, features []float64, y float64)) error {
	part, err := (&Dataset{Schema: s}).part(b, b.rows, s.coders(), "test")
	if err != nil {
		return err
	}
	features := make([]float64, s.width())
	for i, row := range part.rows {
		part.Features(i, features)
		visit(row, features, part.Y[i])
	}
	return nil
}

// Novelty is what some rows have that a schema's column does not describe.
type Novelty struct {
	// Name is the column's in the file. Dropped says that the schema found no use for it.
	Name    string
	Dropped bool
	// Gaps is set only for a column that has features.
	Gaps bool
	// Low and High are the column's range, widened to hold the rows. Far counts those that are far outside it.
	Low, High float64
	Far       int
	// Unseen counts the rows of each label that is no level.
	Unseen map[string]int
}

// Novelty compares some rows with column i of the schema that read them.
func (f *Frame) Novelty(schema *Schema, i int, rows []int32) Novelty {
	column, s := schema.Columns[i], f.data.columns[i]
	n := Novelty{Dropped: column.Kind == kindDropped, Low: column.Min, High: column.Max, Unseen: map[string]int{}}
	if s == nil {
		return n
	}
	low, high, present := s.extremes(rows)
	n.Name, n.Gaps = s.name, column.width() > 0 && present < len(rows)
	if column.Kind == kindCategory {
		known := newLevels(column.Levels, column.Rare, column.Numbered).ofLabels(s.labels)
		for _, row := range rows {
			if code := s.at(row); !math.IsNaN(code) && known[int(code)] == unseenLevel {
				n.Unseen[s.labels[int(code)]]++
			}
		}
	} else if s.like != nil && column.Kind != kindWeight {
		if column.Kind == kindTarget {
			low, high = roundedRange(low, high)
		}
		n.Low, n.High = min(n.Low, low), max(n.High, high)
		n.Far = countFunc(rows, func(row int32) bool { return s.like.Min < s.like.Max && s.like.farOutside(s.at(row)) })
	}
	return n
}

// Widths count the features of each column.
func (s *Schema) Widths() (widths []int) {
	for _, column := range s.Columns {
		widths = append(widths, column.width())
	}
	return widths
}

// List quotes the first few names, as this package's messages do.
func List(names []string, most int) string { return list(names, most) }
