package dataset

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
)

// Encoder turns the records of one table into a model's features. It is safe for concurrent use.
type Encoder struct {
	source     string
	width      int
	inputs     []*field
	target     *field
	quantities []quantityField
	unscorable error
	keys       []*keyFinder
	group      *Key
	covered    *Coverage
	classes    *levels   // nil for regression
	measured   []*Column // by their places in the table
}

// NewEncoder matches a table's columns to the schema's by name, ignoring case and outer spaces.
// Messages call the table source.
func (s *Schema) NewEncoder(source string, columns []string, dialect table.Dialect) (*Encoder, error) {
	return s.newEncoder(heading{source: source, names: columns, dialect: dialect})
}

// EncoderFor is NewEncoder for an open table. dateOrder, if given, is for dates that could be either.
func (s *Schema) EncoderFor(reader *table.Reader, dateOrder string) (*Encoder, error) {
	h := headingOf(reader)
	h.dialect.DateOrder = dateOrder
	return s.newEncoder(h)
}

func (s *Schema) newEncoder(h heading) (*Encoder, error) {
	names, err := lineUp(h, s.names(), s.position(kindTarget))
	if err != nil {
		return nil, err
	}
	e := &Encoder{source: h.source, width: len(h.names), covered: s.Covered}
	if err := e.findQuantities(s, names); err != nil {
		return nil, err
	}
	for _, c := range s.coders() {
		in, err := names.field(c)
		if err == nil && in.at < 0 && h.spare != "" && c.Name == h.spare {
			continue
		}
		if err == nil && in.at < 0 {
			err = names.absent(c.Name, "the model needs")
		}
		if err != nil {
			return nil, err
		}
		e.inputs = append(e.inputs, in)
	}
	if err := e.findKeys(s, names); err != nil {
		return nil, err
	}
	// A regression on true and false takes those words again, hence binary.
	if e.target, err = names.field(measuredAs(s.Columns[s.position(kindTarget)], true)); err != nil {
		return nil, err
	}
	if s.Task == Classification {
		e.classes = new(newLevels(s.Classes, nil, false).ofEdition(e.target.Edition))
	}
	e.measured = make([]*Column, e.width)
	for _, in := range slices.Concat(e.inputs, []*field{e.target}, e.fieldsOf(toPredict)) {
		if in.at >= 0 && in.Kind != kindCategory && (in != e.target || e.classes == nil) {
			e.measured[in.at] = &in.Column
		}
	}
	return e, nil
}

// findKeys does without the column of groups: each row is then of a new group.
func (e *Encoder) findKeys(s *Schema, names index) error {
	e.group = s.Group
	for _, key := range s.Keys() {
		finder := newKeyFinder(key)
		for _, name := range key.Columns {
			at, err := names.find(name)
			if err == nil && at < 0 && key != s.Group {
				err = names.absent(name, "the model needs")
			}
			if finder.at = append(finder.at, at); err != nil {
				return err
			}
		}
		e.keys = append(e.keys, finder)
	}
	return nil
}

// measuredAs reads the target or a quantity as a column of numbers or durations.
func measuredAs(c Column, binary bool) *coder {
	c.Kind, c.Binary = kindNumber, binary
	if c.Written != nil && c.Written.Duration {
		c.Kind = kindDuration
	}
	return &coder{Column: c}
}

