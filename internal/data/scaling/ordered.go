package scaling

import (
	"slices"

	"github.com/warmchain/warmchain/internal/data/dataset"
)

const (
	// OrderStrides cross an ordered input's range. Past its ends, its position counts such strides.
	OrderStrides = 4
	// FarthestOrder is the most that it counts.
	FarthestOrder = 100
	// tailParts gives a curve one more knot in each tail, whose last piece is often as long as all the rest.
	tailParts = 4 * CurveSegments
)

// Ordered is the one input of a feature with which the prediction may only rise, for an order of 1, or only fall, for −1.
// It is a position among knots, counted from the end at which the prediction is lowest. The layers never see it.
//
// The knots lie at quantiles between the edges. A straight input has only the two at its ends.
func Ordered(standard Input, rows Rows, features int, edges dataset.Edges, order int, straight bool) Input {
	others := slices.Repeat([]bool{true}, features)
	others[standard.Feature] = false
	column := sampleColumns(rows, others)[standard.Feature]
	in, shaped := Input{Feature: standard.Feature, Order: order, Knots: []float64{edges.Low, edges.High}}, standard
	if !straight {
		tails := quantiles(slices.Sorted(slices.Values(column)), tailParts)
		inner := append(knotsOf(column), tails[min(1, len(tails)-1)], tails[max(len(tails)-2, 0)])
		inner = slices.DeleteFunc(inner, func(x float64) bool { return x <= edges.Low || x >= edges.High })
		in.Knots, shaped = slices.Compact(slices.Sorted(slices.Values(append(inner, in.Knots...)))), withShortTails(standard, column)
	}
	for k := 1; k < len(in.Knots); k++ {
		in.Widths = append(in.Widths, shaped.value(in.Knots[k])-shaped.value(in.Knots[k-1]))
	}
	if order < 0 {
		slices.Reverse(in.Widths)
	}
	return in
}

// WithOrdered puts ordered inputs in the place of all those that come from the replaced features.
func WithOrdered(inputs, ordered Inputs, replaced func(feature int) bool) Inputs {
	kept := slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return replaced(in.Feature) })
	ordinary := len(kept)
	if at := slices.IndexFunc(kept, func(in Input) bool { return in.place() > 0 }); at >= 0 {
		ordinary = at
	}
	if kept = slices.Insert(kept, ordinary, ordered...); ordinary == 0 {
		kept = slices.Insert(kept, 0, Input{Scale: 1}) // the first layer needs one ordinary input, and this is always 0
	}
	return kept
}

// Stride is the unit of an ordered input's position beyond its knots, in the feature's units.
func (in *Input) Stride() float64 { return (in.Knots[len(in.Knots)-1] - in.Knots[0]) / OrderStrides }

func (in *Input) alongOrder(x float64) float64 {
	last := len(in.Knots) - 1
	beyond := (x - min(max(x, in.Knots[0]), in.Knots[last])) / in.Stride()
	position := in.alongCurve(x) + min(max(beyond, -FarthestOrder), FarthestOrder)
	if in.Order < 0 {
		return float64(last) - position
	}
	return position
}

func (in *Input) fromOrder(position float64) float64 {
	last := float64(len(in.Knots) - 1)
	if in.Order < 0 {
		position = last - position
	}
	held := min(max(position, 0), last)
	below := int(min(held, last-1))
	return in.Knots[below] + (held-float64(below))*(in.Knots[below+1]-in.Knots[below]) + (position-held)*in.Stride()
}

// Constrained lists the places of the ordered inputs.
func (inputs Inputs) Constrained() (places []int) {
	for i, in := range inputs {
		if in.Order != 0 {
			places = append(places, i)
		}
	}
	return places
}

// Rises has the Widths of each ordered input.
func (inputs Inputs) Rises() (widths [][]float64) {
	for _, i := range inputs.Constrained() {
		widths = append(widths, inputs[i].Widths)
	}
	return widths
}

// Carry reports whether the ordered inputs have these widths, and come straight after the ordinary ones.
func (inputs Inputs) Carry(widths [][]float64) bool {
	first := slices.IndexFunc(inputs, func(in Input) bool { return in.place() > 0 })
	for column, i := range inputs.Constrained() {
		if i != first+column {
			return false
		}
	}
	return slices.EqualFunc(inputs.Rises(), widths, slices.Equal)
}
