package warmchain

import (
	"context"
	"errors"
	"time"

	"github.com/warmchain/warmchain/internal/dataset"
	"github.com/warmchain/warmchain/internal/pipeline"
	"github.com/warmchain/warmchain/internal/rundir"
)

// Fit runs the whole job: search, candidates, selection, sampling and scores. It saves to
// options.Out as it goes, where [Open] finds the model.
//
// Bad input is refused before anything is written, with an error that matches [ErrBadInput].
// If ctx is cancelled, Fit saves what it has and returns the context's error; [Resume] continues.
func Fit(ctx context.Context, options Options) (*Result, error) {
	job, err := options.load(ctx)
	if err != nil {
		return nil, err
	}
	return options.fit(ctx, job)
}

// load does all that comes before a run's folder is made. revisions may change or refuse the plan.
func (o *Options) load(ctx context.Context, revisions ...func(*prepared) error) (*prepared, error) {
	started := time.Now()
	if err := errors.Join(o.validate(), require(o.Out != "", "name the run folder with --out")); err != nil {
		return nil, err
	}
	if err := rundir.CheckFree(o.Out, o.Force); err != nil {
		return nil, err
	}
	frame, err := o.readFrame(ctx)
	if err != nil {
		return nil, err
	}
	data, err := frame.Split(o.split())
	if err != nil {
		return nil, err
	}
	job, err := o.prepare(data, started)
	if err != nil {
		return nil, err
	}
	for _, revise := range revisions {
		if err := revise(job); err != nil {
			return nil, err
		}
	}
	o.describe(data, job.manifest)
	return job, ctx.Err()
}

func (o *Options) fit(ctx context.Context, job *prepared) (*Result, error) {
	run, err := job.start(o)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	return o.finish(ctx, run)
}

// describe tells the user how the table was read, and what will be done with it.
func (o *Options) describe(data *dataset.Dataset, manifest *pipeline.Manifest) {
	columns := data.Schema.Describe()
	width := 0
	for _, column := range columns {
		width = max(width, min(len(column.Name), 24))
	}
	for _, column := range columns {
		o.note("  %-*s  %-11s %s", width, column.Name, column.Kind, column.Detail)
	}
	for _, note := range data.Notes {
		o.note("%s", note)
	}
	for _, warning := range manifest.Warnings {
		o.warn(warning)
	}
	o.note("%d training, %d validation and %d test rows", data.Train.Len(), data.Validation.Len(), data.Test.Len())
	o.note("%s", manifest.Settings)
}
