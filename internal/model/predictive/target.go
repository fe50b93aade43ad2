package predictive

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
)

// The transforms that a Target can apply before it centres and scales.
const (
	Log   = "log"
	Log1p = "log1p"
)

// madToSD makes the median absolute deviation of a Gaussian equal its standard deviation.
const madToSD = 1.482602218505602

// Target maps the target's units to the network's scale: (transform(y) − Centre) / Scale.
type Target struct {
	Transform string  `json:"transform,omitempty"`
	Centre    float64 `json:"centre"`
	Scale     float64 `json:"scale"`
	// SD is that of the training target in its own units. Standardised scores divide by it.
	SD float64 `json:"sd"`
}

// TargetOptions says how FitTarget maps the target.
type TargetOptions struct {
	Transform   string // "", Log or Log1p
	Robust      bool   // median and MAD in place of mean and standard deviation
	Standardize bool   // false keeps the centre at 0 and the scale at 1
}

// FitTarget learns the mapping from training values. A nil weight counts every row once.
func FitTarget(y, weight []float64, options TargetOptions) (Target, error) {
	t := Target{Transform: options.Transform, Scale: 1}
	if !knownTransform(t.Transform) {
		return Target{}, fault.Input("unknown transform %q: use log or log1p", t.Transform)
	}
	values := make([]weighted, 0, len(y))
	for i, v := range y {
		if err := t.Check(v); err != nil {
			return Target{}, err
		}
		if weight == nil {
			values = append(values, weighted{v, 1})
		} else if weight[i] > 0 {
			values = append(values, weighted{v, weight[i]})
		}
	}
	_, t.SD = meanAndSD(values)
	for i := range values {
		values[i].value = t.transform(values[i].value)
	}
	centre, scale := meanAndSD(values)
	if !(scale > 0) {
		return Target{}, fault.Input("the target does not vary in the training rows, so there is nothing to learn")
	}
	if options.Standardize && options.Robust {
		centre, scale = medianAndMAD(values)
	}
	if options.Standardize {
		t.Centre, t.Scale = centre, scale
	}
	if t.Validate() != nil {
		return Target{}, fault.Input("the target's values are too far apart to scale: change its units")
	}
	return t, nil
}

// Validate reports whether the mapping can be used and undone.
func (t Target) Validate() error {
	if !knownTransform(t.Transform) {
		return fmt.Errorf("unknown transform %q", t.Transform)
	}
	if !finite(t.Centre) || !finite(t.Scale) || !finite(t.SD) || t.Scale <= 0 || t.SD <= 0 {
		return errors.New("the target's centre must be finite, and its scale and sd positive")
	}
	return nil
}

// Check returns an input error if y is outside the transform's domain.
func (t Target) Check(y float64) error {
	switch {
	case !finite(y):
		return fault.Input("the target is %v, and must be a finite number", y)
	case t.Transform == Log && y == 0:
		return fault.Input("the target is 0, but {transform} log needs values above 0: use log1p")
	case t.Transform == Log && y < 0:
		return fault.Input("the target is %v, but {transform} log needs values above 0: fit without it", y)
	case t.Transform == Log1p && y <= -1:
		return fault.Input("the target is %v, but {transform} log1p needs values above -1: fit without it", y)
	}
	return nil
}

// Standardize maps y, which must pass Check, to the network's scale.
func (t Target) Standardize(y float64) float64 { return (t.transform(y) - t.Centre) / t.Scale }

// Restore is the inverse of Standardize. A result beyond float64 becomes the largest float64.
func (t Target) Restore(z float64) float64 {
	v := t.Centre + t.Scale*z
	switch t.Transform {
	case Log:
		v = math.Exp(v)
	case Log1p:
		v = math.Expm1(v)
	}
	return saturate(v)
}

// LogJacobian is what to add to a log density on the network's scale to get it in target units.
func (t Target) LogJacobian(y float64) float64 {
	if t.Transform == "" {
		return -math.Log(t.Scale)
	}
	return -math.Log(t.Scale) - t.transform(y)
}

func (t Target) transform(y float64) float64 {
	switch t.Transform {
	case Log:
		return math.Log(y)
	case Log1p:
		return math.Log1p(y)
	}
	return y
}

func knownTransform(name string) bool { return name == "" || name == Log || name == Log1p }

type weighted struct{ value, weight float64 }

// meanAndSD works relative to the first value and the widest deviation, so that neither a large
// offset nor extreme units lose the spread, and a constant has a spread of exactly 0.
func meanAndSD(values []weighted) (mean, sd float64) {
	var total, widest float64
	for _, v := range values {
		total += v.weight
		widest = max(widest, math.Abs(v.value-values[0].value))
	}
	if widest == 0 {
		return 0, 0
	}
	origin := values[0].value
	var shift, variance float64
	for _, v := range values {
		shift += v.weight / total * ((v.value - origin) / widest)
	}
	for _, v := range values {
		d := (v.value-origin)/widest - shift
		variance += v.weight / total * d * d
	}
	return origin + shift*widest, math.Sqrt(variance) * widest
}

// medianAndMAD overwrites values, which must vary.
func medianAndMAD(values []weighted) (centre, scale float64) {
	centre = median(values)
	for i := range values {
		values[i].value = math.Abs(values[i].value - centre)
	}
	mad := median(values)
	if mad == 0 { // most rows tie at the median, so the others set the scale
		mad = median(slices.DeleteFunc(values, func(v weighted) bool { return v.value == 0 }))
	}
	return centre, madToSD * mad
}

func median(values []weighted) float64 {
	slices.SortFunc(values, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	var total, below float64
	for _, v := range values {
		total += v.weight
	}
	for i, v := range values[:len(values)-1] {
		below += v.weight
		if below == total/2 {
			return v.value/2 + values[i+1].value/2
		}
		if below > total/2 {
			return v.value
		}
	}
	return values[len(values)-1].value
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func saturate(v float64) float64 { return clamp(v, -math.MaxFloat64, math.MaxFloat64) }

// clamp confines v to [low, high], and takes NaN to low.
func clamp(v, low, high float64) float64 {
	if v > high {
		return high
	}
	if v >= low {
		return v
	}
	return low
}
