package predict

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
)

const (
	// MostHorizon is the longest forecast of any model, in steps.
	MostHorizon = 100_000
	// mostSpans limits a forecast to so many times the steps that training covered.
	mostSpans = 50
)

// A Forecast is the rows that come next: each series at each of some steps after the last time of training.
type Forecast struct {
	// Columns are the time and then those of the series.
	Columns []string

	engine  *Engine
	encoder *dataset.Encoder
	times   []string
	series  [][]string
}

// forecastKey tells a forecast's series apart. Groups stand in where there are no series, and it is nil with neither.
func forecastKey(s *dataset.Schema) *dataset.Key { return cmp.Or(s.Series, s.Group) }

// ForecastColumns names the time and the series of a forecast, or says why the model can make none.
func (e *Engine) ForecastColumns() ([]string, error) {
	schema := e.model.Schema
	if schema.Time == nil {
		return nil, fault.Input("the model has no time to go on from: fit it with {time}, or use predict")
	}
	var own, others []string
	if own = []string{schema.Time.Column}; forecastKey(schema) != nil {
		own = append(own, forecastKey(schema).Columns...)
	}
	for _, column := range e.Describe().Columns {
		if !column.Optional && !slices.Contains(own, column.Name) {
			others = append(others, column.Name)
		}
	}
	return own, fault.Unless(others == nil, "the model also needs %s, whose future values it cannot know: give them in a table to predict, "+
		"or fit again without them", listed(others))
}

// NewForecast refuses a model that needs more of a row than its time and series.
func (e *Engine) NewForecast(horizon int) (f *Forecast, err error) {
	schema := e.model.Schema
	f = &Forecast{engine: e, series: [][]string{nil}}
	if f.Columns, err = e.ForecastColumns(); err != nil {
		return nil, err
	}
	if most := min(mostSpans*schema.Time.Steps, MostHorizon); horizon < 1 || horizon > most {
		return nil, fault.Input("{horizon} is %d, but must be from 1 to %d steps, as training covered %d", horizon, most, schema.Time.Steps+1)
	}
	if key := forecastKey(schema); key != nil {
		f.series = key.Names
	}
	if f.encoder, err = schema.NewEncoder("the forecast", f.Columns, table.Dialect{}); err != nil {
		return nil, err
	}
	future, spellTime, column := schema.Future(), schema.TimeWriter(), schema.TimeColumn()
	var written []string
	for step := range horizon {
		plain, asWritten, ok := spellTime(future(step + 1))
		if !ok {
			return nil, fault.Input("{horizon} %d goes past the last time that column %s can hold, which is %d steps ahead", horizon, cell.Quote(column.Name), step)
		}
		if column.Kind == "number" {
			plain = unmistakable(plain, &column)
		}
		f.times, written = append(f.times, plain), append(written, asWritten)
	}
	if f.readsAlike(written) {
		f.times = written
	}
	return f, nil
}

// readsAlike reports whether other texts mean the same times to the model, beyond doubt.
func (f *Forecast) readsAlike(texts []string) bool {
	width := len(f.engine.model.Schema.Features())
	want, got := make([]float64, width), make([]float64, width)
	keys := width - len(f.engine.model.Schema.Keys()) // a new group's depends on the text
	for step, text := range texts {
		record := table.Record{Fields: f.Fields(step)}
		_, plainErr := f.encoder.Encode(record, want)
		record.Fields[0] = text
		flags, err := f.encoder.Encode(record, got)
		if cmp.Or(plainErr, err) != nil || !slices.Equal(want[:keys], got[:keys]) || slices.Contains(flags, "assumed:"+f.Columns[0]) {
			return false
		}
	}
	return true
}

// Only keeps the series at some places among the schema's.
func (f *Forecast) Only(places []int) {
	all := f.series
	f.series = nil
	for _, place := range places {
		f.series = append(f.series, all[place])
	}
}

// Len counts the rows.
func (f *Forecast) Len() int { return len(f.series) * len(f.times) }

// Fields has a row's value in each of Columns. The rows go series by series.
func (f *Forecast) Fields(row int) []string {
	return append([]string{f.times[row%len(f.times)]}, f.series[row/len(f.times)]...)
}

// Each predicts the rows from first up to end, and visits them as Engine.Rows does.
func (f *Forecast) Each(ctx context.Context, first, end int, layout *Layout, threads int, visit func(row int, result *Result)) error {
	failures := make([]error, (end-first+model.BlockRows-1)/model.BlockRows)
	// To be later than training is the point of a forecast.
	later := func(flag string) bool { return flag == "out_of_range:"+f.Columns[0] }
	predictBlock := func(from, to int) {
		w := f.engine.borrow()
		defer w.release()
		w.first = first + from
		for row := first + from; row < first+to; row++ {
			if err := w.add(f.encoder, table.Record{Line: row + 2, Fields: f.Fields(row)}); err != nil {
				failures[from/model.BlockRows] = err
				return
			}
		}
		w.run(layout, func(row int, result *Result) {
			result.Flags = slices.DeleteFunc(result.Flags, later)
			visit(w.first+row, result)
		})
	}
	err := model.InBlocks(ctx, end-first, threads, func() func(from, to int) { return predictBlock })
	return cmp.Or(append(failures, err)...)
}

// Names are those of Columns in an answer, where they must differ from the layout's.
func (f *Forecast) Names(layout *Layout) []string {
	return distinctFrom(f.Columns, layout.columns(false))
}

// WriteCSV writes the rows as Engine.WriteCSV would, a few blocks at a time.
func (f *Forecast) WriteCSV(ctx context.Context, out io.Writer, layout *Layout, threads int) error {
	const mostBytes = 16 * batchBytes
	format, text := csvFormat{layout: layout}, Header(f.Columns, layout.columns(false))
	lines := make([][]byte, min(max(mostBytes/(bytesPerNumber*len(layout.columns(false))), 1), 4*model.Threads(threads)*model.BlockRows))
	for first := 0; first < f.Len(); first += len(lines) {
		end := min(first+len(lines), f.Len())
		err := f.Each(ctx, first, end, layout, threads, func(row int, result *Result) {
			lines[row-first] = format.appendRow(AppendTexts(lines[row-first][:0], f.Fields(row)...), table.Record{}, result, layout.Numbers(nil, result))
		})
		if err != nil {
			return err
		}
		for _, line := range lines[:end-first] {
			text = append(text, line...)
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
		text = text[:0]
	}
	return nil
}
