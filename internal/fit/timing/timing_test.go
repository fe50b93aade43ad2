package timing

import (
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

func TestCoveredCountsEachSecondOnce(t *testing.T) {
	for seed := range 50 {
		rng, busy := random.New(1, "spans", seed), map[int]bool{}
		var spans []Span
		for range rng.IntN(8) {
			start, length := rng.IntN(40), rng.IntN(10)
			spans = append(spans, Span{float64(start), float64(start + length)})
			for second := range length {
				busy[start+second] = true
			}
		}
		if got := Covered(spans); got != float64(len(busy)) {
			t.Errorf("%v cover %v seconds, want %d", spans, got, len(busy))
		}
	}
}

func TestATrailThinsOutAndKeepsEachSnapshot(t *testing.T) {
	var trail Trail
	for step := 1; step <= 20; step++ {
		if trail.Due(step) {
			trail.Add(step, 0, []float32{float32(step), 0})
		}
	}
	if !slices.Equal(trail.Steps, []int{1, 2, 3, 5, 8, 12, 18}) || !slices.Equal(trail.At(4), []float32{8, 0}) {
		t.Errorf("the trail is %+v", trail)
	}
}
