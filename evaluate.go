package warmchain

import (
	"context"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// EvaluateOptions says how [Model.Evaluate] runs.
type EvaluateOptions struct {
	// Threads defaults to the processors that this process may use. It never changes a number.
	Threads int
}

// Evaluate scores the rows of data that have a target, weighted if data has the weight column
// that training had. Memory does not grow with the table.
func (m *Model) Evaluate(ctx context.Context, data Table, options EvaluateOptions) (*Scores, error) {
	evaluation, err := m.Assess(ctx, data, AssessOptions{Threads: options.Threads})
	if err != nil {
		return nil, err
	}
	return &evaluation.Scores, nil
}

// AssessOptions say what [Model.Assess] gives beside the scores.
type AssessOptions struct {
	// By names a column, whether or not the model uses it. Each of its values gets its own scores.
	By string
	// Worst is the number of worst rows to list, and Keep names columns to show with them.
	Worst int
	Keep  []string
	// Threshold is as in [PredictOptions], and changes the accuracy, precision and recall.
	Threshold *float64
	// Threads defaults to the processors that this process may use. It never changes a number.
	Threads int
}

// Evaluation has a table's Scores, those of the best Constant guess, and any Groups and Worst rows.
// Its JSON is that of evaluate --json.
type Evaluation = predict.Evaluation

// Group is the Scores of the rows that share one Value.
type Group = predict.Group

// Miss is one of the worst rows: its Line, and what was Observed and Predicted or, for classes, its Class and Label.
type Miss = predict.Miss

// Assess is [Model.Evaluate] that also says where the model fails, as the evaluate command does.
func (m *Model) Assess(ctx context.Context, data Table, options AssessOptions) (*Evaluation, error) {
	if err := run.CheckThreads(options.Threads); err != nil {
		return nil, public(err)
	}
	opened, err := data.open()
	if err != nil {
		return nil, public(err)
	}
	asked := predict.Breakdown{By: options.By, Worst: options.Worst, Keep: options.Keep, Threshold: options.Threshold}
	evaluation, notes, err := m.engine.Evaluate(ctx, opened, asked, options.Threads)
	if err != nil {
		return nil, public(err)
	}
	data.tell(notes)
	return evaluation, nil
}
