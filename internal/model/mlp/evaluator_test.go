package mlp

import (
	"slices"
	"sync"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

func TestEvaluatorMatchesReference(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for index := range 90 {
			p := randomProblem(index, 250)
			data, evaluator, weights := p.data(), NewEvaluator(p.spec), convert[float32](p.weights)
			heads, logps := make([]float32, p.spec.Heads()*data.Len()), make([]float32, data.Len())
			evaluator.Heads(weights, data, heads)
			mean := evaluator.LogDensities(weights, data, logps)
			ref := newReference(p.spec, p.weights)
			var sum, squares, weight float64
			for row, y := range p.rows.Y {
				wantHeads := ref.heads(p.rows.X, row)
				for head, want := range wantHeads {
					if got := heads[head*data.Len()+row]; !near(float64(got), want, 1e-5) {
						t.Fatalf("%+v: head %d of row %d is %g, want %g", p.spec, head, row, got, want)
					}
				}
				want, _ := ref.score(wantHeads, float64(y))
				if !near(float64(logps[row]), want, 1e-5) {
					t.Fatalf("%+v: row %d scores %g, want %g", p.spec, row, logps[row], want)
				}
				sum += rowWeight(p.rows, row) * want
				squares += rowWeight(p.rows, row) * (float64(y) - wantHeads[0]) * (float64(y) - wantHeads[0])
				weight += rowWeight(p.rows, row)
			}
			if !near(mean, sum/weight, 1e-5) || evaluator.LogDensities(weights, data, nil) != mean {
				t.Fatalf("%+v: the mean is %g, want %g", p.spec, mean, sum/weight)
			}
			if got := evaluator.RMSE(weights, data); p.spec.Likelihood != Categorical && !near(got*got, squares/weight, 1e-5) {
				t.Fatalf("%+v: the RMSE is the root of %g, want %g", p.spec, got*got, squares/weight)
			}
		}
	})
}

func TestReportedScalesStopExactlyAtTheLimits(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		data, heads := NewData(1, Table{X: []float32{-500, -8, 0, 8, 500}}), make([]float32, 10)
		NewEvaluator(regression(1, ReLU)).Heads([]float32{0, 1, 0, 0}, data, heads)
		if want := []float32{likelihood.MinSigma, likelihood.MinSigma, 1, likelihood.MaxSigma, likelihood.MaxSigma}; !slices.Equal(heads[5:], want) {
			t.Errorf("got %v, want %v", heads[5:], want)
		}
	})
}

func TestPredictorGivesTheEvaluatorsBits(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for index := range 18 {
			p := randomProblem(index, 220)
			draws, data := randomDraws(p.spec, 1+2*index), p.data()
			rows, heads := data.Len(), p.spec.Heads()
			got, want := make([]float32, rows*heads*len(draws)), make([]float32, rows*heads)
			NewPredictor(p.spec, draws, nil).Heads(p.rows.X, got)
			for draw, weights := range draws {
				NewEvaluator(p.spec).Heads(weights, data, want)
				for i, value := range want {
					if head, row := i/rows, i%rows; got[(row*heads+head)*len(draws)+draw] != value {
						t.Fatalf("%+v: row %d, head %d, draw %d differs", p.spec, row, head, draw)
					}
				}
			}
		}
	})
}

func TestARowPredictsTheSameInAnyBatchOnAnyGoroutine(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for index := range 9 {
			const rows, draws = 200, 3
			p := newProblem(randomProblem(index, 1).spec, rows, random.New(1, "batches"))
			predictor, size := NewPredictor(p.spec, randomDraws(p.spec, draws), nil), p.spec.Heads()*draws
			want := make([]float32, rows*size)
			predictor.Heads(p.rows.X, want)
			var callers sync.WaitGroup
			for _, batch := range []int{1, 7, 17, 101} {
				callers.Go(func() {
					got := make([]float32, len(want))
					for first := 0; first < rows; first += batch {
						predictor.Heads(p.rows.X[first*p.spec.Inputs:min(first+batch, rows)*p.spec.Inputs], got[first*size:])
					}
					if !slices.Equal(got, want) {
						t.Errorf("%+v: batches of %d change the bits", p.spec, batch)
					}
				})
			}
			callers.Wait()
		}
	})
}
