package posterior

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// lines are draws of y = slope·x + intercept with noise of sd 1, whose two weights have this sd about 0.
func lines(sd float64) (mlp.Spec, [][]float32, mlp.Rows) {
	spec := mlp.Spec{
		Inputs: 1, Activation: mlp.ReLU, Likelihood: mlp.Gaussian, PriorSD: 1,
		Settings: likelihood.Settings{Noise: 1, Target: predictive.Target{Scale: 1, SD: 1}},
	}
	rng, rows := random.New(1, "lines"), mlp.Rows{Outcomes: outcome.Outcomes{Y: make([]float64, 200)}}
	for range rows.Len() {
		rows.X = append(rows.X, float32(rng.NormFloat64()))
	}
	draws := make([][]float32, 1100)
	for i := range draws {
		draws[i] = []float32{float32(sd * rng.NormFloat64()), float32(sd * rng.NormFloat64())}
	}
	return spec, draws, rows
}

func TestChosenDrawsKeepThePoolsCentreAndSpread(t *testing.T) {
	const sd = 0.3
	spec, draws, rows := lines(sd)
	chosen := chooseDraws(spec, draws, rows, 1, 1)
	if len(chosen) != plan.FewestChosenDraws || !slices.IsSorted(chosen) || len(slices.Compact(slices.Clone(chosen))) != len(chosen) {
		t.Fatalf("chose %v", chosen)
	}
	for weight := range 2 {
		moments := func(indices []int) (mean, sd float64) {
			var values []float64
			for _, draw := range pick.At(draws, indices) {
				values = append(values, float64(draw[weight]))
			}
			return stat.MeanStdDev(values, nil)
		}
		got, gotSD := moments(chosen)
		want, wantSD := moments(pick.Spread(len(draws), plan.DrawsInAll))
		// A random 64 would miss the mean by 0.125 sd, and the sd by 9%.
		if math.Abs(got-want) > 0.04*sd || math.Abs(gotSD/wantSD-1) > 0.09 {
			t.Errorf("weight %d is %.3f ± %.3f in the chosen draws, and %.3f ± %.3f in the pool", weight, got, gotSD, want, wantSD)
		}
	}
	rows.Y = slices.Repeat([]float64{5}, rows.Len())
	if again := chooseDraws(spec, draws, rows, 1, 3); !slices.Equal(again, chosen) {
		t.Error("the observed outcomes changed the choice")
	}
}

func TestAWiderPosteriorKeepsMoreDraws(t *testing.T) {
	for sd, fewest := range map[float64]int{3: 2 * plan.FewestChosenDraws, 300: 1100} {
		spec, draws, rows := lines(sd)
		if kept := len(chooseDraws(spec, draws, rows, 1, 1)); kept < fewest {
			t.Errorf("with weights of sd %g, %d draws were kept, want at least %d", sd, kept, fewest)
		}
	}
}
