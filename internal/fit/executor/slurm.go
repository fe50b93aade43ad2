package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// mostBarrenRounds is how often in a row tasks are submitted without any work being saved.
const mostBarrenRounds = 2

// ErrLeaveJobs is a cause for a context's end that stops the waiting, and leaves the jobs to run on.
var ErrLeaveJobs = errors.New("the jobs are left to run on")

// Slurm runs each stage as job arrays that depend on those of the stage before. All stages are
// queued at once, so they finish even if this process dies. The folder, not Slurm, says what is done.
type Slurm struct {
	// Queue's Folder is absolute, and the same on every node.
	Queue
	Request Request
	// Worker is the command that runs one task, once a stage and a task are added to it.
	Worker []string
	// Poll looks at the folder, and returns a measure of the work that is saved there.
	Poll func() (float64, error)
	Note func(format string, args ...any)

	// room is how many jobs Slurm took before it last refused more, or 0 if it never has.
	room int
}

// Run waits for any jobs that the run already has, and then submits what is pending until nothing is.
// When ctx is cancelled, so are the jobs, unless its cause is [ErrLeaveJobs].
func (s *Slurm) Run(ctx context.Context, stages []Stage) error {
	last, err := s.attach(ctx, stages)
	if err == nil {
		err = s.rounds(ctx, stages, last)
	}
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(context.Cause(ctx), ErrLeaveJobs):
		s.Note("the run's Slurm jobs go on; to end them: %s", s.cancelCommand())
		return ctx.Err()
	}
	s.Note("cancelling the run's Slurm jobs")
	if err := s.cancel(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("interrupted, but the jobs named %s may still be in Slurm's queue: %w", s.name(), err)
	}
	return ctx.Err()
}

func (s *Slurm) attach(ctx context.Context, stages []Stage) (*round, error) {
	found := newRound()
	live, err := s.Live(ctx)
	if len(live) == 0 {
		s.forgetUnless(err)
		return found, err
	}
	s.Note("waiting for the %d tasks that are already in Slurm's queue", len(live))
	found.observe(live, s.Note)
	pending, err := pendingTasks(stages)
	if err != nil {
		return nil, err
	}
	return found, s.wait(ctx, found, pending)
}

func (s *Slurm) forgetUnless(err error) {
	if err == nil {
		s.forget()
	}
}

func (s *Slurm) rounds(ctx context.Context, stages []Stage, last *round) error {
	for barren, before := 0, -1.0; ; {
		saved, err := s.Poll()
		if err != nil {
			return err
		}
		pending, err := pendingTasks(stages)
		if err != nil || len(pending) == 0 {
			return err
		}
		if barren++; saved > before {
			barren, before = 0, saved
		}
		broken := last.broken(pending[0].Name)
		if i := slices.IndexFunc(broken, func(job Job) bool { return job.State == "CANCELLED" }); i >= 0 {
			return fmt.Errorf("job %s, of the %s stage, was cancelled in Slurm", broken[i].ID, broken[i].Stage)
		}
		if barren == mostBarrenRounds {
			return s.failure(pending[0].Name, broken)
		}
		for _, job := range broken {
			s.Note("%s: job %s ended as %s; what it left undone is submitted again", job.Stage, job.ID, job.State)
		}
		last = newRound()
		queued, err := s.submit(ctx, last, pending)
		switch {
		case len(queued) == 0 || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case err != nil:
			s.Note("this command, or a later resume, submits the rest once these have ended, since %v", err)
		}
		if err = s.wait(ctx, last, queued); err != nil {
			return err
		}
	}
}

// batch is some rising tasks of a stage, and at least one.
type batch struct {
	Stage
	tasks []int
}

func pendingTasks(stages []Stage) (pending []batch, err error) {
	for _, stage := range stages {
		tasks, err := stage.Pending()
		if err != nil {
			return nil, err
		}
		if len(tasks) > 0 {
			pending = append(pending, batch{stage, tasks})
		}
	}
	return pending, nil
}
