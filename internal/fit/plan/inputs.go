package plan

import (
	"cmp"
	"slices"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	inputsStandard = "standard"
	inputsShaped   = "shaped"
	inputsRamped   = "ramped"
	inputsCurved   = "curved"
)

// usualInputs is the default for options whose prior and hidden layers are settled.
func (o Options) usualInputs() string {
	switch {
	case o.paper(), o.linear(), !valueOr(o.Standardize, true):
		// A model that is asked to be linear or unscaled stays so, and so can be checked by hand.
		return inputsStandard
	case o.learned():
		return inputsCurved
	case len(o.Hidden) <= 2:
		// It is too shallow to build sharp steps itself. A deeper one overfits with ramps.
		return inputsRamped
	}
	return inputsShaped
}

// StandardInputs scale the features and leave their shapes, as the linear baseline takes them.
func (o Options) StandardInputs(data *dataset.Dataset) scaling.Inputs {
	features := len(data.Schema.Features())
	keys := len(data.Schema.Keys())
	inputs := scaling.Identity(features)
	if valueOr(o.Standardize, true) {
		inputs = scaling.Standard(data.Scaling, features)
	}
	inputs = inputs[:features-keys]
	for _, category := range data.Schema.Categories() {
		if rare := category.First + category.Levels; category.Rare > 1 {
			inputs[rare] = scaling.Input{Feature: rare, Scale: 1, High: 1} // the levels' numbers have no order
		}
	}
	return inputs
}

// inputs are those of filled options. No test row's outcome has a part in them.
func (o Options) inputs(data *dataset.Dataset, target predictive.Target, clocks []int) scaling.Inputs {
	inputs, shaping, fitted := o.StandardInputs(data), o.shaping(data, target), fittedRows{data}
	var shaped scaling.Rows = data.Scaling
	if o.Inputs == inputsCurved && data.Scaling == data.Train {
		shaped = fitted
	}
	if shaping.Target != nil { // ramps read the outcomes
		inputs = scaling.Shaped(inputs, data.Train, shaping)
	} else if o.Inputs != inputsStandard {
		inputs = scaling.Shaped(inputs, shaped, shaping)
	} else if data.Scaling != data.Train {
		// A mark that only held-out rows have keeps its prior while they judge, so it must not be a large input.
		for i, trained := range scaling.Standard(data.Train, len(shaping.Indicator))[:len(inputs)] {
			if shaping.Indicator[i] && trained.Centre == 0 {
				inputs[i].Scale = 1
			}
		}
	}
	columns := o.withConstraintsApart(describeFeatures(data.Schema, clocks), data.Schema)
	if o.Inputs == inputsCurved {
		inputs = scaling.Curved(inputs, shaped, fitted, columns, fitted.outcome())
	}
	if o.learned() {
		inputs = scaling.WithCategories(inputs.SortedBy(columns.Names), categoryInputs(data.Schema))
	}
	if o.Inputs == inputsStandard && !o.learned() { // a model that is checked by hand keeps the table's order
		return inputs
	}
	return inputs.SortedBy(columns.Names)
}

func describeFeatures(schema *dataset.Schema, clocks []int) (columns scaling.Columns) {
	for i, feature := range schema.Features() {
		columns.Names, columns.Indicator = append(columns.Names, feature.Name), append(columns.Indicator, feature.Indicator)
		columns.Apart = append(columns.Apart, standsApart(schema, feature.Column) || slices.Contains(clocks, i))
	}
	return columns
}

const linearNote = "many columns have a straight effect, and the rows show nothing else, so the model is linear: give --hidden for a network"

// linearSuffices is asked only of a plain table, and only if the options leave the model open.
func (o Options) linearSuffices(data *dataset.Dataset) bool {
	open := o.Hidden == nil && o.learned() && o.Runs == nil && o.Standardize == nil && o.Noise == 0 && cmp.Or(o.Activation, o.Inputs, o.Transform, o.Likelihood) == ""
	plain := data.Schema.Independent() && cmp.Or(o.Columns.Exposure, o.Columns.Event, o.Columns.Treatment) == ""
	return open && plain && scaling.LinearSuffices(fittedRows{data}, describeFeatures(data.Schema, nil), fittedRows{data}.outcome())
}

// standsApart holds for a column that has a part of its own in the model, which a contrast would get round.
func standsApart(schema *dataset.Schema, column string) bool {
	return schema.Treatment != nil && schema.Treatment.Column == column ||
		schema.Time != nil && schema.Time.Column == column || schema.Group != nil && slices.Contains(schema.Group.Traits, column)
}

func categoryInputs(schema *dataset.Schema) (categories scaling.Inputs) {
	for _, category := range schema.Categories() {
		categories = append(categories, scaling.Input{Feature: category.First, Levels: category.Levels, Rare: category.Rare})
	}
	return categories
}

func (o Options) shaping(data *dataset.Dataset, target predictive.Target) scaling.Shaping {
	var shaping scaling.Shaping
	for _, feature := range data.Schema.Features() {
		shaping.Indicator = append(shaping.Indicator, feature.Indicator)
	}
	if o.Inputs == inputsRamped && data.Schema.Task == dataset.Regression {
		for _, y := range data.Train.Completed() {
			shaping.Target = append(shaping.Target, target.Standardize(y))
		}
	}
	return shaping
}
