package record

import (
	"github.com/warmchain/warmchain/internal/fit/ensemble"
)

// Winner is the index of the variant that the search chose. Until the search is over it is 0.
func (r *Run) Winner() (int, error) {
	if r.Manifest.Settings.Variants == nil {
		return 0, nil
	}
	if known := r.winner.Load(); known != nil {
		return *known, nil
	}
	winner, err := r.findWinner()
	if winner == nil {
		return 0, err
	}
	r.winner.Store(winner)
	return *winner, nil
}

// findWinner asks the later results first, so that a damaged trial cannot pair them with another network.
func (r *Run) findWinner() (*int, error) {
	settings := r.Manifest.Settings
	if selection, err := r.Selection(); selection != nil {
		return &selection.Variant, nil
	} else if err != nil {
		return nil, err
	}
	for candidate := range settings.Counts.Candidates {
		if network, err := Find[Network](r, r.CandidateName(candidate)); network != nil {
			return &network.Variant, nil
		} else if err != nil {
			return nil, err
		}
	}
	var trials ensemble.Densities
	for trial := range settings.Counts.Trials {
		network, err := Find[Network](r, TaskName(TrialKind, trial))
		if network == nil {
			return nil, err
		}
		trials.Log, trials.Weight = append(trials.Log, network.RowScores), network.RowWeights
	}
	return new(settings.Winner(trials)), nil
}
