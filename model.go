package warmchain

import (
	"cmp"
	"io"
	"net/http"

	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predict"
	"github.com/warmchain/warmchain/internal/serve"
	"github.com/warmchain/warmchain/internal/table"
)

// Model is a fitted model, as [Open] returns it. It is safe for concurrent use.
type Model struct {
	engine *predict.Engine
}

func newModel(m *model.Model) *Model { return &Model{predict.New(m)} }

// Description says what a model takes and predicts: its Task, Target, Classes and Columns, how it
// was fitted, and whether it is Partial. Its JSON is what the server gives for /v1/model.
type Description = predict.Description

// Column is one column that a model uses: its Name and Kind, and its range or Levels in training.
type Column = predict.Column

// Describe says what the model takes and predicts.
func (m *Model) Describe() Description { return m.engine.Describe() }

// HandlerOptions sets a handler's MaxBodyBytes, Timeout and Threads. A zero field takes the default.
type HandlerOptions = serve.Options

// Handler answers POST /v1/predict, GET /v1/model, GET /healthz and GET /openapi.json.
func (m *Model) Handler(options HandlerOptions) http.Handler {
	return serve.NewHandler(m.engine, options)
}

// Table names a table to read, in any form that [Fit] takes.
type Table struct {
	// Path is the file, or "-" for standard input. If Reader is set, the table is read from that,
	// and Path is only its name in messages.
	Path   string
	Reader io.Reader
	Read   ReadOptions
	// DateOrder is "dmy" or "mdy", for dates that could be either. By default, training's order holds.
	DateOrder string
	// Note, if set, is told of rows and lines that were passed over or flagged.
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
