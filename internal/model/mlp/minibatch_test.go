package mlp

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// viewOf returns a network with embeddings and the learned prior, and rows for it that are sorted by their target.
func viewOf(t *testing.T, name likelihood.Name, rows int, weighted bool) (Spec, Rows, []float64) {
	rng := random.New(1, "view")
	spec := regression(3, SiLU, 6)
	spec.Scales, spec.Curves, spec.Levels, spec.CurveRank, spec.LevelRank = &testScales, []int{4}, []int{3}, 2, 2
	spec.Inputs += 2
	var view Rows
	for row := range rows {
		view.X = append(view.X, rng.Float32(), rng.Float32(), rng.Float32(), 3*rng.Float32(), float32(rng.IntN(3)))
		view.Y = append(view.Y, float64(1+4*row/rows))
		if weighted {
			view.Weight = append(view.Weight, view.Y[row]*float64([]int{1, 0, 5, 2}[row%4]))
		}
		if name == likelihood.Poisson {
			view.Exposure = append(view.Exposure, 0.5+rng.Float64())
		}
	}
	configure := func() (likelihood.Choice, error) {
		return likelihood.Configure(name, likelihood.Targets{Outcomes: outcome.Outcomes{Y: view.Y, Exposure: view.Exposure, Censored: view.Censored}, Training: rows}, likelihood.Request{})
	}
	choice, err := configure()
	if err != nil { // it is for lifetimes
		view.Censored = slices.Repeat([]float64{0, 1, 0, 0}, rows/4)
		choice, err = configure()
	}
	if err != nil {
		t.Fatal(err)
	}
	spec.Likelihood, spec.Settings = name, choice.Settings
	return spec, view, spec.InitWeights(rng)
}

func packed(spec Spec, v Rows) *Data {
	rows := Table{X: v.X, Y: spec.Family().Observe(v.Outcomes)}
	if v.Weight != nil {
		rows.Weight = convert[float32](v.Weight)
	}
	return NewData(spec.Inputs, rows)
}

func oneThread() int { return 1 }

func TestBatchesAverageToTheFullGradient(t *testing.T) {
	const rows, size = 1000, 200
	for _, name := range likelihood.Names() {
		for _, weighted := range []bool{false, true} {
			spec, view, position := viewOf(t, likelihood.Name(name), rows, weighted)
			want, got, one := make([]float64, spec.Dim()), make([]float64, spec.Dim()), make([]float64, spec.Dim())
			wantValue, gotValue := NewPosterior(spec, packed(spec, view), 1).LogDensity(position, want), 0.0
			// Without weights one epoch has every row once. With them the error is Monte Carlo's, about 0.015.
			batches, tolerance := rows/size, 1e-5
			if weighted {
				batches, tolerance = 50*batches, 0.05
			}
			target := NewMinibatch(spec, view, size, oneThread)
			for batch := range batches {
				target.SelectBatch(7, batch)
				gotValue += target.LogDensity(position, one) / float64(batches)
				floats.AddScaled(got, 1/float64(batches), one)
			}
			if off := floats.Distance(got, want, 2) / floats.Norm(want, 2); !(off < tolerance && math.Abs(gotValue/wantValue-1) < tolerance) {
				t.Errorf("%s, weighted %v: the gradient is off by %.2g, and the value is %g for %g", name, weighted, off, gotValue, wantValue)
			}
		}
	}
}

func TestABatchDependsOnItsSeedAndNumberAlone(t *testing.T) {
	spec, view, position := viewOf(t, Gaussian, 5*blockRows, true)
	gradient := func(threads int, seed uint64, batches ...int) []float64 {
		target, g := NewMinibatch(spec, view, 2*blockRows+5, func() int { return threads }), make([]float64, spec.Dim())
		defer target.Close()
		for _, batch := range batches {
			target.SelectBatch(seed, batch)
			target.LogDensity(position, g)
		}
		return g
	}
	want := gradient(1, 1, 4)
	if !slices.Equal(want, gradient(2, 1, 9, 3, 4)) {
		t.Error("the threads or the earlier batches changed a batch")
	}
	if slices.Equal(want, gradient(1, 2, 4)) || slices.Equal(want, gradient(1, 1, 1)) {
		t.Error("another seed or epoch gave the same batch")
	}
}

func TestAViewTrainsAsItsPackedCopy(t *testing.T) {
	spec, view, start := viewOf(t, likelihood.Poisson, 700, true)
	train := func(data *Data) []float32 {
		trainer := NewTrainer(spec, data, start)
		trainer.Epoch(Step{Batch: 250, RateFrom: 0.01, Key: 1})
		return trainer.Weights()
	}
	if got := train(view.ForTraining(spec)); !slices.Equal(got, train(packed(spec, view))) || slices.Equal(got, convert[float32](start)) {
		t.Error("the weights differ, or have not moved")
	}
	var rows []int
	for row := 300; row < 700; row++ {
		rows = append(rows, row)
	}
	tail := view.Slice(300, view.Len())
	if !slices.Equal(train(view.SampleForTraining(spec, rows)), train(packed(spec, tail))) {
		t.Error("a sample trains unlike a copy of its rows")
	}
}

func TestInformationMatchesALinearModelsClosedForm(t *testing.T) {
	spec, rng := regression(1, ReLU), random.New(1, "information")
	spec.Noise = 1
	for _, slope := range []float64{0, 0.2, 0.5} {
		var view Rows
		for range 10_000 {
			x := rng.NormFloat64()
			view.X, view.Y = append(view.X, float32(x)), append(view.Y, slope*x+rng.NormFloat64())
		}
		got := NewMinibatch(spec, view, 100, oneThread).Information(spec, []float32{float32(slope), 0})
		// Three standard errors, and the bound's own bias.
		want := math.Log1p(slope*slope) / 2
		if math.Abs(got-want) > 1e-9+3*slope/math.Sqrt(informationRows)+2*want/informationPairings {
			t.Errorf("slope %g: %.4f nats, want %.4f", slope, got, want)
		}
	}
}
