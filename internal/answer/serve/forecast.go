package serve

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const forecastPath = "/v1/forecast"

// forecast answers with JSON, unless the client accepts CSV.
func (h *handler) forecast(r *http.Request, held *ticket) (contentType string, answer []byte, err error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return "", nil, fault.Input("the query is not valid: %w", err)
	}
	given := strings.Join(query["horizon"], ",")
	horizon, err := strconv.Atoi(given)
	if err != nil {
		return "", nil, fault.Input("horizon is %s: give the number of steps to look ahead, as in %s?horizon=12", cell.Quote(given), forecastPath)
	}
	query.Del("horizon")
	request, err := parseQuery(query.Encode(), false)
	if err != nil {
		return "", nil, err
	}
	request.holdAnswer = held.holdAnswer
	if err := held.holdBody(0, true); err != nil {
		return "", nil, err
	}
	asCSV := strings.Contains(r.Header.Get("Accept"), csvType)
	if contentType = jsonType; asCSV {
		contentType = csvType + "; charset=utf-8"
	}
	ctx, cancel := context.WithTimeout(r.Context(), h.Timeout)
	defer cancel()
	answer, err = held.inTurn(ctx, func() ([]byte, error) { return h.answerForecast(ctx, request, horizon, asCSV) })
	return contentType, answer, err
}

func (h *handler) answerForecast(ctx context.Context, r *request, horizon int, asCSV bool) ([]byte, error) {
	layout, err := h.layoutOf(r)
	if err != nil {
		return nil, err
	}
	future, err := h.engine.NewForecast(horizon)
	if err != nil {
		return nil, err
	}
	keys, rowBytes := keysOf(layout)
	names, numbered := future.Names(layout), h.engine.Model().Schema.TimeColumn().Kind == "number"
	// opening starts a row's object. The next key takes the place of a prediction's own brace.
	opening := func(row int) []byte {
		out := []byte{'{'}
		for i, field := range future.Fields(row) {
			if out = append(appendString(out, names[i]), ':'); i == 0 && numbered {
				out = append(append(out, field...), ',')
			} else {
				out = append(appendString(out, field), ',')
			}
		}
		return out
	}
	size := rowBytes * future.Len()
	for row := 0; row < future.Len(); row += horizon {
		size += horizon * len(opening(row))
	}
	if err := r.holdAnswer(size); err != nil {
		return nil, err
	}
	if asCSV {
		out := checkedBuffer{check: r.holdAnswer}
		err := future.WriteCSV(ctx, &out, layout, h.Threads)
		return out.data, err
	}
	rows := make([][]byte, future.Len())
	err = future.Each(ctx, 0, len(rows), layout, h.Threads, func(row int, result *predict.Result) {
		rows[row] = append(opening(row), appendPrediction(nil, layout, keys, result)[1:]...)
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat([]byte(`{"predictions":[`), bytes.Join(rows, []byte{','}), []byte("]}\n")), nil
}

// forecastOperation is the operation that predicts, without what is about its body.
func forecastOperation(engine *predict.Engine, columns []string) object {
	about := engine.Describe()
	predicting := predictOperation(about)
	parameters := slices.DeleteFunc(predicting["parameters"].([]object), func(p object) bool { return !slices.Contains(askedParameters, p["name"].(string)) })
	parameters = slices.Insert(parameters, 0, object{
		"name": "horizon", "in": "query", "required": true, "description": "The number of steps to look ahead.",
		"schema": object{"type": "integer", "minimum": 1, "maximum": predict.MostHorizon},
	})
	row := predictionSchema(engine)
	for _, name := range columns {
		row["properties"].(object)[name] = object{"type": "string"}
	}
	if engine.Model().Schema.TimeColumn().Kind == "number" {
		row["properties"].(object)[about.Time] = object{"type": "number"}
	}
	responses := predicting["responses"].(object)
	delete(responses, "408")
	delete(responses, "415")
	responses["200"] = answerWith("The next steps, series by series.", "predictions", row)
	return object{"operationId": "forecast", "summary": "Predict the next steps of each series", "parameters": parameters, "responses": responses}
}
