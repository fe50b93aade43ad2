// Package predictive turns the outputs of many networks for one row into a predictive
// distribution: its moments, quantiles, density and scores, all in the target's units.
//
// A row's heads are laid out as heads[head*draws+draw]. For regression they start with a location and a
// scale on the network's scale; for classification, they are the log probability of each class.
// A number that is undefined is NaN, and any other is finite.
package predictive

import (
	"math"
	"math/rand/v2"
)

// Mixture describes how the draws' heads make up a predictive distribution.
type Mixture struct {
	Classes int       // 0 for regression
	DF      float64   // degrees of freedom of Student-t noise, above 2; 0 for Gaussian noise
	Target  Target    // unused for classification
	Weights []float64 // one for each draw, summing to 1
	// FirstIsRarer says which of two classes is scored as the rare one.
	FirstIsRarer bool
	// Grid, if it has a step, holds the values that the target can take.
	Grid Grid
	// Discrete says that every value has a probability, and none a density.
	Discrete bool
	// NewDistribution, if it is set, takes the place of Gaussian or Student-t noise.
	NewDistribution func() Distribution
	// Possible, if it is set, reports whether the distribution can produce a value.
	Possible func(y float64) bool
}

// Outside reports whether a regression cannot produce y.
func (m Mixture) Outside(y float64) bool {
	return m.Classes == 0 && (m.Target.Check(y) != nil || m.Possible != nil && !m.Possible(y))
}

// EqualWeights returns the weights of n draws that count the same.
func EqualWeights(n int) []float64 {
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = 1 / float64(n)
	}
	return weights
}

// HasMoments is false for Student-t noise on a log scale, whose mean and variance are infinite.
func (m Mixture) HasMoments() bool { return m.DF == 0 || m.Target.Transform == "" }

// NoiseVariance is the variance of the noise at scale 1.
func (m Mixture) NoiseVariance() float64 {
	if m.DF == 0 {
		return 1
	}
	return m.DF / (m.DF - 2)
}

// DrawProbability is the probability that one draw gives to a class.
func (m Mixture) DrawProbability(heads []float32, draw, class int) float64 {
	return math.Exp(logProbability(heads[class*len(m.Weights)+draw]))
}

// SimulateClass draws a class from one draw's probabilities.
func (m Mixture) SimulateClass(heads []float32, draw int, rng *rand.Rand) int {
	u := rng.Float64()
	for class := range m.Classes - 1 {
		if u -= m.DrawProbability(heads, draw, class); u < 0 {
			return class
		}
	}
	return m.Classes - 1
}

// Rarer is the index of the rarer of two classes.
func (m Mixture) Rarer() int {
	if m.FirstIsRarer {
		return 0
	}
	return 1
}
