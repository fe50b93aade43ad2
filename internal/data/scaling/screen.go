package scaling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// A table with more than fewCurves numbers gets curves only for those that show an effect.
	// The others would cost most of a gradient, and give the network room to fit noise.
	fewCurves = 12
	// MostCurves bounds the cost however many do.
	MostCurves = 32
	// A sign is clear or faint by how many of the table's columns would give one as strong by chance (Bonferroni).
	clearSign, faintSign = 0.1, 2
	// mostPartners bounds the cost of looking for interactions in a very wide table.
	mostPartners = 64
	// idleGain shrinks a number that shows no effect. Its weights must then be that much larger to matter,
	// which costs a few nats of the learned prior: little beside a real effect, and more than noise can pay.
	idleGain = 0.1
	// Among manyIdle columns or more, those with no faint sign are left out, since so many would add up to a false effect
	// and slow the chains. All stay if the idle columns' trends together have less than the chance noiseLike.
	manyIdle, noiseLike = 20, 0.02
)

// A screening sorts a table's numbers. Those that it does not list showed something, but get no curve.
type screening struct {
	// curved showed an effect beside the others.
	curved Inputs
	// idle showed no clear effect or trend, on the outcome or its spread, and no clear interaction.
	idle Inputs
	// noise are the idle ones that can be left out.
	noise Inputs
	// fewestAlarms is the strongest sign among the columns that have no curve.
	fewestAlarms float64
}

// spare keeps whatever another screening, of some of the columns, found a use for.
func (s *screening) spare(screened func(Input) bool, other screening) {
	s.idle = slices.DeleteFunc(s.idle, func(in Input) bool { return screened(in) && !other.idle.use(in.Feature) })
	s.noise = slices.DeleteFunc(s.noise, func(in Input) bool { return screened(in) && !other.noise.use(in.Feature) })
	for _, curve := range other.curved {
		if len(s.curved) < MostCurves && !s.curved.use(curve.Feature) {
			s.curved = append(s.curved, curve)
		}
	}
}

func (inputs Inputs) use(feature int) bool {
	return slices.ContainsFunc(inputs, func(in Input) bool { return in.Feature == feature })
}

// A candidate is a column that has no curve yet.
type candidate struct {
	steps
	// alarms is the number of idle columns that would be expected to do as well in its best test.
	alarms                float64
	firstTrend, lastTrend chiSquare // on its own, and beside the columns that have a curve
}

func (s *candidate) note(tests int, statistics ...chiSquare) {
	for _, statistic := range statistics {
		s.alarms = min(s.alarms, float64(tests)*statistic.chance())
	}
}

// screen is the forward selection of an additive model of steps, one around each knot.
// The groups are 0/1 features, within which a number may act.
// explained says that something else is known to have an effect.
func screen(curves, groups Inputs, columns, residuals [][]float64, weight []float64, explained bool) (found screening) {
	var known []steps
	var waiting []*candidate
	for _, curve := range curves {
		waiting = append(waiting, &candidate{steps: newSteps(curve, columns[curve.Feature], weight), alarms: math.Inf(1)})
	}
	for len(known) < MostCurves && len(waiting) > 0 {
		best := strongest(waiting, residuals, len(known) == 0)
		if best < 0 {
			break
		}
		for _, residual := range residuals {
			waiting[best].remove(residual)
		}
		known, found.curved = append(known, waiting[best].steps), append(found.curved, waiting[best].curve)
		waiting = slices.Delete(waiting, best, best+1)
	}
	for _, group := range groups {
		known = append(known, newSteps(group, columns[group.Feature], weight))
	}
	all := slices.Clone(known)
	for _, s := range waiting {
		all = append(all, s.steps)
	}
	for _, at := range actingTogether(all, residuals, weight) {
		if at -= len(known); at >= 0 {
			if waiting[at].alarms = 0; len(found.curved) < MostCurves {
				found.curved = append(found.curved, waiting[at].curve)
			}
		}
	}
	noteSubtleEffects(waiting, known, residuals, weight)

	var first, last chiSquare
	found.fewestAlarms = math.Inf(1)
	for _, s := range waiting {
		if found.fewestAlarms = min(found.fewestAlarms, s.alarms); s.alarms >= clearSign {
			found.idle, first, last = append(found.idle, s.curve), first.plus(s.firstTrend), last.plus(s.lastTrend)
		}
		if s.alarms >= faintSign {
			found.noise = append(found.noise, s.curve)
		}
	}
	if len(found.idle) < manyIdle || len(found.curved) == 0 && !explained || min(first.chance(), last.chance()) < noiseLike {
		found.noise = nil
	}
	return found
}

// strongest tests each column, and returns the one with the largest effect, or −1 if that is not clear.
func strongest(waiting []*candidate, residuals [][]float64, first bool) int {
	effects, scores := make([]chiSquare, len(waiting)), make([]float64, len(waiting))
	for i, s := range waiting {
		effects[i], s.lastTrend = s.test(residuals)
		s.note(len(waiting), effects[i], s.lastTrend)
		if scores[i] = effects[i].standardized(); first {
			s.firstTrend = s.lastTrend
		}
	}
	if best := floats.MaxIdx(scores); float64(len(waiting))*effects[best].chance() < clearSign {
		return best
	}
	return -1
}

// noteSubtleEffects tests whether a column changes the residuals' size, or acts together with a known column or another candidate.
func noteSubtleEffects(waiting []*candidate, known []steps, residuals [][]float64, weight []float64) {
	sizes := make([][]float64, len(residuals))
	for r, residual := range residuals {
		for _, value := range residual {
			sizes[r] = append(sizes[r], math.Abs(value))
		}
		floats.AddConst(-stat.Mean(sizes[r], weight), sizes[r])
	}
	var others []steps
	for _, s := range waiting {
		others = append(others, s.steps)
	}
	for _, s := range waiting {
		effect, trend := s.test(sizes)
		s.note(2*len(waiting), effect, trend)
		for _, partners := range [][]steps{known, others} {
			partners = partners[:min(len(partners), mostPartners)]
			if len(partners) > 0 {
				s.note(len(waiting)*len(partners), s.strongestInteraction(partners, residuals))
			}
		}
	}
}
