package likelihood

import (
	"cmp"
	"math"

	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/formula"
	"github.com/warmchain/warmchain/internal/kernel"
	"github.com/warmchain/warmchain/internal/predictive"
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

// bell is what the Gaussian and Student's t share: symmetric noise with a location and a scale.
type bell struct {
	Settings
	logPeak  float64 // the log density at 0, with a scale of 1
	assembly func(logp, outputs, targets []float32, rows int, shape *kernel.ScaleShape)
}

func (b bell) scaleLimits() (low, high float64) {
	return cmp.Or(b.Noise, MinSigma), cmp.Or(b.Noise, b.MaxNoise, MaxSigma)
}

func (b bell) Outputs() []Output {
	if b.Noise > 0 {
		return []Output{{Name: "location"}}
	}
	return []Output{{Name: "location"}, {Name: "log_scale", Shape: true}}
}

func (bell) Heads() int                      { return 2 }
func (bell) Columns() int                    { return 1 }
func (b bell) Constant() float64             { return b.logPeak }
func (b bell) LogJacobian(y float64) float64 { return b.Target.LogJacobian(y) }

func (b bell) Observe(y, _ []float64) []float32 {
	scaled := make([]float32, len(y))
	for row, value := range y {
		scaled[row] = float32(b.Target.Standardize(value))
	}
	return scaled
}

func (b bell) Predictive(weights []float64) predictive.Mixture {
	return predictive.Mixture{DF: b.DF, Target: b.Target, Weights: weights}
}

func (b bell) Moments(outputs []formula.Expr, _ formula.Expr) Moments {
	location, scale := outputs[0], formula.Constant(b.Noise)
	if low, high := b.scaleLimits(); b.Noise == 0 {
		scale = outputs[1].Clamp(math.Log(low), math.Log(high)).Exp()
	}
	mixture, t := b.Predictive(nil), b.Target
	m := Moments{Mean: location, Variance: scale.Square().Times(mixture.NoiseVariance()), Origin: t.Centre, Unit: t.Scale}
	switch {
	case !mixture.HasMoments():
		m.Prefix = t.Transform + "_"
	case t.Transform != "":
		logVariance := scale.Times(t.Scale).Square()
		m.Mean = location.Times(t.Scale).Add(logVariance.Times(0.5)).Exp()
		m.Variance = m.Mean.Square().Mul(logVariance.Expm1())
		m.Origin, m.Unit = t.Restore(math.Inf(-1)), math.Exp(t.Centre)
	}
	return m
}

func (b bell) NewTile() Tile {
	low, high := b.scaleLimits()
	return &bellTile{b.assembly, float32(low), float32(high), kernel.ScaleShape{
		MinLogSigma: float32(math.Log(low)), MaxLogSigma: float32(math.Log(high)),
		InverseDF: float32(1 / b.DF), Power: float32((b.DF + 1) / 2),
	}}
}

type bellTile struct {
	assembly  func(logp, outputs, targets []float32, rows int, shape *kernel.ScaleShape)
	low, high float32
	shape     kernel.ScaleShape
}

func (t *bellTile) Score(logp, outputs, targets []float32) {
	t.assembly(logp, outputs, targets, len(logp), &t.shape)
}

func (t *bellTile) Heads(outputs []float32, rows int) []float32 {
	scales := outputs[kernel.TileRows:][:rows]
	kernel.ExpInPlace(scales)
	for r, scale := range scales {
		if scale < t.low {
			scales[r] = t.low
		} else if scale > t.high {
			scales[r] = t.high
		}
	}
	return outputs
}
