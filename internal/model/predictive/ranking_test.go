package predictive

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
)

// The first case has many ties, and the second more rows than are held exactly.
func TestAreasMatchGonumAndTheDefinition(t *testing.T) {
	for _, c := range []struct {
		rows              int
		levels, tolerance float64
	}{{300, 10, 1e-12}, {3 * exactRanks, 1e15, 1e-4}} {
		rng := random.New(1, "ranking")
		var ranking Ranking
		var scores, weights []float64
		var hits []bool
		for range c.rows {
			score, weight := math.Floor(c.levels*rng.Float64())/c.levels, 0.5+rng.Float64()
			hit := rng.Float64() < math.Pow(score, 6)
			ranking.Add(score, weight, hit)
			scores, weights, hits = append(scores, score), append(weights, weight), append(hits, hit)
		}
		if len(ranking.ranks) > exactRanks {
			t.Errorf("%d ranks are held", len(ranking.ranks))
		}
		auc, precision, rate := ranking.Areas()
		stat.SortWeightedLabeled(scores, hits, weights)
		found, falsely, _ := stat.ROC(nil, scores, hits, weights)
		var want float64
		for i := 1; i < len(found); i++ {
			want += (found[i] - found[i-1]) * rate * found[i] / (rate*found[i] + (1-rate)*falsely[i])
		}
		if area := integrate.Trapezoidal(falsely, found); math.Abs(auc-area) > c.tolerance || math.Abs(precision-want) > c.tolerance {
			t.Errorf("%d rows have AUC %v and average precision %v, want %v and %v", c.rows, auc, precision, area, want)
		}
	}
}
