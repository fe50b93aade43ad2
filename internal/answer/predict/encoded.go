package predict

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
)

// Model returns the engine's model, which must not be changed.
func (e *Engine) Model() *model.Model { return e.model }

// Encoded is a whole table in memory, as the network takes it. Its target is not read.
type Encoded struct {
	model.Rows
	// Records have each row's line and its kept fields, whose columns Kept names.
	Records []table.Record
	Kept    []string
	// Real lists the rows that are not of totals or units, and were admitted.
	Real []int
	// Flags has each row's, if they were asked for.
	Flags [][]string
	// Untreated says that the table has no column of the model's treatment.
	Untreated bool
	Notes     []string
}

// Reading says what Read takes beside the model's inputs.
type Reading struct {
	Keep             []string
	KeepAll, Weights bool
	Flags            bool
	// Untreated lets the table lack the model's treatment.
	Untreated bool
	// Admit, if set, is shown all the fields of each row, with its features and flags, and says whether it counts as Real.
	Admit func(record table.Record, features []float64, flags []string) bool
}

// Read encodes every row of t.
func (e *Engine) Read(ctx context.Context, t Table, reading Reading) (*Encoded, error) {
	defer func() { _ = t.Close() }()
	open := e.model.Schema.EncoderFor
	if reading.Untreated {
		open = e.model.Schema.EncoderOfUntreated
	}
	encoder, err := t.encoderBy(open)
	if err != nil {
		return nil, err
	}
	if reading.KeepAll {
		reading.Keep = t.Columns()
	}
	r := wholeTable{worker: e.borrow(), encoder: encoder, reading: reading}
	defer r.release()
	r.Untreated = reading.Untreated && !encoder.HasInput(e.model.Schema.Treatment.Column)
	if r.kept, r.Kept, err = keptColumns(t.Reader, reading.Keep); err != nil {
		return nil, err
	}
	t.Need(func(at int) bool {
		return reading.Admit != nil || encoder.GivesFeatures(at) || reading.Weights && encoder.Scores(at) || slices.Contains(r.kept, at)
	})
	for {
		record, err := t.Next()
		if errors.Is(err, io.EOF) && !fault.IsInput(err) {
			break
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = r.take(record)
		}
		if err != nil {
			return nil, err
		}
	}
	r.Notes = withWarnings(t.Notes(), slices.Concat(t.Warnings(), encoder.Warnings()))
	for _, odd := range r.odd {
		r.Notes = append(r.Notes, fmt.Sprintf("%s%s: line %d looks like a row of %s", WarningPrefix, t.Name(), odd.line, odd.holds))
	}
	if r.flagged > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s: %d of %d rows have a value that was missing, unseen or out of range: predict flags them",
			t.Name(), r.flagged, len(r.Records)))
	}
	r.Rows = r.handOver()
	return &r.Encoded, nil
}

type wholeTable struct {
	*worker
	Encoded
	encoder *dataset.Encoder
	kept    []int
	reading Reading
	flagged int
	odd     []oddRow // the first of each kind
}

func (r *wholeTable) take(written table.Record) error {
	record, holds := setApart(r.encoder, written, len(r.Records) == 0)
	flags, err := r.encoder.Encode(record, r.encoded)
	weight := 1.0
	if err == nil && r.reading.Weights && holds == "" {
		weight, err = r.encoder.Weight(record)
	}
	if err != nil {
		return err
	}
	if r.reading.Flags {
		r.Flags = append(r.Flags, slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return strings.HasSuffix(flag, ":"+r.model.Schema.Target) }))
	}
	switch {
	case holds == "" && r.reading.Admit != nil && !r.reading.Admit(record, r.encoded, flags):
	case holds == "":
		r.Real = append(r.Real, len(r.Records))
		if slices.ContainsFunc(flags, func(flag string) bool { return stretched(flag) && flag != "unseen:"+r.model.Schema.Target }) {
			r.flagged++
		}
	case slices.ContainsFunc(r.odd, func(odd oddRow) bool { return odd.holds == holds }):
		weight = 0
	default:
		weight, r.odd = 0, append(r.odd, oddRow{record.Line, holds})
	}
	r.Records = append(r.Records, keptFields(written, r.kept))
	return r.scale(r.encoder, record, math.NaN(), weight)
}

// keptFields copies some of a record's fields, so that the rest of it can be reused or freed.
func keptFields(record table.Record, places []int) table.Record {
	kept := table.Record{Line: record.Line}
	for _, at := range places {
		kept.Fields = append(kept.Fields, strings.Clone(record.Fields[at]))
	}
	return kept
}

// handOver gives the rows' memory away, so that the next borrower does not write to it.
func (w *worker) handOver() (rows model.Rows) {
	rows, w.batch = w.batch, model.Rows{}
	return rows
}

// Encode is Read for maps of values, as Rows takes them.
func (e *Engine) Encode(rows []map[string]any) (model.Rows, error) {
	encoded, _, err := e.EncodeWithFlags(rows)
	return encoded, err
}

// EncodeWithFlags also gives each row's flags.
func (e *Engine) EncodeWithFlags(rows []map[string]any) (_ model.Rows, flags [][]string, err error) {
	w := e.borrow()
	defer w.release()
	for i, row := range rows {
		if err := w.addValues(row); err != nil {
			return model.Rows{}, nil, atRow(i, err)
		}
		flags = append(flags, w.rows[i].flags)
	}
	return w.handOver(), flags, nil
}

// Typical is one row with training's median of each measurement and its commonest label of each category.
func (e *Engine) Typical() (model.Rows, error) {
	row := map[string]any{}
	for _, column := range e.Describe().Columns {
		row[column.Name] = column.Example
	}
	return e.Encode([]map[string]any{row})
}

// Class finds a class by its name, exactly or else ignoring case and outer spaces.
func (e *Engine) Class(name string) (int, error) {
	schema := e.model.Schema
	if len(schema.Classes) == 0 {
		return 0, fault.Input("{class} is for a classifier, and this model predicts the number %s: leave it out", cell.Quote(schema.Target))
	}
	at := findName(schema.Classes, name)
	return at, fault.Unless(at >= 0, "{class} %s is not a class of %s. Its classes are %s", cell.Quote(name), cell.Quote(schema.Target), listed(schema.Classes))
}

// Rarer is the one of two classes that had less weight in training. A model that does not record it
// gives the one that is less probable for a typical row.
func (e *Engine) Rarer() int {
	if schema := e.model.Schema; schema.Rarer != "" {
		return slices.Index(schema.Classes, schema.Rarer)
	}
	if typical, err := e.Typical(); err == nil {
		if summaries, err := e.model.Summarize(context.Background(), typical, nil, 1); err == nil {
			if p := summaries[0].Probabilities; p[0] < p[1] {
				return 0
			}
		}
	}
	return 1
}
