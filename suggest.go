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
	// Within, if set, is what every suggestion must keep.
	Within *Limits
	// Threads defaults to the processors that this process may use. It never changes the choice.
	Threads int
}

// Limits are Ranges such as "water=140:200" and rules Where such as "cement+slag<=500", spelled as the suggest command takes them.
type Limits = suggest.Limits

// Suggestion is one row to label: its Index among the pool's rows, from 0; its Line in the file; its Score, of which more is better;
// and its prediction's Mean, Q5, Q95 and Flags.
type Suggestion = suggest.Suggestion

// Setting is one set of Values to try, by column, with a Score, Mean, Q5, Q95 and Flags as a Suggestion has.
type Setting = suggest.Setting

// Suggest chooses a batch of the pool's rows to label next, best first. It never reads the pool's target.
func (m *Model) Suggest(ctx context.Context, pool Table, options SuggestOptions) ([]Suggestion, error) {
	_, batch, err := m.suggest(ctx, pool, options, false)
	return batch, public(err)
}

// SuggestCSV writes those rows with their lines, scores and predictions, as the suggest command does.
func (m *Model) SuggestCSV(ctx context.Context, out io.Writer, pool Table, options SuggestOptions) error {
	encoded, batch, err := m.suggest(ctx, pool, options, true)
	if err == nil {
		err = suggest.WriteCSV(terminal.Guard(out), encoded, batch)
	}
	return public(err)
}

func (m *Model) suggest(ctx context.Context, pool Table, options SuggestOptions, keepAll bool) (*predict.Encoded, []Suggestion, error) {
	request, err := suggest.NewRequest(m.engine, options.Goal, options.Class, options.Count)
	if err = cmp.Or(err, run.CheckThreads(options.Threads)); err != nil {
		return nil, nil, err
	}
	opened, err := pool.open()
	if err != nil {
		return nil, nil, err
	}
	encoded, err := request.ReadPool(ctx, opened, *cmp.Or(options.Within, new(Limits)), keepAll)
	if err != nil {
		return nil, nil, err
	}
	pool.tell(encoded.Notes)
	batch, notes, err := request.From(ctx, encoded, options.Threads)
	pool.tell(notes)
	return encoded, batch, err
}

// SuggestSettings needs no pool. It chooses values to try, best first, within the options' limits and otherwise within training's ranges.
// It also returns notes on the columns that had no range.
func (m *Model) SuggestSettings(ctx context.Context, options SuggestOptions) (batch []Setting, notes []string, err error) {
	request, err := suggest.NewRequest(m.engine, options.Goal, options.Class, options.Count)
	if err = cmp.Or(err, run.CheckThreads(options.Threads)); err == nil {
		batch, notes, err = request.Within(ctx, *cmp.Or(options.Within, new(Limits)), options.Threads)
	}
	return batch, notes, public(err)
}
