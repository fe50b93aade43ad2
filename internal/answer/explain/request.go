package explain

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model"
)

const (
	mostEffort = 100
	// fewestOwnRows are enough to be their own background.
	fewestOwnRows = 20
)

// Request is a user's question, from which the background and the class follow.
type Request struct {
	Engine *predict.Engine
	// Training gives the rows that the model was fitted to, and is nil for a model file.
	Training func() (model.Rows, error)
	// Background, if the user named one, comes before any other.
	Background *model.Rows
	Class      string
	Effort     float64
	Threads    int
	Note       func(text string)
}

// Check refuses a request before any table is read.
func (r Request) Check() (err error) {
	if r.Class != "" {
		_, err = r.Engine.Class(r.Class)
	}
	return cmp.Or(err, fault.InRange("effort", r.Effort, mostEffort))
}

func (r Request) options() Options {
	options := Options{Effort: r.Effort, Threads: r.Threads}
	switch classes := len(r.Engine.Model().Schema.Classes); {
	case r.Class != "":
		options.Class, _ = r.Engine.Class(r.Class) // Check has passed
	case classes == 2:
		options.Class = r.Engine.Rarer()
	case classes > 2:
		options.Class = EachClass
	}
	return options
}

func (r Request) counted(rows model.Rows) int {
	count := rows.Len()
	for _, weight := range rows.Weight {
		if weight == 0 {
			count--
		}
	}
	return count
}

// background also names its source: "table", "training", "data" or "typical".
func (r Request) background(rows model.Rows) (background model.Rows, source string, err error) {
	const advice = "; to compare with the training rows, name the run folder, or their table with --background"
	switch {
	case r.Background != nil:
		return *r.Background, "table", fault.Unless(r.counted(*r.Background) > 0, "{background} has no row with a weight above 0 to compare with")
	case r.Training != nil:
		background, err = r.Training()
		return background, "training", err
	case r.counted(rows) >= fewestOwnRows:
		r.Note("a model file holds no rows, so each row is compared with the rest of this table" + advice)
		return rows, "data", nil
	}
	r.Note("a model file holds no rows, so each row is compared with one made of each column's typical value" + advice)
	background, err = r.Engine.Typical()
	return background, "typical", err
}

// TrainingRows reads the rows that the model of a run was fitted to.
func TrainingRows(folder string, m *model.Model) (model.Rows, error) {
	run, err := record.Open(folder)
	if err != nil {
		return model.Rows{}, fault.Input("%w; or name a table to compare with as {background}", err)
	}
	problem, err := run.Problem()
	if err != nil {
		return model.Rows{}, err
	}
	// The kernel does not check positions in tables, so the rows must have been scaled for this very model.
	if !reflect.DeepEqual(problem.Inputs, m.Inputs) || !reflect.DeepEqual(run.Manifest.Schema, m.Schema) {
		return model.Rows{}, fault.Input("the run at %s is no longer the one that this model came from: open it again", folder)
	}
	return problem.Sampled(), nil
}

// Explainer prepares to explain rows, and notes what is explained where that is not plain.
func (r Request) Explainer(ctx context.Context, rows model.Rows) (*Explainer, error) {
	background, _, err := r.background(rows)
	if err != nil {
		return nil, err
	}
	m, options := r.Engine.Model(), r.options()
	switch classes := m.Schema.Classes; {
	case len(classes) == 2 && r.Class == "":
		r.Note(fmt.Sprintf("the effects are on the probability of %s, the rarer class", cell.Quote(classes[options.Class])))
	case !m.Mixture().HasMoments():
		r.Note("this model has no mean, so the effects are on the average of its draws' medians")
	}
	return New(ctx, m, background, options)
}

// WriteCSV writes one row for each row of data.
func (r Request) WriteCSV(ctx context.Context, out io.Writer, data *predict.Encoded) error {
	e, err := r.Explainer(ctx, data.Rows)
	if err != nil {
		return err
	}
	names := []string{"baseline"}
	for _, name := range e.Columns() {
		names = append(names, "effect_"+name)
	}
	if names = append(names, "mean"); e.options.Class == EachClass {
		names = append(names, "class")
	}
	line := predict.Header(data.Kept, names)
	if _, err := out.Write(line); err != nil {
		return err
	}
	return e.Each(ctx, data.Rows, func(row int, x Explanation) error {
		line = predict.AppendTexts(line[:0], data.Records[row].Fields...)
		line = predict.AppendNumbers(line, slices.Concat([]float64{x.Baseline}, x.Effects, []float64{x.Mean})...)
		if e.options.Class == EachClass {
			line = predict.AppendTexts(line, e.model.Schema.Classes[x.Class])
		}
		_, err := out.Write(predict.EndLine(line))
		return err
	})
}

// Ranking is the importance of every column over a table's rows.
type Ranking struct {
	// Importance has the largest first.
	Importance []Importance `json:"importance"`
	Rows       int          `json:"rows"`
	// Background is what the rows were compared with: "training" rows, a named "table", the "data" itself, or one "typical" row.
	Background string `json:"background"`
	// Class is the one whose probability was explained. It is empty for regression, and over all of several classes.
	Class string `json:"class,omitempty"`
}

// Rank measures importance over the rows.
func (r Request) Rank(ctx context.Context, rows model.Rows) (*Ranking, error) {
	m, options := r.Engine.Model(), r.options()
	ranking := &Ranking{Rows: r.counted(rows)}
	if ranking.Rows == 0 {
		return nil, fault.Input("the table has no row with a weight above 0 to measure importance on")
	}
	if len(m.Schema.Classes) > 0 && options.Class != EachClass {
		ranking.Class = m.Schema.Classes[options.Class]
	}
	background, source, err := r.background(rows)
	if err != nil {
		return nil, err
	}
	ranking.Background = source
	ranking.Importance, err = Rank(ctx, m, rows, background, options)
	return ranking, err
}
