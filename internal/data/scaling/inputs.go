// Package scaling turns a row's encoded features into the inputs of the network.
package scaling

import (
	"fmt"
	"math"
	"slices"
)

// Input is one input of the network, made from one feature x:
//
//	z = clamp((x − Centre)/Scale, Low, High)
//
// and then, if Knee is positive, Knee·asinh(z/Knee) − Shift, which is linear near 0 and logarithmic in the tails;
// and then, if Bound is positive, z/√(1 + (z/Bound)²).
//
// With Knots or Levels it is instead a position in an embedding. Those inputs come last, the curves first.
type Input struct {
	Feature int     `json:"feature"`
	Centre  float64 `json:"centre"`
	Scale   float64 `json:"scale"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Knee    float64 `json:"knee,omitempty"`
	Shift   float64 `json:"shift,omitempty"`
	Bound   float64 `json:"bound,omitempty"`

	// Knots rise. They are the values of x at which a curve can bend.
	Knots []float64 `json:"knots,omitempty"`
	// Order is 1 or −1 for a column with which the prediction may only rise or only fall: see Ordered.
	// Widths are then the lengths between its Knots, in standard deviations.
	Order  int       `json:"order,omitempty"`
	Widths []float64 `json:"widths,omitempty"`
	// Levels counts a category's 0/1 features, from Feature on. If Rare is positive, the next feature runs from 0 to Rare.
	Levels int `json:"levels,omitempty"`
	Rare   int `json:"rare,omitempty"`
	// Terms, if there are any, make x a contrast of several features, which each have an ordinary input too.
	Terms []Term `json:"terms,omitempty"`
	// Key marks a row's group, series or time, which picks its effects and is no input of the layers. These come after all others.
	Key bool `json:"key,omitempty"`
}

// Inputs lists the inputs of a network in order. Several may come from one feature.
type Inputs []Input

// Width is the number of inputs.
func (inputs Inputs) Width() int { return len(inputs) }

// Apply fills out with the inputs for one row. It works in float64, since a feature such as
// epoch seconds loses its variation in float32.
func (inputs Inputs) Apply(features []float64, out []float32) {
	for i := range inputs {
		switch in := &inputs[i]; {
		case in.Levels > 0:
			out[i] = float32(in.level(features))
		case in.Order != 0:
			out[i] = float32(in.alongOrder(features[in.Feature]))
		case in.Knots != nil:
			out[i] = float32(in.alongCurve(features[in.Feature]))
		case in.Terms != nil:
			out[i] = float32(in.value(in.contrast(func(feature int) float64 { return features[feature] })))
		default:
			out[i] = float32(in.value(features[in.Feature]))
		}
	}
}

func (in *Input) value(x float64) float64 {
	z := min(max((x-in.Centre)/in.Scale, in.Low), in.High)
	if in.Knee > 0 {
		z = in.Knee*math.Asinh(z/in.Knee) - in.Shift
	}
	if in.Bound > 0 {
		z /= math.Sqrt(1 + z*z/(in.Bound*in.Bound))
	}
	return z
}

// Validate checks inputs that were read from a file against the number of features.
func (inputs Inputs) Validate(features int) error {
	for i, in := range inputs {
		if in.Feature < 0 || in.Feature >= features || !in.valid(features) || !inputs.termsAgree(i) || i > 0 && in.place() < inputs[i-1].place() {
			return fmt.Errorf("the scaling of input %d is not valid", i)
		}
	}
	return nil
}

// termsAgree holds if a contrast is an ordinary input, with the features of the one before it.
func (inputs Inputs) termsAgree(i int) bool {
	if inputs[i].Terms == nil {
		return true
	}
	first := slices.IndexFunc(inputs[:i], func(in Input) bool { return in.Terms != nil })
	return inputs[i].place() == 0 &&
		(first < 0 || slices.EqualFunc(inputs[first].Terms, inputs[i].Terms, func(a, b Term) bool { return a.Feature == b.Feature && a.Centre == b.Centre }))
}

// place orders the kinds of input: ordinary, curve, category, key.
func (in *Input) place() int {
	if in.Key {
		return 3
	}
	return 2*min(in.Levels, 1) + min(len(in.Knots), 1)
}

func (in *Input) valid(features int) bool {
	switch {
	case in.Order != 0 && (in.Order*in.Order != 1 || len(in.Widths) != len(in.Knots)-1):
		return false
	case in.Levels != 0:
		return in.Knots == nil && in.Levels > 0 && in.Rare >= 0 && in.Levels <= features-in.Feature-min(in.Rare, 1)
	case in.Knots != nil:
		for k := 1; k < len(in.Knots); k++ {
			if step := in.Knots[k] - in.Knots[k-1]; !(step > 0 && step <= math.MaxFloat64) {
				return false
			}
		}
		return len(in.Knots) > 1
	}
	if slices.ContainsFunc(in.Terms, func(t Term) bool {
		return t.Feature < 0 || t.Feature >= features || !(math.Abs(t.Weight) < 1e120 && math.Abs(t.Centre) < 1e120)
	}) {
		return false
	}
	bounded := in.Low <= in.High && max(-in.Low, in.High)+math.Abs(in.Shift) <= math.MaxFloat32
	return in.Scale > 0 && bounded && (in.Knee == 0 || in.Knee >= minKnee) && (in.Bound == 0 || in.Bound >= minKnee)
}

// minKnee keeps z/Knee and z/Bound finite.
const minKnee = 1e-6
