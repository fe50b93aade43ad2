// Package diag says how far a run can be trusted: R-hat, effective sample sizes and Monte Carlo error
// (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021), calibration, and one verdict drawn from them.
package diag

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// minDraws is the shortest chain whose halves each have a variance.
const minDraws = 4

// RHat is the split, rank-normalised R-hat: the larger of its bulk and folded forms. One chain is enough.
//
// Like the other estimators, it cuts chains to the length of the shortest, and returns NaN if they
// have fewer than four draws, hold a value that is not finite, or include one that never moves.
func RHat(chains [][]float64) float64 {
	chains, ok := usable(chains)
	if !ok {
		return math.NaN()
	}
	halves := split(chains)
	centre := median(slices.Concat(halves...))
	folded := apply(halves, func(x float64) float64 { return math.Abs(x - centre) })
	bulk, tail := scaleReduction(normalScores(halves)), scaleReduction(normalScores(folded))
	if math.IsNaN(tail) { // two values, equally far from the median
		return bulk
	}
	return max(bulk, tail)
}

// BulkESS is the effective sample size of the rank-normalised draws.
func BulkESS(chains [][]float64) float64 {
	chains, ok := usable(chains)
	if !ok {
		return math.NaN()
	}
	return effectiveSize(normalScores(split(chains)))
}

// TailESS is the smaller of the effective sample sizes of the 5% and 95% quantiles.
func TailESS(chains [][]float64) float64 {
	chains, ok := usable(chains)
	if !ok {
		return math.NaN()
	}
	pooled, least := slices.Concat(chains...), math.NaN()
	for _, level := range []float64{0.05, 0.95} {
		cut := quantile(pooled, level)
		size := effectiveSize(apply(split(chains), func(x float64) float64 { return indicator(x <= cut) }))
		if math.IsNaN(least) || size < least { // ties can leave one tail without an estimate
			least = size
		}
	}
	return least
}

// MCSE is the Monte Carlo standard error of the mean of all the draws.
func MCSE(chains [][]float64) float64 {
	chains, ok := usable(chains)
	if !ok {
		return math.NaN()
	}
	return stat.StdDev(slices.Concat(chains...), nil) / math.Sqrt(effectiveSize(split(chains)))
}

// EBFMI is the estimated Bayesian fraction of missing information of one chain's energies (Betancourt 2016).
func EBFMI(energy []float64) float64 {
	if _, ok := usable([][]float64{energy}); !ok {
		return math.NaN()
	}
	var jumps float64
	for i := 1; i < len(energy); i++ {
		jumps += square(energy[i] - energy[i-1])
	}
	return jumps / float64(len(energy)-1) / stat.Variance(energy, nil)
}

// usable cuts the chains to one length and reports whether the estimators are defined on them.
func usable(chains [][]float64) ([][]float64, bool) {
	if len(chains) == 0 {
		return nil, false
	}
	draws := len(chains[0])
	for _, chain := range chains {
		draws = min(draws, len(chain))
	}
	cut := make([][]float64, len(chains))
	for c, chain := range chains {
		cut[c] = chain[:draws]
		if draws < minDraws || !allFinite(cut[c]) || slices.Min(cut[c]) == slices.Max(cut[c]) {
			return nil, false
		}
	}
	return cut, true
}

// split halves every chain, leaving out the middle draw of an odd number.
func split(chains [][]float64) [][]float64 {
	halves := make([][]float64, 0, 2*len(chains))
	for _, chain := range chains {
		half := len(chain) / 2
		halves = append(halves, chain[:half], chain[len(chain)-half:])
	}
	return halves
}

func apply(chains [][]float64, f func(float64) float64) [][]float64 {
	out := make([][]float64, len(chains))
	for c, chain := range chains {
		out[c] = collect(chain, f)
	}
	return out
}

// normalScores replaces each draw by the normal quantile of its pooled rank (Equation 14). Ties share a rank.
func normalScores(chains [][]float64) [][]float64 {
	pooled := slices.Concat(chains...)
	slices.Sort(pooled)
	return apply(chains, func(x float64) float64 {
		below, _ := slices.BinarySearch(pooled, x)
		upTo, _ := slices.BinarySearch(pooled, math.Nextafter(x, math.Inf(1)))
		rank := float64(below+1+upTo) / 2
		return math.Sqrt2 * math.Erfinv(2*(rank-0.375)/(float64(len(pooled))+0.25)-1)
	})
}

// variances returns the mean variance within chains, W, and the estimate of the marginal one (Equation 3).
func variances(chains [][]float64) (within, marginal float64) {
	means := make([]float64, len(chains))
	for c, chain := range chains {
		var variance float64
		means[c], variance = stat.MeanVariance(chain, nil)
		within += variance / float64(len(chains))
	}
	draws := float64(len(chains[0]))
	return within, within*(draws-1)/draws + stat.Variance(means, nil)
}

// scaleReduction is Equation 4.
func scaleReduction(chains [][]float64) float64 {
	within, marginal := variances(chains)
	if within < 1e-20 { // normal scores have variance near 1, so this is rounding
		return math.NaN()
	}
	return math.Sqrt(marginal / within)
}
