package parallel

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachTaskRunsOnceOnNoMoreWorkersThanAsked(t *testing.T) {
	for _, threads := range []int{1, 3, 200} {
		var workers atomic.Int64
		runs := make([]int, 100)
		err := Each(t.Context(), len(runs), threads, func() func(int) {
			workers.Add(1)
			return func(task int) { runs[task]++ }
		})
		if err != nil || slices.Min(runs) != 1 || slices.Max(runs) != 1 || int(workers.Load()) != min(threads, len(runs)) {
			t.Errorf("%d threads: %v, %d workers, runs %v", threads, err, workers.Load(), runs)
		}
	}
}

func TestNoTaskStartsOnceTheContextHasEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var runs int
	err := Each(ctx, 100, 1, func() func(int) { return func(int) { runs++; cancel() } })
	if !errors.Is(err, context.Canceled) || runs != 1 {
		t.Errorf("%v after %d tasks", err, runs)
	}
}
