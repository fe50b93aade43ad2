package mcmc

import (
	"math"
	"math/rand/v2"

	"github.com/warmchain/warmchain/internal/base/random"
)

// Step sizes, lengths and scales stay within these bounds, so that no target, however flat or
// steep, makes their products or sixth powers overflow.
const smallest, largest = 1e-40, 1e40

func bounded(x float64) float64 { return min(max(x, smallest), largest) }

func finite(x float64) bool { return x-x == 0 }

// point is a position with what the target said about it.
type point struct {
	position   []float64
	gradient   []float64 // nil for a sampler that needs none
	logDensity float64
}

func newPoint(dim int) point {
	return point{position: make([]float64, dim), gradient: make([]float64, dim)}
}

func (p *point) copyFrom(q *point) {
	copy(p.position, q.position)
	copy(p.gradient, q.gradient)
	p.logDensity = q.logDensity
}

// system is the state that all samplers have. They all move in the coordinates θ/s, with s the
// scale: a kick follows s⊙g and a drift s⊙p. That equals an inverse mass of s², and leaves
// momenta standard normal.
type system struct {
	target      Target
	batched     bool // whether the sampler takes a batch of a MinibatchTarget
	seed        uint64
	current     point
	scale       []float64
	stepSize    float64
	iteration   int
	warming     bool // whether warm-up is still going on
	evaluations int  // calls of the target that no Stats has reported yet

	source rand.PCG
	rng    *rand.Rand
}

func (s *system) dim() int { return len(s.scale) }

func (s *system) reseed(purpose string) {
	random.Reseed(&s.source, random.Key(s.seed, purpose, s.iteration))
}

func (s *system) evaluate(p *point) {
	if target, ok := s.target.(MinibatchTarget); ok && s.batched {
		target.SelectBatch(s.seed, s.iteration)
	}
	p.logDensity = s.target.LogDensity(p.position, p.gradient)
	s.evaluations++
}

// moveTo makes p the current point, and leaves the old one's buffers in p.
func (s *system) moveTo(p *point) { s.current, *p = *p, s.current }

// acceptance is min(1, e^logRatio), or 0 for a ratio that is not finite.
func acceptance(logRatio float64) float64 {
	if !finite(logRatio) {
		return 0
	}
	return math.Exp(min(logRatio, 0))
}

// acceptOrReject is the Metropolis–Hastings step, for a proposal that raises the energy by rise.
func (s *system) acceptOrReject(proposal *point, energy, rise float64) Stats {
	if !finite(rise) {
		return Stats{Energy: energy, NonFinite: true}
	}
	stats := Stats{Energy: energy, EnergyError: rise, Accept: acceptance(-rise)}
	if s.rng.Float64() < stats.Accept {
		s.moveTo(proposal)
		stats.Moved = true
		stats.Energy += rise
	}
	return stats
}

// searchStepSize doubles or halves the step size until it is the largest that safe allows
// (after Hoffman and Gelman 2014, Algorithm 4).
func (s *system) searchStepSize(safe func(*system, float64) bool) {
	if safe(s, s.stepSize) {
		for 2*s.stepSize < largest && safe(s, 2*s.stepSize) {
			s.stepSize *= 2
		}
		return
	}
	for s.stepSize/2 > smallest {
		if s.stepSize /= 2; safe(s, s.stepSize) {
			return
		}
	}
}
