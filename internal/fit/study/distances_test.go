package study

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/model/predictive"
)

// squaredW2 is the definition in one dimension: the integral of the squared gap between quantiles.
func squaredW2(a, b distuv.Quantiler) float64 {
	const points = 4000
	total := 0.0
	for i := range points {
		// The substitution puts most points in the tails.
		u := (float64(i) + 0.5) / points
		p, slope := u*u*u*(10-15*u+6*u*u), 30*u*u*(1-u)*(1-u)
		total += slope * math.Pow(a.Quantile(p)-b.Quantile(p), 2) / points
	}
	return total
}

func TestWassersteinMatchesItsDefinition(t *testing.T) {
	// Two rows: their locations, and then their scales.
	a, b := []float32{0, 1, 1, 0.5}, []float32{0.5, -1, 2, 0.25}
	for _, df := range []float64{0, 4} {
		noise := func(heads []float32, row int) distuv.Quantiler {
			if df == 0 {
				return distuv.Normal{Mu: float64(heads[row]), Sigma: float64(heads[2+row])}
			}
			return distuv.StudentsT{Mu: float64(heads[row]), Sigma: float64(heads[2+row]), Nu: df}
		}
		metric := wasserstein{scoring: scoring{share: []float64{0.75, 0.25}}, rows: 2, unit: 3, noiseVariance: predictive.Noise{DF: df}.Variance()}
		want := 3 * (0.75*math.Sqrt(squaredW2(noise(a, 0), noise(b, 0))) + 0.25*math.Sqrt(squaredW2(noise(a, 1), noise(b, 1))))
		near(t, "W2", metric.between(metric.prepare(a), metric.prepare(b)), want, 1e-3)
	}
}

func TestWassersteinBetweenClassesIsTheRootOfTheMassMoved(t *testing.T) {
	metric := wasserstein{rows: 2, classes: 3}
	// Row 0 goes from (.5, .3, .2) to (.2, .4, .4), which moves 0.3. Row 1 stays.
	a, b := metric.prepare(logsOf(.5, .1, .3, .1, .2, .8)), metric.prepare(logsOf(.2, .1, .4, .1, .4, .8))
	near(t, "W2", metric.between(a, b), math.Sqrt(0.3)/2, 1e-6)
}

func TestDiversityComparesDrawsOnly(t *testing.T) {
	d := Distances{
		States: []State{{0, Warmup, 0}, {0, Sampling, 1}, {0, Sampling, 2}, {1, Sampling, 1}},
		W2:     []float32{0, 9, 9, 9, 9, 0, 1, 2, 9, 1, 0, 4, 9, 2, 4, 0},
	}
	near(t, "the distance within runs", *d.diversity().Within, 1, 0)
	near(t, "the distance between runs", *d.diversity().Between, 3, 0)
	if got := (Distances{States: d.States[:1], W2: d.W2[:1]}).diversity(); got != (Diversity{}) {
		t.Errorf("with no pair of draws, the diversity is %v", got)
	}
}
