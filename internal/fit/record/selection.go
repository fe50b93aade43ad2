package record

import (
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// SelectionName is the name of the selection's record.
const SelectionName = "selection"

// mostSelectionRows bounds memory; beyond it, more rows hardly change a choice.
const mostSelectionRows = 50_000

// Selection says where the chains start and how long they run.
type Selection struct {
	// Variant is the index of the model that the search chose.
	Variant int `json:"rival,omitempty"`
	// Candidates has the start of each chain, in the order of choice. It is empty for a cold start.
	Candidates []int `json:"candidates"`
	// ProxyLPPD is Equation 3 after each choice, on the network's scale.
	ProxyLPPD []float64 `json:"proxy_lppd"`
	// Length is the variant's, unless a time budget revised it.
	Length plan.Length `json:"length"`
	Timing Timing      `json:"timing"`
}

// Arrays implements rundir.Record.
func (*Selection) Arrays() envelope.Arrays { return nil }

// Selection loads the selection, or nil if it is not made yet.
func (r *Run) Selection() (*Selection, error) { return Find[Selection](r, SelectionName) }

// CandidateDensities is all that selection sees: each candidate's log density of the scoring rows.
func (r *Run) CandidateDensities() (ensemble.Densities, error) {
	problem, err := r.Problem()
	if err != nil {
		return ensemble.Densities{}, err
	}
	settings, rows := r.Manifest.Settings, problem.Rows.Scoring().AtMost(mostSelectionRows)
	evaluator, data := mlp.NewEvaluator(problem.Network), rows.Pack(problem.Network)
	densities := ensemble.Densities{Weight: pick.Convert[float32](rows.Weight)}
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
