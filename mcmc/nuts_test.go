package mcmc

import (
	"math"
	"testing"
)

func TestJoinLooksForAUTurnInThreePlaces(t *testing.T) {
	line := func(first, last, sum float64) *span {
		return &span{[]float64{first}, []float64{last}, []float64{sum}}
	}
	for name, c := range map[string]struct {
		a, b *span
		want bool
	}{
		"straight on":           {line(1, 1, 2), line(1, 1, 2), true},
		"at the far end":        {line(1, 1, 2), line(1, -1, 0), false},
		"just after the first":  {line(1, 1, 2), line(-1, 3, 2), false},
		"just before the later": {line(3, -1, 2), line(1, 1, 2), false},
	} {
		if got := c.a.join(c.b); got != c.want {
			t.Errorf("%s: join = %v", name, got)
		}
	}
}

func TestTreeStopsAtMaxDepthOnAFlatTarget(t *testing.T) {
	flat := newDensity(2, func(_, _ []float64) float64 { return 0 })
	chain := mustChain(t, flat, []float64{0, 0}, Config{StepSize: 0.1, MaxDepth: 4})
	chain.Step()
	if got := chain.Step(); got.TreeDepth != 4 || got.Evaluations != 15 || got.Accept != 1 || !got.Moved {
		t.Errorf("%+v", got)
	}
}

// On a standard normal in many dimensions, every path turns back after half a period.
func TestTreeStopsAfterHalfAPeriod(t *testing.T) {
	const dim = 200
	for _, stepSize := range []float64{0.07, 0.15, 0.3} {
		chain := mustChain(t, newDensity(dim, standardNormal), make([]float64, dim), Config{StepSize: stepSize})
		drawColumns(chain, 50)
		for range 50 {
			if got, want := chain.Step().TreeDepth, int(math.Ceil(math.Log2(math.Pi/stepSize))); got != want {
				t.Fatalf("step size %v: depth %d, want %d", stepSize, got, want)
			}
		}
	}
}

func TestAnUnstableStepDivergesAndStays(t *testing.T) {
	for _, sampler := range []Sampler{NUTS, HMC, MCLMC} {
		chain := mustChain(t, newDensity(2, standardNormal), []float64{1, 1}, Config{Sampler: sampler, StepSize: 1000})
		if got := chain.Step(); !got.Divergent || got.Moved || got.Accept != 0 || chain.Position()[0] != 1 {
			t.Errorf("%s: %+v", sampler, got)
		}
	}
}
