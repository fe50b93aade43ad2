package study

import (
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

func TestRankCorrelationSharesTiedRanks(t *testing.T) {
	// The ranks are (1, 2.5, 2.5, 4, 5) and (2, 1, 3, 5, 4).
	got := rankCorrelation([]float64{-7, 0, 0, 3, 100}, []float64{2, 1, 3, 50, 4})
	near(t, "the correlation", *got.Spearman, 7/math.Sqrt(9.5*10), 1e-12)
	if got := rankCorrelation([]float64{1, 1, 1, 1}, []float64{1, 2, 3, 4}); got != (Correlation{}) {
		t.Errorf("a constant has the correlation %s", got.text())
	}
	if got := rankCorrelation([]float64{1, 2, 3, 4}, []float64{1, 2, 3, 4}); got.Low != nil || got.text() != "1.00" {
		t.Errorf("perfect order has the correlation %s", got.text())
	}
}

func TestRankCorrelationIntervalCoversTheTruth(t *testing.T) {
	const repeats, runs, pearson = 2000, 32, 0.6
	truth, rng, covered := 6/math.Pi*math.Asin(pearson/2), random.New(1, "coverage"), 0.0
	for range repeats {
		x, y := make([]float64, runs), make([]float64, runs)
		for i := range x {
			x[i] = rng.NormFloat64()
			y[i] = pearson*x[i] + math.Sqrt(1-pearson*pearson)*rng.NormFloat64()
		}
		if got := rankCorrelation(x, y); *got.Low < truth && truth < *got.High {
			covered++
		}
	}
	near(t, "the coverage", covered/repeats, 0.95, 3.5*math.Sqrt(.95*.05/repeats))
}
