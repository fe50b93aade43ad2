package export

import (
	"maps"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model"
)

func TestONNXKeepsToConstraints(t *testing.T) {
	models := onnxModels(t)
	maps.DeleteFunc(models, func(name string, _ *model.Model) bool {
		return !slices.Contains([]string{"tanh", "silu", "linear", "classes", "hurdle0", "hurdle40"}, name)
	})
	models["classes"].Schema.Classes, models["classes"].Spec.Classes = []string{"a", "b"}, 2
	for name, m := range models {
		if name != "tanh" {
			opened(m)
		}
		ordered := scaling.Inputs{{Feature: 2, Order: -1, Knots: []float64{0, 1, 4, 10}, Widths: []float64{2, 1, 0.3}}}
		if name == "silu" {
			ordered = append(ordered, scaling.Input{Order: 1, Knots: []float64{epochSeconds, epochSeconds + 10}, Widths: []float64{3}})
		}
		m.Inputs = scaling.WithOrdered(m.Inputs, ordered, func(feature int) bool {
			return slices.ContainsFunc(ordered, func(in scaling.Input) bool { return in.Feature == feature })
		})
		m.Spec.Inputs, m.Spec.Rises, m.Spec.Monotone = len(m.Inputs), m.Inputs.Rises(), true
		for i := range m.Draws {
			m.Draws[i] = pick.Convert[float32](m.Spec.PriorDraw(random.New(1, "steered", i)))
		}
	}
	rng := random.New(1, "onnx steered")
	var features [][]float64
	for i := range 60 {
		features = append(features, []float64{epochSeconds + 20*rng.Float64() - 5, 0, 20*rng.Float64() - 5, float64(1 - i%2), float64(i % 2)})
	}
	wantONNXToMatch(t, models, features, func([]float64) bool { return false })
}
