package mcmc

import (
	"math"
	"testing"
)

// bump is a standard normal about a centre, whose log density is raised by a constant.
type bump struct {
	dim            int
	centre, raised float64
}

func (b bump) Dim() int { return b.dim }

func (b bump) LogDensity(position, gradient []float64) float64 {
	value := b.raised
	for i, x := range position {
		if value -= (x - b.centre) * (x - b.centre) / 2; gradient != nil {
			gradient[i] = b.centre - x
		}
	}
	return value
}

// The first target is so much higher that a chain which kept its density would never move again.
func TestChainSamplesItsNewTarget(t *testing.T) {
	const warmup, draws = 400, 4000
	for _, sampler := range Samplers() {
		chain, err := NewChain(bump{2, 0, 1e5}, []float64{0.1, 0.1}, Config{Sampler: sampler, Warmup: warmup, Seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		var mean float64
		for step := range warmup + draws {
			if step == warmup/2 {
				if err := chain.SetTarget(bump{2, 2, 0}); err != nil {
					t.Fatal(err)
				}
				if chain.SetTarget(bump{3, 0, 0}) == nil || chain.SetTarget(bump{2, 0, math.NaN()}) == nil {
					t.Errorf("%s took a target that it cannot sample", sampler)
				}
			}
			if !chain.Step().Warmup {
				mean += chain.Position()[0] / draws
			}
		}
		if math.Abs(mean-2) > 0.25 { // five standard errors of Metropolis, the slowest
			t.Errorf("%s: the mean is %.2f, want 2", sampler, mean)
		}
	}
}
