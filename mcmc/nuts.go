package mcmc

import (
	"math"
	"math/rand/v2"
)

var nutsAlgorithm = algorithm{
	name: NUTS,
	Traits: Traits{
		Gradient: true, Adjusted: true, Trajectory: true, Tree: true, Preconditioner: PreconditionVariance,
		Cost: 32, HardCost: 1023, // a network's trajectories nearly always reach the deepest tree
		UsefulSteps: 100, FewestSteps: 200,
	},
	targetAccept: 0.8,
	newKernel:    func(config Config, dim int) kernel { return newNUTS(config, dim) },
}

// nuts is the multinomial no-U-turn sampler (Hoffman and Gelman 2014; Betancourt 2017, appendix A).
type nuts struct {
	dualAverage
	ends   [2]particle // the backward and the forward end of the trajectory
	whole  span        // the trajectory so far
	added  span        // the subtree being built
	halves []span      // by depth, the second half of the subtree being built; one for each doubling
	choice choice      // the proposal from the subtree being built
	// replace decides whether a later point takes the place of the one chosen so far.
	replace func(rng *rand.Rand, probability float64) bool

	// Totals for the current iteration.
	startEnergy float64
	steps       int
	stats       Stats
}

// span holds what the U-turn test needs of consecutive points: the momenta at both ends, in the
// order of integration, and the sum of all momenta.
type span struct{ first, last, sum []float64 }

// choice is a point drawn from a subtree in proportion to e^-energy.
type choice struct {
	point
	energy    float64
	logWeight float64 // of the whole subtree, relative to the starting point
}

func newNUTS(config Config, dim int) *nuts {
	newSpan := func() span { return span{make([]float64, dim), make([]float64, dim), make([]float64, dim)} }
	k := &nuts{
		dualAverage: dualAverage{targetAccept: config.TargetAccept},
		ends:        [2]particle{newParticle(dim), newParticle(dim)},
		whole:       newSpan(),
		added:       newSpan(),
		choice:      choice{point: newPoint(dim)},
		replace:     func(rng *rand.Rand, probability float64) bool { return rng.Float64() < probability },
	}
	for range config.MaxDepth {
		k.halves = append(k.halves, newSpan())
	}
	return k
}

func (k *nuts) safe(s *system, stepSize float64) bool { return k.ends[0].safeLeapfrog(s, stepSize) }

func (k *nuts) transition(s *system) Stats {
	k.startEnergy = k.ends[0].launch(s)
	k.ends[1].copyFrom(&s.current)
	copy(k.ends[1].momentum, k.ends[0].momentum)
	k.whole.startAt(k.ends[0].momentum)
	k.steps, k.stats = 0, Stats{Energy: k.startEnergy}

	logWeight, lastSide := 0.0, 0
	for depth := range k.halves {
		side := s.rng.IntN(2)
		k.choice.logWeight = math.Inf(-1)
		if !k.build(s, &k.ends[side], float64(2*side-1)*s.stepSize, depth, &k.added) {
			break
		}
		k.stats.TreeDepth++
		// Favouring the new subtree moves further, and keeps the target (Betancourt 2017, A.3.2).
		if k.replace(s.rng, math.Exp(k.choice.logWeight-logWeight)) {
			s.moveTo(&k.choice.point)
			k.stats.Energy, k.stats.Moved = k.choice.energy, true
		}
		logWeight = logAddExp(logWeight, k.choice.logWeight)
		if side != lastSide {
			k.whole.first, k.whole.last, lastSide = k.whole.last, k.whole.first, side
		}
		if !k.whole.join(&k.added) {
			break
		}
	}
	k.stats.Accept /= float64(k.steps)
	k.stats.EnergyError = k.stats.Energy - k.startEnergy
	return k.stats
}

// build moves end by 2^depth steps and describes them in out. It reports false, and stops early,
// if they diverge or turn back on themselves.
func (k *nuts) build(s *system, end *particle, stepSize float64, depth int, out *span) bool {
	if depth == 0 {
		return k.leaf(s, end, stepSize, out)
	}
	second := &k.halves[depth]
	return k.build(s, end, stepSize, depth-1, out) && k.build(s, end, stepSize, depth-1, second) && out.join(second)
}

func (k *nuts) leaf(s *system, end *particle, stepSize float64, out *span) bool {
	energy := end.leapfrog(s, stepSize)
	rise := energy - k.startEnergy
	k.steps++
	if diverged(rise) {
		k.stats.Divergent, k.stats.NonFinite = true, !finite(rise)
		return false
	}
	k.stats.Accept += acceptance(-rise)
	// Reservoir sampling gives each leaf the same chance as choosing between halves at every join,
	// and copies only about log n of n points.
	k.choice.logWeight = logAddExp(k.choice.logWeight, -rise)
	if k.replace(s.rng, math.Exp(-rise-k.choice.logWeight)) {
		k.choice.copyFrom(&end.point)
		k.choice.energy = energy
	}
	out.startAt(end.momentum)
	return true
}

func (a *span) startAt(momentum []float64) {
	copy(a.first, momentum)
	copy(a.last, momentum)
	copy(a.sum, momentum)
}

// join extends a by b, which follows it and is used up, and reports whether there is no U-turn.
// It tests the whole, and each part with the nearest point of the other: without those two, a
// trajectory on a normal target can go round many times unnoticed.
func (a *span) join(b *span) bool {
	n := len(a.sum)
	aFirst, aLast, aSum := a.first[:n], a.last[:n], a.sum
	bFirst, bLast, bSum := b.first[:n], b.last[:n], b.sum[:n]
	var whole1, whole2, early1, early2, late1, late2 float64
	for i := range aSum {
		whole, early, late := aSum[i]+bSum[i], aSum[i]+bFirst[i], bSum[i]+aLast[i]
		aSum[i] = whole
		whole1 += aFirst[i] * whole
		whole2 += bLast[i] * whole
		early1 += aFirst[i] * early
		early2 += bFirst[i] * early
		late1 += aLast[i] * late
		late2 += bLast[i] * late
	}
	a.last, b.last = b.last, a.last
	return whole1 > 0 && whole2 > 0 && early1 > 0 && early2 > 0 && late1 > 0 && late2 > 0
}

// logAddExp is ln(e^a + e^b), for a finite b.
func logAddExp(a, b float64) float64 { return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b))) }
