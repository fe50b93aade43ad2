// Package pipeline defines the tasks of a run: search, candidates, selection, chains and model.
// Each task reads earlier results from the run folder and saves its own, so any executor can run it.
package pipeline

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/rundir"
)

// The stages, in order.
const (
	StageSearch     = "search"
	StageCandidates = "candidates"
	StageSelection  = "selection"
	StageSampling   = "sampling"
	StageModel      = "model"
)

// defaultSaveEvery bounds what a crash loses of a task.
const defaultSaveEvery = 5 * time.Second

// Run is an open run folder. Set its exported fields before its tasks start.
type Run struct {
	Dir      *rundir.Dir
	Manifest *Manifest
	Rows     *Rows

	// Budget, if set, fits the sampling to a deadline. It is never saved: a resumed run has none.
	Budget    *Budget
	SaveEvery time.Duration
	// OnAdvance and OnWarning may be called from several goroutines at once.
	OnAdvance func(Advance)
	OnWarning func(string)

	training, validation, sampled func() *mlp.Data
	warned                        sync.Map
}

// Advance says how far a task has come.
type Advance struct {
	Stage    string
	Task     int
	Fraction float64
	// Gradients that a chain has used in this process.
	Gradients int
}

// Create starts a run in a new folder, which stays locked until Close.
// writeFile, if not nil, stands in for the folder's own WriteFile.
func Create(path string, replace bool, manifest *Manifest, rows *Rows, writeFile func(string, func(io.Writer) error) error) (*Run, error) {
	if replace {
		if err := QueueOf(path).CheckIdle(context.Background()); err != nil {
			return nil, err
		}
	}
	dir, err := rundir.Create(path, replace)
	if err != nil {
		return nil, err
	}
	if writeFile != nil {
		dir.WriteFile = writeFile
	}
	if err = dir.Save(rowsName, rows); err == nil {
		err = dir.SaveManifest(manifest)
	}
	if err != nil {
		dir.Unlock()
		return nil, err
	}
	return newRun(dir, manifest, rows), nil
}

// Open opens a run, finished or not, without locking it.
func Open(path string) (*Run, error) {
	manifest, rows := new(Manifest), new(Rows)
	dir, err := rundir.Open(path, manifest)
	if err != nil {
		return nil, err
	}
	if err := dir.Load(rowsName, rows); err != nil {
		return nil, fmt.Errorf("the run's rows cannot be read, so it must be fitted again: %w", err)
	}
	return newRun(dir, manifest, rows), nil
}

func newRun(dir *rundir.Dir, manifest *Manifest, rows *Rows) *Run {
	r := &Run{
		Dir: dir, Manifest: manifest, Rows: rows,
		SaveEvery: defaultSaveEvery, OnAdvance: func(Advance) {}, OnWarning: func(string) {},
	}
	r.training = sync.OnceValue(func() *mlp.Data { return rows.Training().Pack() })
	r.validation = sync.OnceValue(func() *mlp.Data { return rows.Scoring().Pack() })
	r.sampled = r.training
	if manifest.Settings.SampleOnValidation {
		r.sampled = sync.OnceValue(func() *mlp.Data { return rows.Sampled(true).Pack() })
	}
	return r
}

// Close releases the folder's lock, if this run holds it.
func (r *Run) Close() { r.Dir.Unlock() }

// Stages lists the work of the run. A study has no model stage, and adds stages of its own.
func (r *Run) Stages() []executor.Stage {
	settings := r.Manifest.Settings
	stages := []executor.Stage{
		{Name: StageSearch, Tasks: settings.Counts.Trials, Done: r.trialDone, Run: r.runTrial},
		{Name: StageCandidates, Tasks: settings.Counts.Candidates, Done: r.candidateDone, Run: r.runCandidate},
		{Name: StageSelection, Tasks: 1, Done: r.selectionDone, Run: r.runSelection},
		{Name: StageSampling, Tasks: settings.Counts.Chains, Done: r.chainDone, Run: r.runChain},
	}
	if settings.Study {
		return stages
	}
	return append(stages, executor.Stage{Name: StageModel, Tasks: 1, Done: r.modelDone, Run: r.runModel})
}

// warn gives each warning once, however many tasks meet its cause.
func (r *Run) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if _, repeated := r.warned.LoadOrStore(text, true); !repeated {
		r.OnWarning(text)
	}
}
