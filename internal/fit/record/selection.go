package record

import (
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// SelectionName is the name of the selection's record.
const SelectionName = "selection"

// mostSelectionRows bounds memory; beyond it, more rows hardly change a choice.
const mostSelectionRows = 50_000

// Selection loads the selection, or nil if it is not made yet.
func (r *Run) Selection() (*ensemble.Selection, error) {
	return Find[ensemble.Selection](r, SelectionName)
}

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
