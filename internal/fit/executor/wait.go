package executor

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	// Progress comes from the folder, which costs Slurm nothing.
	shortestFolderPause, longestFolderPause = 500 * time.Millisecond, 30 * time.Second
	// Each squeue loads the controller that all users share. By default it forgets a job five minutes after its end.
	shortestQueuePause, longestQueuePause = 2 * time.Second, time.Minute
	// outagePatience outlasts a restart of Slurm's controller.
	outagePatience = 10 * time.Minute
	// cancelPatience outlasts the 30 seconds that Slurm usually gives a task to save.
	cancelPatience = 45 * time.Second
)

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

// pacer spaces out questions to the queue: the longer nothing has changed, the less often it is asked.
type pacer struct{ started, asked time.Time }

func newPacer() pacer { return pacer{time.Now(), time.Now()} }

func (p *pacer) due() bool {
	if time.Since(p.asked) < min(max(p.asked.Sub(p.started)/2, shortestQueuePause), longestQueuePause) {
		return false
	}
	p.asked = time.Now()
	return true
}

// wait returns once the run has no live job. The awaited tasks are those that the jobs are to do.
func (s *Slurm) wait(ctx context.Context, r *round, awaited []batch) error {
	started, pace := time.Now(), newPacer()
	var failingSince time.Time
	for {
		if err := sleep(ctx, min(max(time.Since(started)/20, shortestFolderPause), longestFolderPause)); err != nil {
			return err
		}
		if _, err := s.Poll(); err != nil {
			return err
		}
		if len(awaited) > 0 {
			if awaited = stillUndone(awaited); len(awaited) == 0 { // so the jobs are about to end
				started, pace.started = time.Now(), time.Now()
			}
		}
		if !pace.due() {
			continue
		}
		jobs, err := s.jobs(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			failingSince = time.Time{}
			if live := r.observe(jobs, s.Note); len(live) == 0 {
				s.forget()
				return nil
			} else if deadlocked(live) {
				s.Note("cancelling %d jobs that can never start, since one before them did not complete", len(live))
				return s.cancel(ctx)
			}
		case failingSince.IsZero():
			failingSince = time.Now()
			s.Note("still waiting, though %v", err)
		case time.Since(failingSince) > outagePatience:
			return fmt.Errorf("the jobs go on, but cannot be watched: %w", err)
		}
	}
}

// stillUndone drops tasks from the front for as long as they are done, so that each result is read once.
func stillUndone(batches []batch) []batch {
	for ; len(batches) > 0; batches = batches[1:] {
		for first := &batches[0]; len(first.tasks) > 0; first.tasks = first.tasks[1:] {
			if done, _ := first.Done(first.tasks[0]); !done { // Poll reports what cannot be read
				return batches
			}
		}
	}
	return nil
}

// cancel ends the jobs, and waits while they save.
func (s *Slurm) cancel(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, cancelPatience)
	defer stop()
	// It is asked again for a job whose sbatch was still under way.
	for started := time.Now(); ; {
		live, err := s.Live(ctx)
		if len(live) == 0 {
			s.forgetUnless(err)
			return err
		}
		if slices.ContainsFunc(live, func(job Job) bool { return job.State != "COMPLETING" }) {
			if _, err := call(ctx, "scancel", append(s.filter(), "--quiet")...); err != nil {
				return err
			}
		}
		if err := sleep(ctx, max(time.Since(started)/3, time.Second)); err != nil {
			return err
		}
	}
}
