package mlp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/random"
)

// referenceAdamW is Algorithm 2 of Loshchilov and Hutter in float64, without dropout.
type referenceAdamW struct {
	problem
	mean, square []float64
	steps        float64
}

func (a *referenceAdamW) epoch(step Step, order []int32) (meanLoss float64) {
	ref, rows := newReference(a.spec, a.weights), len(order)
	var meanWeight float64
	for row := range rows {
		meanWeight += rowWeight(a.rows, row) / float64(rows)
	}
	batches := ceilDiv(rows, step.Batch)
	for b := range batches {
		batch, gradient := order[b*rows/batches:(b+1)*rows/batches], make([]float64, len(a.weights))
		for _, row := range batch {
			meanLoss -= ref.addRow(a.rows, int(row), gradient) / (meanWeight * float64(rows))
		}
		floats.Scale(-1/(meanWeight*float64(len(batch))), gradient)
		if step.Clip > 0 {
			floats.Scale(min(1, step.Clip/floats.Norm(gradient, 2)), gradient)
		}
		a.steps++
		rate := step.RateFrom + (step.RateTo-step.RateFrom)*float64(b)/float64(batches)
		for i, g := range gradient {
			a.mean[i] = 0.9*a.mean[i] + 0.1*g
			a.square[i] = 0.999*a.square[i] + 0.001*g*g
			mean, square := a.mean[i]/(1-math.Pow(0.9, a.steps)), a.square[i]/(1-math.Pow(0.999, a.steps))
			a.weights[i] -= rate * (mean/(math.Sqrt(square)+1e-8) + step.WeightDecay*a.weights[i])
		}
	}
	return meanLoss
}

func TestTrainerMatchesAdamWInFloat64(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for index := range 27 {
			p := randomProblem(index, 300)
			trainer := NewTrainer(p.spec, p.data(), p.weights)
			ref := referenceAdamW{problem: p, mean: make([]float64, len(p.weights)), square: make([]float64, len(p.weights))}
			for epoch, batch := range []int{130, 8, 33, 1000} {
				step := Step{
					Batch: batch, RateFrom: 0.004, RateTo: 0.001, WeightDecay: 0.3,
					Clip: 0.5 * float64(index%4), Key: uint64(epoch),
				}
				if got, want := trainer.Epoch(step), ref.epoch(step, trainer.order); !near(got, want, 1e-5) {
					t.Fatalf("%+v, epoch %d: the loss is %g, want %g", p.spec, epoch, got, want)
				}
			}
			if i := mismatch(convert[float64](trainer.Weights()), ref.weights, 5e-5); i >= 0 {
				t.Fatalf("%+v: weight %d is %g, want %g", p.spec, i, trainer.Weights()[i], ref.weights[i])
			}
		}
	})
}

// A key fixes the masks, so the loss under dropout is a function that can be differenced.
func TestDropoutGradientMatchesDifferences(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for _, activation := range []Activation{ReLU, Tanh, SiLU} {
			const rows, h = 20, 1e-4 // small, so that no step crosses a kink of ReLU
			p := newProblem(regression(3, activation, 6, 5), rows, random.New(1, "dropout"))
			trainer, step := NewTrainer(p.spec, p.data(), p.weights), Step{Batch: rows, Dropout: 0.3, Key: 7}
			plain := trainer.Epoch(Step{Batch: rows, Key: 7})
			if loss := trainer.Epoch(step); near(loss, plain, 1e-4) {
				t.Errorf("%s: dropout left the loss at %g", activation, loss)
			}
			got, want := convert[float64](trainer.gradient), make([]float64, len(p.weights))
			floats.Scale(-1.0/rows, got)
			for i, centre := range trainer.Weights() {
				trainer.weights[i] = centre + h
				above := trainer.Epoch(step)
				trainer.weights[i] = centre - h
				want[i] = (above - trainer.Epoch(step)) / (2 * h)
				trainer.weights[i] = centre
			}
			if i := mismatch(got, want, 2e-3); i >= 0 {
				t.Errorf("%s: derivative %d is %g, but differences give %g", activation, i, got[i], want[i])
			}
		}
	})
}

