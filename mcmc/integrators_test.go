package mcmc

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/random"
)

func TestIsokineticStepMatchesTheReferenceValue(t *testing.T) {
	s := &mustChain(t, newDensity(3, standardNormal), []float64{1, 2, -1}, Config{Sampler: MCLMC}).system
	z := particle{point: s.current, momentum: []float64{0.6, 0, 0.8}}
	energyError := z.isokineticStep(s, minimalNorm, 0.5)
	if want := []float64{1.217166, 1.883105, -0.574068}; !floats.EqualApprox(z.position, want, 5e-7) {
		t.Errorf("position %v, want %v", z.position, want)
	}
	if math.Abs(energyError-0.00126150) > 5e-9 {
		t.Errorf("energy error %.8f, want 0.00126150", energyError)
	}
}

// integrators each take one step and return the change in energy.
var integrators = map[string]func(z *particle, s *system, stepSize float64) float64{
	"isokinetic": func(z *particle, s *system, stepSize float64) float64 {
		return z.isokineticStep(s, minimalNorm, stepSize)
	},
	"isokinetic, for long steps": func(z *particle, s *system, stepSize float64) float64 {
		return z.isokineticStep(s, longStepShare, stepSize)
	},
	"leapfrog": func(z *particle, s *system, stepSize float64) float64 {
		before := floats.Dot(z.momentum, z.momentum)/2 - z.logDensity
		return z.leapfrog(s, stepSize) - before
	},
}

// randomParticle has unit momentum, in a system with uneven scales and a target that is not normal.
func randomParticle(t *testing.T, trial int) (*particle, *system) {
	rng := random.New(1, "particle", trial)
	dim := 2 + rng.IntN(20)
	target := newDensity(dim, func(position, gradient []float64) float64 {
		logDensity, coupling := standardNormal(position, gradient), position[0]*position[1]
		gradient[0] += position[1] * math.Cos(coupling)
		gradient[1] += position[0] * math.Cos(coupling)
		return logDensity + math.Sin(coupling)
	})
	start := make([]float64, dim)
	for i := range start {
		start[i] = rng.NormFloat64()
	}
	s := &mustChain(t, target, start, Config{Seed: rng.Uint64()}).system
	for i := range s.scale {
		s.scale[i] = 0.2 + rng.Float64()
	}
	z := newParticle(dim)
	z.launch(s)
	floats.Scale(1/floats.Norm(z.momentum, 2), z.momentum)
	return &z, s
}

func TestIntegratorsAreReversible(t *testing.T) {
	for name, step := range integrators {
		for trial := range 100 {
			z, s := randomParticle(t, trial)
			momentum, energy := slices.Clone(z.momentum), 0.0
			for range 2 { // away, turn round, back, turn round
				from := slices.Clone(z.position)
				for range 10 {
					energy += step(z, s, 0.2)
				}
				if floats.Distance(z.position, from, 2) < 0.01 {
					t.Fatalf("%s, trial %d: the particle did not move", name, trial)
				}
				floats.Scale(-1, z.momentum)
			}
			if !floats.EqualApprox(z.position, s.current.position, 1e-9) ||
				!floats.EqualApprox(z.momentum, momentum, 1e-9) || math.Abs(energy) > 1e-9 {
				t.Fatalf("%s, trial %d: came back to %v from %v, energy %g", name, trial, z.position, s.current.position, energy)
			}
		}
	}
}

func TestEnergyErrorOfAStepIsOfThirdOrder(t *testing.T) {
	for name, step := range integrators {
		var errors [2]float64
		for i, stepSize := range []float64{0.02, 0.01} {
			for trial := range 50 {
				z, s := randomParticle(t, trial)
				errors[i] += math.Abs(step(z, s, stepSize))
			}
		}
		if ratio := errors[0] / errors[1]; !(math.Abs(ratio-8) < 0.5) {
			t.Errorf("%s: halving the step divides the error by %.2f, want 8", name, ratio)
		}
	}
}
