package warmchain

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/terminal"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// Row maps column names to values: numbers, text, booleans, time.Time or time.Duration, with nil or NaN for a gap.
// Names match as a table's do, ignoring case and outer spaces. Every column that the model uses
// must be there; others are ignored.
type Row = map[string]any

// PredictOptions says what to compute for each row. The zero value suits most uses.
type PredictOptions struct {
	// Quantiles, each between 0 and 1, default to 0.05, 0.5 and 0.95. An empty slice that is not
	// nil asks for none. A classifier has none.
	Quantiles []float64
	// Samples is the number of posterior draws whose own prediction to add.
	Samples int
	// Above asks, of a regression, for the probability that the outcome is more than each value.
	Above []float64
	// Simulate is the number of outcomes to draw for each row, noise included. One draw of the posterior serves
	// all rows for each, so the rows' i-th outcomes are one possible world, in which a new group or a series moves as one. Seed picks them.
	Simulate int
	Seed     uint64
	// Threshold, with two classes, makes Label the one that was rarer in training wherever its probability is at least this.
	Threshold *float64
	// Keep names the input columns that [Model.PredictCSV] copies to its output.
	Keep []string
	// Threads defaults to the processors that this process may use. It never changes a number.
	Threads int
}

// Prediction is one row's predictive distribution, in the target's units. The other task's fields
// are zero.
type Prediction struct {
	// Mean and the standard deviations are NaN if they do not exist, which is so only for
	// Student-t noise with a transform. SD² = SDAleatoric² + SDEpistemic².
	Mean, SD                 float64
	SDAleatoric, SDEpistemic float64
	// Quantiles are in the order asked for.
	Quantiles []float64

	// Label is the most probable class, unless there is a threshold. Probabilities are in the order of [Description].Classes.
	Label         string
	Probabilities []float64
	// Entropy is that of Probabilities, in nats, and MutualInformation is its epistemic part.
	Entropy, MutualInformation float64

	// Samples holds the mean under each sampled draw or, for a classifier, each sampled draw's
	// probabilities in turn. All rows share the draws.
	Samples []float64
	// Above is in the order asked for.
	Above []float64
	// Outcomes are simulated values of the target, and a classifier's are OutcomeLabels.
	Outcomes      []float64
	OutcomeLabels []string
	// LogDensity is that of the row's target, and nil if it has none that the model can produce.
	LogDensity *float64
	// Flags names the values that were guessed or stretched, such as "imputed:x", "assumed:x",
	// "unseen:site" and "out_of_range:x".
	Flags []string
}

func (m *Model) layout(options PredictOptions) (*predict.Layout, error) {
	if err := run.CheckThreads(options.Threads); err != nil {
		return nil, err
	}
	return m.engine.NewLayout(predict.Asked{
		Quantiles: options.Quantiles, Samples: options.Samples, Above: options.Above,
		Simulate: options.Simulate, Seed: options.Seed, Threshold: options.Threshold,
	})
}

// Predict gives one Prediction for each row. A row's numbers do not depend on the other rows,
// though its simulated outcomes depend on its place among them.
func (m *Model) Predict(ctx context.Context, rows []Row, options PredictOptions) ([]Prediction, error) {
	layout, err := m.layout(options)
	if err != nil {
		return nil, public(err)
	}
	predictions := make([]Prediction, len(rows))
	err = m.engine.Rows(ctx, rows, layout, options.Threads, func(row int, r *predict.Result) {
		predictions[row] = newPrediction(r, layout.Classes)
	})
	if err != nil {
		return nil, public(err)
	}
	return predictions, nil
}

func newPrediction(r *predict.Result, classes []string) Prediction {
	p := Prediction{
		Mean: r.Mean, SD: r.SD, SDAleatoric: r.SDAleatoric, SDEpistemic: r.SDEpistemic, Quantiles: slices.Clone(r.Quantiles),
		Probabilities: slices.Clone(r.Probabilities), Entropy: r.Entropy, MutualInformation: r.MutualInformation,
		Samples: slices.Clone(r.Samples), Flags: r.Flags,
		Above: slices.Clone(r.Above), Outcomes: slices.Clone(r.Outcomes), OutcomeLabels: slices.Clone(r.OutcomeLabels),
	}
	if len(classes) > 0 {
		p.Label = classes[r.Label]
	}
	if !math.IsNaN(r.LogDensity) {
		p.LogDensity = new(r.LogDensity)
	}
	return p
}

// PredictCSV writes one row of predictions for each row of data, in order, as the predict command
// does. It streams: output starts at once, and memory does not grow with the table.
//
// At a bad row it returns an error, having written the rows before it. After any error, a last
// call of data.Reader's Read may still be under way.
func (m *Model) PredictCSV(ctx context.Context, out io.Writer, data Table, options PredictOptions) error {
	layout, err := m.layout(options)
	if err != nil {
		return public(err)
	}
	opened, err := data.open()
	if err != nil {
		return public(err)
	}
	notes, err := m.engine.WriteCSV(ctx, terminal.Guard(out), opened, layout, options.Keep, options.Threads)
	data.tell(notes)
	return public(err)
}
