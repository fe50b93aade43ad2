package serve

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
)

const totalPath = "/v1/total"

func (h *handler) newTotals(r *request) (*predict.Totals, error) {
	if r.keep != "" {
		return nil, fault.Input("keep is about single rows, so it does not go with a total: for a total of each value of a column, use by")
	}
	totals, err := h.engine.NewTotals(r.Asked, r.By, h.Threads)
	if err == nil {
		totals.Hold = r.holdAnswer
	}
	return totals, err
}

func (h *handler) totalJSON(ctx context.Context, r *request) ([]byte, error) {
	if err := r.decodeJSON(); err != nil {
		return nil, err
	}
	totals, err := h.newTotals(r)
	if err == nil {
		r.notes, err = totals.AddRows(ctx, r.Rows)
	}
	if err != nil {
		return nil, err
	}
	out, textNames := []byte(`{"totals":[`), totals.TextNames()
	for _, total := range totals.List() {
		out = append(out, '{')
		for i, text := range totals.Texts(&total) {
			out = append(appendString(append(appendString(out, textNames[i]), ':'), text), ',')
		}
		for i, number := range total.Numbers() {
			out = append(predict.AppendNumber(append(appendString(out, totals.Names[i]), ':'), number, "null"), ',')
		}
		out = append(out, `"`+predict.RowsColumn+`":`+strconv.Itoa(total.Rows)+"},"...)
	}
	return append(out[:len(out)-1], "]}\n"...), nil
}

func (h *handler) totalCSV(ctx context.Context, r *request) ([]byte, error) {
	totals, err := h.newTotals(r)
	if err != nil {
		return nil, err
	}
	reader, err := r.table()
	if err == nil {
		r.notes, err = totals.AddTable(ctx, predict.Table{Reader: reader, DateOrder: r.dateOrder})
	}
	if err != nil {
		return nil, err
	}
	return totals.CSV(), nil
}

// totalOperation is the operation that predicts, with other things to ask for and another answer.
func totalOperation(about predict.Description) object {
	operation, number := predictOperation(about), object{"type": "number"}
	parameters := []object{
		queryParameter("by", "string", "A column whose values each get a total."),
		queryParameter("quantiles", "string", "Levels from 0.001 to 0.999, separated by commas, or none. The default is 0.05,0.95."),
		queryParameter("above", "string", "Values. p_above_<value> is the probability of a total above each."),
		queryParameter("seed", "integer", "The seed of the simulation."),
	}
	for _, parameter := range operation["parameters"].([]object) {
		if name := parameter["name"].(string); name != "keep" && !slices.Contains(askedParameters, name) {
			parameters = append(parameters, parameter)
		}
	}
	body := objectSchema(object{
		"rows": arraySchema(reference("Row")), "by": object{"type": "string"}, "quantiles": arraySchema(number),
		"above": arraySchema(number), "seed": object{"type": "integer", "minimum": 0},
	}, "rows")
	body["additionalProperties"] = false
	operation["requestBody"].(object)["content"].(object)[jsonType].(object)["schema"] = body

	moment := object{"type": []string{"number", "null"}}
	properties := object{"mean": moment, "sd": moment, "q5": number, "q95": number, predict.RowsColumn: object{"type": "integer"}}
	if len(about.Classes) > 0 {
		properties[predict.ClassColumn] = object{"type": "string", "enum": about.Classes}
	}
	total := objectSchema(properties, "mean", "sd", predict.RowsColumn)
	total["additionalProperties"] = object{"type": []string{"number", "string"}}
	operation["responses"].(object)["200"] = answerWith("One total for each value of by, and for each class.", "totals", total)
	maps.Copy(operation, object{"operationId": "total", "summary": "Predict the sum of the rows' outcomes", "parameters": parameters})
	return operation
}
