package run

import (
	"context"
	"errors"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/plan"
)

// Resume continues the run in a folder. With draws above 0 it first extends every chain to that many.
func Resume(ctx context.Context, folder string, draws int, execution Execution) (*Outcome, error) {
	if err := errors.Join(CheckThreads(execution.Threads), plan.CheckDraws(draws)); err != nil {
		return nil, err
	}
	run, err := execution.open(newest(folder))
	if err != nil {
		return nil, err
	}
	if err := run.Dir.Lock(); err != nil {
		return nil, err
	}
	defer run.Close()
	if run.Dir.Replaces() {
		execution.Note("this continues the new run that is to replace the one at %s", run.Dir.Home())
	} else if run.Dir.DropUnsaved() {
		execution.warn("a fit that was to replace this run was stopped before it saved anything, so this is the earlier run: start that fit again")
	}
	request, err := execution.place(ctx, run)
	if err != nil {
		return nil, err
	}
	// Nothing may refuse the command once the extension is saved.
	if draws > 0 {
		if err := extend(run, draws); err != nil {
			return nil, err
		}
	}
	return execution.finish(ctx, pipeline.New(run), request)
}

// Task does one task of a run whose earlier stages are finished. It takes no lock.
func Task(ctx context.Context, folder, stage string, task int, execution Execution) error {
	if err := CheckThreads(execution.Threads); err != nil {
		return err
	}
	run, err := execution.open(newest(folder))
	if err != nil {
		return err
	}
	tasks := pipeline.New(run)
	stages := stagesOf(tasks)
	i := slices.IndexFunc(stages, func(s executor.Stage) bool { return s.Name == stage })
	if i < 0 || task < 0 || task >= stages[i].Tasks {
		return fault.Input("%s has no task %d in a stage named %q", folder, task, stage)
	}
	fraction, err := tasks.Fraction(stages[i], task)
	if err != nil {
		return err
	}
	execution.Note("%s, task %d: %.1f%% is saved", stage, task, 100*fraction)
	if fraction == 1 {
		return nil
	}
	return stages[i].Run(ctx, task, executor.Fixed(execution.threads()))
}
