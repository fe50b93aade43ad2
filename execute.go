package warmchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/pipeline"
)

// threads follows a container's CPU quota, as GOMAXPROCS does.
func (e *Execution) threads() int { return cmp.Or(e.Threads, runtime.GOMAXPROCS(0)) }

func (e *Execution) note(format string, args ...any) {
	if e.Notify != nil {
		e.Notify(Notice{Text: fmt.Sprintf(format, args...)})
	}
}

func (e *Execution) warn(text string) {
	if e.Notify != nil {
		e.Notify(Notice{Warning: true, Text: text})
	}
}

func (e *Execution) open(folder string) (*pipeline.Run, error) {
	run, err := pipeline.Open(folder)
	if err == nil {
		run.OnWarning = e.warn
	}
	return run, err
}

// finish does whatever a run has left to do.
func (e *Execution) finish(ctx context.Context, run *pipeline.Run) (*Result, error) {
	met, err := e.execute(ctx, run, stagesOf(run))
	if err != nil {
		return nil, err
	}
	summary, err := run.Summary()
	if summary == nil {
		return nil, cmp.Or(err, errors.New("the run's folder changed while it ran: resume it"))
	}
	for _, warning := range summary.Warnings[len(run.Manifest.Warnings):] {
		e.warn(warning)
	}
	result := newResult(run, summary)
	result.Warnings = append(result.Warnings, met...)
	return result, nil
}

// execute runs the pending tasks, and returns the warnings that they gave.
func (e *Execution) execute(ctx context.Context, run *pipeline.Run, stages []executor.Stage) ([]string, error) {
	watcher := &watcher{execution: e, fractions: map[string][]float64{}}
	run.OnWarning, run.OnAdvance = watcher.warn, watcher.advance
	for _, stage := range stages {
		fractions, err := run.Fractions(stage)
		if err != nil {
			return nil, err
		}
		watcher.fractions[stage.Name] = fractions
	}
	request, err := e.slurmRequest(run)
	if err == nil && request == nil {
		err = run.Queue().CheckIdle(context.WithoutCancel(ctx))
	}
	if err != nil {
		return nil, err
	}
	switch err = run.SetSlurmRequest(request); {
	case err != nil:
	case request != nil:
		err = e.runOnSlurm(ctx, run, stages, *request, watcher)
	default:
		run.Dir.RemoveHalfWritten()
		err = executor.Local(ctx, stages, e.threads())
	}
	if err != nil {
		return nil, &StoppedError{Folder: run.Dir.Path(), Cause: err}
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

// watcher turns what parallel tasks report into calls that come one at a time.
type watcher struct {
	mutex     sync.Mutex
	execution *Execution
	fractions map[string][]float64
	warnings  []string
}

func (w *watcher) warn(text string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !slices.Contains(w.warnings, text) {
		w.warnings = append(w.warnings, text)
		w.execution.warn(text)
	}
}

func (w *watcher) advance(advance pipeline.Advance) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	fractions := w.fractions[advance.Stage]
	fractions[advance.Task] = advance.Fraction
	if w.execution.Progress != nil {
		w.execution.Progress(newProgress(advance.Stage, fractions))
	}
}

// poll reports the work that other processes have saved, and returns its sum in tasks.
// It reads only the unfinished tasks, up to the first stage that still has any.
func (w *watcher) poll(run *pipeline.Run, stages []executor.Stage) (saved float64, err error) {
	for _, stage := range stages {
		finished := true
		for task, fraction := range w.fractions[stage.Name] {
			if before := fraction; before < 1 {
				if fraction, err = run.Fraction(stage, task); err != nil {
					return 0, err
				}
				if fraction != before {
					w.advance(pipeline.Advance{Stage: stage.Name, Task: task, Fraction: fraction})
				}
			}
			saved, finished = saved+fraction, finished && fraction == 1
		}
		if !finished {
			break
		}
	}
	return saved, nil
}

func newProgress(stage string, fractions []float64) Progress {
	progress := Progress{Stage: stage, Tasks: len(fractions), Fraction: 1}
	for _, fraction := range fractions {
		progress.Fraction -= (1 - fraction) / float64(len(fractions))
		if fraction == 1 {
			progress.Done++
		}
	}
	progress.Fraction = max(progress.Fraction, 0)
	return progress
}