// Encode writes a record's unscaled features, in the order of Schema.Features. Its flags name the columns
// that were guessed or stretched: imputed:x, assumed:x, unseen:site (also for a class) and out_of_range:x,
// or out_of_range:x+z for values that training had apart but never together.
func (e *Encoder) Encode(record table.Record, features []float64) (flags []string, err error) {
	if err := e.checkWidth(record); err != nil {
		return nil, err
	}
	var bins [mostAxes]int8
	outside := false
	for _, in := range e.inputs {
		r, err := in.readInput(record)
		value := r.number
		if r.doubt != "" {
			flags = append(flags, "assumed:"+in.Name)
		}
		switch {
		case err != nil:
			return nil, err
		case math.IsNaN(value):
			flags = append(flags, "imputed:"+in.Name)
		case in.Kind == kindCategory && value == unseenLevel:
			flags = append(flags, "unseen:"+in.Name)
		case in.Kind != kindCategory && in.outOfRange(value):
			flags, outside = append(flags, "out_of_range:"+in.Name), true
		}
		if in.encode(value, features); in.Kind == kindCategory && value == unseenLevel {
			features[in.start] = in.nameOf(record.Fields[in.at])
		}
		if in.mark(r.side, features); in.axis >= 0 {
			bins[in.axis] = int8(e.covered.Axes[in.axis].bin(value))
		}
	}
	if pair := e.covered.holeAt(bins[:]); pair != "" && !outside {
		flags = append(flags, "out_of_range:"+pair)
	}
	for i, key := range e.keys {
		value, flag := key.read(record, key.Key == e.group), "unseen:"+key.Columns[0]
		if features[len(features)-len(e.keys)+i] = value; value < 0 && !slices.ContainsFunc(key.Columns, func(name string) bool { return slices.Contains(flags, "unseen:"+name) }) {
			flags = append(flags, flag)
		}
	}
	if e.classes != nil && e.HasTarget() && levelOf(*e.classes, record.Fields[e.target.at]) == unseenLevel {
		flags = append(flags, "unseen:"+e.target.Name)
	}
	if e.classes == nil && e.HasTarget() {
		if _, assumed, _ := e.target.read(record); assumed { // Target reports the error
			flags = append(flags, "assumed:"+e.target.Name)
		}
	}
	return flags, nil
}

// Warnings says, for each column, what was assumed in reading the records so far.
func (e *Encoder) Warnings() []string {
	var warnings []string
	for _, in := range slices.Concat(e.inputs, []*field{e.target}, e.fieldsOf(optional)) {
		warnings = append(warnings, in.warnings()...)
	}
	return warnings
}

func (e *Encoder) checkWidth(record table.Record) error {
	if len(record.Fields) != e.width {
		return fault.Input("%s, line %d: the row has %d fields but the table has %d columns", e.source, record.Line, len(record.Fields), e.width)
	}
	return nil
}

// Measured returns the model's column of measurements that is at some place in the table, or else nil.
func (e *Encoder) Measured(at int) *Column { return e.measured[at] }

// GivesFeatures reports whether the model takes features, or its exposure, from the column at some place in the table.
func (e *Encoder) GivesFeatures(at int) bool {
	return e.readsQuantity(at, toPredict) || slices.ContainsFunc(e.inputs, func(in *field) bool { return in.at == at }) ||
		slices.ContainsFunc(e.keys, func(key *keyFinder) bool { return slices.Contains(key.at, at) })
}

// Scores reports whether scoring a row needs the column at some place in the table.
func (e *Encoder) Scores(at int) bool {
	return e.GivesFeatures(at) || at == e.target.at || e.readsQuantity(at, optional)
}

// HasTarget reports whether the table has the target column, and any that gives it its meaning.
func (e *Encoder) HasTarget() bool { return e.target.at >= 0 && e.unscorable == nil }

// Target returns a record's target, or its index in Schema.Classes. ok is false if there is none,
// or if it is a class that training did not have, which Encode flags.
func (e *Encoder) Target(record table.Record) (y float64, ok bool, err error) {
	if err := e.checkWidth(record); err != nil || !e.HasTarget() || e.incomplete(record) {
		return 0, false, err
	}
	if e.classes != nil {
		y = levelOf(*e.classes, record.Fields[e.target.at])
	} else if y, _, err = e.target.read(record); math.Abs(y) > maxMagnitude {
		err = e.target.errorIn(record, tooLarge)
	}
	if err != nil || math.IsNaN(y) || e.classes != nil && y == unseenLevel {
		return 0, false, err
	}
	return y, true, nil
}
