package chainlog

import (
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/plan"
)

func TestSpreadIsEvenAndEndsAtTheLastDraw(t *testing.T) {
	draws := Draws{Weights: []float32{0, 1, 2, 3, 4, 5}, LogDensity: make([]float64, 6)}
	for most, want := range map[int][]float32{1: {5}, 3: {1, 3, 5}, 9: draws.Weights} {
		if got := slices.Concat(draws.Spread(most)...); !slices.Equal(got, want) {
			t.Errorf("at most %d: %v, want %v", most, got, want)
		}
	}
}

func TestAChainThatEndedEarlyIsDoneUntilItIsExtended(t *testing.T) {
	length := plan.Length{Warmup: 20, Draws: 10, Thin: 2}
	chain := Chain{Warmup: 20, Steps: 10, Ended: true, Draws: Draws{LogDensity: make([]float64, 5)}}
	if done, extended := chain.Fraction(length, false), chain.Fraction(length, true); done != 1 || extended != 0.75 {
		t.Errorf("its progress is %v, and %v once extended", done, extended)
	}
}
