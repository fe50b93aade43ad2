package dataset

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// The kinds of column that hold a quantity. Each is also the name of its option.
const (
	kindWeight Kind = "weight"
	// KindExposure is the column to which the target's mean is proportional.
	KindExposure Kind = "exposure"
	kindEvent    Kind = "event"
)

// A quantity is a number that each row has beside its target. It goes to the likelihood, and gives no feature.
type quantity struct {
	kind   Kind
	option func(Options) string
	need   need
	// also is a kind of column that is taken as well as numbers.
	also    Kind
	valid   func(float64) bool
	invalid string
	// purpose is for the list of columns.
	purpose string
	// field is its name in package outcome, which holds it as convert gives it, if that is set.
	field   string
	convert func(float64) float64
}

// need says which tables must have a quantity's column, once a model has it.
type need int

const (
	optional need = iota
	// toScore is for a quantity without which a target means nothing.
	toScore
	toPredict
)

var quantities = []quantity{{
	kind: kindWeight, option: func(o Options) string { return o.Weight }, field: "weight", purpose: "weights the rows",
	valid: func(v float64) bool { return v >= 0 && v <= maxMagnitude }, invalid: "is not a weight: give every row a number that is 0 or more",
}, {
	kind: KindExposure, option: func(o Options) string { return o.Exposure }, field: "exposure", purpose: "the mean is proportional to it",
	need: toPredict, also: kindDuration,
	valid: func(v float64) bool { return v >= 1/maxMagnitude && v <= maxMagnitude }, invalid: "is not an exposure: give every row a number above 0",
}, {
	kind: kindEvent, option: func(o Options) string { return o.Event }, field: "censored", purpose: "1 if the event was seen, 0 if the time was cut short",
	need: toScore, also: kindBoolean, convert: func(seen float64) float64 { return 1 - seen },
	valid: func(v float64) bool { return v == 0 || v == 1 }, invalid: "is not an event: give every row 1 if the event was seen, and 0 if its time was cut short",
}}

// quantityOf is nil for any other kind of column.
func quantityOf(kind Kind) *quantity {
	if at := slices.IndexFunc(quantities, func(q quantity) bool { return q.kind == kind }); at >= 0 {
		return &quantities[at]
	}
	return nil
}

func (q *quantity) held(value float64) float64 {
	if q.convert != nil {
		return q.convert(value)
	}
	return value
}

// coder reads new cells of the quantity's column.
func (q *quantity) coder(c Column) *coder { return measuredAs(c, q.also == kindBoolean) }

// column keeps a value from training in Fill, as an example, if predictions need one.
func (q *quantity) column(s *store, rows []int32) Column {
	column := roleColumn(s, q.kind, rows, true)
	if q.need == toPredict {
		column.Fill = s.at(rows[len(rows)/2])
	}
	return column
}

// HasExposure reports whether one of the columns is an exposure.
func (s *Schema) HasExposure() bool { return s.position(KindExposure) >= 0 }

// AsMeasure returns an exposure as the column of numbers or durations that it is read as.
func (c Column) AsMeasure() Column { return measuredAs(c, false).Column }

// checkQuantity refuses a limit, or the first usable row whose value is not valid.
func (b *body) checkQuantity(q *quantity) error {
	s := b.quantities[q.kind]
	if s == nil {
		return nil
	}
	for _, row := range b.rows {
		if value := s.at(row); !q.valid(value) {
			text := ""
			if !math.IsNaN(value) {
				text = cell.FormatNumber(value)
			}
			return s.errorAt(example{b.line(row), text}, q.invalid)
		}
	}
	return checkExact(s)
}

// fillQuantities gives some rows' outcomes those that the file has.
func (b *body) fillQuantities(o *outcome.Outcomes, rows []int32) {
	for kind, s := range b.quantities {
		q, values := quantityOf(kind), make([]float64, len(rows))
		for i, row := range rows {
			values[i] = q.held(s.at(row))
		}
		*o.Columns()[q.field] = values
	}
}

// quantityField is a quantity's column in a table of new rows.
type quantityField struct {
	*quantity
	in *field
}

func (e *Encoder) findQuantities(s *Schema, names index) error {
	for _, c := range s.Columns {
		q := quantityOf(c.Kind)
		if q == nil {
			continue
		}
		switch in, err := names.field(q.coder(c)); {
		case err != nil:
			return err
		case in.at >= 0:
			e.quantities = append(e.quantities, quantityField{q, in})
		case q.need == toPredict:
			return names.absent(c.Name, "the model needs")
		case q.need == toScore:
			e.unscorable = names.absent(c.Name, "scores need beside the target")
		}
	}
	return nil
}

// fieldsOf lists the columns of the quantities that are needed at least so much.
func (e *Encoder) fieldsOf(least need) (fields []*field) {
	for _, q := range e.quantities {
		if q.need >= least {
			fields = append(fields, q.in)
		}
	}
	return fields
}

func (e *Encoder) readsQuantity(at int, least need) bool {
	return slices.ContainsFunc(e.quantities, func(q quantityField) bool { return q.need >= least && q.in.at == at })
}

// Unscorable is an error if the table lacks a column without which its targets mean nothing. HasTarget is then false.
func (e *Encoder) Unscorable() error { return e.unscorable }

// incomplete reports whether a record has a gap in such a column.
func (e *Encoder) incomplete(record table.Record) bool {
	return slices.ContainsFunc(e.quantities, func(q quantityField) bool {
		return q.need == toScore && cell.Parse(record.Fields[q.in.at]).Kind == cell.Missing
	})
}

// Outcome joins a record's target, which is NaN if it is not known, to the quantities that go with it. It counts once.
func (e *Encoder) Outcome(record table.Record, y float64) (outcome.Outcome, error) {
	return e.outcome(record, y, func(q *quantity) bool { return q.need == toPredict || q.need == toScore && !math.IsNaN(y) })
}

// Weight returns a record's weight, which is 1 if the model or the table has no weight column.
func (e *Encoder) Weight(record table.Record) (float64, error) {
	o, err := e.outcome(record, math.NaN(), func(q *quantity) bool { return q.kind == kindWeight })
	return o.Weight, err
}

// Exposure returns a record's exposure, which is 0 if the model has none.
func (e *Encoder) Exposure(record table.Record) (float64, error) {
	o, err := e.Outcome(record, math.NaN())
	return o.Exposure, err
}

func (e *Encoder) outcome(record table.Record, y float64, wanted func(*quantity) bool) (outcome.Outcome, error) {
	o := outcome.Of(y)
	if err := e.checkWidth(record); err != nil {
		return o, err
	}
	for _, q := range e.quantities {
		if !wanted(q.quantity) {
			continue
		}
		value, _, err := q.in.read(record)
		if err != nil {
			return o, err
		}
		if !q.valid(value) {
			return o, q.in.errorIn(record, q.invalid)
		}
		*o.Field(q.field) = q.held(value)
	}
	return o, nil
}
