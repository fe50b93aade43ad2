package dataset

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// WithoutTotals reads a table, but for a row that starts with "Total" and is both the last and the only such row.
type WithoutTotals struct {
	Reader *table.Reader

	seen    bool
	ahead   *table.Record // the row after the first total, read to see whether there is one
	dropped []string
}

// Borrow is as in [table.Reader].
func (w *WithoutTotals) Borrow() (table.Record, error) {
	if ahead := w.ahead; ahead != nil {
		w.ahead = nil
		return *ahead, nil
	}
	record, err := w.Reader.Borrow()
	if err != nil || w.seen || !isTotal(record) {
		return record, err
	}
	w.seen = true
	total := table.Record{Line: record.Line}
	for _, field := range record.Fields {
		total.Fields = append(total.Fields, strings.Clone(field))
	}
	next, err := w.Reader.Borrow()
	if errors.Is(err, io.EOF) && !fault.IsInput(err) {
		w.dropped = []string{fmt.Sprintf("%s: dropped line %d, a row of totals", w.Reader.Name(), total.Line)}
	}
	if err != nil {
		return table.Record{}, err
	}
	w.ahead = &next
	return total, nil
}

// Notes are the reader's, and one for a dropped row.
func (w *WithoutTotals) Notes() []string { return append(w.Reader.Notes(), w.dropped...) }

var totalLabel = regexp.MustCompile(`^(?i:(grand )?totals?|sum|summe|gesamt):?$`)

// summaryLabel adds the rows that a spreadsheet's subtotals and pivot tables have.
var summaryLabel = regexp.MustCompile(`^(?i:(.+ )?(totals?|average)|sub-?totals?|sum|summe|gesamt|mean):?$`)

// Totals reports whether a record starts with a label such as "Total" that is no level of its column.
// If so, it empties that cell where the model needs a measurement, so that the record can be encoded.
func (e *Encoder) Totals(record table.Record) (table.Record, bool) {
	at := firstWord(record)
	if at < 0 || len(record.Fields[at]) > 40 || !summaryLabel.MatchString(record.Fields[at]) {
		return record, false
	}
	for _, in := range slices.Concat(e.inputs, []*field{e.target}) {
		known := &in.levels
		if in == e.target && e.classes != nil {
			known = e.classes
		}
		switch {
		case in.at != at:
		case levelOf(*known, record.Fields[at]) != unseenLevel:
			return record, false
		case in.Kind != kindCategory:
			record.Fields = slices.Clone(record.Fields)
			record.Fields[at] = ""
		}
	}
	return record, true
}

// Units reports whether a table's first record looks like a row of units that the reader did not know: it has no value
// or level, but dashes, or words in several columns of measurements. If so, it empties those cells.
func (e *Encoder) Units(record table.Record) (table.Record, bool) {
	emptied := table.Record{Line: record.Line, Fields: slices.Clone(record.Fields)}
	dashes, words := 0, 0
	for _, in := range e.inputs {
		text := record.Fields[in.at]
		value := cell.Parse(text)
		_, isBoolean := cell.Boolean(text)
		switch {
		case in.Kind == kindCategory && levelOf(in.levels, text) >= 0:
			return record, false
		case in.Kind == kindCategory, value.Kind == cell.Missing:
			continue
		case value.Kind != cell.Text, isBoolean && in.Binary, strings.IndexAny(value.Text, "0123456789") == 0,
			in.Edition > 0 && in.readValue(value).problem == "" && !cell.IsPlaceholder(value.Text):
			return record, false
		case cell.IsPlaceholder(value.Text):
			dashes++
		default:
			words++
		}
		emptied.Fields[in.at] = ""
	}
	if _, labelled, _ := e.Target(record); labelled || words < 2 && dashes == 0 {
		return record, false
	}
	if e.HasTarget() {
		emptied.Fields[e.target.at] = ""
	}
	return emptied, true
}

func isTotal(record table.Record) bool {
	at := firstWord(record)
	return at >= 0 && totalLabel.MatchString(record.Fields[at])
}

// firstWord finds the first field that starts as no number does, or returns -1.
func firstWord(record table.Record) int {
	return slices.IndexFunc(record.Fields, func(field string) bool { return field != "" && field[0] > '9' })
}
