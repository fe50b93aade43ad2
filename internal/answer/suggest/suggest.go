// Package suggest chooses a batch of rows to label next, from a pool or within ranges and rules: to learn most, or to find the best outcome.
package suggest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
)

// The goals.
const (
	Learn = "learn"
	Max   = "max"
	Min   = "min"
)

const (
	usualCount, mostCount = 10, 5000
	// mostDraws stand for the posterior.
	mostDraws = 256
	// mostCandidates, over the number of outputs, bounds the rows whose draws are held in memory.
	mostCandidates = 40_000
)

// Suggestion is one row to label.
type Suggestion struct {
	// Index counts the pool's rows from 0.
	Index int `json:"index"`
	Line  int `json:"line"`
	// Score, for Learn, is the share of the doubt about the pool that this label should remove, given the
	// others. For Max and Min it is how much better than the pool's average the row is predicted to be.
	Score float64 `json:"score"`
	Outlook
}

// Request is a checked question.
type Request struct {
	engine *predict.Engine
	model  *model.Model
	goal   string
	// outputs are those of model.Means that the goal is about.
	outputs []int
	// shown is the class of an Outlook, unless the goal is about them all.
	shown int
	count int
	notes []string
}

// NewRequest checks what was asked for. Empty values take their defaults.
func NewRequest(engine *predict.Engine, goal, class string, count int) (r *Request, err error) {
	if err := cmp.Or(fault.OneOf("goal", goal, Learn, Max, Min), fault.InRange("count", count, mostCount)); err != nil {
		return nil, err
	}
	r = &Request{engine: engine, model: engine.Model().Thinned(mostDraws), goal: cmp.Or(goal, Learn), outputs: []int{0}, count: cmp.Or(count, usualCount)}
	switch classes := r.model.Schema.Classes; {
	case class != "" && r.goal == Learn:
		err = fault.Input("{class} goes with {goal} max or min, since learning is about every class")
	case class != "":
		r.outputs[0], err = engine.Class(class)
	case len(classes) > 2 && r.goal == Learn:
		for output := range classes[1:] {
			r.outputs = append(r.outputs, 1+output)
		}
	case len(classes) > 2:
		err = fault.Input("%s has %d classes: say with {class} whose probability {goal} %s is about", cell.Quote(r.model.Schema.Target), len(classes), goal)
	case len(classes) == 2 && r.goal != Learn:
		r.outputs[0] = engine.Rarer()
		r.notes = []string{fmt.Sprintf("the goal is about the probability of %s, the rarer class", cell.Quote(classes[r.outputs[0]]))}
	}
	if r.shown = r.outputs[0]; r.goal == Learn && len(r.model.Schema.Classes) == 2 {
		r.shown = engine.Rarer()
	}
	return r, err
}

// chooser values each candidate by what it adds to the batch so far.
type chooser interface {
	// gain is 0 or more.
	gain(candidate int) float64
	// take adds a candidate to the batch, and returns its score.
	take(candidate int) float64
	// spent reports whether the batch leaves even this, the best candidate, next to nothing to add. If so, it starts afresh.
	spent(candidate int) bool
}

// From chooses from what ReadPool gave, best first, and returns notes for the user.
func (r *Request) From(ctx context.Context, pool *predict.Encoded, threads int) (batch []Suggestion, notes []string, err error) {
	if len(pool.Real) == 0 {
		return nil, nil, fault.Input("the pool has no rows to choose from")
	}
	if notes = r.notes; len(pool.Real) < r.count {
		notes = append(slices.Clone(notes), fmt.Sprintf("the pool has only %d rows, so all are suggested", len(pool.Real)))
	}
	listed, average, err := r.shortlist(ctx, pool, threads)
	if err != nil {
		return nil, nil, err
	}
	chosen, err := r.choose(ctx, pool.Pick(listed), average, threads)
	if err != nil {
		return nil, nil, err
	}
	var rows []int
	for _, c := range chosen {
		rows = append(rows, listed[c.row])
	}
	outlooks, err := r.outlooks(ctx, pool.Pick(rows), pick.At(pool.Flags, rows), threads)
	for i, outlook := range outlooks {
		batch = append(batch, Suggestion{rows[i], pool.Records[rows[i]].Line, chosen[i].score, outlook})
	}
	return batch, notes, err
}

type choice struct {
	row   int
	score float64
}

// choose gives the best first.
func (r *Request) choose(ctx context.Context, rows model.Rows, average float64, threads int) (batch []choice, err error) {
	var c chooser
	if r.goal == Learn {
		c, err = r.newLearner(ctx, rows, threads)
	} else {
		c, err = r.newSeeker(ctx, rows, average, threads)
	}
	if err != nil {
		return nil, err
	}
	apart := newSpacing(r.model, rows)
	for len(batch) < min(r.count, rows.Len()) && ctx.Err() == nil {
		open := apart.open()
		best := bestOf(open, c)
		if c.spent(best) {
			best = bestOf(open, c)
		}
		apart.take(best)
		batch = append(batch, choice{best, c.take(best)})
	}
	slices.SortStableFunc(batch, func(a, b choice) int { return cmp.Compare(b.score, a.score) })
	return batch, ctx.Err()
}

func bestOf(candidates []int, c chooser) int {
	best, most := candidates[0], -1.0
	for _, candidate := range candidates {
		if gain := c.gain(candidate); gain > most {
			best, most = candidate, gain
		}
	}
	return best
}

// WriteCSV writes the batch's rows as the pool has them, and then their lines, scores and outlooks.
func WriteCSV(out io.Writer, pool *predict.Encoded, batch []Suggestion) error {
	text := predict.Header(pool.Kept, append([]string{"line", "score"}, outlookColumns...))
	for _, s := range batch {
		text = predict.AppendTexts(text, pool.Records[s.Index].Fields...)
		text = s.appendTo(predict.AppendNumbers(text, float64(s.Line), s.Score))
	}
	_, err := out.Write(text)
	return err
}
