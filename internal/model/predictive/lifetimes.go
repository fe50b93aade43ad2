package predictive

import (
	"cmp"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/outcome"
)

// brierTimes are the points at which the Brier score is integrated.
const brierTimes = 16

// FollowUp says how long lifetimes were watched. Its zero value is for any other target.
type FollowUp struct {
	// Longest is the most that a lifetime counts for in a mean or a total: past it, no row can check the model.
	Longest float64 `json:"longest"`
	// A tenth of the events came by Early, and a tenth after Late.
	Early float64 `json:"early"`
	Late  float64 `json:"late"`
}

// Lifetimes reports whether the target is a time that may have been cut short.
func (f FollowUp) Lifetimes() bool { return f.Longest > 0 }

// Counted is what an outcome adds to a mean or a total.
func (f FollowUp) Counted(y float64) float64 {
	if f.Lifetimes() {
		return min(y, f.Longest)
	}
	return y
}

func (f FollowUp) brierTime(i int) float64 {
	return f.Early + (f.Late-f.Early)*float64(i)/(brierTimes-1)
}

// chances are those of lasting longer than each brierTime.
type chances [brierTimes]float32

// lifetimes are scored rows. Both scores weigh each row by the others, so none can be summed away.
type lifetimes struct {
	outcome.Outcomes
	means   []float64
	chances []chances
}

func (l *lifetimes) add(row *Scored, weight float64) {
	l.Append(outcome.Outcome{Y: row.Y, Weight: weight, Censored: row.Censored})
	l.means, l.chances = append(l.means, row.Mean), append(l.chances, *row.chances)
}

func (l *lifetimes) merge(other lifetimes) {
	for row := range other.Len() {
		l.Append(other.At(row))
	}
	l.means, l.chances = append(l.means, other.means...), append(l.chances, other.chances...)
}

func (l *lifetimes) score(f FollowUp, s *Scores) {
	s.Lifetimes, s.Concordance, s.Events = true, l.concordance(), 0
	for row := range l.Len() {
		s.Events += 1 - l.At(row).Censored
	}
	s.IntegratedBrier = l.brier(f, func(row, time int) float64 { return float64(l.chances[row][time]) })
}

// KaplanMeierBrier is the integrated Brier score of the best guess that reads no column: the scored lifetimes' own curve.
func (t *Tally) KaplanMeierBrier(m Mixture) float64 {
	curve := t.lifetimes.KaplanMeier()
	return t.lifetimes.brier(m.FollowUp, func(_, time int) float64 { return curve.At(m.FollowUp.brierTime(time)).Survival })
}

// brier weighs each row whose state is known by the inverse of the chance of that (Graf et al. 1999).
// It stops at the last time that some row outlasts.
func (l *lifetimes) brier(f FollowUp, chance func(row, time int) float64) float64 {
	watched, total := l.Watched(), l.TotalWeight()
	var scores []float64
	for i := 0; i < brierTimes && l.Len() > 0 && f.brierTime(i) < watched[len(watched)-1].Time; i++ {
		time, sum := f.brierTime(i), 0.0
		still := watched.At(time).Survival
		for row := range l.Len() {
			switch o, p := l.At(row), chance(row, i); {
			case o.Y > time:
				sum += o.Weight * (1 - p) * (1 - p) / still
			case o.Censored == 0: // and it came before any censoring at the same time
				sum += o.Weight * p * p / watched.At(math.Nextafter(o.Y, math.Inf(-1))).Survival
			}
		}
		scores = append(scores, sum/total)
	}
	if len(scores) < 2 {
		return append(scores, math.NaN())[0]
	}
	area := 0.0
	for i := 1; i < len(scores); i++ {
		area += (scores[i-1] + scores[i]) / 2
	}
	return defined(area / float64(len(scores)-1))
}

// concordance is Harrell's C: of the pairs in which one row is known to end first, the share in which it has the lower mean.
func (l *lifetimes) concordance() float64 {
	ranks := slices.Compact(slices.Sorted(slices.Values(l.means)))
	order := make([]int, l.Len())
	for row := range order {
		order[row] = row
	}
	later := func(a, b int) int {
		return cmp.Or(cmp.Compare(l.Y[b], l.Y[a]), cmp.Compare(l.At(b).Censored, l.At(a).Censored))
	}
	slices.SortStableFunc(order, later)
	outlasting := make(runningSums, len(ranks)+1)
	var right, pairs float64
	for len(order) > 0 {
		tied := 1
		for tied < len(order) && later(order[0], order[tied]) == 0 {
			tied++
		}
		for _, row := range order[:tied] {
			if o := l.At(row); o.Censored == 0 {
				rank, _ := slices.BinarySearch(ranks, l.means[row])
				all := outlasting.below(len(ranks))
				right, pairs = right+o.Weight*(all-(outlasting.below(rank)+outlasting.below(rank+1))/2), pairs+o.Weight*all
			}
		}
		for _, row := range order[:tied] {
			rank, _ := slices.BinarySearch(ranks, l.means[row])
			outlasting.add(rank, l.At(row).Weight)
		}
		order = order[tied:]
	}
	return defined(right / pairs)
}

// runningSums is a Fenwick tree.
type runningSums []float64

func (r runningSums) add(place int, value float64) {
	for i := place + 1; i < len(r); i += i & -i {
		r[i] += value
	}
}

func (r runningSums) below(place int) (sum float64) {
	for i := place; i > 0; i -= i & -i {
		sum += r[i]
	}
	return sum
}
