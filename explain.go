package warmchain

import (
	"cmp"
	"context"
	"io"

	"github.com/warmchain/warmchain/internal/answer/explain"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/terminal"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// ExplainOptions say what to explain, and against what. The zero value suits most uses.
type ExplainOptions struct {
	// Background holds the rows to compare with. By default they are the training rows, if the model
	// came from a run folder or [FitModel]. A model file holds no rows, so there the default is the explained
	// rows themselves or, if they are fewer than 20, one row made of each column's typical value.
	Background *Table
	// Class is the one whose probability is explained. It defaults to the rarer of two, and among more to
	// each row's most probable.
	Class string
	// Effort multiplies the work, and defaults to 1. Four times as much halves the sampling error.
	Effort float64
	// Keep names the input columns that [Model.ExplainCSV] copies to its output.
	Keep []string
	// Threads defaults to the processors that this process may use. It never changes a number.
	Threads int
}

// Explanation takes one row's prediction apart, in the target's units or as a probability.
type Explanation struct {
	// Baseline is the mean prediction for the background. With the Effects, it adds up to Mean.
	Baseline, Mean float64
	// Effects has each column's Shapley value, by the column's name.
	Effects map[string]float64
	// Class is the one whose probability Mean is, and is empty for regression.
	Class string
}

// Ranking holds the Importance of every column, largest first. Its JSON is that of explain --json.
type Ranking = explain.Ranking

// Importance is the mean size of one Column's effect: its Value, and a 90% interval from Low to High.
type Importance = explain.Importance

// Explain gives one Explanation for each row.
func (m *Model) Explain(ctx context.Context, rows []Row, options ExplainOptions) (_ []Explanation, err error) {
	defer func() { err = public(err) }()
	request, err := m.request(ctx, options, Table{})
	if err != nil {
		return nil, err
	}
	encoded, err := m.engine.Encode(rows)
	if err != nil {
		return nil, err
	}
	explainer, err := request.Explainer(ctx, encoded)
	if err != nil {
		return nil, err
	}
	explanations, columns := make([]Explanation, len(rows)), explainer.Columns()
	err = explainer.Each(ctx, encoded, func(row int, x explain.Explanation) error {
		explanations[row] = Explanation{Baseline: x.Baseline, Mean: x.Mean, Effects: map[string]float64{}}
		for i, column := range columns {
			explanations[row].Effects[column] = x.Effects[i]
		}
		if classes := m.fitted.Schema.Classes; len(classes) > 0 {
			explanations[row].Class = classes[x.Class]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return explanations, nil
}

// ExplainCSV writes one row for each row of data, in order, as the explain command does. It reads all of data first.
func (m *Model) ExplainCSV(ctx context.Context, out io.Writer, data Table, options ExplainOptions) error {
	request, encoded, err := m.requestAbout(ctx, data, options)
	if err == nil {
		err = request.WriteCSV(ctx, terminal.Guard(out), encoded)
	}
	return public(err)
}

// Importance ranks the columns by the mean size of their effects on the rows of data.
func (m *Model) Importance(ctx context.Context, data Table, options ExplainOptions) (*Ranking, error) {
	request, encoded, err := m.requestAbout(ctx, data, options)
	if err != nil {
		return nil, public(err)
	}
	ranking, err := request.Rank(ctx, encoded.Rows)
	if err != nil {
		return nil, public(err)
	}
	return ranking, nil
}

func (m *Model) requestAbout(ctx context.Context, data Table, options ExplainOptions) (explain.Request, *predict.Encoded, error) {
	request, err := m.request(ctx, options, data)
	if err != nil {
		return request, nil, err
	}
	encoded, err := m.read(ctx, data, predict.Reading{Keep: options.Keep, Weights: true})
	return request, encoded, err
}

// request checks the options and reads the background. Its notes go to those of data.
func (m *Model) request(ctx context.Context, options ExplainOptions, data Table) (explain.Request, error) {
	request := explain.Request{
		Engine: m.engine, Training: m.training, Class: options.Class, Effort: options.Effort, Threads: options.Threads,
		Note: func(text string) { data.tell([]string{text}) },
	}
	if err := cmp.Or(run.CheckThreads(options.Threads), request.Check()); err != nil || options.Background == nil {
		return request, err
	}
	background, err := m.read(ctx, *options.Background, predict.Reading{Weights: true})
	if err == nil {
		request.Background = &background.Rows
	}
	return request, err
}

// read takes a whole table into memory.
func (m *Model) read(ctx context.Context, data Table, reading predict.Reading) (*predict.Encoded, error) {
	opened, err := data.open()
	if err != nil {
		return nil, err
	}
	encoded, err := m.engine.Read(ctx, opened, reading)
	if err == nil {
		data.tell(encoded.Notes)
	}
	return encoded, err
}
