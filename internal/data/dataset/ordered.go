package dataset

import (
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Ordered is a column whose values have an order, so that a prediction can be made to rise with it.
type Ordered struct {
	Name string
	// Idle says that the model does not read the column, which then has nothing else.
	Idle bool
	// Edges are those of its first feature. Cycles counts the next ones, which come from the calendar.
	Edges
	Cycles int
}

// Ordered finds the column that an option names, or says why it cannot be constrained.
func (s *Schema) Ordered(name string, option fault.Option) (Ordered, error) {
	at := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == name })
	if at < 0 {
		at = slices.IndexFunc(s.Columns, func(c Column) bool { return fold(c.Name) == fold(name) })
	}
	if at < 0 {
		var names []string
		for _, c := range s.Columns {
			names = append(names, c.Name)
		}
		return Ordered{}, fault.Input("%s names column %s, which the table lacks: it has %s", option, cell.Quote(name), list(names, 10))
	}
	column := s.Columns[at]
	refuse := func(why fault.Phrase) (Ordered, error) {
		return Ordered{}, fault.Input("%s names column %s, %s", option, cell.Quote(column.Name), why)
	}
	switch {
	case s.Time != nil && s.Time.Column == column.Name:
		return refuse("which is the time, and may drift either way: use {time none} to constrain it")
	case s.Treatment != nil && s.Treatment.Column == column.Name:
		return refuse("which is the {treatment}: a constraint would decide the sign of the effect that is asked for")
	case column.Kind == kindCategory:
		return refuse("whose values are read as labels, which have no order: write them as numbers, and do not name it in {categorical}")
	case column.Kind == kindDropped, column.width() > 0 && column.Min == column.Max:
		return Ordered{Name: column.Name, Idle: true}, nil
	case column.width() == 0:
		return refuse("which is no input of the model: its role is " + fault.Phrase(column.Kind))
	}
	coders, features := s.coders(), make([]float64, s.width())
	c := coders[slices.IndexFunc(coders, func(c *coder) bool { return c.position == at })]
	feature := func(value float64) float64 {
		c.encode(value, features)
		return features[c.start]
	}
	low, high := c.Min, c.Max
	if r := c.covered; r != nil && r.Low < r.High {
		low, high = r.Low, r.High
	}
	return Ordered{Name: c.Name, Edges: Edges{Feature: c.start, Low: feature(low), High: feature(high)}, Cycles: len(c.Calendar)}, nil
}
