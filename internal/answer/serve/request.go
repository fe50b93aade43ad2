package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const jsonShape = `send {"rows": [{"column": value, …}, …]}`

var byteOrderMark = []byte("\ufeff")

// request is what one call asks for. A JSON body fills the exported fields.
type request struct {
	Rows []map[string]any `json:"rows"`
	predict.Asked
	By string `json:"by"` // only for a total or an effect

	body      []byte
	keep      string
	read      table.Options
	dateOrder string
	notes     []string // on how the body was read
	// holdAnswer makes room for an answer of some size, or refuses it.
	holdAnswer func(size int) error
}

// askedParameters are the query parameters, and the keys of a JSON body, that say what to compute.
var askedParameters = []string{"quantiles", "samples", "above", "simulate", "seed", "threshold"}

// csvParameter is a query parameter that only a CSV body takes.
type csvParameter struct {
	name, description string
	value             *string
}

func (r *request) csvParameters() []csvParameter {
	return []csvParameter{
		{"keep", "input columns to copy to the output, separated by commas", &r.keep},
		{"separator", "comma, semicolon, tab, space, pipe, none or one character", &r.read.Separator},
		{"decimal", "point or comma", &r.read.Decimal},
		{"header", "yes or no", &r.read.Header},
		{"date_order", "dmy or mdy, for dates that could be either", &r.dateOrder},
	}
}

func parseQuery(query string, isCSV bool) (*request, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, fault.Input("the query is not valid: %w", err)
	}
	r := new(request)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if err := r.set(name, strings.Join(values[name], ","), isCSV); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *request) set(name, value string, isCSV bool) (err error) {
	wanted := func(kind string) error {
		return fault.Unless(err == nil, "%s is %s: give %s", name, cell.Quote(value), kind)
	}
	switch name {
	case "by":
		r.By = value
		return nil
	case "quantiles":
		r.Quantiles, err = predict.ParseQuantiles(value)
		return err
	case "above":
		r.Above, err = predict.ParseAbove(value)
		return err
	case "samples":
		r.Samples, err = strconv.Atoi(value)
		return wanted("a whole number")
	case "simulate":
		r.Simulate, err = strconv.Atoi(value)
		return wanted("a whole number")
	case "seed":
		r.Seed, err = strconv.ParseUint(value, 10, 64)
		return wanted("a whole number that is not negative")
	case "threshold":
		r.Threshold = new(float64)
		*r.Threshold, err = strconv.ParseFloat(value, 64)
		return wanted("a probability")
	}
	var names []string
	for _, parameter := range r.csvParameters() {
		if isCSV && parameter.name == name {
			*parameter.value = value
			return nil
		}
		names = append(names, parameter.name)
	}
	return fault.Input("the query parameter %s is not known here: use %s or, with a %s body, %s",
		cell.Quote(name), strings.Join(askedParameters, ", "), csvType, strings.Join(names, ", "))
}

// parameterOf spells an option for a client, who has no flags.
func parameterOf(option fault.Option) string {
	name := strings.ReplaceAll(string(option), "-", "_")
	switch {
	case option == "encoding":
		return "the Content-Type's charset"
	case name == "by", name == "horizon", slices.Contains(askedParameters, name), slices.Contains(effectParameters, name),
		slices.ContainsFunc(new(request).csvParameters(), func(p csvParameter) bool { return p.name == name }):
		return name
	}
	return ""
}

func (r *request) decodeJSON() error {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(r.body, byteOrderMark)))
	decoder.UseNumber() // a long code keeps its digits
	decoder.DisallowUnknownFields()
	err := decoder.Decode(r)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.Input("the body has a JSON %s where it cannot, at byte %d: %s", mismatch.Value, mismatch.Offset, jsonShape)
	}
	switch {
	case errors.Is(err, io.EOF):
		return fault.Input("the body is empty: %s", jsonShape)
	case err != nil:
		return fault.Input("the body is not the JSON expected (%s): %s, or CSV with Content-Type: %s",
			strings.TrimPrefix(err.Error(), "json: "), jsonShape, csvType)
	case r.Rows == nil:
		return fault.Input("the body has no rows: %s", jsonShape)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fault.Input("the body goes on after its JSON object: %s", jsonShape)
	}
	return nil
}
