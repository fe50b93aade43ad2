package serve

import (
	"encoding/json"

	"github.com/warmchain/warmchain/internal/answer/predict"
)

type object = map[string]any

// openAPI describes the server with this model's own columns and outputs, so that a generated
// client is typed.
func openAPI(engine *predict.Engine) object {
	about := engine.Describe()
	document := func(id, summary string) object {
		return object{"get": object{"operationId": id, "summary": summary, "responses": object{
			"200": object{"description": summary, "content": jsonContent(object{"type": "object"})},
		}}}
	}
	paths := object{
		"/v1/predict":   object{"post": predictOperation(about)},
		totalPath:       object{"post": totalOperation(about)},
		"/v1/model":     document("describeModel", "The model's columns, and how it was fitted"),
		"/healthz":      document("checkHealth", "The server is up"),
		"/openapi.json": document("describeAPI", "This description"),
	}
	if about.Treatment != "" {
		paths[effectPath] = object{"post": effectOperation(about)}
	}
	if columns, err := engine.ForecastColumns(); err == nil {
		paths[forecastPath] = object{"get": forecastOperation(engine, columns)}
	}
	return object{
		"openapi": "3.1.0",
		"info":    object{"title": "warmchain", "version": "1", "description": "Predictions with uncertainty from one model."},
		"paths":   paths,
		"components": object{"schemas": object{
			"Row":        rowSchema(about),
			"Prediction": predictionSchema(engine),
			"Error":      objectSchema(object{"error": object{"type": "string"}}, "error"),
		}},
	}
}

func objectSchema(properties object, required ...string) object {
	return object{"type": "object", "properties": properties, "required": required}
}

func arraySchema(items object) object { return object{"type": "array", "items": items} }

func reference(schema string) object { return object{"$ref": "#/components/schemas/" + schema} }

func jsonContent(schema object) object { return object{jsonType: object{"schema": schema}} }

func queryParameter(name, kind, description string) object {
	return object{"name": name, "in": "query", "description": description, "schema": object{"type": kind}}
}

// answerWith is a response that is CSV, or JSON with a list under one key.
func answerWith(description, key string, item object) object {
	return object{"description": description, "content": object{
		jsonType: object{"schema": objectSchema(object{key: arraySchema(item)}, key)},
		csvType:  object{"schema": object{"type": "string"}},
	}}
}

func predictOperation(about predict.Description) object {
	parameters := []object{
		queryParameter("quantiles", "string", "Levels between 0 and 1, separated by commas, or none. The default is 0.05,0.5,0.95."),
		queryParameter("samples", "integer", "The number of draws whose own prediction to add."),
	}
	fields := object{
		"rows":      arraySchema(reference("Row")),
		"quantiles": arraySchema(object{"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}),
		"samples":   object{"type": "integer", "minimum": 0, "maximum": about.Draws},
	}
	offer := func(name, kind, description string, schema object) {
		schema["description"] = description
		parameters, fields[name] = append(parameters, queryParameter(name, kind, description)), schema
	}
	offer("simulate", "integer", "The number of outcomes to simulate, as outcome_1 and so on. Each uses one draw for all rows.",
		object{"type": "integer", "minimum": 0, "maximum": predict.MostOutcomes})
	offer("seed", "integer", "The seed of the simulated outcomes.", object{"type": "integer", "minimum": 0})
	switch len(about.Classes) {
	case 0:
		offer("above", "string", "Values of the target. p_above_<value> is the probability of an outcome above each.",
			object{"type": "array", "items": object{"type": "number"}, "maxItems": predict.MostAbove, "uniqueItems": true})
	case 2:
		offer("threshold", "number", "The label is the rarer class where its probability is at least this.",
			object{"type": "number", "minimum": 0, "maximum": 1})
	}
	for _, parameter := range new(request).csvParameters() {
		parameters = append(parameters, queryParameter(parameter.name, "string", "For a CSV body: "+parameter.description+"."))
	}
	csv := object{"schema": object{"type": "string"}}
	body := objectSchema(fields, "rows")
	body["additionalProperties"] = false
	responses := object{"200": answerWith("One prediction for each row, in order, in the form of the request.", "predictions", reference("Prediction"))}
	for status, description := range map[string]string{
		"400": "The body, a row or a parameter is not valid.",
		"408": "The body did not arrive in time.",
		"413": "The body or its answer is too large.",
		"415": "The body is not plain JSON or CSV.",
		"503": "The server is full, or the answer was not ready in time.",
	} {
		responses[status] = object{"description": description, "content": jsonContent(reference("Error"))}
	}
	responses["503"].(object)["headers"] = object{
		"Retry-After": object{"description": "Seconds to wait before trying again.", "schema": object{"type": "integer"}},
	}
	return object{
		"operationId": "predict", "summary": "Predict rows", "parameters": parameters, "responses": responses,
		"requestBody": object{"required": true, "content": object{
			jsonType: object{"schema": body, "example": object{"rows": []object{exampleRow(about)}}},
			csvType:  csv,
		}},
	}
}

func exampleRow(about predict.Description) object {
	row := object{}
	for _, column := range about.Columns {
		if column.Optional {
			continue
		}
		row[column.Name] = column.Example
		if column.Kind == "number" || column.Kind == "boolean" {
			row[column.Name] = json.RawMessage(column.Example)
		}
	}
	return row
}

func rowSchema(about predict.Description) object {
	properties, required := object{}, []string{}
	for _, column := range about.Columns {
		kind := column.Kind
		if kind != "number" && kind != "boolean" {
			kind = "string"
		}
		property := object{"type": []string{kind, "null"}, "description": "A " + column.Kind + ", or null for a gap."}
		if column.Name == about.Exposure {
			property = object{"type": kind, "description": "The exposure, above 0, to which the mean is proportional."}
		}
		if len(column.Levels) > 0 { // not an enum, since a new level is allowed and flagged
			property["examples"] = column.Levels
		}
		if properties[column.Name] = property; column.Optional {
			property["description"] = "The row's group. Without one, the row is of a new group of its own."
		} else {
			required = append(required, column.Name)
		}
	}
	return objectSchema(properties, required...)
}

func predictionSchema(engine *predict.Engine) object {
	layout, _ := engine.NewLayout(predict.Asked{}) // the defaults are valid
	number := object{"type": []string{"number", "null"}}
	properties := object{predict.LogDensityColumn: number, predict.FlagsColumn: arraySchema(object{"type": "string"})}
	for _, name := range layout.Names {
		properties[name] = number
	}
	schema := objectSchema(properties, predict.FlagsColumn)
	schema["additionalProperties"] = number // whatever else was asked for
	if len(layout.Classes) > 0 {
		label := object{"type": "string", "enum": layout.Classes}
		properties[predict.LabelColumn], schema["patternProperties"] = label, object{"^" + predict.OutcomePrefix: label}
	}
	return schema
}
