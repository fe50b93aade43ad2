package warmchain

import "context"

// EvaluateOptions says how [Model.Evaluate] runs.
type EvaluateOptions struct {
	// Threads defaults to the processors that this process may use. It never changes a number.
	Threads int
}

// Evaluate scores the rows of data that have a target, weighted if data has the weight column
// that training had. Memory does not grow with the table.
func (m *Model) Evaluate(ctx context.Context, data Table, options EvaluateOptions) (*Scores, error) {
	if err := inRange("--threads", options.Threads, mostThreads); err != nil {
		return nil, err
	}
	opened, err := data.open()
	if err != nil {
		return nil, err
	}
	scores, notes, err := m.engine.Evaluate(ctx, opened, options.Threads)
	if err != nil {
		return nil, err
	}
	data.tell(notes)
	return &scores, nil
}
