package serve

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/effect"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	effectPath = "/v1/effect"
	// bytesPerEstimate is about the most that one takes in JSON, beside its labels.
	bytesPerEstimate = 200
)

var effectParameters = []string{"against", "at", "class", "each"}

// effectAnswerer takes an effect's own parameters out of a query, and returns the rest.
func (h *handler) effectAnswerer(query string, isCSV bool) (answerer func(context.Context, *request) ([]byte, error), rest string, err error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, "", fault.Input("the query is not valid: %w", err)
	}
	options := effect.Options{Against: values.Get("against"), Class: values.Get("class"), Threads: h.Threads}
	if values.Has("each") {
		if options.Each, err = strconv.ParseBool(values.Get("each")); err != nil {
			return nil, "", fault.Input("each is %s: give true or false", cell.Quote(values.Get("each")))
		}
	}
	for _, text := range strings.FieldsFunc(strings.Join(values["at"], ","), func(r rune) bool { return r == ',' }) {
		dose, err := strconv.ParseFloat(text, 64)
		if options.At = append(options.At, dose); err != nil {
			return nil, "", fault.Input("at has %s: give doses, separated by commas", cell.Quote(text))
		}
	}
	for _, name := range append([]string{"keep"}, askedParameters...) {
		if values.Has(name) {
			return nil, "", fault.Input("%s does not go with an effect: use by, %s", name, strings.Join(effectParameters, ", "))
		}
	}
	maps.DeleteFunc(values, func(name string, _ []string) bool { return slices.Contains(effectParameters, name) })
	return func(ctx context.Context, r *request) ([]byte, error) { return h.effect(ctx, r, options, isCSV) }, values.Encode(), nil
}

func (h *handler) effect(ctx context.Context, r *request, options effect.Options, isCSV bool) (_ []byte, err error) {
	t := predict.Table{DateOrder: r.dateOrder}
	if isCSV {
		t.Reader, err = r.table()
	} else if err = r.decodeJSON(); err == nil {
		t.Reader, err = predict.TableOf(r.Rows)
	}
	if err != nil {
		return nil, err
	}
	options.By = r.By
	asked, err := effect.NewRequest(h.engine, options)
	if err != nil {
		_ = t.Close()
		return nil, err
	}
	data, err := asked.Read(ctx, t)
	if err != nil {
		return nil, err
	}
	if r.notes = data.Notes; options.Each || options.By != "" {
		if err := r.holdAnswer(asked.MostEstimates(data) * bytesPerEstimate); err != nil {
			return nil, err
		}
	}
	effects, err := asked.Over(ctx, data)
	if err != nil {
		return nil, err
	}
	answer, err := json.Marshal(effects)
	return append(answer, '\n'), err
}

func effectOperation(about predict.Description) object {
	operation, number, text := totalOperation(about), object{"type": "number"}, object{"type": "string"}
	parameters := []object{
		queryParameter("by", "string", "A column whose values each get their own estimates too."),
		queryParameter("against", "string", "The level to compare the others with."),
		queryParameter("at", "string", "Doses, separated by commas, to compare with the first of them."),
		queryParameter("class", "string", "The class whose probability the effect is on."),
		queryParameter("each", "boolean", "Whether to add every row's own estimates."),
	}
	for _, parameter := range operation["parameters"].([]object) {
		if name := parameter["name"].(string); name != "by" && !slices.Contains(askedParameters, name) {
			parameters = append(parameters, parameter)
		}
	}
	operation["requestBody"].(object)["content"].(object)[jsonType].(object)["schema"] = objectSchema(object{"rows": arraySchema(reference("Row")), "by": text}, "rows")
	estimates := arraySchema(objectSchema(object{
		"level": text, "against": text, "class": text, "by": text, "value": number, "low": number, "high": number,
		"rows": object{"type": "integer"}, "no_overlap": object{"type": "integer"},
	}, "value", "low", "high", "rows", "no_overlap"))
	operation["responses"].(object)["200"] = object{"description": "The mean effects, with 90% intervals.", "content": jsonContent(objectSchema(object{
		"treatment": text, "target": text, "horizon": number, "effects": estimates, "each": arraySchema(estimates),
		"assumes": arraySchema(text), "overlap": arraySchema(text), "warnings": arraySchema(text),
	}, "treatment", "target", "effects", "assumes", "overlap", "warnings"))}
	maps.Copy(operation, object{"operationId": "effect", "summary": "Estimate the treatment's effect on the rows", "parameters": parameters})
	return operation
}
