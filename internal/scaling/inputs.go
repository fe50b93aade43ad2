// Package scaling turns a row's encoded features into the inputs of the network.
package scaling

import (
	"fmt"
	"math"
)

// Input is one input of the network, made from one feature x:
//
//	z = clamp((x − Centre)/Scale, Low, High)
//
// and then, if Knee is positive, Knee·asinh(z/Knee) − Shift, which is linear near 0 and logarithmic in the tails.
type Input struct {
	Feature int     `json:"feature"`
	Centre  float64 `json:"centre"`
	Scale   float64 `json:"scale"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Knee    float64 `json:"knee,omitempty"`
	Shift   float64 `json:"shift,omitempty"`
}

// Inputs lists the inputs of a network in order. Several may come from one feature.
type Inputs []Input

// Width is the number of inputs.
func (inputs Inputs) Width() int { return len(inputs) }

// Apply fills out with the inputs for one row. It works in float64, since a feature such as
// epoch seconds loses its variation in float32.
func (inputs Inputs) Apply(features []float64, out []float32) {
	for i := range inputs {
		out[i] = float32(inputs[i].value(features[inputs[i].Feature]))
	}
}

func (in *Input) value(x float64) float64 {
	z := min(max((x-in.Centre)/in.Scale, in.Low), in.High)
	if in.Knee > 0 {
		return in.Knee*math.Asinh(z/in.Knee) - in.Shift
	}
	return z
}

// Validate checks inputs that were read from a file against the number of features.
func (inputs Inputs) Validate(features int) error {
	for i, in := range inputs {
		bounded := in.Low <= in.High && max(-in.Low, in.High)+math.Abs(in.Shift) <= math.MaxFloat32
		if in.Feature < 0 || in.Feature >= features || !(in.Scale > 0) || !bounded || !(in.Knee == 0 || in.Knee >= minKnee) {
			return fmt.Errorf("the scaling of input %d is not valid", i)
		}
	}
	return nil
}

// minKnee keeps z/Knee finite.
const minKnee = 1e-6
