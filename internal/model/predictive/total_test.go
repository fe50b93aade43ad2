package predictive

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
)

func totalOfCopies(m Mixture, heads []float32, rows int) *Total {
	total, summarizer, term := NewTotal(m, 8192), NewSummarizer(m, nil), new(Term)
	for row := range rows {
		total.Start(term)
		term.Simulate(summarizer, heads, outcome.Conditions{}, random.New(1, "test total", row))
		term.Add()
	}
	return total
}

// A CDF from a thousand effective worlds has a standard error of at most 0.016.
const totalTolerance = 0.05

func TestATotalOfGaussiansIsAMixtureOfGaussians(t *testing.T) {
	m := Mixture{Kind: Noise{}, Target: Target{Scale: 1, SD: 1}, Weights: []float64{0.25, 0.75}}
	for _, rows := range []int{1, exactRows, 8 * exactRows} {
		n := float64(rows)
		total := totalOfCopies(m, []float32{1, 1.125, 2, 3}, rows)
		first, second := distuv.Normal{Mu: n, Sigma: 2 * math.Sqrt(n)}, distuv.Normal{Mu: 1.125 * n, Sigma: 3 * math.Sqrt(n)}
		wantMean, wantSD := 0.25*first.Mu+0.75*second.Mu, math.Sqrt(n*(0.25*4+0.75*9)+0.25*0.75*n*n/64)
		if mean, sd := total.Moments(0); math.Abs(mean/wantMean-1) > 1e-9 || math.Abs(sd/wantSD-1) > 1e-9 {
			t.Errorf("%d rows have a total of %v ± %v, want %v ± %v", rows, mean, sd, wantMean, wantSD)
		}
		for _, p := range []float64{0.05, 0.25, 0.5, 0.95} {
			q := total.Worlds(0).Quantile(p)
			if level := 0.25*first.CDF(q) + 0.75*second.CDF(q); math.Abs(level-p) > 2*totalTolerance*math.Sqrt(p*(1-p)) {
				t.Errorf("for %d rows, the quantile %v is at the level %v", rows, p, level)
			}
		}
	}
}

func TestTheCountOfAClassIsBinomial(t *testing.T) {
	m, p := Mixture{Kind: Classes(2), Weights: []float64{1}}, 0.125
	for _, rows := range []int{8, 4 * exactRows} {
		total, want := totalOfCopies(m, []float32{float32(math.Log(1 - p)), float32(math.Log(p))}, rows), distuv.Binomial{N: float64(rows), P: p}
		if mean, sd := total.Moments(1); math.Abs(mean/want.Mean()-1) > 1e-6 || math.Abs(sd/want.StdDev()-1) > 1e-6 {
			t.Errorf("%d rows have a count of %v ± %v", rows, mean, sd)
		}
		for _, count := range []float64{want.Mean(), math.Round(want.Mean() + want.StdDev())} {
			if below, atMost := total.Worlds(1).CDF(count); math.Abs(below-want.CDF(count-1)) > totalTolerance || math.Abs(atMost-want.CDF(count)) > totalTolerance {
				t.Errorf("for %d rows, the CDF at %v runs from %v to %v, want %v to %v", rows, count, below, atMost, want.CDF(count-1), want.CDF(count))
			}
		}
	}
}
