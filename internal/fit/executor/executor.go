// Package executor runs the tasks of a run, stage after stage.
package executor

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Stage is a set of tasks that need only the results of earlier stages.
type Stage struct {
	Name  string
	Tasks int
	// Done reports whether a task's result is saved and whole.
	Done func(task int) (bool, error)
	// Run does a task, from its last checkpoint, and saves the result. Threads never change that
	// result, and running a task twice is harmless.
	Run func(ctx context.Context, task int, threads Threads) error
}

// Threads returns how many threads a task may use now. The number rises as other tasks end, and never falls.
type Threads func() int

// Fixed is a number of threads that does not change.
func Fixed(threads int) Threads { return func() int { return threads } }

// Pending lists the tasks that have no result yet.
func (s Stage) Pending() ([]int, error) {
	var pending []int
	for task := range s.Tasks {
		done, err := s.Done(task)
		if err != nil {
			return nil, err
		}
		if !done {
			pending = append(pending, task)
		}
	}
	return pending, nil
}

// Local runs every pending task in this process, on the given number of threads in all.
func Local(ctx context.Context, stages []Stage, threads int) error {
	for _, stage := range stages {
		pending, err := stage.Pending()
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(threads)
		var unfinished atomic.Int64
		unfinished.Store(int64(len(pending)))
		share := func() int { return max(threads/int(unfinished.Load()), 1) }
		for _, task := range pending {
			group.Go(func() error {
				defer unfinished.Add(-1)
				if err := ctx.Err(); err != nil {
					return err
				}
				return stage.Run(ctx, task, share)
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}
