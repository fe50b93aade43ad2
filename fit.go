package warmchain

import (
	"context"

	"github.com/warmchain/warmchain/internal/fit/run"
	"github.com/warmchain/warmchain/internal/model"
)

// Fit runs the whole job: search, candidates, selection, sampling and scores. It saves to
// options.Out as it goes, where [Open] finds the model.
//
// Bad input is refused before anything is written, with an error that matches [ErrBadInput].
// If ctx is cancelled, Fit saves what it has and returns the context's error; [Resume] continues.
func Fit(ctx context.Context, options Options) (*Result, error) {
	outcome, err := run.Create(ctx, options.job())
	if err != nil {
		return nil, public(err)
	}
	return newResult(outcome, options.Execution)
}

// FitModel is [Fit] that returns the model, and needs no folder. Without options.Out it writes
// nothing to disk, and a fit that is cancelled is lost. Its draws are the same either way.
// The Model keeps the training rows in memory for [Model.Explain], and does not save them.
func FitModel(ctx context.Context, options Options) (*Model, *Result, error) {
	job := options.job()
	job.InMemory = options.Out == ""
	outcome, err := run.Create(ctx, job)
	if err != nil {
		return nil, nil, public(err)
	}
	fitted, err := outcome.Model()
	if err != nil {
		return nil, nil, err
	}
	result, err := newResult(outcome, options.Execution)
	if err != nil {
		return nil, nil, err
	}
	sampled := outcome.Sampled
	return newModel(fitted, job.Tables, func() (model.Rows, error) { return sampled, nil }), result, nil
}

// ResumeOptions say how to continue a run.
type ResumeOptions struct {
	// Draws, if set, extends every chain to that many.
	Draws int
	Execution
}

// Resume continues the run in a folder, and computes again any result that is missing or damaged.
// The draws are those that an unbroken run would have made. A finished run is only checked.
// Given the folder of a [Study], it continues that, and sets the result's Study alone.
func Resume(ctx context.Context, folder string, options ResumeOptions) (*Result, error) {
	outcome, err := run.Resume(ctx, folder, options.Draws, options.execution())
	if err != nil {
		return nil, public(err)
	}
	return newResult(outcome, options.Execution)
}

// CrossValidate fits once for each fold, with that fold as the test rows. A Budget is for all the
// folds together. The runs are kept only if Out is set, in its folders fold-1, fold-2 and so on.
func CrossValidate(ctx context.Context, options Options, folds int) (*CrossValidation, error) {
	job := options.job()
	job.Folds = &folds
	var results []*Result
	err := run.CrossValidate(ctx, job, func(outcome *run.Outcome) error {
		result, err := newResult(outcome, options.Execution)
		results = append(results, result)
		return err
	})
	if err != nil {
		return nil, public(err)
	}
	return newCrossValidation(results)
}

// Study repeats the experiments of Rundel et al. on a table: it makes independent warm-started runs
// on one split, and from them draws trials of the baseline and of selection by proxy LPPD.
// The tables and figures go to the folder study-results in options.Out.
//
// Each run has the length that one chain of [Fit] would have. Options that a study decides for
// itself, such as Chains, are refused. Bad input and cancelling are as for Fit, and [Resume] continues.
func Study(ctx context.Context, options Options, runs int) (*StudyResult, error) {
	job := options.job()
	job.Runs = &runs
	outcome, err := run.Create(ctx, job)
	if err != nil {
		return nil, public(err)
	}
	return outcome.Study, nil
}

// RunTask does one task of a run whose earlier stages are finished, as each Slurm job does.
// It takes no lock, and does nothing if the task is done. [ReadStatus] lists the stages; tasks count from 0.
func RunTask(ctx context.Context, folder, stage string, task int, execution Execution) error {
	return public(run.Task(ctx, folder, stage, task, execution.execution()))
}
