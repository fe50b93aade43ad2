package warmchain

import (
	"cmp"
	"context"
	"io"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/answer/suggest"
	"github.com/warmchain/warmchain/internal/base/terminal"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// SuggestOptions say how many rows to choose, and for what.
type SuggestOptions struct {
	// Count defaults to 10.
	Count int
	// Goal is "learn", the default, to predict the whole pool better; or "max" or "min", to find its best outcome.
	Goal string
	// Class is the one whose probability "max" and "min" are about. It defaults to the rarer of two.
	Class string
	// Threads defaults to the processors that this process may use. It never changes the choice.
	Threads int
}

// Suggestion is one row to label: its Index among the pool's rows, from 0; its Line in the file; and its Score, of which more is better.
type Suggestion = suggest.Suggestion

// Suggest chooses a batch of the pool's rows to label next, best first. It never reads the pool's target.
func (m *Model) Suggest(ctx context.Context, pool Table, options SuggestOptions) ([]Suggestion, error) {
	_, batch, err := m.suggest(ctx, pool, options, predict.Reading{})
	return batch, public(err)
}

// SuggestCSV writes those rows with their lines and scores, as the suggest command does.
func (m *Model) SuggestCSV(ctx context.Context, out io.Writer, pool Table, options SuggestOptions) error {
	encoded, batch, err := m.suggest(ctx, pool, options, predict.Reading{KeepAll: true})
	if err == nil {
		err = suggest.WriteCSV(terminal.Guard(out), encoded, batch)
	}
	return public(err)
}

func (m *Model) suggest(ctx context.Context, pool Table, options SuggestOptions, reading predict.Reading) (*predict.Encoded, []Suggestion, error) {
	request, err := suggest.NewRequest(m.engine, options.Goal, options.Class, options.Count)
	if err = cmp.Or(err, run.CheckThreads(options.Threads)); err != nil {
		return nil, nil, err
	}
	encoded, err := m.read(ctx, pool, reading)
	if err != nil {
		return nil, nil, err
	}
	batch, notes, err := request.From(ctx, encoded, options.Threads)
	pool.tell(notes)
	return encoded, batch, err
}
