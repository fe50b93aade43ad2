package likelihood

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// A learned scale is the exponential of the second output, held between these limits.
// Settings.MaxNoise replaces the upper one.
const (
	MinSigma = 1e-3
	MaxSigma = 1e3
)

// These keep a scale that is read from a file from overflowing float32.
const minScale, maxScale = 1e-12, 1e12

func checkNoise(s Settings) error {
	switch {
	case s.Noise != 0 && !within(s.Noise, minScale, maxScale):
		return fault.Input("the fixed noise is %g times the target's scale: use %g to %g times, or 0 to learn it", s.Noise, minScale, maxScale)
	case s.MaxNoise != 0 && !within(s.MaxNoise, 2*MinSigma, maxScale):
		return fault.Input("the target spans %g, which is too much or too little for the network: let it be standardised", s.MaxNoise)
	}
	return nil
}

// limitNoise fixes the scale, or caps it. Far from the training rows the scale is the prior's,
// and without a cap near the data a few draws would swamp the sd.
func (s *Settings) limitNoise(y []float64, fixed float64) {
	if s.Noise = fixed / s.Target.Scale; fixed > 0 {
		return
	}
	s.MaxNoise = s.Target.Standardize(slices.Max(y)) - s.Target.Standardize(slices.Min(y))
	if s.Target.Transform != "" {
		s.MaxNoise /= 4 // on a log scale the mean grows as exp(σ²/2)
	}
}

// locationScale is the form that the Gaussian and Student's t share: symmetric noise, whose parameters are a location and a scale.
type locationScale struct {
	Settings
	// With a scale of 1, the log density at z is logPeak + logDecay(z²).
	logPeak  float64
	logDecay func(square expr) expr
}

func (b locationScale) scaleLimits() (low, high float64) {
	low, high = cmp.Or(b.Noise, MinSigma), cmp.Or(b.Noise, b.MaxNoise, MaxSigma)
	if b.Resolution > 0 {
		low = min(max(low, b.Resolution/2/b.Target.Scale), high)
	}
	return low, high
}

func (b locationScale) traits() traits {
	t := traits{outputs: []Output{{Name: "location"}}, columns: 1, origin: b.Target.Centre}
	if b.Noise == 0 {
		t.outputs = append(t.outputs, Output{Name: "log_scale", Shape: true})
	}
	return t
}

func (b locationScale) parameters(outputs []expr, offset expr) []expr {
	if b.Noise > 0 {
		return []expr{outputs[0].Add(offset), formula.Constant(b.Noise)}
	}
	low, high := b.scaleLimits()
	return []expr{outputs[0].Add(offset), outputs[1].Clamp(math.Log(low), math.Log(high)).Exp()}
}

func (locationScale) possible(float64) bool { return true }

func (b locationScale) observe(y float64, columns []float64) float64 {
	columns[0] = b.Target.Standardize(y)
	return b.logPeak + b.Target.LogJacobian(y)
}

func (b locationScale) logDensity(parameters, columns []expr) expr {
	return b.logDecay(columns[0].Sub(parameters[0]).Div(parameters[1]).Square()).Sub(parameters[1].Log())
}

func (b locationScale) moments(parameters []expr) (mean, variance expr) {
	return parameters[0], parameters[1].Square().Times(predictive.Noise{DF: b.DF}.Variance())
}

func (b locationScale) simulate(parameters []float64, rng *rand.Rand) float64 {
	return b.Target.Restore(parameters[0] + parameters[1]*predictive.DrawNoise(b.DF, rng))
}

func (b locationScale) newCurve(draws int) curve { return newNormalMixture(b.DF, b.Target, 1, draws) }

// family speeds the form up with a routine of the kernel, unless there are heaps.
func (b locationScale) family(assembly locationScaleRoutine) Family {
	if len(b.Heaps) > 0 {
		return derive(b.Settings, b)
	}
	return plainLocationScale{b, assembly}
}

// logNormalMoments are those of eˣ, for a Gaussian x.
func logNormalMoments(location, scale expr) (mean, variance expr) {
	mean = location.Add(scale.Square().Times(0.5)).Exp()
	return mean, mean.Square().Mul(scale.Square().Expm1())
}
