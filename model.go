package warmchain

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"

	"github.com/warmchain/warmchain/internal/answer/explain"
	"github.com/warmchain/warmchain/internal/answer/export"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/answer/serve"
	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/run"
	"github.com/warmchain/warmchain/internal/model"
)

// Model is a fitted model, from [FitModel] or [Open]. It is safe for concurrent use.
type Model struct {
	engine *predict.Engine
	fitted *model.Model
	*origin
}

// origin is behind a pointer so that a Model stays comparable.
type origin struct {
	sources run.Sources
	// training gives the rows that the model was fitted to, and is nil for a model file.
	training func() (model.Rows, error)
}

func newModel(m *model.Model, sources []string, training func() (model.Rows, error)) *Model {
	return &Model{predict.New(m), m, &origin{run.Sources{Paths: sources}, training}}
}

// Save writes the model file, which [Open] reads. The path is checked and replaced as [Destination].Out is.
func (m *Model) Save(path string) error {
	return m.Export(export.FormatModel, Destination{Out: path})
}

// Export writes the model in the format "model" or "onnx".
func (m *Model) Export(format string, to Destination) error {
	encode, err := export.Encoder(format)
	if err == nil {
		err = to.write(m.sources, func(w io.Writer) error { return encode(w, m.fitted) })
	}
	return spelled(err, exportField)
}

// Description says what a model takes and predicts: its Task, Target, Classes and Columns, how it
// was fitted, and whether it is Partial. Its JSON is what the server gives for /v1/model.
type Description = predict.Description

// Column is one column that a model uses: its Name and Kind, and its range or Levels in training.
type Column = predict.Column

// Describe says what the model takes and predicts.
func (m *Model) Describe() Description { return m.engine.Describe() }

// HandlerOptions sets a handler's MaxBodyBytes, Timeout and Threads. A zero field takes the default.
type HandlerOptions = serve.Options

// Handler answers POST /v1/predict, /v1/total and /v1/effect, and GET /v1/forecast, /v1/model, /healthz and /openapi.json.
func (m *Model) Handler(options HandlerOptions) http.Handler {
	return serve.NewHandler(m.engine, options)
}

// Open loads a model file, or the model of a run folder. A run that has not finished gives the
// best model that it has so far, which [Model.Describe] marks as partial.
func Open(path string) (*Model, error) {
	loaded, err := posterior.LoadModel(context.Background(), path, runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, public(err)
	}
	opened := newModel(loaded, absolute(path), nil)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		folder, _ := filepath.Abs(path) // it fails only where the path could not have been opened
		opened.training = func() (model.Rows, error) { return explain.TrainingRows(folder, loaded) }
	}
	return opened, nil
}
