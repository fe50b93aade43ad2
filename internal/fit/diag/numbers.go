package diag

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

func square(x float64) float64 { return x * x }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func notFinite(x float64) bool { return !finite(x) }

func allFinite(values []float64) bool { return !slices.ContainsFunc(values, notFinite) }

func collect[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// mean is NaN for no values.
func mean(values []float64) float64 { return stat.Mean(values, nil) }

// quantile interpolates between the finite values, as NumPy does. It is NaN if there are none.
func quantile(values []float64, level float64) float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), notFinite)
	if len(sorted) == 0 {
		return math.NaN()
	}
	slices.Sort(sorted)
	whole, part := math.Modf(level * float64(len(sorted)-1))
	low, high := sorted[int(whole)], sorted[min(int(whole)+1, len(sorted)-1)]
	if part == 0.5 { // the two middle values must be equally far from a median, or folding splits their tie
		return (low + high) / 2
	}
	return low + part*(high-low)
}

func median(values []float64) float64 { return quantile(values, 0.5) }
