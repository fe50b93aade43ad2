package random

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Strata deal one standard normal value to each of some draws, one from each equally likely part of the distribution
// (McKay, Beckman and Conover 1979). A few draws then have the right mean and variance, and nearly the right quantiles.
type Strata struct{ scores []float64 }

// NewStrata is for so many draws. A single one gets zero.
func NewStrata(draws int) *Strata {
	scores := make([]float64, draws)
	for i := range scores {
		scores[i] = distuv.UnitNormal.Quantile((float64(i) + 0.5) / float64(draws))
	}
	if draws > 1 {
		floats.Scale(math.Sqrt(float64(draws))/floats.Norm(scores, 2), scores)
	}
	return &Strata{scores}
}

// Normal returns the values, in an order that the key alone decides.
func (s *Strata) Normal(key uint64) []float64 {
	var source rand.PCG
	Reseed(&source, key)
	values := slices.Clone(s.scores)
	rand.New(&source).Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}
