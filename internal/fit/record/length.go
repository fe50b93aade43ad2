package record

import (
	"errors"
	"io/fs"

	"github.com/warmchain/warmchain/internal/base/fault"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/plan"
)

const extensionName = "extension"

// extension raises the number of draws of every chain.
type extension struct {
	Draws int `json:"draws"`
}

func (*extension) Arrays() envelope.Arrays { return nil }

// Length is the length that the chains are to reach, and whether SaveExtension has raised it.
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
	case errors.Is(err, envelope.ErrDamaged):
		// Only the user knows what it said, so it cannot be computed again.
		return length, false, fault.Input("%w; it held the number of draws, so give resume {draws} again", err)
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return length, false, err
	case longer.Draws >= length.Draws:
		length.Draws, extended = longer.Draws, true
	}
	return length, extended, nil
}

// SaveExtension raises the number of draws of every chain.
func (r *Run) SaveExtension(draws int) error { return r.Dir.Save(extensionName, &extension{draws}) }
