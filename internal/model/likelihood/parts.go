package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/warmchain/warmchain/internal/model/formula"
)

// This file has the pieces that several forms share.

// The squared coefficient of variation that dispersion adds lies between about these limits.
const leastDispersion, mostDispersion = 1e-4, 20

// meanAndDispersion are the outputs of a family with a log link. The Poisson has only the first.
var meanAndDispersion = []Output{{Name: "log_mean"}, {Name: "log_dispersion", Shape: true}}

// bounded keeps a location, on the Link's scale, near the range of the training targets.
func (s Settings) bounded(location expr) expr {
	if s.Link.Transform == "" {
		return location.Bound(s.Low-s.Reach, s.High+s.Reach, (s.High-s.Low)/2)
	}
	return location.Bound(s.Low-s.Reach, s.High+s.Reach, s.Margin/s.Link.Scale)
}

// logMean is the log of the mean over e^Link.Centre.
func (s Settings) logMean(output, offset expr) expr {
	return s.bounded(output).Times(s.Link.Scale).Add(offset)
}

func (s Settings) dispersion(output expr) expr {
	return output.Plus(math.Log(s.Dispersion)).Bound(math.Log(leastDispersion), math.Log(mostDispersion), 1).Exp()
}

// roundingVariance is the least squared coefficient of variation that an amount recorded to the Resolution can show.
func (s Settings) roundingVariance(logMean expr) expr {
	if s.Resolution == 0 {
		return formula.Constant(0)
	}
	if s.Monotone {
		logMean = formula.Constant(0)
	}
	squaredHalfSteps := logMean.Plus(s.Link.Centre-math.Log(s.Resolution/2)).Clamp(-20, 20).Times(2).Exp()
	return formula.Constant(1).Div(squaredHalfSteps.Plus(1))
}

func each(xs []expr, f func(expr) expr) []expr {
	results := make([]expr, len(xs))
	for i, x := range xs {
		results[i] = f(x)
	}
	return results
}

// dot stops at the end of b.
func dot(a, b []expr) expr {
	sum := formula.Constant(0)
	for i, x := range b {
		sum = sum.Add(a[i].Mul(x))
	}
	return sum
}

// pooled is the law of total variance. Parts beyond the end of variances have none.
func pooled(chances, means, variances []expr) (mean, variance expr) {
	mean = dot(chances, means)
	between := dot(chances, each(means, func(m expr) expr { return m.Sub(mean).Square() }))
	return mean, between.Add(dot(chances, variances))
}

// choose draws an index, given the log of each one's probability.
func choose(logChances []float64, rng *rand.Rand) int {
	u := rng.Float64()
	for i, logChance := range logChances {
		if u -= math.Exp(logChance); u < 0 {
			return i
		}
	}
	return 0
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}
