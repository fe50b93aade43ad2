package pipeline

import (
	"context"
	"time"

	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/rundir"
)

const advanceEvery = 100 * time.Millisecond

// stepper is a task that can stop between any two steps.
type stepper interface {
	finished() bool
	// step may return with nothing done once ctx is cancelled.
	step(ctx context.Context)
	advance() Advance
	// record returns the task's state, up to date.
	record() (rundir.Record, error)
}

// drive steps a task to its end, saving a checkpoint now and then, and when ctx is cancelled.
func (p *Pipeline) drive(ctx context.Context, name string, task stepper) error {
	save := func(name string) error {
		state, err := task.record()
		if err != nil {
			return err
		}
		return p.Dir.Save(name, state)
	}
	saved, reported := time.Now(), time.Time{}
	for !task.finished() {
		if ctx.Err() != nil {
			if err := save(record.CheckpointName(name)); err != nil {
				return err
			}
			return ctx.Err()
		}
		task.step(ctx)
		if time.Since(reported) >= min(advanceEvery, p.SaveEvery) {
			p.OnAdvance(task.advance())
			reported = time.Now()
		}
		if time.Since(saved) >= p.SaveEvery {
			if err := save(record.CheckpointName(name)); err != nil {
				return err
			}
			saved = time.Now()
		}
	}
	if err := save(name); err != nil {
		return err
	}
	p.Dir.Discard(record.CheckpointName(name))
	p.OnAdvance(task.advance())
	return nil
}
