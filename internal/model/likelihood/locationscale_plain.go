package likelihood

import (
	"math"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

type locationScaleRoutine func(logp, outputs, targets []float32, rows int, shape *kernel.ScaleShape)

// plainLocationScale is the Family of a locationScale without heaps. It runs on one routine of the kernel, and may have a transform.
type plainLocationScale struct {
	locationScale
	assembly locationScaleRoutine
}

func (b plainLocationScale) Outputs() []Output             { return b.traits().outputs }
func (plainLocationScale) Heads() int                      { return 2 }
func (plainLocationScale) Operations() int                 { return 0 }
func (plainLocationScale) HasAtoms() bool                  { return false }
func (plainLocationScale) Columns() int                    { return 1 }
func (b plainLocationScale) Constant() float64             { return b.logPeak }
func (b plainLocationScale) LogJacobian(y float64) float64 { return b.Target.LogJacobian(y) }

func (b plainLocationScale) Observe(o outcome.Outcomes) []float32 {
	scaled := make([]float32, o.Len())
	for row, value := range o.Y {
		scaled[row] = float32(b.Target.Standardize(value))
	}
	return scaled
}

func (b plainLocationScale) Predictive(weights []float64) predictive.Mixture {
	return predictive.Mixture{Kind: predictive.Noise{DF: b.DF}, Target: b.Target, Weights: weights, Grid: b.Grid}
}

func (b plainLocationScale) Moments(outputs []expr, _ expr) Moments {
	parameters, t := b.parameters(outputs, formula.Constant(0)), b.Target
	m := Moments{Origin: t.Centre, Unit: t.Scale}
	m.Mean, m.Variance = b.moments(parameters)
	switch {
	case !b.Predictive(nil).HasMoments():
		m.Prefix = t.Transform + "_"
	case t.Transform != "":
		m.Mean, m.Variance = logNormalMoments(parameters[0].Times(t.Scale), parameters[1].Times(t.Scale))
		m.Origin, m.Unit = t.Restore(math.Inf(-1)), math.Exp(t.Centre)
	}
	return m
}

func (b plainLocationScale) NewTile() Tile {
	low, high := b.scaleLimits()
	return &locationScaleTile{b.assembly, float32(low), float32(high), kernel.ScaleShape{
		MinLogSigma: float32(math.Log(low)), MaxLogSigma: float32(math.Log(high)),
		InverseDF: float32(1 / b.DF), Power: float32((b.DF + 1) / 2),
	}}
}

type locationScaleTile struct {
	assembly  locationScaleRoutine
	low, high float32
	shape     kernel.ScaleShape
}

func (t *locationScaleTile) Score(logp, outputs, targets []float32) {
	t.assembly(logp, outputs, targets, len(logp), &t.shape)
}

func (t *locationScaleTile) Heads(outputs []float32, rows int) []float32 {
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
