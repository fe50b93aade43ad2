package warmchain

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/warmchain/warmchain/internal/model/predict"
	"github.com/warmchain/warmchain/internal/table"
)

// Table names a table to read, in any form that [Fit] takes.
type Table struct {
	// Path is the file, or "-" for standard input. If Reader is set, the table is read from that,
	// and Path is only its name in messages.
	Path   string
	Reader io.Reader
	Read   ReadOptions
	// DateOrder is "dmy" or "mdy", for dates that could be either. By default, training's order holds.
	DateOrder string
	// Note, if set, is told of rows and lines that were passed over or flagged. A text that starts with
	// "warning: " is of something that may have changed the result.
	Note func(text string)
}

func (t Table) open() (predict.Table, error) {
	reader, err := openTable(t.Path, t.Reader, t.Read)
	return predict.Table{Reader: reader, DateOrder: t.DateOrder}, err
}

// openTable reads from reader if there is one, and otherwise from the file at path.
func openTable(path string, reader io.Reader, options ReadOptions) (*table.Reader, error) {
	if reader != nil {
		return table.NewReader(sourceName(path), reader, options)
	}
	return table.Open(path, options)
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
