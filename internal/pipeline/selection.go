package pipeline

import (
	"context"

	"github.com/warmchain/warmchain/internal/ensemble"
	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/frame"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/plan"
)

const (
	selectionName = "selection"
	// mostSelectionRows bounds memory; beyond it, more rows hardly change a choice.
	mostSelectionRows = 50_000
)

// Selection says where the chains start and how long they run.
type Selection struct {
	// Candidates has the start of each chain, in the order of choice. It is empty for a cold start.
	Candidates []int `json:"candidates"`
	// ProxyLPPD is Equation 3 after each choice, on the network's scale.
	ProxyLPPD []float64 `json:"proxy_lppd"`
	// Length is the manifest's, unless a time budget revised it.
	Length plan.Length `json:"length"`
	Timing Timing      `json:"timing"`
}

// Arrays implements rundir.Record.
func (*Selection) Arrays() frame.Arrays { return nil }

// Selection loads the selection, or nil if it is not made yet.
func (r *Run) Selection() (*Selection, error) { return Find[Selection](r, selectionName) }

func (r *Run) selectionDone(int) (bool, error) {
	selection, err := r.Selection()
	return selection != nil, err
}

func (r *Run) runSelection(_ context.Context, _ int, threads executor.Threads) error {
	settings := r.Manifest.Settings
	selection := &Selection{Candidates: []int{}, Length: settings.Counts.Length}
	watch := r.startStopwatch(&selection.Timing)
	defer watch.stop()
	switch {
	case settings.ColdStart:
	case settings.Study:
		for candidate := range settings.Counts.Chains {
			selection.Candidates = append(selection.Candidates, candidate)
		}
	default:
		densities, err := r.CandidateDensities()
		if err != nil {
			return err
		}
		for _, pick := range densities.Greedy(settings.Counts.Chains) {
			selection.Candidates = append(selection.Candidates, pick.Index)
			selection.ProxyLPPD = append(selection.ProxyLPPD, max(pick.LPPD, lowestLPPD))
		}
	}
	if r.Budget != nil {
		selection.Length = r.planSampling(threads())
	}
	watch.lap()
	if err := r.Dir.Save(selectionName, selection); err != nil {
		return err
	}
	r.OnAdvance(Advance{Stage: StageSelection, Fraction: 1})
	return nil
}

// lowestLPPD stands for minus infinity, which JSON cannot hold.
const lowestLPPD = -1e38

// CandidateDensities is all that selection sees: each candidate's log density of the scoring rows.
func (r *Run) CandidateDensities() (ensemble.Densities, error) {
	settings, rows := r.Manifest.Settings, r.Rows.Scoring().AtMost(mostSelectionRows)
	evaluator, data := mlp.NewEvaluator(settings.Network), rows.Pack()
	densities := ensemble.Densities{Weight: singles(rows.Weight)}
	for candidate := range settings.Counts.Candidates {
		network, err := r.Candidate(candidate)
		if err != nil {
			return densities, err
		}
		logDensities := make([]float32, rows.Len())
		evaluator.LogDensities(network.Best, data, logDensities)
		densities.Log = append(densities.Log, logDensities)
	}
	return densities, nil
}
