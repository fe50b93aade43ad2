// Package study repeats Sections 3 and 5 of Rundel et al. on the runs of a pipeline.
// It scores each run once, at checkpoints; every trial is then arithmetic on those scores.
package study

import (
	"context"

	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/frame"
	"github.com/warmchain/warmchain/internal/pipeline"
)

// The stages that follow sampling.
const (
	StageTraces  = "traces"
	StageResults = "results"
)

const resultsName = "study"

// Stages lists all the work of a study.
func Stages(run *pipeline.Run) []executor.Stage {
	stages := run.Stages()
	for i, stage := range stages {
		// A task's clock is that of its own thread, and would miss any work that it shared out.
		stages[i].Run = func(ctx context.Context, task int, _ executor.Threads) error {
			return stage.Run(ctx, task, executor.Fixed(1))
		}
	}
	s := study{run}
	return append(stages,
		executor.Stage{Name: StageTraces, Tasks: s.runs(), Done: s.traceDone, Run: s.runTrace},
		executor.Stage{Name: StageResults, Tasks: 1, Done: s.resultsDone, Run: s.runResults},
	)
}

// Load returns the results of a finished study.
func Load(run *pipeline.Run) (*Results, error) {
	saved, err := study{run}.saved()
	if err != nil {
		return nil, err
	}
	if saved == nil {
		return nil, fault.Input("the study at %s has no results yet: wait, or resume it", run.Dir.Path())
	}
	return &saved.Results, nil
}

type study struct{ *pipeline.Run }

func (s study) runs() int { return s.Manifest.Settings.Counts.Chains }

// savedResults is written after the files that it lists.
type savedResults struct {
	Results   Results           `json:"results"`
	Checksums map[string]uint32 `json:"checksums"`
}

func (s *savedResults) Arrays() frame.Arrays {
	return frame.Arrays{"distances": &s.Results.Distances.W2}
}

// saved is nil unless there are results for the chains' present length.
func (s study) saved() (*savedResults, error) {
	length, _, err := s.Length()
	if err != nil {
		return nil, err
	}
	saved, err := pipeline.Find[savedResults](s.Run, resultsName)
	if saved == nil || saved.Results.Draws != length.Draws {
		return nil, err
	}
	return saved, nil
}

func (s study) resultsDone(int) (bool, error) {
	saved, err := s.saved()
	return saved != nil && s.filesMatch(saved.Checksums), err
}

func (s study) runResults(ctx context.Context, _ int, threads executor.Threads) error {
	results, err := s.analyse(ctx, threads())
	if err != nil {
		return err
	}
	s.OnAdvance(pipeline.Advance{Stage: StageResults, Fraction: 0.5})
	checksums, err := s.writeFiles(ctx, results)
	if err != nil {
		return err
	}
	if err := s.Dir.Save(resultsName, &savedResults{*results, checksums}); err != nil {
		return err
	}
	s.OnAdvance(pipeline.Advance{Stage: StageResults, Fraction: 1})
	return nil
}
