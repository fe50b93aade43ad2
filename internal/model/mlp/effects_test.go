package mlp

import (
	"math"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/effects"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

func withEffects(classes, rows int) (Spec, Rows) {
	spec := Spec{
		Inputs: 5, Hidden: []int{4}, Activation: Tanh, Likelihood: Gaussian, PriorSD: 1,
		Settings: likelihood.Settings{Classes: classes, Target: predictive.Target{Scale: 1, SD: 1}},
		Effects:  effects.Spec{Groups: 3, Knots: 7, Shocks: true, Series: 2, SeriesKnots: 4},
	}
	if classes > 0 {
		spec.Likelihood = Categorical
	}
	rng := random.New(1, "rows")
	var table Rows
	for range rows {
		x := []float32{rng.Float32(), rng.Float32(), float32(rng.IntN(3)), float32(rng.IntN(2)), 6 * rng.Float32()}
		table.Append(x, outcome.Outcome{Y: float64(rng.IntN(max(classes, 2))), Weight: 0.5 + rng.Float64()})
	}
	return spec, table
}

func TestTheGradientOfTheEffectsMatchesFiniteDifferences(t *testing.T) {
	for _, classes := range []int{0, 2, 3} {
		spec, rows := withEffects(classes, 40)
		rng := random.New(2, "position")
		position, gradient := spec.InitWeights(rng), make([]float64, spec.Dim())
		p := NewPosterior(spec, rows.Pack(spec), 1)
		p.Precondition(Settle(spec, pick.Convert[float32](position), rows))
		for i := spec.NetworkDim(); i < spec.Dim(); i++ {
			position[i] = rng.NormFloat64() / 16
		}
		p.LogDensity(position, gradient)
		for i, got := range gradient {
			const step = 0.003
			up, down := slices.Clone(position), slices.Clone(position)
			up[i], down[i] = up[i]+step, down[i]-step
			if want := (p.LogDensity(up, nil) - p.LogDensity(down, nil)) / (2 * step); math.Abs(got-want) > 1e-2*(1+math.Abs(want)) {
				t.Errorf("%d classes, parameter %d of %d: the derivative is %v, want %v", classes, i, spec.Dim(), got, want)
			}
		}
	}
}

func TestEffectsGiveTheSameBitsOnAnyThreads(t *testing.T) {
	spec, rows := withEffects(0, 3*blockRows)
	position := spec.InitWeights(random.New(2, "position"))
	var gradients [2][]float64
	for i := range gradients {
		p := NewPosterior(spec, rows.Pack(spec), i+1)
		gradients[i] = make([]float64, spec.Dim())
		p.LogDensity(position, gradients[i])
		p.Close()
	}
	if !slices.Equal(gradients[0], gradients[1]) {
		t.Error("the gradients differ")
	}
}

func TestPredictionsHaveTheEffectsThatWereFitted(t *testing.T) {
	spec, rows := withEffects(0, 200)
	weights := pick.Convert[float32](spec.InitWeights(random.New(2, "position")))
	Settle(spec, weights, rows)
	fitted, predicted := make([]float32, 2*rows.Len()), make([]float32, 2*rows.Len())
	NewEvaluator(spec).Heads(weights, rows.Pack(spec), fitted)
	NewPredictor(spec, [][]float32{weights}, nil).Heads(rows.X, predicted)
	var mean float32
	for row := range rows.Len() {
		if mean += fitted[row] / 200; math.Abs(float64(fitted[row]-predicted[2*row])) > 1e-5 {
			t.Fatalf("row %d is fitted as %v and predicted as %v", row, fitted[row], predicted[2*row])
		}
	}
	if mean < 0.35 {
		t.Errorf("the effects bring the mean to %v, and the outcomes average a half", mean)
	}
}
