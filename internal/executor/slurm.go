package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// mostBarrenRounds is how often in a row tasks are submitted without any work being saved.
	mostBarrenRounds = 2
	// Slurm forgets a job five minutes after its end, so polls stay well inside that.
	shortestPoll, longestPoll = 500 * time.Millisecond, 30 * time.Second
	// outagePatience outlasts a restart of Slurm's controller.
	outagePatience = 10 * time.Minute
	// cancelPatience outlasts the 30 seconds that Slurm usually gives a task to save.
	cancelPatience = 45 * time.Second
)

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
}

// Run waits for any jobs that the run already has, and then submits what is pending until nothing is.
// When ctx is cancelled, so are the jobs.
func (s *Slurm) Run(ctx context.Context, stages []Stage) error {
	broken, err := s.attach(ctx)
	if err == nil {
		err = s.rounds(ctx, stages, broken)
	}
	if err != nil && ctx.Err() != nil {
		if err := s.cancel(context.WithoutCancel(ctx)); err != nil {
			return fmt.Errorf("interrupted, but the jobs named %s may still be in Slurm's queue: %w", s.name(), err)
		}
		return ctx.Err()
	}
	return err
}

func (s *Slurm) attach(ctx context.Context) (broken []Job, err error) {
	live, err := s.Live(ctx)
	if len(live) == 0 {
		s.forgetUnless(err)
		return nil, err
	}
	s.Note("waiting for the %d tasks that are already in Slurm's queue", len(live))
	return s.wait(ctx, nil)
}

func (s *Slurm) forgetUnless(err error) {
	if err == nil {
		s.forget()
	}
}

func (s *Slurm) rounds(ctx context.Context, stages []Stage, broken []Job) error {
	for barren, before := 0, -1.0; ; {
		saved, err := s.Poll()
		if err != nil {
			return err
		}
		pending, err := pendingTasks(stages)
		if err != nil || len(slices.Concat(pending...)) == 0 {
			return err
		}
		if barren++; saved > before {
			barren, before = 0, saved
		}
		if i := slices.IndexFunc(broken, func(job Job) bool { return job.State == "CANCELLED" }); i >= 0 {
			return fmt.Errorf("job %s, of the %s stage, was cancelled in Slurm", broken[i].ID, broken[i].Stage)
		}
		if barren == mostBarrenRounds {
			return s.failure(broken)
		}
		for _, job := range broken {
			s.Note("%s: job %s ended as %s; what it left undone is submitted again", job.Stage, job.ID, job.State)
		}
		arrays, err := s.submit(ctx, stages, pending)
		switch {
		case len(arrays) == 0 || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case err != nil:
			s.Note("the rest is submitted once these have ended, since %v", err)
		}
		if broken, err = s.wait(ctx, arrays); err != nil {
			return err
		}
	}
}

func pendingTasks(stages []Stage) (pending [][]int, err error) {
	pending = make([][]int, len(stages))
	for i, stage := range stages {
		if pending[i], err = stage.Pending(); err != nil {
			return nil, err
		}
	}
	return pending, nil
}

// wait returns once the run has no live job, with the jobs that broke the round.
func (s *Slurm) wait(ctx context.Context, arrays []string) (broken []Job, err error) {
	round := newRound(arrays)
	started, answered := time.Now(), time.Now()
	for failing := false; ; {
		jobs, err := s.jobs(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil:
			answered, failing = time.Now(), false
			if !round.observe(jobs, s.Note) {
				s.forget()
				return round.broken(), nil
			}
		case failing && time.Since(answered) > outagePatience:
			return nil, fmt.Errorf("the jobs go on, but cannot be watched: %w", err)
		case !failing:
			answered, failing = time.Now(), true
			s.Note("still waiting, though %v", err)
		}
		if _, err := s.Poll(); err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(max(time.Since(started)/20, shortestPoll), longestPoll)):
		}
	}
}

// cancel ends the jobs, and waits while they save.
func (s *Slurm) cancel(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, cancelPatience)
	defer stop()
	s.Note("cancelling the run's Slurm jobs")
	// It is asked again for a job whose sbatch was still under way.
	for ; ; time.Sleep(shortestPoll) {
		live, err := s.Live(ctx)
		if len(live) == 0 {
			s.forgetUnless(err)
			return err
		}
		if slices.ContainsFunc(live, func(job Job) bool { return job.State != "COMPLETING" }) {
			if _, err := call(ctx, "scancel", "--quiet", "--name="+s.name()); err != nil {
				return err
			}
		}
	}
}

// failure explains tasks that get nowhere, in the words of one of them.
func (s *Slurm) failure(broken []Job) error {
	if len(broken) == 0 {
		return fmt.Errorf("the Slurm jobs ended and saved nothing: check that every node sees %s, and read the logs there", s.Folder)
	}
	job := broken[0]
	text := fmt.Sprintf("job %s, of the %s stage, ended as %s, and a second try saved no more", job.ID, job.Stage, job.State)
	switch job.State {
	case "TIMEOUT":
		text += ": raise --time-limit"
	case "OUT_OF_MEMORY":
		text += ": raise --memory"
	}
	path := s.logPrefix(job.Stage) + job.ID + ".log"
	log, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%s. It left no log, so check that every node sees the run folder: %w", text, err)
	}
	const mostQuoted = 1500
	return fmt.Errorf("%s. Its log, %s, ends:\n%s", text, path, strings.TrimSpace(string(log[max(len(log)-mostQuoted, 0):])))
}
