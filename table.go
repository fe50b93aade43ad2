package warmchain

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/data/table"
)

// Frame is a table in memory, filled by column, by row or both. The zero value has no columns.
//
// A value is a number of any type, text, a boolean, a time.Time, a time.Duration or a pointer to
// one of those, with nil or NaN for a gap. Columns get their kinds from their values, as a file's
// do. A Frame copies what it is given, and may be read by several calls at once while none adds to it.
type Frame struct{ memory table.Memory }

// NewFrame has the named columns and no rows, ready for [Frame.AddRow].
func NewFrame(columns ...string) *Frame { return &Frame{table.NewMemory(columns)} }

// AddRow appends one value for each column, in order. After an error the frame is as it was.
func (f *Frame) AddRow(values ...any) error { return f.memory.AddRow(values) }

// AddColumn appends a column. values is a slice, such as a []float64, with one value for each row;
// the first column sets the number of rows. After an error the frame is as it was.
func (f *Frame) AddColumn(name string, values any) error { return f.memory.AddColumn(name, values) }

// Len is the number of rows.
func (f *Frame) Len() int { return f.memory.Len() }

// Table names a table to read, in any form that [Fit] takes.
type Table struct {
	// Path is the file, or "-" for standard input. If Reader is set, the table is read from that,
	// and Path is only its name in messages.
	Path   string
	Reader io.Reader
	Read   ReadOptions
	// Frame, if set, is the table, in place of Path and Reader.
	Frame *Frame
	// DateOrder is "dmy" or "mdy", for dates that could be either. By default, training's order holds.
	DateOrder string
	// Note, if set, is told of rows and lines that were passed over or flagged. A text that starts with
	// "warning: " is of something that may have changed the result.
	Note func(text string)
}

func (t Table) open() (predict.Table, error) {
	reader, err := t.reader()
	return predict.Table{Reader: reader, DateOrder: t.DateOrder}, err
}

func (t Table) reader() (*table.Reader, error) {
	switch {
	case t.Frame != nil:
		return t.Frame.memory.Open(sourceName(t.Path))
	case t.Reader != nil:
		return table.NewReader(sourceName(t.Path), t.Reader, t.Read)
	}
	return table.Open(t.Path, t.Read)
}

func sourceName(path string) string { return cmp.Or(path, "the input") }

func (t Table) tell(notes []string) {
	if t.Note == nil {
		return
	}
	for _, note := range notes {
		t.Note(note)
	}
}

// ReadOptions override the guesses about how a table is written. The zero value guesses everything.
type ReadOptions = table.Options

// absolute keeps those of paths that name a file, in a form that outlasts a change of working folder.
func absolute(paths ...string) (files []string) {
	for _, path := range paths {
		if file, err := filepath.Abs(path); err == nil && path != "" && path != "-" {
			files = append(files, file)
		}
	}
	return files
}
