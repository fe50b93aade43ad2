package scaling

import (
	"math"

	"github.com/warmchain/warmchain/internal/data/dataset"
)

// NamePlace is the fraction of a category's position that stands for one step of a new level's name. Lookups ignore fractions.
const NamePlace = 1.0 / (1 << 16)

// nameGain takes a name from a feature to a position.
const nameGain = NamePlace / dataset.NameStep

// Plain reports whether the input is an ordinary one that varies with its feature.
func (in *Input) Plain() bool { return in.place() == 0 && in.Terms == nil && in.Low < in.High }

// Of is the value of an ordinary input or a curve for a value of its feature.
func (in *Input) Of(x float64) float32 {
	if in.Order != 0 {
		return float32(in.alongOrder(x))
	}
	if in.Knots != nil {
		return float32(in.alongCurve(x))
	}
	return float32(in.value(x))
}

// Inverse is the feature that gave an ordinary or ordered input a value, as nearly as float32 and the clamp let it be told.
func (in *Input) Inverse(value float32) float64 {
	z := float64(value)
	if in.Order != 0 {
		return in.fromOrder(z)
	}
	if in.Bound > 0 {
		z /= math.Sqrt(max(1-z*z/(in.Bound*in.Bound), math.SmallestNonzeroFloat32))
	}
	if in.Knee > 0 {
		z = in.Knee * math.Sinh((z+in.Shift)/in.Knee)
	}
	return in.Centre + in.Scale*min(max(z, in.Low), in.High)
}
