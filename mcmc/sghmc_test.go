package mcmc

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
)

// noisyNormal is a standard normal whose batches add independent noise to the gradient.
type noisyNormal struct {
	noise   []float64
	sd      float64
	source  rand.PCG
	batches []int
}

func (n *noisyNormal) Dim() int { return len(n.noise) }

func (n *noisyNormal) SelectBatch(seed uint64, batch int) {
	random.Reseed(&n.source, random.Key(seed, "noise", batch))
	drawNormal(rand.New(&n.source), n.noise)
	n.batches = append(n.batches, batch)
}

func (n *noisyNormal) LogDensity(position, gradient []float64) float64 {
	value := standardNormal(position, gradient)
	for i, z := range n.noise {
		gradient[i] += n.sd * z
	}
	return value
}

// Independent noise is the worst case: all of the excess temperature shows in the draws.
func TestTheExcessTemperatureIsWhatSGHMCAddsToAVariance(t *testing.T) {
	const dim = 20
	for _, excess := range []float64{0.1, 1} {
		target := &noisyNormal{noise: make([]float64, dim), sd: 10}
		config := Config{Sampler: SGHMC, Warmup: 2000, EnergyVariance: excess, InitialEnergyVariance: 5, DecoherenceLength: 40, Preconditioner: PreconditionNone}
		var variance float64
		for _, column := range drawThinned(mustChain(t, target, make([]float64, dim), config), 4000, 25) {
			variance += stat.Variance(column, nil) / dim
		}
		if math.Abs(variance/(1+excess)-1) > 0.08 { // about four standard errors
			t.Errorf("at an excess temperature of %g the variance is %.3f", excess, variance)
		}
	}
}

func TestSGHMCResumesOnTheSameBatches(t *testing.T) {
	newChain := func() *Chain {
		return mustChain(t, &noisyNormal{noise: make([]float64, 3), sd: 5}, []float64{1, 2, 3}, Config{Sampler: SGHMC, Warmup: 60, Seed: 4})
	}
	straight, resumed := newChain(), newChain()
	for i := range 80 {
		var err error
		if resumed, err = RestoreChain(&noisyNormal{noise: make([]float64, 3), sd: 5}, saved(t, resumed)); err != nil {
			t.Fatal(err)
		}
		if straight.Step() != resumed.Step() || !bytes.Equal(saved(t, straight), saved(t, resumed)) {
			t.Fatalf("the chains part at iteration %d", i)
		}
	}
}

func TestOnlyAMinibatchSamplerSelectsBatches(t *testing.T) {
	for _, sampler := range []Sampler{NUTS, MCLMC, SGHMC} {
		target := &noisyNormal{noise: make([]float64, 2), sd: 1}
		summary(mustChain(t, target, []float64{1, 1}, Config{Sampler: sampler, StepSize: 0.1}), 3)
		if selected := len(target.batches) > 0; selected != sampler.Traits().Minibatch || selected && target.batches[len(target.batches)-1] != 2 {
			t.Errorf("%s selected %v", sampler, target.batches)
		}
	}
}
