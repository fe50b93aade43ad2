package export

import (
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/effects"
)

// effectsOf is nil for a model without any.
func effectsOf(m *model.Model) *effects.Posterior {
	if m.Spec.Effects.Keys() == 0 {
		return nil
	}
	own := make([][]float32, len(m.Draws))
	for i, draw := range m.Draws {
		own[i] = draw[m.Spec.NetworkDim():]
	}
	return effects.New(m.Spec.Effects, m.Spec.Locations()).NewPosterior(own, m.Seen)
}

// onnxLimits says, in a sentence for each kind, which rows the graph cannot predict as the model does, and what else it lacks.
func onnxLimits(m *model.Model) (limits []string) {
	const gives = "the ONNX graph gives NaN for "
	if key := m.Schema.Group; key != nil {
		limits = append(limits, gives+"a row of a new group in column "+cell.Quote(key.Columns[0])+", or of none: use predict for those")
	}
	if m.Schema.Series != nil {
		limits = append(limits, gives+"a row of a new series: use predict for those")
	}
	if t := m.Schema.Time; t != nil {
		last := t.First + effectsOf(m).Horizon()*(t.Last-t.First)/float64(m.Spec.Effects.Knots-1)
		limits = append(limits, fmt.Sprintf(gives+"a row whose %s is before %s or after %s: use predict for those",
			cell.Quote(t.Column), m.Schema.SpellTime(t.First), m.Schema.SpellTime(last)))
	}
	if t := m.Schema.Treatment; t != nil {
		limits = append(limits, "the ONNX graph predicts as the model does, but does not hold the correction to the effect of "+cell.Quote(t.Column)+": use effect for that")
	}
	return limits
}

// key is one of a row's keys, as float32 holds it.
func (g *ensembleGraph) key(features string, column int) string {
	inputs := g.model.Inputs[len(g.model.Inputs)-g.model.Spec.Effects.Keys()+column:]
	return g.op("Squeeze", g.scale(features, inputs[:1]), g.integers([]int{1}, 1))
}

func (g *ensembleGraph) between(x string, low, high float64) string {
	return g.op("Min", g.op("Max", x, g.scalar(low)), g.scalar(high))
}

// whole rounds a value that is not negative down.
func (g *ensembleGraph) whole(x string) string { return g.double(g.index(x)) }

func (g *ensembleGraph) index(x string) string  { return g.opWith("Cast", "to", onnxInt64, x) }
func (g *ensembleGraph) double(x string) string { return g.opWith("Cast", "to", onnxDouble, x) }

// addEffects adds to each output's column, which is [draws, rows].
func (g *ensembleGraph) addEffects(outputs []string, features string) {
	posterior := effectsOf(g.model)
	if posterior == nil {
		return
	}
	for _, t := range posterior.Tables() {
		values := g.op("Transpose", g.floats(t.Values, t.Paths*t.Knots, len(g.model.Draws)))
		at := func(place string) string { return g.double(g.opWith("Gather", "axis", 1, values, g.index(place))) }
		var place, effect string
		if t.Key < 0 {
			place = g.scalar(0)
		} else {
			place = g.op("Mul", g.whole(g.between(g.double(g.key(features, t.Key)), 0, float64(t.Paths-1))), g.scalar(float64(t.Knots)))
		}
		if t.Time < 0 {
			effect = at(place)
		} else {
			along := g.between(g.double(g.op("Mul", g.key(features, t.Time), g.floats([]float32{t.Pace}))), 0, float64(t.Knots-2))
			if t.Nearest {
				effect = at(g.op("Add", place, g.op("Add", along, g.scalar(0.5))))
			} else {
				place = g.op("Add", place, g.whole(along))
				low, high := at(place), at(g.op("Add", place, g.scalar(1)))
				effect = g.op("Add", low, g.op("Mul", g.op("Sub", along, g.whole(along)), g.op("Sub", high, low)))
			}
		}
		outputs[t.Output] = g.op("Add", outputs[t.Output], effect)
	}
}

// blanks has NaN for each row whose effects the tables lack, and 0 for the others. It is "" for a model without effects.
func (g *ensembleGraph) blanks(features string) string {
	spec := g.model.Spec.Effects
	if spec.Keys() == 0 {
		return ""
	}
	lasts := slices.DeleteFunc([]float64{float64(spec.Groups - 1), float64(spec.Series - 1)}, func(last float64) bool { return last < 0 })
	if spec.Knots > 0 {
		lasts = append(lasts, effectsOf(g.model).Horizon())
	}
	blanks := g.scalar(0)
	for column, last := range lasts {
		key := g.double(g.key(features, column))
		outside := g.op("Or", g.op("Less", key, g.scalar(0)), g.op("Greater", key, g.scalar(last)))
		blanks = g.op("Where", outside, g.scalar(math.NaN()), blanks)
	}
	return blanks
}
