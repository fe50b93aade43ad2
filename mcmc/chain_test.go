package mcmc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
)

func TestStatsDescribeEachIteration(t *testing.T) {
	for _, sampler := range Samplers() {
		calls := 0
		target := newDensity(3, func(position, gradient []float64) float64 {
			calls++
			return standardNormal(position, gradient)
		})
		chain, reported := mustChain(t, target, []float64{1, 2, 3}, Config{Sampler: sampler, Warmup: 200}), 0
		for i := range 300 {
			before := slices.Clone(chain.Position())
			stats := chain.Step()
			reported += stats.Evaluations
			if reported != calls || chain.Iteration() != i+1 || stats.Warmup != (i < 200) ||
				stats.Moved == slices.Equal(before, chain.Position()) || stats.Energy < -stats.LogDensity-1e-9 ||
				stats.LogDensity != standardNormal(chain.Position(), before) {
				t.Fatalf("%s, iteration %d, %d calls, %d reported: %+v", sampler, i, calls, reported, stats)
			}
		}
	}
}

// gradientFree fails if it is asked for a gradient.
type gradientFree struct{ *testing.T }

func (gradientFree) Dim() int { return 1 }

func (g gradientFree) LogDensity(position, gradient []float64) float64 {
	if gradient != nil {
		g.Fatal("asked for a gradient")
	}
	return -position[0] * position[0] / 2
}

func TestMetropolisAsksForNoGradient(t *testing.T) {
	chain := mustChain(t, gradientFree{t}, []float64{0}, Config{Sampler: Metropolis, Warmup: 100})
	drawColumns(restored(t, chain), 10)
}

func TestWithoutWarmupTheStepSizeStays(t *testing.T) {
	for _, sampler := range Samplers() {
		chain := mustChain(t, newDensity(2, standardNormal), []float64{0, 0}, Config{Sampler: sampler, StepSize: 0.3})
		for range 50 {
			if got := chain.Step(); got.StepSize != 0.3 || got.Warmup {
				t.Fatalf("%s: %+v", sampler, got)
			}
		}
	}
}

func TestTheSeedAloneDecidesTheDraws(t *testing.T) {
	for _, sampler := range Samplers() {
		draw := func(seed uint64) []float64 {
			config := Config{Sampler: sampler, Warmup: 100, Seed: seed}
			return drawColumns(mustChain(t, correlatedNormal(5, 0.5), make([]float64, 5), config), 100)[0]
		}
		first := draw(7)
		if !slices.Equal(first, draw(7)) {
			t.Errorf("%s: one seed gave two chains", sampler)
		}
		if slices.ContainsFunc(draw(8), func(x float64) bool { return slices.Contains(first, x) }) {
			t.Errorf("%s: the next seed shares a draw", sampler)
		}
	}
}

func TestStepsDoNotAllocate(t *testing.T) {
	for _, sampler := range Samplers() {
		newChain := func() *Chain {
			return mustChain(t, correlatedNormal(5, 0.5), make([]float64, 5), Config{Sampler: sampler, Warmup: 300})
		}
		// AllocsPerRun rounds down, so one run is a whole chain. It makes one more run first.
		chains := []*Chain{newChain(), newChain()}
		if got := testing.AllocsPerRun(1, func() { summary(chains[0], 400); chains = chains[1:] }); got != 0 {
			t.Errorf("%s: %v allocations", sampler, got)
		}
	}
}

func TestSampleStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	target := newDensity(1, func(position, gradient []float64) float64 {
		if calls++; calls == 31 {
			cancel()
		}
		return standardNormal(position, gradient)
	})
	draws, stats, err := Sample(ctx, target, []float64{0}, Config{Sampler: Metropolis, Warmup: 10, StepSize: 1}, 1000)
	if !errors.Is(err, context.Canceled) || len(draws) != 20 || len(stats) != 20 {
		t.Errorf("%d draws, %d stats, error %v", len(draws), len(stats), err)
	}
}

// BenchmarkOverhead reports the time per evaluation on a target that costs next to nothing,
// which bounds the sampler's own work.
func BenchmarkOverhead(b *testing.B) {
	for _, sampler := range Samplers() {
		for _, dim := range []int{400, 5000} {
			b.Run(fmt.Sprint(sampler, "/", dim), func(b *testing.B) {
				target := newDensity(dim, standardNormal)
				start := floats.Span(make([]float64, dim), -1.7, 1.7)
				chain := mustChain(b, target, start, Config{Sampler: sampler, StepSize: 0.02})
				evaluations := 0
				for b.Loop() {
					evaluations += chain.Step().Evaluations
				}
				b.ReportMetric(float64(b.Elapsed())/float64(time.Microsecond)/float64(evaluations), "µs/evaluation")
			})
		}
	}
}
