package run

import (
	"cmp"
	"context"
	"errors"

	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/fit/study"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Outcome is what a finished run found.
type Outcome struct {
	Manifest *record.Manifest
	Network  mlp.Spec
	Rows     plan.RowCounts
	// Linear and Constant are the baselines' test scores.
	Linear, Constant *predictive.Scores
	// A fit has a Summary and a study a Study. Each has all the warnings.
	Summary *record.Summary
	Study   *study.Summary
	// Model loads the model of a fit.
	Model func() (*model.Model, error)
	// Sampled are the rows that the posterior is conditioned on.
	Sampled model.Rows
}

// stagesOf lists all the work of a fit or a study.
func stagesOf(tasks *pipeline.Pipeline) []executor.Stage {
	if tasks.Manifest.Settings.Study {
		return study.Stages(tasks)
	}
	return tasks.Stages()
}

// finish does whatever a run has left to do, on Slurm if there is a request.
func (e Execution) finish(ctx context.Context, tasks *pipeline.Pipeline, request *executor.Request) (*Outcome, error) {
	met, err := e.execute(ctx, tasks, stagesOf(tasks), request)
	if err != nil {
		return nil, err
	}
	problem, err := tasks.Problem()
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{Manifest: tasks.Manifest, Network: problem.Network, Rows: problem.Rows.Counts, Linear: problem.Baseline.Linear, Constant: problem.Baseline.Constant}
	// The manifest's warnings were given at the start, and the tasks' as they came.
	completed := func(saved []string) []string {
		for _, warning := range saved[len(tasks.Manifest.Warnings):] {
			e.warn(warning)
		}
		return append(saved, met...)
	}
	if tasks.Manifest.Settings.Study {
		results, err := study.Load(tasks.Run)
		if err != nil {
			return nil, err
		}
		outcome.Study = new(results.Summary)
		outcome.Study.Warnings = completed(results.Warnings)
		e.Note("The tables and figures are in %s", tasks.Dir.Path(rundir.StudyName))
		return outcome, nil
	}
	if outcome.Summary, err = tasks.Summary(); outcome.Summary == nil {
		return nil, cmp.Or(err, errors.New("the run's folder changed while it ran: resume it"))
	}
	outcome.Summary.Warnings, outcome.Model = completed(outcome.Summary.Warnings), tasks.Model
	outcome.Sampled = problem.Sampled()
	return outcome, nil
}

// execute runs the pending tasks, and returns the warnings that they gave.
func (e Execution) execute(ctx context.Context, run *pipeline.Pipeline, stages []executor.Stage, request *executor.Request) ([]string, error) {
	watcher := &watcher{execution: &e}
	run.OnWarning, run.OnAdvance = watcher.warn, watcher.advance
	var err error
	if _, watcher.fractions, err = progressOf(run); err != nil {
		return nil, err
	}
	if !run.Dir.OnDisk() {
		err := executor.Local(ctx, stages, e.threads())
		return watcher.warnings, err
	}
	switch err = SaveSlurmRequest(run.Run, request); {
	case err != nil:
	case request != nil:
		err = e.runOnSlurm(ctx, run, stages, *request, watcher)
	default:
		run.Dir.RemoveHalfWritten()
		err = executor.Local(ctx, stages, e.threads())
	}
	if err == nil {
		err = run.Dir.MoveHome()
	}
	if err != nil {
		return nil, stopped(run.Dir, err)
	}
	return watcher.warnings, nil
}

// StoppedError is an interruption or a failure that came after the run's folder was made.
// What was done until then is saved there.
type StoppedError struct {
	Folder string
	Cause  error
}

func (e *StoppedError) Error() string { return e.Cause.Error() }

// Unwrap returns the cause.
func (e *StoppedError) Unwrap() error { return e.Cause }
