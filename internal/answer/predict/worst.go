package predict

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const mostWorst = 10_000

// Miss is one of the rows that were predicted worst. The other task's fields are zero.
type Miss struct {
	Line int
	// Kept has the fields that were asked for, by their columns' names.
	Kept       map[string]string
	LogDensity float64

	// Predicted is the mean or, if the model has none, the median. Low and High bound the 90% interval.
	Observed, Predicted, Low, High float64
	// Censored marks a lifetime that was cut short, and so is longer than Observed.
	Censored bool

	// Class is the one observed, Probability is what it was given, and Label is the one predicted.
	Class, Label string
	Probability  float64
}

// MarshalJSON writes the task's fields.
func (m Miss) MarshalJSON() ([]byte, error) {
	row := struct {
		Line     int               `json:"line"`
		Kept     map[string]string `json:"kept,omitempty"`
		Censored bool              `json:"censored,omitempty"`
	}{m.Line, m.Kept, m.Censored}
	if m.Class != "" {
		return joinObjects(row, map[string]any{"observed": m.Class, LabelColumn: m.Label, "probability": m.Probability, LogDensityColumn: orNull(m.LogDensity)})
	}
	return joinObjects(row, map[string]any{
		"observed": m.Observed, "predicted": m.Predicted, "error": orNull(m.Predicted - m.Observed),
		"q5": m.Low, "q95": m.High, LogDensityColumn: orNull(m.LogDensity),
	})
}

// worst keeps the rows with the largest errors or, for classes, the least probability of what was observed.
type worst struct {
	most  int
	kept  []int
	names []string

	rows []badRow
	// bar is what a row must pass to be among the worst so far, once there have been enough.
	bar *float64
}

type badRow struct {
	Miss
	badness float64
	inputs  model.Rows
}

func (w *worst) offer(m *model.Model, record table.Record, inputs model.Rows, row *predictive.Scored) {
	bad := badRow{Miss: Miss{Line: record.Line, LogDensity: row.LogDensity}}
	if classes := m.Schema.Classes; len(classes) > 0 {
		bad.Class, bad.Label, bad.Probability, bad.badness = classes[int(row.Y)], classes[row.Label], row.Probabilities[int(row.Y)], -row.LogDensity
	} else {
		bad.Observed, bad.Predicted, bad.badness = row.Y, row.Point, math.Abs(m.Spec.FollowUp.Counted(row.Y)-row.Point)
	}
	// A lifetime that was cut short before its prediction shows no error.
	if bad.Censored = row.Censored > 0; w.most == 0 || bad.Censored && row.Y < row.Point || w.bar != nil && bad.badness <= *w.bar {
		return
	}
	if bad.inputs = inputs.Pick([]int{0}); len(w.names) > 0 {
		bad.Kept = map[string]string{}
	}
	for i, name := range w.names {
		bad.Kept[name] = record.Fields[i]
	}
	if w.rows = append(w.rows, bad); len(w.rows) == 2*w.most {
		w.trim()
		w.bar = new(w.rows[w.most-1].badness)
	}
}

// trim gives a tie to the earlier row.
func (w *worst) trim() {
	slices.SortStableFunc(w.rows, func(a, b badRow) int { return cmp.Compare(b.badness, a.badness) })
	w.rows = w.rows[:min(len(w.rows), w.most)]
}

// describe finds the intervals, which only these few rows need.
func (w *worst) describe(ctx context.Context, m *model.Model, threads int) (misses []Miss, err error) {
	w.trim()
	var inputs model.Rows
	for _, bad := range w.rows {
		misses = append(misses, bad.Miss)
		inputs.Append(bad.inputs.X, bad.inputs.At(0))
	}
	if len(misses) == 0 || len(m.Schema.Classes) > 0 {
		return misses, nil
	}
	summaries, err := m.Summarize(ctx, inputs, []float64{0.05, 0.95}, threads)
	for i, summary := range summaries {
		misses[i].Low, misses[i].High = summary.Quantiles[0], summary.Quantiles[1]
	}
	return misses, err
}
