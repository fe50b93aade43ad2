package mcmc

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/random"
)

// summary runs a chain and returns its mean acceptance and its ΔE² per dimension.
func summary(chain *Chain, steps int) (accept, energyVariance float64) {
	for range steps {
		stats := chain.Step()
		accept += stats.Accept
		energyVariance += stats.EnergyError * stats.EnergyError
	}
	return accept / float64(steps), energyVariance / float64(steps*len(chain.Position()))
}

// independentNormal has the given standard deviations.
func independentNormal(sd []float64) Target {
	return newDensity(len(sd), func(position, gradient []float64) (logDensity float64) {
		for i, x := range position {
			gradient[i] = -x / (sd[i] * sd[i])
			logDensity += x * gradient[i] / 2
		}
		return logDensity
	})
}

func TestStanWindows(t *testing.T) {
	for warmup, want := range map[int][]int{
		1000: {75, 100, 150, 250, 450, 950},
		150:  {75, 100},
		100:  {15, 90},
	} {
		if got := stanWindows(warmup); !slices.Equal(got, want) {
			t.Errorf("warm-up %d: %v, want %v", warmup, got, want)
		}
	}
}

func TestWarmupReachesTheTargetAcceptance(t *testing.T) {
	for _, sampler := range []Sampler{NUTS, HMC, MALA, Metropolis} {
		for _, want := range []float64{0.6, 0.9} {
			config := Config{Sampler: sampler, Warmup: 3000, TargetAccept: want, Preconditioner: PreconditionNone}
			chain := mustChain(t, newDensity(20, standardNormal), make([]float64, 20), config)
			drawColumns(chain, 0)
			if got, _ := summary(chain, 2000); math.Abs(got-want) > 0.07 {
				t.Errorf("%s accepts %.3f, want %v", sampler, got, want)
			}
		}
	}
}

func TestPreconditionersFindTheirScales(t *testing.T) {
	sd := []float64{0.05, 0.3, 1, 10}
	for preconditioner, want := range map[Preconditioner]func(float64) float64{
		PreconditionNone:                 func(float64) float64 { return 1 },
		PreconditionVariance:             func(sd float64) float64 { return sd },
		PreconditionVarianceOverGradient: func(sd float64) float64 { return sd },
		PreconditionGradient:             func(sd float64) float64 { return math.Pow(1/(sd*sd)+1, -0.25) },
	} {
		chain := mustChain(t, independentNormal(sd), sd, Config{Warmup: 2000, Preconditioner: preconditioner})
		drawColumns(chain, 0)
		for i, got := range chain.system.scale {
			if math.Abs(got/want(sd[i])-1) > 0.15 {
				t.Errorf("%s: scale %.3g for sd %v, want %.3g", preconditioner, got, sd[i], want(sd[i]))
			}
		}
	}
}

// The settings used for networks, from a mode, with warm-ups that are short or are cut short.
// So loose a V puts a normal at the edge of stability, where V is too steep in ε to be compared.
// Rough scales force a smaller step, which is only slower; a larger one would be unstable.
func TestShortWarmupsOfMCLMCComeCloseToALongOne(t *testing.T) {
	sd := floats.LogSpan(make([]float64, 400), 1e-3, 1)
	tune := func(planned, steps int) *Chain {
		config := Config{Sampler: MCLMC, Warmup: planned, InitialEnergyVariance: 0.5, EnergyVariance: 0.1}
		chain := mustChain(t, independentNormal(sd), make([]float64, len(sd)), config)
		summary(chain, steps)
		chain.EndWarmup()
		return chain
	}
	want := tune(5000, 5000).system.stepSize
	for _, run := range []struct{ planned, steps int }{{20, 20}, {50, 50}, {200, 200}, {50_000, 300}} {
		chain := tune(run.planned, run.steps)
		if kept, _ := summary(chain, 500); kept != 1 || chain.system.stepSize < want/5 || chain.system.stepSize > 1.2*want {
			t.Errorf("%+v: step size %.3g, want %.3g; %.3f of steps kept", run, chain.system.stepSize, want, kept)
		}
	}
}

func TestMCLMCBiasFollowsItsEnergyVariance(t *testing.T) {
	for _, want := range []struct{ energyVariance, variance float64 }{{5e-4, 0.98}, {1e-6, 1}} {
		config := Config{
			Sampler: MCLMC, Warmup: 3000, Preconditioner: PreconditionNone,
			InitialEnergyVariance: 0.5, EnergyVariance: want.energyVariance,
		}
		chain := mustChain(t, newDensity(30, standardNormal), make([]float64, 30), config)
		var variance float64
		for _, column := range drawColumns(chain, 20_000) {
			variance += floats.Dot(column, column) / (30 * 20_000)
		}
		_, got := summary(chain, 5000)
		t.Logf("asked for V = %v: V = %.2g, variance %.3f", want.energyVariance, got, variance)
		if math.Abs(variance-want.variance) > 0.02 || math.Abs(math.Log2(got/want.energyVariance)) > 1 {
			t.Errorf("want variance %v, and V within a factor of 2", want.variance)
		}
	}
}

