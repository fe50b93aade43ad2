package mlp

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// An Evaluator runs one set of weights at a time over Data. Each goroutine needs its own.
type Evaluator struct {
	layout     kernel.Layout
	heads, dim int
	constant   float64
	pass       *pass
}

// NewEvaluator returns an Evaluator for networks of this spec.
func NewEvaluator(spec Spec) *Evaluator {
	return &Evaluator{
		layout: spec.layout(), heads: spec.Heads(), dim: spec.Dim(),
		constant: spec.Family().Constant(), pass: newPass(spec),
	}
}

// Heads sets out[head*data.Len()+row] to the likelihood's heads.
func (e *Evaluator) Heads(weights []float32, data *Data, out []float32) {
	mustMatch("inputs", data.layout.Inputs, e.layout.Inputs)
	defer kernel.FlushDenormals().Restore()
	e.pass.Load(checked(weights, e.dim))
	for first := 0; first < data.rows; first += kernel.TileRows {
		tile, rows := data.tile(first)
		e.pass.Forward(tile, rows)
		heads := e.pass.Heads()
		for head := range e.heads {
			copy(out[head*data.rows+first:][:rows], heads[head*kernel.TileRows:])
		}
	}
}

// LogDensities sets out[row], unless out is nil, to log p(y | x, weights) on the network's scale.
// It returns their mean under the rows' weights.
func (e *Evaluator) LogDensities(weights []float32, data *Data, out []float32) (weightedMean float64) {
	data.mustFit(e.layout)
	defer kernel.FlushDenormals().Restore()
	e.pass.Load(checked(weights, e.dim))
	var sum float64
	constant := float32(e.constant)
	for first := 0; first < data.rows; first += kernel.TileRows {
		tile, rows := data.tile(first)
		e.pass.Forward(tile, rows)
		logp, weighted := e.pass.Score()
		sum += weighted
		if out != nil {
			for r, value := range logp[:rows] {
				out[first+r] = value + constant
			}
		}
	}
	return sum/data.totalWeight + e.constant
}

// RMSE returns the root mean squared error of a regression's mean, under the rows' weights.
func (e *Evaluator) RMSE(weights []float32, data *Data) float64 {
	means := make([]float32, e.heads*data.rows)
	e.Heads(weights, data, means)
	var sum float64
	for first := 0; first < data.rows; first += kernel.TileRows {
		tile, rows := data.tile(first)
		rowWeights := data.layout.Weights(tile)
		for r, y := range data.layout.Target(tile, 0)[:rows] {
			residual := float64(y - means[first+r])
			sum += float64(rowWeights[r]) * residual * residual
		}
	}
	return math.Sqrt(sum / data.totalWeight)
}

// checked returns weights or, if any is not finite, a vector of NaN, which no activation can hide.
func checked(weights []float32, dim int) []float32 {
	mustMatch("parameters", len(weights), dim)
	if allFinite(weights) {
		return weights
	}
	return slices.Repeat([]float32{float32(math.NaN())}, dim)
}
