package export

import (
	"slices"

	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// steer mirrors mlp.Steering and beyond's ends. It takes the units of the last layer, and returns the likelihood's outputs and their offsets.
func (g *ensembleGraph) steer(features string, units, offsets []string) (outputs, moved []string) {
	t, places := g.model.Spec.Steering(), g.model.Inputs.Constrained()
	outputs, moved = slices.Clone(units[:g.model.Spec.Outputs()]), offsets
	var positions []string
	for _, i := range places {
		positions = append(positions, g.order(features, g.model.Inputs[i]))
	}
	for direction, d := range t.Directions {
		given := slices.Concat(make([]string, len(places)), units[t.FirstFactor(direction):][:t.Factors])
		for i := range t.Weights() {
			given = append(given, g.ofDraws(func(draw int) float64 { return t.Weight(g.model.Draws[draw], direction, i) }))
		}
		var curves []func(position string) string
		for column := range places {
			curves = append(curves, g.curve(t, direction, column))
			given[column] = curves[column](positions[column])
		}
		in := formula.Inputs(0, len(given))
		outputs[d.Output] = g.op("Add", outputs[d.Output], g.translate(given, t.Term(in).Times(d.Sign))[0])
		if g.plan == nil {
			continue
		}
		for len(moved) < len(g.plan.Locations) {
			moved = append(moved, g.scalar(0))
		}
		for _, end := range g.plan.Ends {
			side, last := float64(end.Side), len(given)
			alone := func(curve int) formula.Expr {
				inputs := slices.Concat(slices.Repeat([]formula.Expr{formula.Constant(0)}, len(places)), in[len(places):])
				inputs[end.Column] = formula.Inputs(curve, 1)[0]
				return t.Term(inputs)
			}
			at := func(position float32) string { return curves[end.Column](g.doubles([]float64{float64(position)}, 1)) }
			all := append(slices.Clone(given), at(end.Edge), at(end.Inner), positions[end.Column], g.ofDraws(func(draw int) float64 { return end.Noise[draw] }))
			own, location := formula.Inputs(last+2, 2), g.plan.LocationOf(d)
			distance := own[0].Plus(-float64(end.Edge)).Times(side).Max(formula.Constant(0))
			rise := g.plan.Rise(location, distance, alone(last).Sub(alone(last+1)).Times(side), own[1])
			moved[location] = g.op("Add", moved[location], g.translate(all, rise.Times(side*d.Sign))[0])
		}
	}
	return outputs, moved
}

// ofDraws is [draws, 1].
func (g *ensembleGraph) ofDraws(value func(draw int) float64) string {
	values := make([]float64, len(g.model.Draws))
	for draw := range values {
		values[draw] = value(draw)
	}
	return g.doubles(values, len(values), 1)
}

// order mirrors scaling.Input for an ordered one.
func (g *ensembleGraph) order(features string, in scaling.Input) string {
	x, last := g.opWith("Gather", "axis", 1, features, g.integers([]int{in.Feature})), len(in.Knots)-1
	beyond := g.op("Div", g.op("Sub", x, g.between(x, in.Knots[0], in.Knots[last])), g.scalar(in.Stride()))
	position := g.op("Add", g.position(features, in), g.between(beyond, -scaling.FarthestOrder, scaling.FarthestOrder))
	if in.Order < 0 {
		return g.op("Sub", g.scalar(float64(last)), position)
	}
	return position
}

// curve returns a function from positions, as [rows], to a curve's values, as [draws, rows].
func (g *ensembleGraph) curve(t mlp.Steering, direction, column int) func(position string) string {
	draws, pieces := g.model.Draws, len(g.model.Spec.Rises[column])
	heights, steps := make([]float32, len(draws)*(pieces+1)), make([]float32, pieces)
	for i, draw := range draws {
		t.WriteCurve(heights[i*(pieces+1):][:pieces+1], steps, draw, direction, column)
	}
	table := g.double(g.floats(heights, len(draws), pieces+1))
	at := func(knot string) string { return g.opWith("Gather", "axis", 1, table, g.index(knot)) }
	return func(position string) string {
		position = g.between(position, 0, float64(pieces))
		below := g.between(g.whole(position), 0, float64(pieces-1))
		low, high := at(below), at(g.op("Add", below, g.scalar(1)))
		return g.op("Add", low, g.op("Mul", g.op("Sub", position, below), g.op("Sub", high, low)))
	}
}
