package pipeline

import (
	"context"

	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/frame"
	"github.com/warmchain/warmchain/internal/random"
	"github.com/warmchain/warmchain/internal/rundir"
	"github.com/warmchain/warmchain/internal/train"
)

const (
	trialKind     = "trial"
	candidateKind = "candidate"
)

// Network is a trial of the search or a candidate, trained or in training.
type Network struct {
	train.State
	Timing Timing `json:"timing"`
	// Trail holds the best weights so far, by epoch.
	Trail Trail `json:"trail"`
}

// Arrays implements rundir.Record.
func (n *Network) Arrays() frame.Arrays {
	return frame.Arrays{"weights": &n.Best, "optimizer": &n.Optimizer, "trail": &n.Trail.Weights}
}

func (n *Network) fraction() float64 {
	if n.Finished() {
		return 1
	}
	return float64(n.Epoch) / float64(n.MaxEpochs)
}

// Trial loads a finished trial.
func (r *Run) Trial(trial int) (*Network, error) {
	network := new(Network)
	return network, r.need(TaskName(trialKind, trial), network)
}

// Candidate loads a finished candidate, which may be a recycled trial.
func (r *Run) Candidate(candidate int) (*Network, error) {
	network := new(Network)
	return network, r.need(r.candidateName(candidate), network)
}

func (r *Run) candidateName(candidate int) string {
	if candidate < r.Manifest.Settings.Recycled() {
		return TaskName(trialKind, candidate)
	}
	return TaskName(candidateKind, candidate)
}

func (r *Run) trialDone(trial int) (bool, error) {
	network, err := Find[Network](r, TaskName(trialKind, trial))
	return network != nil, err
}

func (r *Run) candidateDone(candidate int) (bool, error) {
	if candidate < r.Manifest.Settings.Recycled() {
		return true, nil
	}
	network, err := Find[Network](r, r.candidateName(candidate))
	return network != nil, err
}

func (r *Run) runTrial(ctx context.Context, trial int, _ executor.Threads) error {
	settings := r.Manifest.Settings
	hyper := settings.Search.Draw(random.New(settings.Seed, "search", trial))
	return r.train(ctx, StageSearch, trialKind, trial, hyper)
}

func (r *Run) runCandidate(ctx context.Context, candidate int, _ executor.Threads) error {
	if candidate < r.Manifest.Settings.Recycled() {
		return nil
	}
	hyper, err := r.bestHyper()
	if err != nil {
		return err
	}
	return r.train(ctx, StageCandidates, candidateKind, candidate, hyper)
}

// bestHyper is the outcome of the search: line 1 of Algorithms 1 and 2.
func (r *Run) bestHyper() (train.Hyper, error) {
	settings := r.Manifest.Settings
	hyper, best := settings.Search.Middle(), 0.0
	for trial := range settings.Counts.Trials {
		network, err := r.Trial(trial)
		if err != nil {
			return hyper, err
		}
		if trial == 0 || network.Score() > best {
			hyper, best = network.Hyper, network.Score()
		}
	}
	return hyper, nil
}

func (r *Run) train(ctx context.Context, stage, kind string, task int, hyper train.Hyper) error {
	settings, name := r.Manifest.Settings, TaskName(kind, task)
	network, err := Find[Network](r, checkpointName(name))
	if err != nil {
		return err
	}
	if network == nil {
		seed := random.Key(settings.Seed, kind, task)
		network = &Network{State: train.State{Hyper: hyper, Seed: seed, MaxEpochs: settings.Counts.Epochs}}
	}
	watch := r.startStopwatch(&network.Timing)
	defer watch.stop()
	session, err := train.NewSession(settings.Network, r.training(), r.validation(), &network.State)
	if err != nil {
		return err
	}
	return r.drive(ctx, name, &trainingTask{stage, task, network, session, watch})
}

type trainingTask struct {
	stage   string
	task    int
	network *Network
	session *train.Session
	watch   *stopwatch
}

func (t *trainingTask) finished() bool { return t.network.Finished() }

func (t *trainingTask) step() {
	t.session.Epoch()
	if network := t.network; network.Trail.due(network.Epoch) || network.Finished() {
		network.Trail.add(network.Epoch, t.watch.lap(), network.Best)
	}
}

func (t *trainingTask) advance() Advance {
	return Advance{Stage: t.stage, Task: t.task, Fraction: t.network.fraction()}
}

func (t *trainingTask) record() (rundir.Record, error) {
	t.watch.lap()
	t.session.Sync()
	return t.network, nil
}
