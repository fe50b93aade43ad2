package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Record is one row. Line is where it starts in a text file, or its row number in a sheet or Parquet file.
type Record struct {
	Line   int
	Fields []string
}

// clone copies a record's text into one allocation.
func (r Record) clone() Record {
	size := 0
	for _, field := range r.Fields {
		size += len(field)
	}
	var text strings.Builder
	text.Grow(size)
	fields := make([]string, len(r.Fields))
	for i, field := range r.Fields {
		text.WriteString(field)
		fields[i] = text.String()[text.Len()-len(field):]
	}
	return Record{Line: r.Line, Fields: fields}
}

// borrowed views a source's buffer as a string. Garbage from every row would double the peak memory of a large read.
func borrowed(buffer []byte) string { return unsafe.String(unsafe.SliceData(buffer), len(buffer)) }

// source yields rows, each valid until the next call. Text and sheets pass over the empty ones.
type source interface {
	next() (Record, error)
}

// Reader reads the rows of one table. It is not safe for concurrent use.
type Reader struct {
	name    string
	dialect Dialect
	columns []string
	named   []bool     // whether the table gives each column a name
	header  [][]string // as written, to know it if it comes again
	top     int        // the line at which the table starts
	needed  func(column int) bool

	notes   []string
	leftOut []leftOutColumn
	empty   emptyRows
	joined  joined

	source   source
	sheet    *sheet   // the source, in a workbook
	decoder  *decoder // what feeds the source, in text
	quoted   bool     // lines of the text start with a quote
	rowNames bool     // each row has a first field that is no column
	ahead    []Record // read in order to find the header
	err      error    // ends the table once ahead is used up
	closers  []func() error
}

// Name returns the name by which messages refer to the table.
func (r *Reader) Name() string { return r.name }

// Columns returns the names of the columns: c1, c2, … where the table gives none.
func (r *Reader) Columns() []string { return r.columns }

// Dialect returns how the table was written.
func (r *Reader) Dialect() Dialect {
	dialect := r.dialect
	if r.decoder != nil {
		dialect.Encoding = strings.Replace(strings.ToUpper(r.decoder.encoding()), "WINDOWS", "Windows", 1)
		dialect.NotUnicode = r.decoder.guessed()
	}
	return dialect
}

// Notes tells of whatever has been passed over so far, such as a title or other sheets.
func (r *Reader) Notes() []string {
	if r.decoder != nil && r.decoder.guessed() {
		r.note("the text is not Unicode, and was read as %s: if it is in another encoding, such as shift_jis, name that with --encoding",
			r.Dialect().Encoding)
	}
	return r.notes
}

// Warnings tells of the empty rows among the data so far, for which a caller gets no record, and of joined files whose columns differ.
func (r *Reader) Warnings() []string {
	if warning := r.empty.warning(r.top); warning != "" {
		return append(slices.Clone(r.joined.warnings), r.name+": "+warning)
	}
	return slices.Clone(r.joined.warnings)
}

// Need says which columns the caller uses: all, by default. In the others a formula with no saved result is a gap, not an error.
func (r *Reader) Need(needed func(column int) bool) { r.needed = needed }

type leftOutColumn struct{ name, holds string }

// LeftOut says why a column of the file is not among Columns, and is "" for any other name.
func (r *Reader) LeftOut(name string) string {
	for _, column := range r.leftOut {
		if strings.EqualFold(cell.Clean(column.name), cell.Clean(name)) {
			return "it holds " + column.holds + ", which cannot be read"
		}
	}
	return ""
}

func (r *Reader) note(format string, args ...any) {
	if note := r.name + ": " + fmt.Sprintf(format, args...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// Next returns the next row, with one field for each column, or io.EOF. The record stays valid.
func (r *Reader) Next() (Record, error) {
	record, err := r.Borrow()
	if err != nil {
		return Record{}, err
	}
	return record.clone(), nil
}

// Borrow is Next without the copy: the next call overwrites the record, its strings included.
func (r *Reader) Borrow() (Record, error) {
	for {
		record, err := r.pull()
		if err != nil {
			return Record{}, err
		}
		if passed, err := r.passOver(record); err != nil {
			return Record{}, err
		} else if passed {
			continue
		}
		if record, isTitle := r.startsTitle(record); !isTitle {
			return r.fit(record)
		}
	}
}

func (r *Reader) pull() (Record, error) {
	if len(r.ahead) > 0 {
		record := r.ahead[0]
		r.ahead = r.ahead[1:]
		return record, nil
	}
	if r.err != nil {
		return Record{}, r.err
	}
	record, err := r.source.next()
	if err != nil {
		r.err = r.explain(err)
	}
	return record, r.err
}

// fit gives a record the table's width, or says why it cannot have it.
func (r *Reader) fit(record Record) (Record, error) {
	width := r.joined.width(len(r.columns))
	if r.rowNames {
		record.Fields = record.Fields[1:]
	}
	if r.sheet != nil {
		record = padded(record, width)
		needed := r.needed
		if r.joined.order == nil {
			r.sheet.fillAcross(record, r.named)
		} else {
			needed = nil
		}
		if err := r.sheet.checkResults(Record{Line: record.Line, Fields: record.Fields[:width]}, needed); err != nil {
			return Record{}, r.explain(err)
		}
	}
	if fits(record, width) {
		record.Fields = record.Fields[:width]
		return r.joined.arranged(record, len(r.columns)), nil
	}
	advice := "complete or remove the row"
	switch {
	case r.dialect.Format == formatXLSX:
		advice = "give the column a name, or clear the cell"
	case r.joined.endsInHeader(record, width):
		advice = "put a line break before the header of the file that was joined on here"
	case len(record.Fields) > width:
		advice = "put quotes around any value that holds the separator"
	}
	return Record{}, fault.Input("%s, line %d: the row has %d fields but the table has %d columns (read as %s): "+
		"%s, or set {separator} or {skip-lines}", r.name, record.Line, len(record.Fields), width, r.Dialect(), advice)
}

// fits allows empty fields past the last column, which trailing separators leave.
func fits(record Record, width int) bool {
	return len(record.Fields) == width || len(record.Fields) > width && extent(record) <= width
}

// extent counts the fields up to the last that is not empty.
func extent(record Record) int {
	n := len(record.Fields)
	for n > 0 && record.Fields[n-1] == "" {
		n--
	}
	return n
}

func padded(record Record, width int) Record {
	if short := width - len(record.Fields); short > 0 {
		record.Fields = append(record.Fields, make([]string, short)...)
	}
	return record
}

// lineError is a fault at a known line.
type lineError struct {
	line    int
	problem error
}

func (e lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.problem) }

func (e lineError) Unwrap() error { return e.problem }

func errorAt(line int, format string, args ...any) error {
	return lineError{line, fault.Errorf(format, args...)}
}

// explain names the table in an error and marks it as the input's.
func (r *Reader) explain(err error) error {
	switch {
	case errors.Is(err, io.EOF):
		return io.EOF
	case errors.As(err, new(lineError)):
		return fault.Input("%s, %w", r.name, err)
	}
	return fault.Input("%s: %w", r.name, err)
}

// Close releases the file that Open opened, and any temporary files.
func (r *Reader) Close() error {
	var errs []error
	for _, closer := range slices.Backward(r.closers) {
		errs = append(errs, closer())
	}
	r.closers = nil
	return errors.Join(errs...)
}
