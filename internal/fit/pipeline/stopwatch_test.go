package pipeline

import (
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/timing"

	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
)

func TestAStopwatchCountsTheWorkOfHelpers(t *testing.T) {
	run := record.InMemory(new(record.Manifest), new(problem.Split))
	timing := timing.Timing{CPUSeconds: 100}
	watch := New(run).startStopwatch(&timing)
	defer watch.stop()
	// Four threads shared 8 blocks while this one spent 10 s, and then it spent 10 s alone.
	for _, lap := range []struct {
		own, all int
		want     float64
	}{{2, 8, 140}, {7, 13, 150}} {
		watch.blocks, watch.thread = func() (int, int) { return lap.own, lap.all }, watch.thread-10
		if got := watch.lap(); math.Abs(got-lap.want) > 1 {
			t.Errorf("got %.1f s, want %.0f", got, lap.want)
		}
	}
}
