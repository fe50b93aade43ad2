// Package predictive turns the outputs of many networks for one row into a predictive
// distribution: its moments, quantiles, density and scores, all in the target's units.
//
// A row's heads are laid out as heads[head*draws+draw]. For regression they start with a location and a
// scale on the network's scale; for classification, they are the log probability of each class.
// A number that is undefined is NaN, and any other is finite.
package predictive

import "math"

// A Kind is a way in which heads describe an outcome: Classes, Noise, or a likelihood's own.
type Kind interface {
	// NewDistribution returns scratch space for one goroutine.
	NewDistribution(m Mixture) Distribution
	// Possible reports whether the distribution can produce y.
	Possible(y float64) bool
	// Cell reports whether y has a probability and not a density and, if so, the low < y ≤ high that it stands for.
	Cell(y float64) (low, high float64, atom bool)
	// HasMoments is false if a mean or a variance in the target's units is infinite.
	HasMoments(target Target) bool
}

// Mixture describes how the draws' heads make up a predictive distribution.
type Mixture struct {
	Kind    Kind
	Target  Target
	Weights []float64 // one for each draw, summing to 1
	// FirstIsRarer says which of two classes is scored as the rare one.
	FirstIsRarer bool
	// Grid, if it has a step, holds the values that the target can take.
	Grid     Grid
	FollowUp FollowUp
}

// Outside reports whether the model cannot produce y.
func (m Mixture) Outside(y float64) bool { return m.Target.Check(y) != nil || !m.Kind.Possible(y) }

// Standardizer is what dividing the target by its sd adds to the log density of y. It changes no probability.
func (m Mixture) Standardizer(y float64) float64 {
	if _, _, atom := m.Kind.Cell(y); atom {
		return 0
	}
	return math.Log(m.Target.SD)
}

// Classes counts them, and is 0 for a number.
func (m Mixture) Classes() int {
	classes, _ := m.Kind.(Classes)
	return int(classes)
}

// Outputs counts what a draw expects of a row: one mean, or a probability for each class.
func (m Mixture) Outputs() int { return max(m.Classes(), 1) }

// OutputOf is the one of them that is about an observed target.
func (m Mixture) OutputOf(y float64) int { return int(clamp(y, 0, float64(m.Outputs()-1))) }

// EqualWeights returns the weights of n draws that count the same.
func EqualWeights(n int) []float64 {
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = 1 / float64(n)
	}
	return weights
}

// HasMoments is false for Student-t noise on a log scale, whose mean and variance are infinite.
func (m Mixture) HasMoments() bool { return m.Kind.HasMoments(m.Target) }

// Rarer is the index of the rarer of two classes.
func (m Mixture) Rarer() int {
	if m.FirstIsRarer {
		return 0
	}
	return 1
}
