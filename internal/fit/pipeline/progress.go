package pipeline

import (
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/timing"
	"github.com/warmchain/warmchain/internal/fit/train"
)

// Fractions says, from the folder, how far each task of a stage has come.
func (p *Pipeline) Fractions(stage executor.Stage) ([]float64, error) {
	fractions := make([]float64, stage.Tasks)
	for task := range fractions {
		var err error
		if fractions[task], err = p.Fraction(stage, task); err != nil {
			return nil, err
		}
	}
	return fractions, nil
}

// Fraction is 1 only for a task that is done.
func (p *Pipeline) Fraction(stage executor.Stage, task int) (float64, error) {
	if done, err := stage.Done(task); done || err != nil {
		return 1, err
	}
	return p.checkpointFraction(stage.Name, task)
}

func (p *Pipeline) checkpointFraction(stage string, task int) (float64, error) {
	const unfinished = 0.999
	switch stage {
	case StageSearch, StageCandidates:
		name := record.TaskName(record.TrialKind, task)
		if stage == StageCandidates {
			name = p.CandidateName(task)
		}
		network, err := record.Find[train.Network](p.Run, record.CheckpointName(name))
		if network == nil {
			return 0, err
		}
		return min(network.Fraction(), unfinished), nil
	case StageSampling:
		chain, err := p.Chain(task)
		if chain == nil {
			return 0, err
		}
		length, extended, err := p.Length()
		return min(chain.Fraction(length, extended), unfinished), err
	}
	return 0, nil
}

// SecondsLeft estimates the wall time to the end of sampling, from the planned cost of the work that
// is left and the pace of the work that is saved. It is nil until some work is saved.
func (p *Pipeline) SecondsLeft(fractions map[string][]float64) (*float64, error) {
	settings := p.Manifest.Settings
	length, _, err := p.Length()
	if err != nil {
		return nil, err
	}
	problem, err := p.Problem()
	if err != nil {
		return nil, err
	}
	costs := plan.NominalCosts(problem.Network, settings.Sampling.Sampler, problem.Sampled().Len())
	training := costs.Epoch * float64(settings.Search.FirstCycle(settings.Counts.Epochs))
	var done, left float64
	for stage, cost := range map[string]float64{StageSearch: training, StageCandidates: training, StageSampling: costs.Step * float64(length.Steps())} {
		for task, fraction := range fractions[stage] {
			if stage != StageCandidates || task >= settings.Recycled() {
				done, left = done+cost*fraction, left+cost*(1-fraction)
			}
		}
	}
	timings, err := p.SavedTimings()
	if err != nil || done == 0 {
		return nil, err
	}
	var spent []timing.Span
	for _, saved := range timings {
		spent = append(spent, saved.Spans...)
	}
	return new(timing.Covered(spent) * left / done), nil
}
