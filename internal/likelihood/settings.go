package likelihood

import (
	"cmp"

	"github.com/warmchain/warmchain/internal/predictive"
)

// Settings are the values that configure a family, as a run and a model save them.
// Each family reads those that it needs.
type Settings struct {
	// Classes is the number of classes, and 0 for a regression.
	Classes int `json:"classes"`
	// Noise, if positive, fixes the scale of the noise and removes its output.
	Noise float64 `json:"noise"`
	// MaxNoise, if positive, is the most that a learned scale can be.
	MaxNoise float64 `json:"max_noise,omitempty"`
	// DF is the degrees of freedom of Student-t noise.
	DF float64 `json:"df"`
	// Target maps the target to the network's scale. Version 1 saved it beside the network: see OrTarget.
	Target predictive.Target `json:"target,omitzero"`
}

// OrTarget returns the settings with this Target, unless they have their own.
func (s Settings) OrTarget(target predictive.Target) Settings {
	s.Target = cmp.Or(s.Target, target)
	return s
}

// within is false for NaN.
func within(x, low, high float64) bool { return x >= low && x <= high }
