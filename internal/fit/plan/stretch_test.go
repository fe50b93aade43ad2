package plan

import (
	"math"
	"testing"
)

func TestAChainsLengthFollowsTheSignal(t *testing.T) {
	planned := Length{Warmup: 1000, Draws: 300, Thin: 8}
	for _, c := range []struct{ information, most, factor float64 }{
		{1, 3, 1}, {2, 3, math.Sqrt(math.E)}, {2, 1.2, 1.2}, {0, 3, 1 / math.Sqrt(math.E)}, {-1, 3, 1 / math.Sqrt(math.E)}, {math.NaN(), 3, 1 / math.Sqrt(math.E)},
	} {
		got := planned.ForSignal(c.information, c.most)
		if factor := float64(got.Steps()) / float64(planned.Steps()); math.Abs(factor-c.factor) > 0.01 || got.Draws > planned.Draws || got.Thin < planned.Thin {
			t.Errorf("%+v: got %+v, which is %.3f times as long", c, got, factor)
		}
	}
	if shortest := (Length{Warmup: 120, Draws: 70, Thin: 4}); shortest.ForSignal(0, 3) != shortest {
		t.Errorf("the shortest chain became %+v", shortest.ForSignal(0, 3))
	}
}
