// Package study repeats Sections 3 and 5 of Rundel et al. on the runs of a pipeline.
// It scores each run once, at checkpoints; every trial is then arithmetic on those scores.
package study

import (
	"context"

	"github.com/warmchain/warmchain/internal/fit/ensemble"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// The stages that follow sampling.
const (
	StageTraces  = "traces"
	StageResults = "results"
)

const resultsName = "study"

// Stages lists all the work of a study.
func Stages(tasks *pipeline.Pipeline) []executor.Stage {
	s := study{Pipeline: tasks}
	stages := tasks.StagesToChains(s.inOrder)
	for i, stage := range stages {
		// The study compares processor times, which for work that is shared out are only estimated.
		stages[i].Run = func(ctx context.Context, task int, _ executor.Threads) error {
			return stage.Run(ctx, task, executor.Fixed(1))
		}
	}
	return append(stages,
		executor.Stage{Name: StageTraces, Tasks: s.runs(), Done: s.traceDone, Run: s.runTrace},
		executor.Stage{Name: StageResults, Tasks: 1, Done: s.resultsDone, Run: s.runResults},
	)
}

// Load returns the results of a finished study.
func Load(run *record.Run) (*Results, error) {
	saved, err := study{Pipeline: pipeline.New(run)}.saved()
	if err != nil {
		return nil, err
	}
	if saved == nil {
		return nil, fault.Input("the study at %s has no results yet: wait, or resume it", run.Dir.Path())
	}
	return &saved.Results, nil
}

type study struct {
	*pipeline.Pipeline
	// problem is set by each task as it starts, since the search must be over by then.
	problem *problem.Problem
}

// inOrder starts chain i from candidate i: the trials do the selecting, afterwards.
func (s study) inOrder(selection *ensemble.Selection) error {
	for candidate := range s.runs() {
		selection.Candidates = append(selection.Candidates, candidate)
	}
	return nil
}

func (s study) runs() int { return s.Manifest.Settings.Counts.Chains }

// savedResults is written after the files that it lists.
type savedResults struct {
	Results   Results           `json:"results"`
	Checksums map[string]uint32 `json:"checksums"`
}

func (s *savedResults) Arrays() envelope.Arrays {
	return envelope.Arrays{"distances": &s.Results.Distances.W2}
}

// saved is nil unless there are results for the chains' present length.
func (s study) saved() (*savedResults, error) {
	length, _, err := s.Length()
	if err != nil {
		return nil, err
	}
	saved, err := record.Find[savedResults](s.Run, resultsName)
	if saved == nil || saved.Results.Draws != length.Draws {
		return nil, err
	}
	return saved, nil
}

func (s study) resultsDone(int) (bool, error) {
	saved, err := s.saved()
	return saved != nil && s.filesMatch(saved.Checksums), err
}

func (s study) runResults(ctx context.Context, _ int, threads executor.Threads) (err error) {
	if s.problem, err = s.Problem(); err != nil {
		return err
	}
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
