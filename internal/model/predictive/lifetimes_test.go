package predictive

import (
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

func TestConcordanceMatchesACountOfAllPairs(t *testing.T) {
	var l lifetimes
	rng := random.New(1, "pairs")
	for range 300 { // with many ties of both kinds
		y := float64(rng.IntN(20))
		l.add(&Scored{Summary: Summary{Mean: y + float64(rng.IntN(30))}, Y: y, Censored: float64(rng.IntN(2)), chances: new(chances)}, 1+rng.Float64())
	}
	var right, pairs float64
	for i := range l.Len() {
		for j := range l.Len() {
			if a, b := l.At(i), l.At(j); a.Censored == 0 && (a.Y < b.Y || a.Y == b.Y && b.Censored == 1) {
				if pairs += a.Weight * b.Weight; l.means[i] < l.means[j] {
					right += a.Weight * b.Weight
				} else if l.means[i] == l.means[j] {
					right += a.Weight * b.Weight / 2
				}
			}
		}
	}
	if got := l.concordance(); math.Abs(got-right/pairs) > 1e-9 {
		t.Errorf("got %g, want %g", got, right/pairs)
	}
}

func TestCensoringLeavesTheBrierScoreAsItWouldHaveBeen(t *testing.T) {
	var l lifetimes
	rng, f := random.New(1, "brier"), FollowUp{Longest: 3, Early: 0.1, Late: 1.6}
	for range 40_000 {
		y, watched := rng.ExpFloat64(), 3*rng.Float64()
		row := Scored{Y: min(y, watched), chances: new(chances)}
		if y > watched {
			row.Censored = 1
		}
		l.add(&row, 1)
	}
	// The true curve scores S(1 − S), and this is its integral. The Monte Carlo error is about 0.001.
	area := func(t float64) float64 { return math.Exp(-2*t)/2 - math.Exp(-t) }
	got := l.brier(f, func(_, time int) float64 { return math.Exp(-f.brierTime(time)) })
	if want := (area(f.Late) - area(f.Early)) / (f.Late - f.Early); math.Abs(got-want) > 0.003 {
		t.Errorf("got %g, want %g", got, want)
	}
}
