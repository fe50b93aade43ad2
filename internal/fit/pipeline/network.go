package pipeline

import (
	"context"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/fit/train"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

func (p *Pipeline) trialDone(trial int) (bool, error) {
	network, err := record.Find[train.Network](p.Run, record.TaskName(record.TrialKind, trial))
	return network != nil, err
}

func (p *Pipeline) candidateDone(candidate int) (bool, error) {
	if candidate < p.Manifest.Settings.Recycled() {
		return true, nil
	}
	network, err := record.Find[train.Network](p.Run, p.CandidateName(candidate))
	return network != nil, err
}

func (p *Pipeline) runTrial(ctx context.Context, trial int, _ executor.Threads) error {
	settings := p.Manifest.Settings
	variant := settings.VariantOf(trial)
	hyper := settings.Variant(variant).Search.Draw(random.New(settings.Seed, "search", trial))
	// A trial that only stands for its variant is judged at its best.
	hyper.KeepLast = hyper.KeepLast && settings.Variants == nil
	task := &trainingTask{stage: StageSearch, task: trial, problem: p.TrialProblem(trial), scoresRows: settings.Variants != nil, cells: settings.Cells}
	task.sample = settings.TrialRows
	return p.train(ctx, record.TrialKind, task, variant, hyper)
}

func (p *Pipeline) runCandidate(ctx context.Context, candidate int, _ executor.Threads) error {
	if candidate < p.Manifest.Settings.Recycled() {
		return nil
	}
	if p.Manifest.Settings.From != "" {
		defer p.OnAdvance(Advance{Stage: StageCandidates, Task: candidate, Fraction: 1})
		return p.Dir.Save(p.CandidateName(candidate), p.Manifest.Inherited(candidate))
	}
	var winner train.Winner
	if err := p.Need(record.WinnerName, &winner); err != nil {
		return err
	}
	problem, err := p.Problem()
	if err != nil {
		return err
	}
	return p.train(ctx, record.CandidateKind, &trainingTask{stage: StageCandidates, task: candidate, problem: problem}, winner.Variant, winner.Hyper)
}

func (p *Pipeline) train(ctx context.Context, kind string, t *trainingTask, variant int, hyper train.Hyper) (err error) {
	settings, name := p.Manifest.Settings, record.TaskName(kind, t.task)
	if t.network, err = record.Find[train.Network](p.Run, record.CheckpointName(name)); err != nil {
		return err
	}
	if t.network == nil {
		seed := random.Key(settings.Seed, kind, t.task)
		hyper.MoreEpochs = settings.Search.SecondCycle(settings.Counts.Epochs)
		t.network = &train.Network{Variant: variant, State: train.State{Hyper: hyper, Seed: seed, MaxEpochs: settings.Search.FirstCycle(settings.Counts.Epochs)}}
	}
	t.watch = p.startStopwatch(&t.network.Timing)
	defer t.watch.stop()
	if t.session, err = train.NewSession(t.problem.Network, t.problem.ForTraining(t.sample), t.problem.PackedScoring(), t.problem.Rows.Counts.Validation > 0, &t.network.State); err != nil {
		return err
	}
	return p.drive(ctx, name, t)
}

type trainingTask struct {
	stage      string
	task       int
	problem    *problem.Problem
	sample     int // of the training rows, or 0 for all
	scoresRows bool
	cells      likelihood.Cells
	network    *train.Network
	session    *train.Session
	watch      *stopwatch
}

func (t *trainingTask) finished() bool { return t.network.Finished() }

func (t *trainingTask) step(ctx context.Context) {
	if t.session.Epoch(ctx) != nil {
		return // drive sees the cancellation, and saves
	}
	if network := t.network; network.Trail.Due(network.Epoch) || network.Finished() {
		network.Trail.Add(network.Epoch, t.watch.lap(), network.Best)
	}
}

func (t *trainingTask) advance() Advance {
	return Advance{Stage: t.stage, Task: t.task, Fraction: t.network.Fraction()}
}

func (t *trainingTask) record() (rundir.Record, error) {
	if t.scoresRows && t.finished() {
		t.network.RowScores, t.network.RowWeights = t.problem.VariantScores(t.network.Best, t.cells)
	}
	t.watch.lap()
	t.session.Sync()
	return t.network, nil
}
