package warmchain

import (
	"context"
	"io"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

// Forecast is the Prediction for one series at one time to come.
type Forecast struct {
	// Time is written as the training rows wrote it, or else as ISO 8601. [Model.Predict] reads either.
	Time string
	// Series has the label in each of [Description].Series or, if there are none, in its Group.
	Series []string
	Prediction
}

// Forecast predicts the next horizon steps after the last time of training, series by series.
// It refuses a model that has no time, or that needs other columns, which [Model.Predict] takes.
// If the model has series, and groups apart from them, each row is of a new group.
func (m *Model) Forecast(ctx context.Context, horizon int, options PredictOptions) ([]Forecast, error) {
	const mostRows = 10_000_000
	future, layout, err := m.future(horizon, options)
	if err == nil {
		err = fault.Unless(future.Len() <= mostRows, "the forecast has %d rows, and at most %d are held in memory: use ForecastCSV, which streams", future.Len(), mostRows)
	}
	if err != nil {
		return nil, public(err)
	}
	forecasts := make([]Forecast, future.Len())
	err = future.Each(ctx, 0, future.Len(), layout, options.Threads, func(row int, r *predict.Result) {
		fields := future.Fields(row)
		forecasts[row] = Forecast{fields[0], fields[1:], newPrediction(r, layout.Classes)}
	})
	if err != nil {
		return nil, public(err)
	}
	return forecasts, nil
}

// ForecastCSV is [Model.Forecast] as the forecast command writes it. Its memory does not grow with the number of series.
func (m *Model) ForecastCSV(ctx context.Context, out io.Writer, horizon int, options PredictOptions) error {
	future, layout, err := m.future(horizon, options)
	if err == nil {
		err = future.WriteCSV(ctx, terminal.Guard(out), layout, options.Threads)
	}
	return public(err)
}

func (m *Model) future(horizon int, options PredictOptions) (*predict.Forecast, *predict.Layout, error) {
	layout, err := m.layout(options)
	if err != nil {
		return nil, nil, err
	}
	future, err := m.engine.NewForecast(horizon)
	return future, layout, err
}
