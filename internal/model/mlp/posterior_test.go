package mlp

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// checkPosterior compares with the reference. It reports false, having skipped the gradient,
// if a row lies on a kink.
func checkPosterior(t *testing.T, p problem, tolerance float64) bool {
	t.Helper()
	ref := newReference(p.spec, p.weights)
	got, want := make([]float64, len(p.weights)), make([]float64, len(p.weights))
	wantValue := ref.logDensity(p.rows, want)
	posterior := NewPosterior(p.spec, p.data(), 1)
	defer posterior.Close()
	for _, gradient := range [][]float64{got, nil, got} {
		if value := posterior.LogDensity(p.weights, gradient); !near(value, wantValue, tolerance) {
			t.Fatalf("%+v, %d rows: log density %g, want %g", p.spec, len(p.rows.Y), value, wantValue)
		}
	}
	if ref.margin < 1e-6 {
		return false
	}
	if i := mismatch(got, want, tolerance); i >= 0 {
		t.Fatalf("%+v, %d rows: derivative %d is %g, want %g", p.spec, len(p.rows.Y), i, got[i], want[i])
	}
	return true
}

func TestPosteriorMatchesReference(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		checked := 0
		for index := range 270 {
			maxRows := 400
			if index%10 == 0 {
				maxRows = 3 * blockRows
			}
			if checkPosterior(t, randomProblem(index, maxRows), 1e-5) {
				checked++
			}
		}
		if checked < 255 {
			t.Errorf("only %d problems were clear of kinks", checked)
		}
	})
}

func TestScaleStopsAtItsLimits(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for _, sigma := range []float64{likelihood.MinSigma, likelihood.MaxSigma} {
			p := newProblem(regression(3, Tanh, 5), 200, random.New(1, "limits"))
			p.weights[len(p.weights)-1] = math.Log(sigma) // so that rows fall on both sides
			if !checkPosterior(t, p, 1e-5) {
				t.Errorf("a row lies on the limit %g", sigma)
			}
		}
	})
}

func TestWithoutRowsThePosteriorIsThePrior(t *testing.T) {
	checkPosterior(t, newProblem(regression(3, SiLU, 5), 0, random.New(1, "empty")), 1e-12)
}

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	forEachKernel(t, func(t *testing.T) {
		p := newProblem(regression(3, SiLU, 7), 21*blockRows+5, random.New(1, "threads"))
		data := p.data()
		got, want := make([]float64, p.spec.Dim()), make([]float64, p.spec.Dim())
		wantValue := NewPosterior(p.spec, data, 1).LogDensity(p.weights, want)
		for _, threads := range []int{2, 8} {
			posterior := NewPosterior(p.spec, data, threads)
			for round := range 6 {
				switch round {
				case 2: // several waves, as a large network would have
					posterior.results = posterior.results[:5]
				case 4: // the caller then works alone
					posterior.Close()
				}
				if value := posterior.LogDensity(p.weights, got); value != wantValue || !slices.Equal(got, want) {
					t.Fatalf("%d threads, round %d: the bits differ from one thread's", threads, round)
				}
			}
			posterior.Close()
		}
	})
}

func TestThreadsThatJoinLaterAreUsedAndChangeNoBits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	p := newProblem(regression(3, SiLU, 7), 6*blockRows, random.New(1, "growing"))
	got, want := make([]float64, p.spec.Dim()), make([]float64, p.spec.Dim())
	offered := 1
	posterior := NewGrowingPosterior(p.spec, p.data(), func() int { return offered })
	defer posterior.Close()
	wantValue := posterior.LogDensity(p.weights, want)
	for _, offered = range []int{2, 5, 8} {
		if value := posterior.LogDensity(p.weights, got); value != wantValue || !slices.Equal(got, want) {
			t.Fatalf("%d threads: the bits differ from one thread's", offered)
		}
		if members := posterior.team.helpers + 1; members != min(offered, 6) {
			t.Errorf("%d threads for six blocks make a team of %d", offered, members)
		}
	}
}

