package mlp

import (
	"context"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/parallel"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// A sampler without an accept step overstates the variance of the posterior's stiffest direction, which is the level that all the
// rows share. One row hardly shows that, and a total shows little else. A Gibbs step on the output's bias, which leaves
// the true posterior as it is, removes it.

const (
	// A bias is left as it was if its conditional sd is above widestLevel: that is not stiff, and may be far from normal.
	widestLevel = 0.3
	// The secant method starts with a step of firstLevelStep, and ends with one of under levelTolerance sds.
	firstLevelStep, longestLevelStep, levelTolerance, mostLevelSteps = 0.05, 0.5, 0.5, 12
)

// Relevel returns copies of some draws in which the biases of the first shape and of the locations are drawn again,
// each from the normal approximation to its distribution given the rows and all the other parameters.
func Relevel(ctx context.Context, spec Spec, draws [][]float32, data *Data, seed uint64, threads int) ([][]float32, error) {
	size, outputs := spec.Outputs()*kernel.TileRows, spec.Locations()
	if spec.Outputs() > 1 && spec.Family().Outputs()[1].Shape {
		outputs = append([]int{1}, outputs...)
	}
	strata := random.NewStrata(len(draws))
	var noises [][]float64
	for _, output := range outputs {
		noises = append(noises, strata.Normal(random.Key(seed, "level", output)))
	}
	levelled, first := make([][]float32, len(draws)), spec.Layers()[len(spec.Hidden)].Biases
	return levelled, parallel.Each(ctx, len(draws), threads, func() func(int) {
		l := leveller{
			pass: newPass(spec), data: data, size: size, precision: 1 / (spec.PriorSD * spec.PriorSD),
			outputs: make([]float32, ceilDiv(data.rows, kernel.TileRows)*size), ones: slices.Repeat([]float32{1}, kernel.TileRows),
		}
		return func(draw int) {
			defer kernel.FlushDenormals().Restore()
			levelled[draw] = slices.Clone(draws[draw])
			l.load(draws[draw])
			for i, output := range outputs {
				l.redraw(output, &levelled[draw][first+output], noises[i][draw])
			}
		}
	})
}

// A leveller holds one draw's outputs for all the rows, a tile of size values at a time.
type leveller struct {
	pass          *pass
	data          *Data
	size          int
	precision     float64 // of the prior on a bias
	outputs, ones []float32
}

func addTo(values []float32, shift float64) {
	for i := range values {
		values[i] += float32(shift)
	}
}

func (l *leveller) load(weights []float32) {
	l.pass.Load(weights)
	for first := 0; first < l.data.rows; first += kernel.TileRows {
		l.pass.Forward(l.data.tile(first))
		copy(l.outputs[first/kernel.TileRows*l.size:][:l.size], l.pass.Outputs())
	}
}

func (l *leveller) redraw(output int, bias *float32, noise float64) {
	if shift, sd := l.conditional(output, float64(*bias)); sd < widestLevel {
		shift += sd * noise
		*bias += float32(shift)
		for tile := range slices.Chunk(l.outputs, l.size) {
			addTo(tileColumn(tile, output, kernel.TileRows), shift)
		}
	}
}

// slope is that of the log likelihood by an output's bias, after a shift.
func (l *leveller) slope(output int, shift float64) (sum float64) {
	outputs := l.pass.Outputs()
	for first := 0; first < l.data.rows; first += kernel.TileRows {
		tile, rows := l.data.tile(first)
		copy(outputs, l.outputs[first/kernel.TileRows*l.size:][:l.size])
		own := tileColumn(outputs, output, kernel.Padded(rows))
		addTo(own, shift)
		l.pass.likelihood.Score(l.pass.logp[:len(own)], outputs, tile[l.data.layout.Inputs*kernel.TileRows:])
		sum += kernel.Dot(own, l.ones[:len(own)])
	}
	return sum
}

// conditional finds the shift to the mode, and the sd there, which is infinite if there is no clear peak.
func (l *leveller) conditional(output int, bias float64) (shift, sd float64) {
	slopeAt := func(shift float64) float64 { return l.slope(output, shift) - l.precision*(bias+shift) }
	slope := slopeAt(0)
	step := math.Copysign(firstLevelStep, slope)
	for range mostLevelSteps {
		shift += step
		next := slopeAt(shift)
		curvature := (slope - next) / step
		if !(curvature > 0) {
			break
		}
		slope, sd, step = next, 1/math.Sqrt(curvature), min(max(next/curvature, -longestLevelStep), longestLevelStep)
		if math.Abs(step) < levelTolerance*min(sd, widestLevel) {
			return shift + step, sd
		}
	}
	return 0, math.Inf(1)
}
