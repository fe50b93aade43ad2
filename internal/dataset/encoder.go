package dataset

import (
	"cmp"
	"math"

	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/table"
	"github.com/warmchain/warmchain/internal/table/cell"
)

// Encoder turns the records of one table into a model's features. It is safe for concurrent use.
type Encoder struct {
	source         string
	width          int
	inputs         []field
	target, weight field
	classes        *levels // nil for regression
}

// field is a column of the model, and where and how this table has it.
type field struct {
	*coder
	at          int // -1 if the table does not have it
	conventions conventions
}

// NewEncoder matches a table's columns to the schema's by name, ignoring case and outer spaces.
// Messages call the table source.
func (s *Schema) NewEncoder(source string, columns []string, dialect table.Dialect) (*Encoder, error) {
	trained := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		trained[i] = c.Name
	}
	names, err := lineUp(heading{source, columns, dialect}, trained, s.position(kindTarget))
	if err != nil {
		return nil, err
	}
	e := &Encoder{source: source, width: len(columns), weight: field{at: -1}}
	for _, c := range s.coders() {
		in, err := names.field(c)
		if err == nil && in.at < 0 {
			err = names.absent(c.Name, "the model needs")
		}
		if err != nil {
			return nil, err
		}
		e.inputs = append(e.inputs, in)
	}
	// A regression on true and false takes those words again, hence Binary.
	if e.target, err = names.field(&coder{Column: Column{Name: s.Target, Kind: kindNumber, Binary: true}}); err != nil {
		return nil, err
	}
	if at := s.position(kindWeight); at >= 0 {
		if e.weight, err = names.field(&coder{Column: Column{Name: trained[at], Kind: kindNumber}}); err != nil {
			return nil, err
		}
	}
	if s.Task == Classification {
		e.classes = new(newLevels(s.Classes, nil))
	}
	return e, nil
}

func (x index) field(c *coder) (field, error) {
	seen, shown := x.dialect.Seen, ""
	switch day, month := seen.Has(cell.DayFirst), seen.Has(cell.MonthFirst); {
	case day && !month:
		shown = dayFirst
	case month && !day:
		shown = monthFirst
	}
	at, err := x.find(c.Name)
	return field{c, at, conventions{
		dialect: x.dialect, file: seen, order: cmp.Or(x.dialect.DateOrder, shown, c.DateOrder),
		orderAdvice: "write the dates as 2024-01-31",
	}}, err
}

// Encode writes a record's unscaled features, in the order of Schema.Features. Its flags name the columns
// that were guessed or stretched: imputed:x, unseen:site (also for a class) and out_of_range:x.
func (e *Encoder) Encode(record table.Record, features []float64) (flags []string, err error) {
	if err := e.checkWidth(record); err != nil {
		return nil, err
	}
	for i := range e.inputs {
		in := &e.inputs[i]
		value, err := e.read(in, record)
		switch {
		case err != nil:
			return nil, err
		case math.IsNaN(value):
			flags = append(flags, "imputed:"+in.Name)
		case in.Kind == kindCategory && value == unseenLevel:
			flags = append(flags, "unseen:"+in.Name)
		case in.Kind != kindCategory && in.farOutside(value):
			flags = append(flags, "out_of_range:"+in.Name)
		}
		in.encode(value, features)
	}
	if e.classes != nil && e.HasTarget() && levelOf(*e.classes, record.Fields[e.target.at]) == unseenLevel {
		flags = append(flags, "unseen:"+e.target.Name)
	}
	return flags, nil
}

func (e *Encoder) checkWidth(record table.Record) error {
	if len(record.Fields) != e.width {
		return fault.Input("%s, line %d: the row has %d fields but the table has %d columns", e.source, record.Line, len(record.Fields), e.width)
	}
	return nil
}

func levelOf(l levels, text string) float64 {
	value := cell.Parse(text)
	if value.Kind == cell.Missing {
		return math.NaN()
	}
	return float64(l.find(value))
}

// read returns a field's value or level, and NaN for a gap.
func (e *Encoder) read(in *field, record table.Record) (float64, error) {
	text := record.Fields[in.at]
	if in.Kind == kindCategory {
		return levelOf(in.levels, text), nil
	}
	value := asKind(in.Kind, cell.Parse(text))
	if value.Kind == in.Kind.cells() {
		number, problem := in.conventions.number(value)
		if problem != "" {
			return 0, e.errorIn(in, record, problem)
		}
		return number, nil
	}
	if value.Kind == cell.Missing || cell.IsPlaceholder(value.Text) {
		return math.NaN(), nil
	}
	if truth, ok := cell.Boolean(value.Text); ok && in.Binary {
		return truth, nil
	}
	return 0, e.errorIn(in, record, "is not "+expected[in.Kind]+": correct it or leave the cell empty")
}

func (e *Encoder) errorIn(in *field, record table.Record, problem string) error {
	return place{e.source, in.Name}.errorAt(example{record.Line, record.Fields[in.at]}, "%s", problem)
}

// HasTarget reports whether the table has the target column.
func (e *Encoder) HasTarget() bool { return e.target.at >= 0 }

// Target returns a record's target, or its index in Schema.Classes. ok is false if there is none,
// or if it is a class that training did not have, which Encode flags.
func (e *Encoder) Target(record table.Record) (y float64, ok bool, err error) {
	if err := e.checkWidth(record); err != nil || !e.HasTarget() {
		return 0, false, err
	}
	if e.classes != nil {
		y = levelOf(*e.classes, record.Fields[e.target.at])
	} else if y, err = e.read(&e.target, record); math.Abs(y) > maxMagnitude {
		err = e.errorIn(&e.target, record, tooLarge)
	}
	if err != nil || math.IsNaN(y) || e.classes != nil && y == unseenLevel {
		return 0, false, err
	}
	return y, true, nil
}

// Weight returns a record's weight, which is 1 if the model or the table has no weight column.
func (e *Encoder) Weight(record table.Record) (float64, error) {
	if err := e.checkWidth(record); err != nil || e.weight.at < 0 {
		return 1, err
	}
	weight, err := e.read(&e.weight, record)
	if err == nil && !(weight >= 0 && weight <= maxMagnitude) {
		return 0, e.errorIn(&e.weight, record, badWeight)
	}
	return weight, err
}
