// Package parallel shares numbered tasks among goroutines.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// Each runs the tasks below count on up to so many goroutines, the caller's among them, until ctx ends. Each goroutine calls
// newWorker once, for its scratch space. A task must keep its own result, so that the threads cannot change a sum.
func Each(ctx context.Context, count, threads int, newWorker func() func(task int)) error {
	var taken atomic.Int64
	drain := func() {
		work := newWorker()
		for task := int(taken.Add(1)) - 1; task < count && ctx.Err() == nil; task = int(taken.Add(1)) - 1 {
			work(task)
		}
	}
	var others sync.WaitGroup
	for range min(threads, count) - 1 {
		others.Go(drain)
	}
	drain()
	others.Wait()
	return ctx.Err()
}
