package run

import (
	"errors"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// extend asks for at least the given number of draws from every chain, also from one that ended early.
func extend(r *record.Run, draws int) error {
	length, _, err := r.Length()
	damaged := errors.Is(err, envelope.ErrDamaged)
	if err != nil && !damaged {
		return err
	}
	if damaged {
		if length.Draws, err = mostDraws(r, length.Draws); err != nil {
			return err
		}
	}
	if draws < length.Draws {
		r.Warn("the chains are already set to %d draws each, and are never shortened", length.Draws)
		if !damaged {
			return nil
		}
		draws = length.Draws
	}
	problem, err := r.Problem()
	if err != nil {
		return err
	}
	settings := r.Manifest.Settings
	settings.Counts.Draws = draws
	if err := settings.CheckSize(problem.Network); err != nil {
		return err
	}
	return r.SaveExtension(draws)
}

// mostDraws is the length of the longest saved chain, or planned if that is more.
func mostDraws(r *record.Run, planned int) (int, error) {
	for index := range r.Manifest.Settings.Counts.Chains {
		chain, err := r.Chain(index)
		if err != nil {
			return 0, err
		}
		if chain != nil {
			planned = max(planned, chain.Draws.Len())
		}
	}
	return planned, nil
}
