package dataset

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A leak in real data has a few exceptions. These say how many a column may have.
const (
	leakErrors      = 0.1   // of those of always guessing the commoner answer, for a question with two
	leakErrorsMany  = 0.05  // and with more classes
	leakLeastErrors = 20    // of that guess: with fewer, chance could do as well
	leakCorrelation = 0.999 // of the ranks, for a numeric target
	leakBin         = 5     // rows in a range of a column of measurements, at least
)

func tally(pairs []pair) map[float64]int {
	counts := map[float64]int{}
	for _, p := range pairs {
		counts[p.y]++
	}
	return counts
}

// gapsDecide knows a column that is missing just where the target has one value, or just where it has not.
func gapsDecide(gaps, present []pair) bool {
	if min(len(gaps), len(present)) < leakLeastErrors {
		return false
	}
	inGaps, inPresent := tally(gaps), tally(present)
	decides := func(own, other map[float64]int, size int) bool {
		for y, hits := range own {
			total := hits + other[y]
			guessing := min(total, len(gaps)+len(present)-total)
			if guessing >= leakLeastErrors && float64(size-hits+other[y]) <= leakErrors*float64(guessing) {
				return true
			}
		}
		return false
	}
	return decides(inGaps, inPresent, len(gaps)) || decides(inPresent, inGaps, len(present))
}

// nearlyClassifies gives each row the commonest class of the other rows in its level or range, and counts the errors.
// The pairs are sorted. Ranges must come in a few runs of one class, since copied rows would make any column look right.
func nearlyClassifies(pairs []pair, classes int, ordered bool) bool {
	_, most, _ := commonest(pairs)
	guessing := len(pairs) - most
	errors, runs, last := 0, 0, -1.0
	for rest := pairs; len(rest) > 0; {
		n := 1
		for n < len(rest) && (cmp.Compare(rest[n].x, rest[n-1].x) == 0 || ordered && n < leakBin) {
			n++
		}
		class, most, next := commonest(rest[:n])
		if errors += n; most-1 > next {
			errors -= most
		}
		if class != last {
			runs, last = runs+1, class
		}
		rest = rest[n:]
	}
	allowed := leakErrors
	if classes > 2 {
		allowed = leakErrorsMany
	}
	return guessing >= leakLeastErrors && float64(errors) <= allowed*float64(guessing) && (!ordered || runs <= 3*classes)
}

// commonest returns the commonest target, its count, and that of the next.
func commonest(pairs []pair) (y float64, most, next int) {
	for value, n := range tally(pairs) {
		if n > most || n == most && value < y {
			y, most, next = value, n, most
		} else {
			next = max(next, n)
		}
	}
	return y, most, next
}

// nearlyOrders knows a copy of the target on any scale, rounded or with a little noise, by Spearman's correlation.
func nearlyOrders(pairs []pair) bool {
	if _, most, _ := commonest(pairs); len(pairs)-most < leakLeastErrors {
		return false
	}
	x, y := make([]float64, len(pairs)), make([]float64, len(pairs))
	for i, p := range pairs {
		x[i], y[i] = p.x, p.y
	}
	correlation := stat.Correlation(midRanks(x), midRanks(y), nil)
	return max(correlation, -correlation) >= leakCorrelation
}

func midRanks(values []float64) []float64 {
	sorted, ranks := slices.Sorted(slices.Values(values)), map[float64]float64{}
	for from, to := 0, 0; from < len(sorted); from = to {
		for to < len(sorted) && sorted[to] == sorted[from] {
			to++
		}
		ranks[sorted[from]] = float64(from+to) / 2
	}
	ranked := make([]float64, len(values))
	for i, value := range values {
		ranked[i] = ranks[value]
	}
	return ranked
}
