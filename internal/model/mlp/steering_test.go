package mlp

import (
	"math"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

func TestTheGradientThroughConstraintsMatchesFiniteDifferences(t *testing.T) {
	usual := InverseGamma{A: 1, B: 1}
	learned := &Scales{Input: usual, Curve: usual, Hidden: usual, Location: usual, Shape: usual}
	for name, change := range map[string]func(*Spec){
		"network": func(s *Spec) { s.Scales = learned },
		"linear":  func(s *Spec) { s.Hidden, s.Noise = nil, 0.7 },
		"classes": func(s *Spec) {
			s.Likelihood, s.Classes, s.Scales = Categorical, 2, learned
		},
		"floored": func(s *Spec) { s.Heaps, s.Floored = []likelihood.Level{{Share: 0.5}}, true },
	} {
		spec := Spec{
			Inputs: 6, Hidden: []int{4}, Activation: Tanh, Likelihood: Gaussian, PriorSD: 1,
			Settings: likelihood.Settings{Monotone: true, Target: predictive.Target{Scale: 1, SD: 1}},
			Rises:    [][]float64{{1, 0.3, 0.5, 0.2, 1}, {2}, {0.5, 1}}, Lookups: Lookups{Curves: []int{3}, CurveRank: 1},
		}
		if change(&spec); spec.Validate() != nil {
			t.Fatal(name, spec.Validate())
		}
		rng := random.New(1, "steered")
		var rows Rows
		for range 210 {
			x := []float32{rng.Float32(), rng.Float32(), 7*rng.Float32() - 1, rng.Float32(), 2 * rng.Float32(), 2 * rng.Float32()}
			rows.Append(x, outcome.Outcome{Y: float64(rng.IntN(2)), Weight: 0.2 + rng.Float64()/4})
		}
		position, gradient := make([]float64, spec.Dim()), make([]float64, spec.Dim())
		fillNormal(position, 0.3, rng)
		p := NewPosterior(spec, rows.Pack(spec), 1)
		p.LogDensity(position, gradient)
		for i, got := range gradient {
			const step = 0.003
			up, down := slices.Clone(position), slices.Clone(position)
			up[i], down[i] = up[i]+step, down[i]-step
			if want := (p.LogDensity(up, nil) - p.LogDensity(down, nil)) / (2 * step); !(math.Abs(got-want) < 1e-2*(1+math.Abs(want))) {
				t.Errorf("%s, parameter %d of %d: the derivative is %v, want %v", name, i, spec.Dim(), got, want)
			}
		}
	}
}
