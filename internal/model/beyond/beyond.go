// Package beyond predicts the rows that training did not cover. A number past its range carries a trend on, with doubt
// that grows, and a new level gets a fresh code. Neither changes training, or the prediction of any other row.
package beyond

import (
	"slices"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// Plan says where a model's knowledge ends, and what is drawn there. It is immutable.
type Plan struct {
	Ranges     []Range
	Categories []Category
	// Ends has the two of each constrained column.
	Ends []End
	likelihood.Carrier

	spec   mlp.Spec
	inputs scaling.Inputs
	strata *random.Strata
	// contrast mends a row after one of its numbers was moved.
	contrast func(row []float32)
}

// New is nil for a model that has no such rows, or was fitted to take them as any other.
func New(schema *dataset.Schema, inputs scaling.Inputs, spec mlp.Spec, draws int) *Plan {
	if schema == nil || schema.Covered == nil || !spec.Open {
		return nil
	}
	p := &Plan{Carrier: likelihood.NewCarrier(spec.Likelihood, spec.Settings), spec: spec, inputs: inputs, strata: random.NewStrata(draws)}
	p.contrast = inputs.NewContraster()
	ofFeature := map[int][]int{}
	for i, in := range inputs {
		if in.Plain() || in.Entries() > 0 {
			ofFeature[in.Feature] = append(ofFeature[in.Feature], i)
		}
	}
	for _, edges := range schema.Edges() {
		// A linear model without a link's bounds carries its line on by itself.
		if own := ofFeature[edges.Feature]; own != nil && inputs[own[0]].Plain() && (len(spec.Hidden) > 0 || spec.Link.Scale > 0) {
			in := &inputs[own[0]]
			p.Ranges = append(p.Ranges, Range{edges, own, in.Of(edges.Low), in.Of(edges.High)})
		}
	}
	// The inputs' order, unlike the features', does not depend on that of the table's columns.
	slices.SortFunc(p.Ranges, func(a, b Range) int { return a.inputs[0] - b.inputs[0] })
	for _, category := range schema.Categories() {
		if c, ok := p.newCategory(category, ofFeature); ok {
			p.Categories = append(p.Categories, c)
		}
	}
	slices.SortFunc(p.Categories, func(a, b Category) int { return a.inputs[0] - b.inputs[0] })
	if p.Ends = p.ends(); p.Ranges == nil && p.Categories == nil && p.Ends == nil {
		return nil
	}
	return p
}
