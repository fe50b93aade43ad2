package likelihood

import (
	"cmp"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/predictive"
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

	// Resolution is the distance between values as they were recorded. No scale is less than half of it.
	Resolution float64 `json:"resolution,omitempty"`
	// Grid holds the values that predictions are rounded to.
	Grid predictive.Grid `json:"grid,omitzero"`
	// Heaps are the values that have a probability of their own, rising.
	// Floored and Capped say that no target lies below the first, or above the last.
	Heaps   []Level `json:"heaps,omitempty"`
	Floored bool    `json:"floored,omitempty"`
	Capped  bool    `json:"capped,omitempty"`
	// Grades are the levels of an ordinal target, rising.
	Grades []Level `json:"grades,omitempty"`
	// RoomBelow and RoomAbove count the steps by which a trend can pass the first and the last of them.
	RoomBelow int `json:"room_below,omitempty"`
	RoomAbove int `json:"room_above,omitempty"`
	// Open says that a row which training did not cover gets an offset: see Carrier.
	Open bool `json:"open,omitempty"`

	// Link maps a mean to the scale of its output, on which it is held near the range from Low to High.
	Link predictive.Target `json:"link,omitzero"`
	Low  float64           `json:"low,omitempty"`
	High float64           `json:"high,omitempty"`
	// Margin is the log of the most by which a mean under a log link can leave that range.
	Margin float64 `json:"margin,omitempty"`
	// Reach widens that range on both sides, for a model whose level can drift out of it.
	Reach float64 `json:"reach,omitempty"`
	// Dispersion is the squared coefficient of variation that an output of 0 stands for.
	Dispersion float64 `json:"dispersion,omitempty"`
	// Components counts a mixture's Gaussians.
	Components int `json:"components,omitempty"`
	// Widest, if positive, replaces the usual limit on the sd of one that lies on a log scale.
	Widest float64 `json:"widest,omitempty"`
	// FollowUp is set for lifetimes. If they have a Resolution they come in steps of it, and ZeroTime is added to each.
	// Otherwise ZeroTime stands in for a time of 0.
	FollowUp predictive.FollowUp `json:"follow_up,omitzero"`
	ZeroTime float64             `json:"zero_time,omitempty"`
	// Narrowest is about the least scale of a lifetime, as a share of the Link's.
	Narrowest float64 `json:"narrowest,omitempty"`
	// Exposure is the usual exposure, which is the mean of those in training, or 0 if the model has none.
	Exposure float64 `json:"exposure,omitempty"`
	// Rate is the usual number of a hurdle's events at that exposure. Without it, the chance of zero ignores the exposure.
	Rate float64 `json:"rate,omitempty"`
	// Monotone keeps the shape from following the location, so that every quantile rises with it: see Directions.
	Monotone bool `json:"monotone,omitempty"`
}

// OrTarget returns the settings with this Target, unless they have their own.
func (s Settings) OrTarget(target predictive.Target) Settings {
	s.Target = cmp.Or(s.Target, target)
	return s
}

// Simplest is how a baseline predicts such a target: by one network, with Gaussian noise on a number, or on the LinkTime of a lifetime.
func (s Settings) Simplest(target predictive.Target) predictive.Mixture {
	if s.FollowUp.Lifetimes() {
		return s.OrTarget(target).simplestLifetimes()
	}
	simplest := predictive.Mixture{Kind: predictive.Noise{}, Target: target, Weights: []float64{1}}
	if s.Classes > 0 {
		simplest.Kind = predictive.Classes(s.Classes)
	}
	return simplest
}

// Freed returns settings under which a mean can go far beyond the range of the training targets.
func (s Settings) Freed() Settings {
	const logReach, ranges = 10, 100
	if s.Reach = ranges * (s.High - s.Low); s.Link.Transform != "" {
		s.Reach = max(min(logReach, farthest-1-s.High*s.Link.Scale-s.Margin), 0) / s.Link.Scale
	}
	return s
}

// A mean beyond e^farthest times the usual one has a square beyond float32.
const farthest = 40

// ResistsOutliers reports whether a few wild targets leave the other rows' predictions as they are.
func (s Settings) ResistsOutliers() bool { return s.DF > 0 || s.Components > 0 }

// checkShared checks what several families read, since it may come from a damaged file.
func (s Settings) checkShared(d definition) error {
	plain := len(s.Heaps) == 0 && (d.locationScale || d.configure == nil)
	return cmp.Or(
		fault.Unless(plain && s.Target == predictive.Target{} || s.Target.Validate() == nil && (plain || s.Target.Transform == ""), "the target's scaling is impossible"),
		fault.Unless(s.Classes == 0 || d.configure == nil, "a %s likelihood cannot have %d classes", d.name, s.Classes),
		fault.Unless(d.lifetimes || s.FollowUp == predictive.FollowUp{}, "a %s likelihood cannot have a follow-up", d.name),
		fault.Unless(s.Resolution >= 0 && s.Grid.Step >= 0, "the target's resolution is negative"),
		fault.Unless(s.Exposure == 0 || s.Exposure > 0 && d.exposure, "a %s likelihood cannot have an exposure of %g", d.name, s.Exposure),
		fault.Unless(s.Rate == 0 || within(s.Rate, minScale, maxScale) && d.name == Hurdle && s.Exposure > 0 && len(s.Heaps) == 1, "the rate of events is impossible"),
		fault.Unless(s.Widest >= 0, "the components' width is negative"),
		fault.Unless(min(s.RoomBelow, s.RoomAbove) >= 0 && max(s.RoomBelow, s.RoomAbove) <= farthestGrade, "the room beyond the grades is impossible"),
		fault.Unless(inOrder(s.Grades) && inOrder(s.Heaps) && len(s.Heaps) <= mostLevels && totalShare(s.Heaps) < 1,
			"the target's levels or heaps are out of order, or their shares are impossible"),
	)
}

func inOrder(levels []Level) bool {
	for i, level := range levels {
		if !(level.Share > 0 && level.Share <= 1) || i > 0 && !(level.Value > levels[i-1].Value) {
			return false
		}
	}
	return true
}

func (s Settings) checkLink() error {
	reach := (s.High+s.Reach)*s.Link.Scale + s.Margin
	return fault.Unless(s.Link.Validate() == nil && within(s.Low, -maxScale, -1) && within(s.High, 1, maxScale) && within(s.Reach, 0, maxScale) &&
		(s.Link.Transform == "" || s.Link.Transform == predictive.Log && s.Margin > 0 && reach < farthest),
		"the target's values are too far apart for this likelihood")
}

func (s Settings) checkLogLink() error {
	return cmp.Or(s.checkLink(), fault.Unless(s.Link.Transform == predictive.Log && s.Dispersion > 0, "the likelihood needs a log link and a dispersion"))
}

// within is false for NaN.
func within(x, low, high float64) bool { return x >= low && x <= high }
