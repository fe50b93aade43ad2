package pipeline

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/warmchain/warmchain/internal/frame"
	"github.com/warmchain/warmchain/internal/plan"
)

const extensionName = "extension"

// extension raises the number of draws of every chain.
type extension struct {
	Draws int `json:"draws"`
}

func (*extension) Arrays() frame.Arrays { return nil }

// Length is the length that the chains are to reach, and whether Extend has raised it.
func (r *Run) Length() (length plan.Length, extended bool, err error) {
	length = r.Manifest.Settings.Counts.Length
	selection, err := r.Selection()
	if err != nil {
		return length, false, err
	}
	if selection != nil {
		length = selection.Length
	}
	var longer extension
	switch err := r.Dir.Load(extensionName, &longer); {
	case errors.Is(err, frame.ErrDamaged):
		// Only the user knows what it said, so it cannot be computed again.
		return length, false, fmt.Errorf("%w; it held the number of draws, so give resume --draws again", err)
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return length, false, err
	case longer.Draws >= length.Draws:
		length.Draws, extended = longer.Draws, true
	}
	return length, extended, nil
}

// Extend asks for at least the given number of draws from every chain, also from one that a budget cut short.
func (r *Run) Extend(draws int) error {
	length, _, err := r.Length()
	damaged := errors.Is(err, frame.ErrDamaged)
	if err != nil && !damaged {
		return err
	}
	if damaged {
		if length.Draws, err = r.mostDraws(length.Draws); err != nil {
			return err
		}
	}
	if draws < length.Draws {
		r.warn("the chains are already set to %d draws each, and are never shortened", length.Draws)
		if !damaged {
			return nil
		}
		draws = length.Draws
	}
	settings := r.Manifest.Settings
	settings.Counts.Draws = draws
	if err := settings.CheckSize(); err != nil {
		return err
	}
	return r.Dir.Save(extensionName, &extension{draws})
}

// mostDraws is the length of the longest saved chain, or planned if that is more.
func (r *Run) mostDraws(planned int) (int, error) {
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
