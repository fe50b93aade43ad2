package predictive

import (
	"math/rand/v2"

	"github.com/warmchain/warmchain/internal/data/outcome"
)

// Curve is a distribution function, in the target's units.
type Curve interface {
	// CDF returns P(Y < y) and P(Y ≤ y).
	CDF(y float64) (below, atMost float64)
	// Quantile returns the least y with P(Y ≤ y) ≥ p, for p strictly between 0 and 1.
	Quantile(p float64) float64
	// CRPS is the continuous ranked probability score of y.
	CRPS(y float64) float64
}

// Distribution is the prediction for one row at a time, over all draws. A class counts as its index.
type Distribution interface {
	Curve
	// Load starts a row, whose heads must stay as they are until the next.
	Load(heads []float32, given outcome.Conditions)
	// Moments returns the mean, the root of the draws' mean variance, and the sd of their means. They may be NaN.
	Moments() (mean, aleatoric, epistemic float64)
	// LogDensity is a log probability where y has one.
	LogDensity(y float64) float64
	// DrawMean is one of Mixture.Outputs for one draw: a class's probability, the mean, or the median if there is no mean.
	DrawMean(draw, output int) float64
	// Simulate draws an outcome from one draw's distribution.
	Simulate(draw int, rng *rand.Rand) float64
}
