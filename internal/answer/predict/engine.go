// Package predict applies a model to rows as users have them: tables, and maps of values.
// The library, the commands and the server all go through it, so their numbers are the same.
package predict

import (
	"math"
	"slices"
	"sync"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Engine predicts with one model. It is safe for concurrent use.
type Engine struct {
	model   *model.Model
	mixture predictive.Mixture
	used    []string // the target, and the columns that give features
	workers sync.Pool
}

// New returns an Engine for a valid model, which must not change afterwards.
func New(m *model.Model) *Engine {
	e := &Engine{model: m, mixture: m.Mixture(), used: []string{m.Schema.Target}}
	for _, column := range e.Describe().Columns {
		e.used = append(e.used, column.Name)
	}
	features := len(m.Schema.Features())
	e.workers.New = func() any {
		return &worker{
			Engine: e, runner: m.NewRunner(), summarizer: predictive.NewSummarizer(e.mixture, nil),
			encoded: make([]float64, features), scaled: make([]float32, m.Inputs.Width()),
		}
	}
	return e
}

// Result is one row's prediction.
type Result struct {
	predictive.Summary
	// Samples holds the mean under each sampled draw, or each such draw's class probabilities in turn.
	Samples []float64
	// Above has the probability of passing each value that was asked about.
	Above []float64
	// Outcomes are simulated, and a classifier has OutcomeLabels instead.
	Outcomes      []float64
	OutcomeLabels []string
	Flags         []string
	// HasTarget says whether the row's table has the target column, even if this row leaves it empty.
	HasTarget bool
}

// worker holds one goroutine's scratch space, and the rows that it has encoded but not yet run.
type worker struct {
	*Engine
	runner     *model.Runner
	summarizer *predictive.Summarizer
	encoded    []float64
	scaled     []float32

	batch model.Rows
	rows  []pendingRow
	first int // the place of the first of them in its table

	keys       []string // of the last map of values, whose encoder the next will probably share
	keyEncoder *dataset.Encoder
}

type pendingRow struct {
	flags     []string
	hasTarget bool
}

func (e *Engine) borrow() *worker {
	w, _ := e.workers.Get().(*worker)
	w.clear()
	return w
}

func (w *worker) release() { w.workers.Put(w) }

func (w *worker) clear() {
	w.batch.Clear()
	w.rows = w.rows[:0]
}

// add encodes and scales one record.
func (w *worker) add(encoder *dataset.Encoder, record table.Record) error {
	flags, err := encoder.Encode(record, w.encoded)
	if err != nil {
		return err
	}
	y, known, err := encoder.Target(record)
	if err != nil {
		return err
	}
	if !known {
		y = math.NaN()
	} else if w.mixture.Outside(y) {
		flags = append(flags, "out_of_range:"+w.model.Schema.Target)
	}
	w.rows = append(w.rows, pendingRow{flags, encoder.HasTarget()})
	return w.scale(encoder, record, y, 1)
}

// addUnlabelled is add without reading the target.
func (w *worker) addUnlabelled(encoder *dataset.Encoder, record table.Record) error {
	flags, err := encoder.Encode(record, w.encoded)
	if err != nil {
		return err
	}
	w.rows = append(w.rows, pendingRow{flags: slices.DeleteFunc(flags, func(flag string) bool { return flag == "unseen:"+w.model.Schema.Target })})
	return w.scale(encoder, record, math.NaN(), 1)
}

// scale adds a record, whose features are in w.encoded, to the batch.
func (w *worker) scale(encoder *dataset.Encoder, record table.Record, y, weight float64) error {
	o, err := encoder.Outcome(record, y)
	if err != nil {
		return err
	}
	clear(w.scaled)
	w.model.Inputs.Apply(w.encoded, w.scaled)
	o.Weight = weight
	w.batch.Append(w.scaled, o)
	return nil
}

// run predicts the rows added so far. It reuses the Result, and its slices but for Flags.
func (w *worker) run(layout *Layout, visit func(row int, result *Result)) {
	summarizer := w.summarizer
	summarizer.SetQuantiles(layout.quantiles)
	var result Result
	w.runner.Each(w.batch.X, func(row int, heads []float32) {
		summarizer.Summarize(heads, w.batch.At(row), &result.Summary)
		result.Flags, result.HasTarget = w.rows[row].flags, w.rows[row].hasTarget
		if result.WildMean {
			result.Flags = append(result.Flags, "wild_mean:"+w.model.Schema.Target)
		}
		result.Samples = result.Samples[:0]
		for _, draw := range layout.draws {
			for output := range w.mixture.Outputs() {
				result.Samples = append(result.Samples, summarizer.DrawMean(draw, output))
			}
		}
		w.answer(layout, summarizer, row, &result)
		visit(row, &result)
	})
}
