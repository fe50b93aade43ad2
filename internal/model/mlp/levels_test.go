package mlp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

func TestRelevelledDrawsHaveTheConjugatePosteriorOfTheIntercept(t *testing.T) {
	const n, noise = 400, 0.5
	spec := Spec{Inputs: 1, Activation: Tanh, Likelihood: Gaussian, PriorSD: 0.1, Settings: likelihood.Settings{Noise: noise, Target: predictive.Target{Scale: 1, SD: 1}}}
	rng := random.New(1, "levels")
	var rows Rows
	var residuals float64
	for range n {
		x, residual := rng.Float32(), 1+noise*rng.NormFloat64()
		rows.Append([]float32{x}, outcome.Of(2*float64(x)+residual))
		residuals += residual
	}
	var draws [][]float32
	for range 64 {
		draws = append(draws, []float32{2, float32(rng.NormFloat64())})
	}
	var biases []float64
	levelled, err := Relevel(t.Context(), spec, draws, rows.Pack(spec), 1, 2)
	if err != nil {
		t.Fatal(err)
	}
	for _, draw := range levelled {
		biases = append(biases, float64(draw[1]))
	}
	precision := n/(noise*noise) + 1/(spec.PriorSD*spec.PriorSD)
	mean, sd := stat.PopMeanStdDev(biases, nil)
	if want := residuals / (noise * noise) / precision; math.Abs(mean-want) > 1e-3 || math.Abs(sd*math.Sqrt(precision)-1) > 0.01 {
		t.Errorf("the intercept is %v ± %v, want %v ± %v", mean, sd, want, 1/math.Sqrt(precision))
	}
}