func TestTrainingFromInitWeightsReachesTheNoise(t *testing.T) {
	for _, activation := range []Activation{ReLU, Tanh, SiLU} {
		rng := random.New(1, "learn")
		p := newProblem(regression(2, activation, 16, 16), 2000, rng)
		trainer := NewTrainer(p.spec, p.data(), p.spec.InitWeights(rng))
		for epoch := range 40 {
			rate := 0.02 * (1 - float64(epoch)/40)
			trainer.Epoch(Step{Batch: 64, RateFrom: rate, RateTo: rate, Clip: 1, Key: uint64(epoch)})
		}
		got := NewEvaluator(p.spec).LogDensities(trainer.Weights(), newProblem(p.spec, 2000, rng).data(), nil)
		if best := -math.Log(2*math.Pi*math.E*0.2*0.2) / 2; !near(got, best, 0.06) {
			t.Errorf("%s: fresh rows score %g, and the truth scores %g", activation, got, best)
		}
	}
}

func TestRestoreRepeatsTrainingExactly(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for index := range 9 {
			p := randomProblem(index, 200)
			data := p.data()
			trainer := NewTrainer(p.spec, data, p.weights)
			trainer.steps = int64(index%2) * (stepRadix - 5) // so that some counts need both digits
			for epoch := range 4 {
				resumed := NewTrainer(p.spec, data, make([]float64, len(p.weights)))
				if err := resumed.Restore(trainer.State()); err != nil {
					t.Fatal(err)
				}
				step := Step{Batch: 30, RateFrom: 0.01, WeightDecay: 0.1, Dropout: 0.1, Clip: 1, Key: uint64(epoch)}
				loss, resumedLoss := trainer.Epoch(step), resumed.Epoch(step)
				if loss != resumedLoss || trainer.steps != resumed.steps || !slices.Equal(trainer.State(), resumed.State()) {
					t.Fatalf("%+v: epoch %d differs after a restore", p.spec, epoch)
				}
			}
		}
	})
}

func TestRestoreRejectsADamagedState(t *testing.T) {
	p := randomProblem(0, 10)
	trainer := NewTrainer(p.spec, p.data(), p.weights)
	before := trainer.State()
	short := make([]float32, len(before)-1)
	states := [][]float32{nil, short}
	for _, count := range []float32{-1, 0.5, stepRadix, float32(math.NaN())} {
		states = append(states, slices.Concat(short, []float32{count}))
	}
	for i, state := range states {
		if err := trainer.Restore(state); err == nil || !slices.Equal(trainer.State(), before) {
			t.Errorf("state %d: error %v, or the trainer changed", i, err)
		}
	}
}

func TestTrainerSkipsUpdatesThatAreNotFinite(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		p := newProblem(regression(2, SiLU, 4), 100, random.New(1, "skip"))
		p.rows.Y[17] = 1e30
		trainer := NewTrainer(p.spec, p.data(), p.weights)
		if loss := trainer.Epoch(Step{Batch: 100, RateFrom: 0.01}); !math.IsNaN(loss) || trainer.steps != 0 {
			t.Errorf("one bad batch: loss %g after %d updates", loss, trainer.steps)
		}
		if loss := trainer.Epoch(Step{Batch: 10, RateFrom: 0.01}); !isFinite(loss) || trainer.steps != 9 || !allFinite(trainer.State()) {
			t.Errorf("one bad batch in ten: loss %g after %d updates", loss, trainer.steps)
		}
	})
}

func TestShuffleDrawsEveryPermutationEqually(t *testing.T) {
	const permutations, each = 120, 500
	var (
		source rand.PCG
		order  [5]int32
	)
	counts := map[[5]int32]float64{}
	for key := range uint64(permutations * each) {
		random.Reseed(&source, key)
		shuffle(order[:], &source)
		counts[order]++
	}
	var chiSquare float64
	for _, count := range counts {
		chiSquare += (count - each) * (count - each) / each
	}
	if len(counts) != permutations || chiSquare > permutations+4*math.Sqrt(2*permutations) {
		t.Errorf("%d orders, with χ² = %g", len(counts), chiSquare)
	}
}
