package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// body is the rows of one file.
type body struct {
	heading
	columns         []*store // in the order of the training file; nil where a column is not read
	fields          []int    // where each column is in this file
	target          *store
	quantities      map[Kind]*store
	lines           chunked[int32]
	rows            []int32 // those with a target and a weight above zero
	textBytes       int
	notes, warnings []string
}

func newBody(h heading, columns int) *body {
	return &body{heading: h, columns: make([]*store, columns), fields: make([]int, columns), quantities: map[Kind]*store{}}
}

// track has column i read from the given field of each record.
func (b *body) track(i, field int, asLabels bool) {
	b.fields[i] = field
	b.columns[i] = &store{place: place{b.source, b.names[field]}, asLabels: asLabels, textBytes: &b.textBytes, zone: b.stored(field).Zone}
}

// stored is what the type of a table's column says, where its format has types.
func (h heading) stored(at int) table.Stored {
	if at < 0 || at >= len(h.dialect.Stored) {
		return table.Stored{}
	}
	return h.dialect.Stored[at]
}

func (b *body) line(row int32) int { return int(*b.lines.at(int(row))) }

func (b *body) note(format string, args ...any) {
	b.notes = append(b.notes, b.source+": "+fmt.Sprintf(format, args...))
}

func (b *body) load(ctx context.Context, source *table.Reader) error {
	mostRows := min(maxRows, maxCells/countFunc(b.columns, func(s *store) bool { return s != nil }))
	needed := make([]bool, len(b.names))
	for i, column := range b.columns {
		if column != nil {
			needed[b.fields[i]] = true
		}
	}
	source.Need(func(at int) bool { return at < len(needed) && needed[at] })
	reader := WithoutTotals{Reader: source}
	for {
		record, err := reader.Borrow()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && b.lines.len%1024 == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		if b.lines.len >= mostRows || record.Line > math.MaxInt32 {
			return fault.Input("%s is over the limit of %d rows, or of %d cells: use a sample of the rows, or {ignore} some columns",
				b.source, maxRows, maxCells)
		}
		if err := b.add(record); err != nil {
			return err
		}
	}
	b.notes, b.warnings = append(b.notes, reader.Notes()...), append(b.warnings, source.Warnings()...)
	if b.lines.len == 0 {
		return fault.Input("%s has no rows below the names of its columns: check the export, or give {header} no", b.source)
	}
	return nil
}

func (b *body) add(record table.Record) error {
	for i, column := range b.columns {
		if column == nil || b.dropEndlessTexts(i) {
			continue
		}
		value := cell.Parse(record.Fields[b.fields[i]])
		if column.like != nil {
			r, err := column.like.readInput(record)
			if err != nil {
				return err
			}
			if column.sides.set(column.values.len, r.side); r.side != cell.Exact {
				column.firstLimit.keepFirst(record.Line, value.Text)
			}
			value = cell.Value{Kind: cell.Number, Number: r.number, Text: value.Text}
		}
		if err := column.add(record.Line, value); err != nil {
			return err
		}
	}
	b.lines.push(int32(record.Line))
	return nil
}

// conventions gathers what the columns of numbers show about the file's decimal mark.
func (b *body) conventions() conventions {
	c := conventions{dialect: b.dialect, file: b.dialect.Seen,
		orderAdvice: "say which with {date-order dmy} (day first) or {date-order mdy} (month first)"}
	for _, column := range b.columns {
		if column != nil && column.counts[cell.Text] == 0 {
			c.file |= column.seen
		}
	}
	return c
}

// noteGapWords tells of words such as NA that were read as gaps among labels, where they may be North America.
func (b *body) noteGapWords() {
	columns, cells := map[string][]string{}, map[string]int{}
	for _, column := range b.columns {
		if column == nil || column.kind != kindCategory {
			continue
		}
		for _, word := range column.gapWords {
			if !column.isLabel(word.text) {
				columns[word.text], cells[word.text] = append(columns[word.text], column.name), cells[word.text]+word.cells
			}
		}
	}
	for _, word := range slices.Sorted(maps.Keys(columns)) {
		b.note("read %s as a gap in %s of %s: if it is a label, give --keep-label %[1]s",
			cell.Quote(word), count(cells[word], "cell"), list(columns[word], 5))
	}
}

// keepUsable lists the rows that can be fitted or scored, and counts the others.
func (b *body) keepUsable() error {
	b.rows = make([]int32, 0, b.lines.len)
	var unlabelled, weightless []int32
	weight := b.quantities[kindWeight]
	for row := range int32(b.lines.len) {
		switch {
		case math.IsNaN(b.target.at(row)):
			unlabelled = append(unlabelled, row)
		case weight != nil && weight.at(row) == 0:
			weightless = append(weightless, row)
		default:
			b.rows = append(b.rows, row)
		}
	}
	if err := checkExact(b.target); err != nil {
		return err
	}
	for i := range quantities {
		if err := b.checkQuantity(&quantities[i]); err != nil {
			return err
		}
	}
	b.scaleRelativeWeights()
	if unlabelled != nil {
		b.note("dropped %s with no value for the target %s (the first is line %d)",
			count(len(unlabelled), "row"), cell.Quote(b.target.name), b.line(unlabelled[0]))
	}
	if weightless != nil {
		b.note("dropped %s of weight 0 (the first is line %d)", count(len(weightless), "row"), b.line(weightless[0]))
	}
	switch {
	case len(b.rows) > 0:
		return nil
	case weightless != nil:
		return fault.Input("%s: every weight in column %s is 0: check {weight}", b.source, cell.Quote(weight.name))
	}
	return fault.Input("%s: the target %s has no values: check {target}", b.source, cell.Quote(b.target.name))
}
