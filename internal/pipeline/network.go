package pipeline

import (
	"context"

	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/random"
	"github.com/warmchain/warmchain/internal/record"
	"github.com/warmchain/warmchain/internal/rundir"
	"github.com/warmchain/warmchain/internal/train"
)

func (p *Pipeline) trialDone(trial int) (bool, error) {
	network, err := record.Find[record.Network](p.Run, record.TaskName(record.TrialKind, trial))
	return network != nil, err
}

func (p *Pipeline) candidateDone(candidate int) (bool, error) {
	if candidate < p.Manifest.Settings.Recycled() {
		return true, nil
	}
	network, err := record.Find[record.Network](p.Run, p.CandidateName(candidate))
	return network != nil, err
}

func (p *Pipeline) runTrial(ctx context.Context, trial int, _ executor.Threads) error {
	settings := p.Manifest.Settings
	problem, err := p.TrialProblem(trial)
	if err != nil {
		return err
	}
	hyper := settings.Search.Draw(random.New(settings.Seed, "search", trial))
	return p.train(ctx, StageSearch, record.TrialKind, trial, problem, hyper)
}

func (p *Pipeline) runCandidate(ctx context.Context, candidate int, _ executor.Threads) error {
	if candidate < p.Manifest.Settings.Recycled() {
		return nil
	}
	hyper, err := p.bestHyper()
	if err != nil {
		return err
	}
	problem, err := p.Problem()
	if err != nil {
		return err
	}
	return p.train(ctx, StageCandidates, record.CandidateKind, candidate, problem, hyper)
}

// bestHyper is the outcome of the search: line 1 of Algorithms 1 and 2.
func (p *Pipeline) bestHyper() (train.Hyper, error) {
	settings := p.Manifest.Settings
	hyper, best := settings.Search.Middle(), 0.0
	for trial := range settings.Counts.Trials {
		network, err := p.Trial(trial)
		if err != nil {
			return hyper, err
		}
		if trial == 0 || network.Score() > best {
			hyper, best = network.Hyper, network.Score()
		}
	}
	return hyper, nil
}

func (p *Pipeline) train(ctx context.Context, stage, kind string, task int, problem *record.Problem, hyper train.Hyper) error {
	settings, name := p.Manifest.Settings, record.TaskName(kind, task)
	network, err := record.Find[record.Network](p.Run, record.CheckpointName(name))
	if err != nil {
		return err
	}
	if network == nil {
		seed := random.Key(settings.Seed, kind, task)
		network = &record.Network{State: train.State{Hyper: hyper, Seed: seed, MaxEpochs: settings.Counts.Epochs}}
	}
	watch := p.startStopwatch(&network.Timing)
	defer watch.stop()
	session, err := train.NewSession(problem.Network, problem.PackedTraining(), problem.PackedScoring(), &network.State)
	if err != nil {
		return err
	}
	return p.drive(ctx, name, &trainingTask{stage, task, network, session, watch})
}

type trainingTask struct {
	stage   string
	task    int
	network *record.Network
	session *train.Session
	watch   *stopwatch
}

func (t *trainingTask) finished() bool { return t.network.Finished() }

func (t *trainingTask) step() {
	t.session.Epoch()
	if network := t.network; network.Trail.Due(network.Epoch) || network.Finished() {
		network.Trail.Add(network.Epoch, t.watch.lap(), network.Best)
	}
}

func (t *trainingTask) advance() Advance {
	return Advance{Stage: t.stage, Task: t.task, Fraction: t.network.Fraction()}
}

func (t *trainingTask) record() (rundir.Record, error) {
	t.watch.lap()
	t.session.Sync()
	return t.network, nil
}
