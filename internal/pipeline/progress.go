package pipeline

import (
	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/frame"
	"github.com/warmchain/warmchain/internal/plan"
)

// Fractions says, from the folder, how far each task of a stage has come.
func (r *Run) Fractions(stage executor.Stage) ([]float64, error) {
	fractions := make([]float64, stage.Tasks)
	for task := range fractions {
		var err error
		if fractions[task], err = r.Fraction(stage, task); err != nil {
			return nil, err
		}
	}
	return fractions, nil
}

// Fraction is 1 only for a task that is done.
func (r *Run) Fraction(stage executor.Stage, task int) (float64, error) {
	if done, err := stage.Done(task); done || err != nil {
		return 1, err
	}
	return r.checkpointFraction(stage.Name, task)
}

func (r *Run) checkpointFraction(stage string, task int) (float64, error) {
	const unfinished = 0.999
	switch stage {
	case StageSearch, StageCandidates:
		name := TaskName(trialKind, task)
		if stage == StageCandidates {
			name = r.candidateName(task)
		}
		network, err := Find[Network](r, checkpointName(name))
		if network == nil {
			return 0, err
		}
		return min(network.fraction(), unfinished), nil
	case StageSampling:
		chain, err := r.Chain(task)
		if chain == nil {
			return 0, err
		}
		length, extended, err := r.Length()
		return min(chain.fraction(length, extended), unfinished), err
	}
	return 0, nil
}

// SecondsLeft estimates the wall time to the end of sampling, from the planned cost of the work that
// is left and the pace of the work that is saved. It is nil until some work is saved.
func (r *Run) SecondsLeft(fractions map[string][]float64) (*float64, error) {
	settings := r.Manifest.Settings
	length, _, err := r.Length()
	if err != nil {
		return nil, err
	}
	costs := plan.NominalCosts(settings, r.Rows.Counts.Train)
	training := costs.Epoch * float64(settings.Counts.Epochs)
	var done, left float64
	for stage, cost := range map[string]float64{StageSearch: training, StageCandidates: training, StageSampling: costs.Step * float64(length.Steps())} {
		for task, fraction := range fractions[stage] {
			if stage != StageCandidates || task >= settings.Recycled() {
				done, left = done+cost*fraction, left+cost*(1-fraction)
			}
		}
	}
	timings, err := r.savedTimings()
	if err != nil || done == 0 {
		return nil, err
	}
	var spent []Span
	for _, timing := range timings {
		spent = append(spent, timing.Spans...)
	}
	return new(covered(spent) * left / done), nil
}

func (r *Run) savedTimings() ([]Timing, error) {
	var timings []Timing
	counts := r.Manifest.Settings.Counts
	for kind, tasks := range map[string]int{trialKind: counts.Trials, candidateKind: counts.Candidates, chainKind: counts.Chains} {
		for task := range tasks {
			for _, name := range []string{TaskName(kind, task), checkpointName(TaskName(kind, task))} {
				record, err := Find[timed](r, name)
				if err != nil {
					return nil, err
				}
				if record != nil {
					timings = append(timings, record.Timing)
				}
			}
		}
	}
	return timings, nil
}

// timed reads the timing of any task's record.
type timed struct {
	Timing Timing `json:"timing"`
}

func (*timed) Arrays() frame.Arrays { return nil }
