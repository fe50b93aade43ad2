package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/warmchain/warmchain/internal/frame"
	"github.com/warmchain/warmchain/internal/rundir"
)

const advanceEvery = 100 * time.Millisecond

// TaskName is the name of a task's result.
func TaskName(kind string, task int) string { return fmt.Sprintf("%s-%03d", kind, task) }

// A checkpoint has a name of its own, so that a slow duplicate of a task never replaces its result.
func checkpointName(name string) string { return name + ".checkpoint" }

// Find loads a record, and returns nil if it is missing. A damaged one is missing, with a warning.
func Find[T any, R interface {
	*T
	rundir.Record
}](r *Run, name string) (R, error) {
	record := R(new(T))
	switch err := r.Dir.Load(name, record); {
	case err == nil:
		return record, nil
	case errors.Is(err, frame.ErrDamaged):
		r.warnDamaged(err)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	return nil, nil
}

func (r *Run) warnDamaged(err error) {
	r.warn("%v; it is set aside, and resume computes it again", err)
}

// need loads a result of an earlier stage.
func (r *Run) need(name string, record rundir.Record) error {
	if err := r.Dir.Load(name, record); err != nil {
		return fmt.Errorf("a result of an earlier stage cannot be read; resume computes it again: %w", err)
	}
	return nil
}

// stepper is a task that can stop between any two steps.
type stepper interface {
	finished() bool
	step()
	advance() Advance
	// record returns the task's state, up to date.
	record() (rundir.Record, error)
}

// drive steps a task to its end, saving a checkpoint now and then, and when ctx is cancelled.
func (r *Run) drive(ctx context.Context, name string, task stepper) error {
	save := func(name string) error {
		record, err := task.record()
		if err != nil {
			return err
		}
		return r.Dir.Save(name, record)
	}
	saved, reported := time.Now(), time.Time{}
	for !task.finished() {
		if ctx.Err() != nil {
			if err := save(checkpointName(name)); err != nil {
				return err
			}
			return ctx.Err()
		}
		task.step()
		if time.Since(reported) >= min(advanceEvery, r.SaveEvery) {
			r.OnAdvance(task.advance())
			reported = time.Now()
		}
		if time.Since(saved) >= r.SaveEvery {
			if err := save(checkpointName(name)); err != nil {
				return err
			}
			saved = time.Now()
		}
	}
	if err := save(name); err != nil {
		return err
	}
	r.Dir.Discard(checkpointName(name))
	r.OnAdvance(task.advance())
	return nil
}
