package predictive

import (
	"cmp"
	"math"
	"slices"
)

// exactRanks is the most distinct scores that a Ranking holds. Beyond it, neighbours are joined.
const exactRanks = 1 << 17

// Ranking orders weighted rows by a score, in bounded memory. Its zero value has no rows.
type Ranking struct{ ranks []Rank }

// Rank holds the weights of the rows with one score: those that are of the class in question, and the others.
type Rank struct{ Score, Hits, Misses float64 }

// Add takes one row.
func (r *Ranking) Add(score, weight float64, hit bool) {
	if hit {
		r.add(Rank{score, weight, 0})
	} else {
		r.add(Rank{score, 0, weight})
	}
}

func (r *Ranking) add(ranks ...Rank) {
	if r.ranks = append(r.ranks, ranks...); len(r.ranks) <= exactRanks {
		return
	}
	var total float64
	for _, rank := range r.Ranks() {
		total += rank.Hits + rank.Misses
	}
	// A joined rank has a small share of the weight above it, since average precision rests on the top rows.
	var above float64
	r.join(func(last, next Rank) bool {
		above += next.Hits + next.Misses
		return last.Hits+last.Misses+next.Hits+next.Misses <= math.Sqrt(above*total)*8/exactRanks
	})
}

// Ranks has each score once, from the highest down.
func (r *Ranking) Ranks() []Rank {
	slices.SortStableFunc(r.ranks, func(a, b Rank) int { return cmp.Compare(b.Score, a.Score) })
	r.join(func(last, next Rank) bool { return last.Score == next.Score })
	return r.ranks
}

func (r *Ranking) join(together func(last, next Rank) bool) {
	joined := r.ranks[:min(len(r.ranks), 1)]
	for _, next := range r.ranks[len(joined):] {
		last := &joined[len(joined)-1]
		if !together(*last, next) {
			joined = append(joined, next)
			continue
		}
		last.Hits, last.Misses = last.Hits+next.Hits, last.Misses+next.Misses
		last.Score += (next.Score - last.Score) * (next.Hits + next.Misses) / (last.Hits + last.Misses)
	}
	r.ranks = joined
}

// Areas returns the area under the ROC curve, in which a tie counts half; the precision at each hit, averaged; and
// the share of hits. The first needs both a hit and a miss, and the second a hit, or it is NaN.
func (r *Ranking) Areas() (auc, averagePrecision, baseRate float64) {
	var hits, misses float64
	for _, rank := range r.Ranks() {
		auc += rank.Misses * (hits + rank.Hits/2)
		hits, misses = hits+rank.Hits, misses+rank.Misses
		averagePrecision += rank.Hits * hits / (hits + misses)
	}
	return auc / (hits * misses), averagePrecision / hits, hits / (hits + misses)
}
