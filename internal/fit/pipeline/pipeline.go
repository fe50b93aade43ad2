// Package pipeline defines the tasks of a run: search, its winner, candidates, selection, chains and model.
// Each task reads earlier results from the run folder and saves its own, so any executor can run it.
package pipeline

import (
	"context"
	"time"

	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// The stages, in order.
const (
	StageSearch     = "search"
	StageWinner     = "winner"
	StageCandidates = "candidates"
	StageSelection  = "selection"
	StageSampling   = "sampling"
	StageModel      = "model"
)

// defaultSaveEvery bounds what a crash loses of a task.
const defaultSaveEvery = 5 * time.Second

// Advance says how far a task has come.
type Advance struct {
	Stage    string
	Task     int
	Fraction float64
	// Gradients that a chain has used in this process.
	Gradients int
}

// Pipeline does the tasks of a run. Set its fields before they start.
type Pipeline struct {
	*record.Run
	// Budget, if set, fits the sampling to a deadline. It is never saved: a resumed run has none.
	Budget    *Budget
	SaveEvery time.Duration
	// OnAdvance may be called from several goroutines at once.
	OnAdvance func(Advance)
}

// New has no budget, and tells nobody of its progress.
func New(run *record.Run) *Pipeline {
	return &Pipeline{Run: run, SaveEvery: defaultSaveEvery, OnAdvance: func(Advance) {}}
}

// Stages lists the work of a fit.
func (p *Pipeline) Stages() []executor.Stage {
	return append(p.StagesToChains(p.greedily), executor.Stage{Name: StageModel, Tasks: 1, Done: p.modelDone, Run: p.runModel})
}

// StagesToChains lists the work up to the end of sampling, with the given rule for the chains' starts.
func (p *Pipeline) StagesToChains(choose Rule) []executor.Stage {
	counts := p.Manifest.Settings.Counts
	winners := 0
	if settings := p.Manifest.Settings; settings.From == "" && counts.Candidates > settings.Recycled() { // some candidate is still to be trained
		winners = 1
	}
	runSelection := func(_ context.Context, _ int, threads executor.Threads) error { return p.runSelection(choose, threads) }
	return []executor.Stage{
		{Name: StageSearch, Tasks: counts.Trials, Done: p.trialDone, Run: p.runTrial},
		{Name: StageWinner, Tasks: winners, Done: p.winnerDone, Run: p.runWinner},
		{Name: StageCandidates, Tasks: counts.Candidates, Done: p.candidateDone, Run: p.runCandidate},
		{Name: StageSelection, Tasks: 1, Done: p.selectionDone, Run: runSelection},
		{Name: StageSampling, Tasks: counts.Chains, Done: p.chainDone, Run: p.runChain},
	}
}
