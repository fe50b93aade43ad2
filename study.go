package warmchain

import (
	"context"
	"errors"

	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/pipeline"
	"github.com/warmchain/warmchain/internal/rundir"
	"github.com/warmchain/warmchain/internal/study"
)

// mostRuns bounds the memory of the trials, which hold every run's densities at once.
const mostRuns = 1000

// StudyResult is what [Study] found. Its JSON is that of the study command, and its WriteText
// method gives that command's text.
type StudyResult = study.Summary

// Study repeats the experiments of Rundel et al. on a table: it makes independent warm-started runs
// on one split, and from them draws trials of the baseline and of selection by proxy LPPD.
// The tables and figures go to the folder study-results in options.Out.
//
// Each run has the length that one chain of [Fit] would have. Options that a study decides for
// itself, such as Chains, are refused. Bad input and cancelling are as for Fit, and [Resume] continues.
func Study(ctx context.Context, options Options, runs int) (*StudyResult, error) {
	if err := options.validateStudy(runs); err != nil {
		return nil, err
	}
	job, err := options.load(ctx, func(job *prepared) error { return job.becomeStudy(runs) })
	if err != nil {
		return nil, err
	}
	run, err := job.start(&options)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	counts := run.Manifest.Settings.Counts
	options.note("each run: up to %d epochs, %d warm-up steps, and %d draws %d steps apart", counts.Epochs, counts.Warmup, counts.Draws, counts.Thin)
	return options.finishStudy(ctx, run)
}

func (o *Options) validateStudy(runs int) error {
	return errors.Join(
		require(runs >= 2 && runs <= mostRuns, "--runs is %d, but must be from 2 to %d", runs, mostRuns),
		require(o.Chains == 0 && o.Candidates == 0, "a study has one candidate and one chain for each run: give --runs, not --chains or --candidates"),
		require(o.Budget == 0 && len(o.Cuts) == 0,
			"a study's runs are all of one length, so it takes no --budget or --cuts: set --effort, or --warmup, --draws and --thin"),
		require(o.Init != initPrior, "a study compares warm starts, so it cannot go with --init prior"),
		require(o.SampleOn != onTrainAndValidation, "a study's chains see the training rows only, as in the paper: drop --sample-on"),
		require(o.KeepDraws == 0, "a study makes no model file: drop --keep-draws"),
	)
}

// becomeStudy keeps the lengths that were planned for a fit, and makes its runs independent.
func (p *prepared) becomeStudy(runs int) error {
	settings := &p.manifest.Settings
	settings.Study, settings.Recycle, settings.SampleOnValidation = true, false, false
	settings.Counts.Candidates, settings.Counts.Chains = runs, runs
	return errors.Join(
		require(p.rows.Counts.Validation > 0, "a study selects on validation rows, and there are none: raise --val-size"),
		require(p.rows.Counts.Test > 0, "a study scores on test rows, and there are none: raise --test-size, or give --test"),
	)
}

// finishStudy does whatever a study has left to do.
func (e *Execution) finishStudy(ctx context.Context, run *pipeline.Run) (*StudyResult, error) {
	met, err := e.execute(ctx, run, stagesOf(run))
	if err != nil {
		return nil, err
	}
	results, err := study.Load(run)
	if err != nil {
		return nil, err
	}
	summary := results.Summary
	for _, warning := range summary.Warnings[len(run.Manifest.Warnings):] {
		e.warn(warning)
	}
	summary.Warnings = append(summary.Warnings, met...)
	e.note("The tables and figures are in %s", run.Dir.Path(rundir.StudyName))
	return &summary, nil
}

// stagesOf lists all the work of a run or a study.
func stagesOf(run *pipeline.Run) []executor.Stage {
	if run.Manifest.Settings.Study {
		return study.Stages(run)
	}
	return run.Stages()
}