func TestLengthsFollowTheSizeOfTheTarget(t *testing.T) {
	for _, size := range []float64{1e-3, 1e3} {
		target, start := independentNormal(slices.Repeat([]float64{size}, 25)), make([]float64, 25)
		config := Config{Sampler: MCLMC, Warmup: 2000, Preconditioner: PreconditionNone}
		chain := mustChain(t, target, start, config)
		drawColumns(chain, 0)
		if got := chain.kernel.(*mclmc).length.value / size; got < 2.5 || got > 10 {
			t.Errorf("L is %.3g sds, want about √d = 5", got)
		}
		config.Sampler = HMC
		chain = mustChain(t, target, start, config)
		drawColumns(chain, 0)
		if got := chain.kernel.(*hmc).pathLength / size; got < 2 || got > 2*math.Pi {
			t.Errorf("the longest path is %.3g sds, want about 4", got)
		}
	}
}

func TestAutocorrelationTimeOfAnAutoregression(t *testing.T) {
	rng, series := random.New(1, "autoregression"), make([]float64, 100_000)
	for i := 1; i < len(series); i++ {
		series[i] = 0.8*series[i-1] + 3 + rng.NormFloat64()
	}
	if got := autocorrelationTime(series); math.Abs(got-9) > 0.7 { // (1 + 0.8)/(1 − 0.8)
		t.Errorf("got %.2f, want 9", got)
	}
}

func TestEndWarmupLeavesAChainThatMoves(t *testing.T) {
	for _, sampler := range Samplers() {
		// Some of these fall just after a change of scales, when the step size is far from settled.
		for _, steps := range []int{0, 1, 2, 9, 17, 100, 101, 102, 400} {
			chain := mustChain(t, correlatedNormal(10, 0.5), make([]float64, 10), Config{Sampler: sampler, Warmup: 1000})
			summary(chain, steps)
			chain.EndWarmup()
			first := chain.Step()
			accept, _ := summary(chain, 200)
			if last := chain.Step(); first.Warmup || last.StepSize != first.StepSize || accept < chain.config.TargetAccept/2 {
				t.Errorf("%s after %d steps: accepts %.2f; %+v, then %+v", sampler, steps, accept, first, last)
			}
		}
	}
}

// The stiffest coordinates set the step size, as in a network.
func TestLongStepsAreLongerAndLessBiased(t *testing.T) {
	const stiff, dim, draws = 10, 100, 20_000
	sds := slices.Concat(slices.Repeat([]float64{0.1}, stiff), slices.Repeat([]float64{1}, dim-stiff))
	steps, bias := map[bool]float64{}, map[bool]float64{}
	for _, long := range []bool{false, true} {
		config := Config{Sampler: MCLMC, Warmup: 3000, Preconditioner: PreconditionNone, EnergyVariance: 0.03, LongSteps: long}
		chain := mustChain(t, independentNormal(sds), make([]float64, dim), config)
		var narrow, wide float64
		columns := drawColumns(chain, draws)
		for i, column := range columns[:stiff] {
			narrow += floats.Dot(column, column) / (sds[i] * sds[i] * stiff * draws)
		}
		for _, column := range columns[stiff:] {
			wide += floats.Dot(column, column) / ((dim - stiff) * draws)
		}
		steps[long], bias[long] = chain.system.stepSize, math.Abs(math.Log(narrow))
		t.Logf("long steps %v: step %.3f, variance over the true one %.3f where narrow and %.3f where wide", long, steps[long], narrow, wide)
		if math.Abs(wide-1) > 0.1 {
			t.Error("want the wide coordinates' variance within 10%")
		}
	}
	if steps[true] <= steps[false] || bias[true] > bias[false]/2 {
		t.Error("want longer steps, and half the bias where the target is narrow")
	}
}

func TestLongStepsRetreatWhenTheTargetNarrowsAfterWarmup(t *testing.T) {
	for _, long := range []bool{false, true} {
		config := Config{Sampler: MCLMC, Warmup: 500, Preconditioner: PreconditionNone, EnergyVariance: 0.03, LongSteps: long}
		chain := mustChain(t, newDensity(100, standardNormal), make([]float64, 100), config)
		drawColumns(chain, 0)
		tuned := chain.system.stepSize
		chain.system.target = independentNormal(slices.Repeat([]float64{1e-3}, 100))
		for range 100 {
			chain.Step()
		}
		if share := chain.system.stepSize / tuned; long && share != 0.25 || !long && share != 1 {
			t.Errorf("long steps %v: the step is %v of the tuned one", long, share)
		}
	}
}