func TestNonFiniteWeightsGiveNonFiniteResults(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for index := range 9 {
			p := randomProblem(index, 30)
			data, gradient := p.data(), make([]float64, p.spec.Dim())
			posterior, evaluator := NewPosterior(p.spec, data, 1), NewEvaluator(p.spec)
			want := posterior.LogDensity(p.weights, gradient)
			for _, bad := range []float64{math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), -1e300} {
				weights := slices.Clone(p.weights)
				weights[0] = bad
				if isFinite(posterior.LogDensity(weights, gradient)) || isFinite(posterior.LogDensity(weights, nil)) ||
					isFinite(evaluator.LogDensities(convert[float32](weights), data, nil)) {
					t.Errorf("%+v: a weight of %g gave a finite result", p.spec, bad)
				}
			}
			posterior.LogDensity(slices.Repeat([]float64{1e38}, len(gradient)), gradient) // overflows inside
			if got := posterior.LogDensity(p.weights, gradient); got != want {
				t.Errorf("%+v: after an overflow the log density is %g, want %g", p.spec, got, want)
			}
		}
	})
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		p := newProblem(regression(3, SiLU, 5), 2*blockRows+1, random.New(1, "allocations"))
		data, gradient, out := p.data(), make([]float64, p.spec.Dim()), make([]float32, 2*len(p.rows.Y))
		alone, shared := NewPosterior(p.spec, data, 1), NewPosterior(p.spec, data, 2)
		defer shared.Close()
		trainer, evaluator := NewTrainer(p.spec, data, p.weights), NewEvaluator(p.spec)
		weights := trainer.Weights()
		for name, call := range map[string]func(){
			"gradient":        func() { alone.LogDensity(p.weights, gradient) },
			"shared gradient": func() { shared.LogDensity(p.weights, gradient) },
			"epoch":           func() { trainer.Epoch(Step{Batch: 100, Dropout: 0.1}) },
			"heads":           func() { evaluator.Heads(weights, data, out) },
			"log densities":   func() { evaluator.LogDensities(weights, data, out) },
		} {
			if count := testing.AllocsPerRun(10, call); count != 0 {
				t.Errorf("%s allocates %g times", name, count)
			}
		}
	})
}

// Far from the mode the gradient is large, so rounding the weights matters most. Near it the
// scale is small, so rounding the predictions does.
func TestAMillionRowsAreAccurateEnoughToAccept(t *testing.T) {
	if testing.Short() {
		t.Skip("the float64 reference is slow")
	}
	for activation, trained := range map[Activation]bool{ReLU: false, SiLU: true} {
		rng := random.New(1, "million")
		spec := regression(3, activation, 8)
		if !trained {
			spec.Noise = 0.2
		}
		p := newProblem(spec, 1_000_000, rng)
		data, a := p.data(), p.weights
		if trained {
			trainer := NewTrainer(p.spec, data, p.weights)
			trainer.Epoch(Step{Batch: 256, RateFrom: 0.03, Clip: 1})
			a = convert[float64](trainer.Weights())
		}
		b := slices.Clone(a)
		for i := range a {
			a[i] += 1e-3 * rng.NormFloat64()
			b[i] += 1e-3 * rng.NormFloat64()
		}
		want := newReference(p.spec, a).logDensity(p.rows, nil) - newReference(p.spec, b).logDensity(p.rows, nil)
		forEachKernel(t, func(t *testing.T) {
			posterior, gradient := NewPosterior(p.spec, data, 1), make([]float64, len(a))
			value := posterior.LogDensity(a, gradient)
			got := value - posterior.LogDensity(b, gradient)
			t.Logf("%s: at %.2g, a difference of %.1f is off by %.1e", activation, value, want, got-want)
			if !within(got-want, -0.05, 0.05) {
				t.Error("that is more than 0.05")
			}
		})
	}
}

func TestMovesTooSmallForFloat32StillChangeTheDensity(t *testing.T) {
	p := newProblem(regression(3, SiLU, 5), 2000, random.New(1, "rounding"))
	a := convert[float64](convert[float32](p.weights))
	b := slices.Clone(a)
	for i := range b {
		b[i] *= 1 + 1e-8
	}
	want := newReference(p.spec, b).logDensity(p.rows, nil) - newReference(p.spec, a).logDensity(p.rows, nil)
	posterior, gradient := NewPosterior(p.spec, p.data(), 1), make([]float64, len(a))
	if got := posterior.LogDensity(b, gradient) - posterior.LogDensity(a, gradient); !within(got/want, 0.999, 1.001) {
		t.Errorf("the density moved by %g, want %g", got, want)
	}
}
