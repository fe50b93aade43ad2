package plan

import (
	"cmp"
	"slices"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model/effects"
)

// A path has a knot at each step of time, as far as these limits allow.
const (
	// Every knot costs a chain about what a row does, and one with fewer rows adds next to nothing.
	rowsPerKnot = 2
	mostKnots   = 1024
	// mostSeriesKnots, over all the series, keeps the draws in memory.
	mostSeriesKnots = 1 << 17
)

// effectsFor lays out the effects of a table's structure.
func effectsFor(data *dataset.Dataset) (spec effects.Spec) {
	s, rows := data.Schema.Structure, data.Scaling.Len()
	if s.Group != nil {
		spec.Groups = len(s.Group.Names)
	}
	if s.Time == nil {
		return spec
	}
	spec.Knots = max(min(s.Time.Steps+1, rows/rowsPerKnot, mostKnots), 2)
	spec.Shocks = spec.Knots == s.Time.Steps+1 && rows >= rowsPerKnot*s.Time.Moments
	if s.Series != nil {
		spec.Series = len(s.Series.Names)
		spec.SeriesKnots = max(min(spec.Knots, min(rows/rowsPerKnot, mostSeriesKnots)/spec.Series), 2)
	}
	return spec
}

// traitGain shrinks a number that is the same in all of a group's rows. It has only as much evidence as there are groups,
// and a network that is free to would know each group by it, and so leave no spread for a new one.
const traitGain = 0.1

// restrained also takes their curves away. It does the same to the clocks, which would take the drift from the paths.
func restrained(inputs scaling.Inputs, schema *dataset.Schema, clocks []int) scaling.Inputs {
	features := schema.Features()
	return inputs.Restrained(traitGain, func(feature int) bool {
		return slices.Contains(clocks, feature) || schema.Group != nil && slices.Contains(schema.Group.Traits, features[feature].Column)
	})
}

// clocksOf lists the numbers that only rise, or only fall, as the time goes on, such as a year beside a date.
func clocksOf(data *dataset.Dataset) (clocks []int) {
	const mostRows = 2000
	if data.Schema.Time == nil {
		return nil
	}
	features, rows := data.Schema.Features(), [][]float64{}
	time, _, _ := data.Schema.TimeFeature()
	for _, row := range Scatter(data.Scaling.Len(), min(data.Scaling.Len(), mostRows)) {
		rows = append(rows, make([]float64, len(features)))
		data.Scaling.Features(row, rows[len(rows)-1])
	}
	slices.SortStableFunc(rows, func(a, b []float64) int { return cmp.Compare(a[time], b[time]) })
	for i, feature := range features[:len(features)-len(data.Schema.Keys())] {
		rises := slices.IsSortedFunc(rows, func(a, b []float64) int { return cmp.Compare(a[i], b[i]) })
		falls := slices.IsSortedFunc(rows, func(a, b []float64) int { return cmp.Compare(b[i], a[i]) })
		if rises != falls && !feature.Indicator && feature.Column != data.Schema.Time.Column {
			clocks = append(clocks, i)
		}
	}
	return clocks
}

// withKeys ends the inputs with the keys of the effects. The layers do not see the time, so all that drifts is in the paths,
// which know how far to trust it beyond their end.
func withKeys(inputs scaling.Inputs, schema *dataset.Schema, spec effects.Spec) scaling.Inputs {
	key := func(feature int, centre, scale float64) scaling.Input {
		const exact = 1 << 24 // in float32
		return scaling.Input{Feature: feature, Centre: centre, Scale: scale, Low: -exact, High: exact, Key: true}
	}
	var keys scaling.Inputs
	for i := range schema.Keys() {
		keys = append(keys, key(len(schema.Features())-len(schema.Keys())+i, 0, 1))
	}
	if schema.Time != nil {
		feature, first, last := schema.TimeFeature()
		inputs = slices.DeleteFunc(inputs, func(in scaling.Input) bool { return in.Feature == feature })
		keys = append(keys, key(feature, first, (last-first)/float64(spec.Knots-1)))
	}
	if keys != nil && (len(inputs) == 0 || inputs[0].Entries() > 0) {
		inputs = slices.Insert(inputs, 0, scaling.Input{Scale: 1}) // the first layer needs one ordinary input, and this is always 0
	}
	return append(inputs, keys...)
}
