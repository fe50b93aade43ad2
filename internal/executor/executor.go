// Package executor runs the tasks of a run, stage after stage.
package executor

import (
	"context"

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
	Run func(ctx context.Context, task, threads int) error
}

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
		for position, task := range pending {
			group.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				return stage.Run(ctx, task, threadsFor(position, len(pending), threads))
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// threadsFor shares the threads among the tasks of a last wave that is too small to occupy them.
func threadsFor(position, tasks, threads int) int {
	if lastWave := tasks % threads; position >= tasks-lastWave {
		return threads / lastWave
	}
	return 1
}
