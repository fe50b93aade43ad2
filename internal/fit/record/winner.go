package record

import (
	"github.com/warmchain/warmchain/internal/fit/train"
)

// WinnerName is the name of the record of the search's outcome.
const WinnerName = "winner"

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

// findWinner falls back on the later results, which are all that an older folder has.
func (r *Run) findWinner() (*int, error) {
	if winner, err := Find[train.Winner](r, WinnerName); winner != nil {
		return &winner.Variant, nil
	} else if err != nil {
		return nil, err
	}
	if selection, err := r.Selection(); selection != nil {
		return &selection.Variant, nil
	} else if err != nil {
		return nil, err
	}
	for candidate := range r.Manifest.Settings.Counts.Candidates {
		if network, err := Find[train.Network](r, r.CandidateName(candidate)); network != nil {
			return &network.Variant, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, nil
}
