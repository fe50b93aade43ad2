package mcmc

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func checkFinite(t *testing.T, chain *Chain, s Stats) {
	t.Helper()
	for _, x := range append([]float64{s.LogDensity, s.Energy, s.EnergyError, s.Accept, s.StepSize}, chain.Position()...) {
		if !finite(x) {
			t.Fatalf("iteration %d: %+v at %v", chain.Iteration(), s, chain.Position())
		}
	}
}

// walled is a standard normal in two dimensions that breaks beyond radius 3.
func walled(t *testing.T, fault func(gradient []float64) float64) Target {
	return newDensity(2, func(position, gradient []float64) float64 {
		if floats.HasNaN(position) {
			t.Fatalf("the target was asked about %v", position)
		}
		logDensity := standardNormal(position, gradient)
		if logDensity < -4.5 {
			return logDensity + fault(gradient)
		}
		return logDensity
	})
}

func TestChainsRecoverFromValuesThatAreNotFinite(t *testing.T) {
	faults := map[string]func([]float64) float64{
		"NaN density":   func([]float64) float64 { return math.NaN() },
		"-Inf density":  func([]float64) float64 { return math.Inf(-1) },
		"+Inf density":  func([]float64) float64 { return math.Inf(1) },
		"NaN gradient":  func(gradient []float64) float64 { gradient[1] = math.NaN(); return 0 },
		"+Inf gradient": func(gradient []float64) float64 { gradient[0] = math.Inf(1); return 0 },
	}
	for _, sampler := range Samplers() {
		for name, fault := range faults {
			if sampler == Metropolis && strings.Contains(name, "gradient") {
				continue
			}
			t.Run(fmt.Sprint(sampler, "/", name), func(t *testing.T) {
				config := Config{Sampler: sampler, Warmup: 1000, StepSize: 50}
				checkRecovery(t, mustChain(t, walled(t, fault), []float64{0.5, 0.5}, config))
			})
		}
	}
}

func checkRecovery(t *testing.T, chain *Chain) {
	const draws = 20_000
	var stats Stats
	var failures int
	var squares float64
	for range chain.config.Warmup + draws {
		stats = chain.Step()
		checkFinite(t, chain, stats)
		radius := floats.Norm(chain.Position(), 2)
		if radius > 3 {
			t.Fatalf("a draw has radius %v", radius)
		}
		if stats.NonFinite {
			failures++
		}
		if !stats.Warmup {
			squares += radius * radius / draws
		}
	}
	want := 2 - 9/math.Expm1(4.5) // the mean of χ²₂ below 9
	if step := stats.StepSize * floats.Max(chain.system.scale); failures == 0 || step > 5 || step < 0.1 || math.Abs(squares/want-1) > 0.08 {
		t.Errorf("%d failures, step %.3g, mean r² %.3f, want %.3f", failures, step, squares, want)
	}
}

func TestHopelessTargetsKeepAFiniteStateThatCanBeSaved(t *testing.T) {
	targets := map[string]func(position, gradient []float64) float64{
		"flat":  func(_, _ []float64) float64 { return 0 },
		"slope": func(position, gradient []float64) float64 { gradient[0] = 1; return position[0] },
		"a single point": func(position, _ []float64) float64 {
			if slices.Equal(position, []float64{0, 0}) {
				return 0
			}
			return math.NaN()
		},
		"steep": func(position, gradient []float64) float64 {
			defer floats.Scale(1e200, gradient)
			return 1e200 * standardNormal(position, gradient)
		},
	}
	for _, sampler := range Samplers() {
		for name, f := range targets {
			t.Run(fmt.Sprint(sampler, "/", name), func(t *testing.T) {
				chain := mustChain(t, newDensity(2, f), []float64{0, 0}, Config{Sampler: sampler, Warmup: 500, MaxDepth: 4})
				for range 600 {
					checkFinite(t, chain, chain.Step())
					chain = restored(t, chain)
				}
			})
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	normal, origin := newDensity(2, standardNormal), []float64{0, 0}
	for want, c := range map[string]struct {
		target Target
		start  []float64
		config Config
	}{
		`unknown sampler "gibbs"`:            {normal, origin, Config{Sampler: "gibbs"}},
		`unknown preconditioner "dense"`:     {normal, origin, Config{Preconditioner: "dense"}},
		"metropolis has no gradient":         {normal, origin, Config{Sampler: Metropolis, Preconditioner: PreconditionGradient}},
		"Warmup is -1":                       {normal, origin, Config{Warmup: -1}},
		"StepSize is NaN":                    {normal, origin, Config{StepSize: math.NaN()}},
		"EnergyVariance is -1":               {normal, origin, Config{EnergyVariance: -1}},
		"TargetAccept is 1":                  {normal, origin, Config{TargetAccept: 1}},
		"MaxDepth is 64":                     {normal, origin, Config{MaxDepth: 64}},
		"has 0 dimensions":                   {newDensity(0, standardNormal), nil, Config{}},
		"mclmc needs at least 2 dimensions":  {newDensity(1, standardNormal), []float64{0}, Config{Sampler: MCLMC}},
		"the start has 1 coordinates":        {normal, []float64{0}, Config{}},
		"coordinate 1 of the start is +Inf":  {normal, []float64{0, math.Inf(1)}, Config{}},
		"log density at the start is NaN":    {walled(t, func([]float64) float64 { return math.NaN() }), []float64{4, 0}, Config{}},
		"1 of the gradient at the start is ": {walled(t, func(g []float64) float64 { g[1] = math.NaN(); return 0 }), []float64{4, 0}, Config{}},
	} {
		if _, err := NewChain(c.target, c.start, c.config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
