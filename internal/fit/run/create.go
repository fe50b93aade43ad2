// Package run creates, resumes and extends runs: it joins a folder, an executor and a list of stages.
package run

import (
	"context"
	"errors"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/fit/timing"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Job is a new run: a fit, or a study if Runs is set.
type Job struct {
	plan.Options
	// OpenData opens the table, and is nil if none was named. Read is for the test table.
	OpenData func() (*table.Reader, error)
	Read     table.Options
	// Tables are the paths of the tables that are read from files.
	Tables []string
	Out    string
	Force  bool
	// InMemory stands in for an Out: nothing is written, and so nothing can be resumed.
	InMemory bool
	// Version is the program's, for the manifest.
	Version string
	Execution
}

// Create plans a run, writes its folder and does its work. Bad input is refused before anything is written.
func Create(ctx context.Context, job Job) (*Outcome, error) {
	started := time.Now()
	if err := errors.Join(job.check(), fault.Unless(job.Out != "" || job.InMemory, "name the run folder with {out}")); err != nil {
		return nil, err
	}
	if err := job.checkOut(job.Out); err != nil {
		return nil, err
	}
	prepare := job.prepareAfresh
	if job.From != "" {
		prepare = job.prepareFrom
	}
	data, ready, err := prepare(ctx, started)
	if err != nil {
		return nil, err
	}
	job.describe(data, ready.manifest)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return job.start(ctx, ready)
}

func (j *Job) prepareAfresh(ctx context.Context, started time.Time) (*dataset.Dataset, *prepared, error) {
	frame, err := j.readFrame(ctx)
	if err != nil {
		return nil, nil, err
	}
	var (
		data  *dataset.Dataset
		ready *prepared
	)
	if err := unlessCancelled(ctx, func() (err error) {
		if frame.Rows() > problem.ManyRows {
			debug.FreeOSMemory() // what reading has let go lies in pieces too small for the split to reuse
		}
		data, err = frame.Split(j.Split(frame.Rows()))
		if frame = nil; err == nil { // the closure would keep the frame's memory
			ready, err = j.prepare(data, started)
		}
		return err
	}); err != nil {
		return nil, nil, err
	}
	return data, ready, nil
}

func (j *Job) sources() Sources {
	if j.From == "" {
		return Sources{Paths: j.Tables}
	}
	return Sources{Paths: append([]string{filepath.Join(j.From, rundir.ModelName)}, j.Tables...)}
}

func (j *Job) checkOut(folder string) error {
	if j.InMemory {
		return nil
	}
	return j.sources().CheckNewRun(folder, j.Force)
}

func (j *Job) check() error {
	return errors.Join(fault.Unless(j.OpenData != nil, "name the table to fit"), j.Check(), CheckThreads(j.Threads), j.checkExecutor())
}

func (j *Job) readFrame(ctx context.Context) (*dataset.Frame, error) {
	return readTables(j, func(data, test *table.Reader) (*dataset.Frame, error) {
		return dataset.Read(ctx, data, test, j.ColumnOptions())
	})
}

// readTables opens the table, and the test table if there is one, for read.
func readTables[T interface{ Rows() int }](j *Job, read func(data, test *table.Reader) (T, error)) (frame T, err error) {
	data, err := j.OpenData()
	if err != nil {
		return frame, err
	}
	defer func() { _ = data.Close() }()
	var test *table.Reader
	if j.Test != "" {
		if test, err = table.Open(j.Test, j.Read); err != nil {
			return frame, err
		}
		defer func() { _ = test.Close() }()
	}
	if frame, err = read(data, test); err == nil {
		j.Note("%s: %d rows; %s", j.Data, frame.Rows(), data.Dialect())
	}
	return frame, err
}

// prepared is a run that is fully checked and planned, and not yet on disk.
type prepared struct {
	manifest *record.Manifest
	problem  *problem.Problem
	budget   *pipeline.Budget
}

func (j *Job) prepare(data *dataset.Dataset, started time.Time) (*prepared, error) {
	ready := new(prepared)
	planned, err := plan.Resolve(j.Options, data, func(open plan.Plan) (have plan.Resources, err error) {
		if ready.problem, err = j.problem(data, open); err != nil {
			return have, err
		}
		ready.budget = &pipeline.Budget{Start: started, Total: j.Budget, Threads: j.threads(), Given: open.Settings.Counts}
		return ready.budget.Resources(open.Settings, ready.problem), nil
	})
	if err == nil && ready.problem == nil {
		ready.problem, err = j.problem(data, planned)
	}
	if err != nil {
		return nil, err
	}
	data.Notes = append(data.Notes, planned.Notes...)
	ready.manifest = &record.Manifest{
		Version: j.Version, Kernel: kernel.Name(), Source: j.Data, Schema: data.Schema,
		Inputs: planned.Design.Inputs, Target: planned.Design.Target, Settings: planned.Settings,
		Warnings: planned.Warnings, Baseline: ready.problem.Baseline, Prepared: timing.SpanSince(started), Tables: j.Tables, Time: j.Columns.Time,
	}
	return ready, nil
}

// problem scales the rows for a plan, and fits its baseline. Unless this is a fold, the table's features are gone after it.
func (j *Job) problem(data *dataset.Dataset, planned plan.Plan) (*problem.Problem, error) {
	design := planned.Design
	sample := *data
	if data.Train.Len() > problem.ManyRows {
		sample.Train = data.Train.Pick(pick.Spread(data.Train.Len(), problem.ManyRows))
		sample.Scaling = sample.Train
	}
	standard := problem.NewSplit(&sample, j.StandardInputs(&sample), j.threads())
	baseline, err := problem.NewBaseline(standard, planned)
	if err != nil {
		return nil, err
	}
	baseline.Groups = standard.HoldoutGroups(&sample)
	newRows := problem.ConsumeSplit
	if j.Folds != nil {
		newRows = problem.NewSplit // the next fold needs the table
	}
	rows := newRows(data, design.Inputs, j.threads())
	return problem.New(design, rows, baseline, planned.Settings), nil
}

// start writes the run's folder, and does its work.
func (j *Job) start(ctx context.Context, ready *prepared) (*Outcome, error) {
	if j.InMemory {
		return j.finish(ctx, ready.tasks(record.InMemory(ready.manifest, ready.problem.Rows)), nil)
	}
	run, err := record.Create(j.Out, j.Force, ready.manifest, ready.problem.Rows, nil)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	if run.Dir.Replaces() {
		j.Note("the run at %s stays as it is until the new one is whole", j.Out)
	}
	request, err := j.place(ctx, run)
	if err != nil {
		return nil, err
	}
	return j.finish(ctx, ready.tasks(run), request)
}

func (p *prepared) tasks(run *record.Run) *pipeline.Pipeline {
	tasks := pipeline.New(run)
	tasks.Budget = p.budget
	return tasks
}

// describe tells the user how the table was read, and what will be done with it.
func (j *Job) describe(data *dataset.Dataset, manifest *record.Manifest) {
	for _, note := range append(data.Schema.Outline(), data.Notes...) {
		j.Note("%s", note)
	}
	for _, warning := range manifest.Warnings {
		j.warn(warning)
	}
	j.Note("%d training, %d validation and %d test rows", data.Train.Len(), data.Validation.Len(), data.Test.Len())
	if manifest.Settings.TestShare > 0 {
		j.Note("once the test rows have judged the model, it learns from them too: --test-size keeps them out")
	}
	j.Note("%s", manifest.Settings.Describe(manifest.Settings.Network))
	if counts := manifest.Settings.Counts; manifest.Settings.Study {
		j.Note("each run: up to %d epochs, %d warm-up steps, and %d draws %d steps apart", counts.Epochs, counts.Warmup, counts.Draws, counts.Thin)
	}
}
