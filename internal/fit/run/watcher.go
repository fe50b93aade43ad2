package run

import (
	"slices"
	"sync"

	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
)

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
func (w *watcher) poll(tasks *pipeline.Pipeline, stages []executor.Stage) (saved float64, err error) {
	for _, stage := range stages {
		finished := true
		for task, fraction := range w.fractions[stage.Name] {
			if before := fraction; before < 1 {
				if fraction, err = tasks.Fraction(stage, task); err != nil {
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
