package mlp

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/model/effects"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// This file joins the effects of groups and time to the network.

// Locations lists the outputs that say where the outcome lies, and not how it is spread.
func (s Spec) Locations() (outputs []int) {
	for i, output := range s.Family().Outputs() {
		if !output.Shape {
			outputs = append(outputs, i)
		}
	}
	if s.Classes == 2 { // only their difference matters
		return outputs[1:]
	}
	return outputs
}

// EffectsDim counts the parameters of the effects.
func (s Spec) EffectsDim() int {
	if s.Effects.Keys() == 0 {
		return 0
	}
	return s.Effects.Dim() * len(s.Locations())
}

// newEffects is nil for a model without any.
func (s Spec) newEffects() *effects.Model {
	if s.Effects.Keys() == 0 {
		return nil
	}
	return effects.New(s.Effects, s.Locations())
}

// withoutEffects is a network of zeros, and effects that are yet to be settled.
func (s Spec) withoutEffects() []float64 {
	weights := make([]float64, s.NetworkDim())
	if m := s.newEffects(); m != nil {
		return append(weights, pick.Convert[float64](m.Start())...)
	}
	return weights
}

// Settle fits the effects among the weights to some rows, given the network. It returns what Posterior.Precondition takes.
func Settle(spec Spec, weights []float32, rows Rows) (information []float32) {
	p, data := newPass(spec), []*Data{rows.ForTraining(spec)}
	p.settle(weights, data)
	return p.settle(weights, data)
}

// settle takes one step of Newton's method.
func (p *pass) settle(weights []float32, rows []*Data) (information []float32) {
	if p.effects == nil || !allFinite(weights) {
		return nil
	}
	defer kernel.FlushDenormals().Restore()
	p.Load(weights)
	var blocks []effects.Block
	var chosen [kernel.TileRows]int32
	for _, data := range rows {
		gatherer := data.gatherer()
		for first := 0; first < data.rows; first += kernel.TileRows {
			count := min(kernel.TileRows, data.rows-first)
			for i := range count {
				chosen[i] = int32(first + i)
			}
			p.Forward(gatherer.Tile(chosen[:count]), count)
			blocks = append(blocks, p.expand(count))
		}
	}
	return p.effects.Settle(p.shifts, blocks)
}

// expand measures the last Forward's log likelihood to second order. A row's curvature is raised until it asks for a
// step of at most longestStep, since a log link or a heavy tail would send a far row much too far.
func (p *pass) expand(rows int) effects.Block {
	const nudge, longestStep = 1.0 / 64, 3
	outputs, locations := slices.Clone(p.Outputs()), p.effects.Outputs()
	size := (slices.Max(locations) + 1) * kernel.TileRows
	p.Score()
	b := effects.Block{Rows: rows, Keys: slices.Clone(p.Keys()), Score: slices.Clone(p.Outputs()[:size]), Information: make([]float32, size)}
	for _, output := range locations {
		first := output * kernel.TileRows
		copy(p.Outputs(), outputs)
		for at := first; at < first+rows; at++ {
			p.Outputs()[at] += nudge
		}
		p.Score()
		for at := first; at < first+rows; at++ {
			b.Information[at] = max((b.Score[at]-p.Outputs()[at])/nudge, float32(math.Abs(float64(b.Score[at])))/longestStep)
			if !isFinite(float64(b.Information[at])) {
				b.Score[at], b.Information[at] = 0, 0
			}
		}
	}
	return b
}

// sampledEffects is a Posterior's part for the effects, which a sampler moves in coordinates of their own.
type sampledEffects struct {
	*effects.Coordinates
	data         *Data
	first, width int // of the parameters; and of a tile's derivatives
	// derivatives are by each row's outputs. They are gathered in order, so that the threads cannot change a sum.
	derivatives []float32
	unasked     []float64
}

func newSampledEffects(spec Spec, data *Data) *sampledEffects {
	m := spec.newEffects()
	if m == nil {
		return nil
	}
	width := (slices.Max(m.Outputs()) + 1) * kernel.TileRows
	return &sampledEffects{m.NewCoordinates(nil), data, spec.NetworkDim(), width, make([]float32, ceilDiv(data.rows, kernel.TileRows)*width), make([]float64, spec.EffectsDim())}
}

func (e *sampledEffects) tile(firstRow int) []float32 {
	return e.derivatives[firstRow/kernel.TileRows*e.width:][:e.width]
}

func (e *sampledEffects) keep(firstRow int, derivatives []float32) {
	copy(e.tile(firstRow), derivatives)
}

// logPrior also completes the gradient, unless that is nil.
func (e *sampledEffects) logPrior(position, gradient []float64) float64 {
	if gradient == nil {
		clear(e.unasked)
		return e.LogPrior(position[e.first:], e.unasked)
	}
	keys := (e.data.layout.Inputs - e.Keys()) * kernel.TileRows
	for first := 0; first < e.data.rows; first += kernel.TileRows {
		tile, rows := e.data.tile(first)
		e.Gather(gradient[e.first:], e.tile(first), tile[keys:], rows)
	}
	return e.LogPrior(position[e.first:], gradient[e.first:])
}

// Precondition sets the coordinates of the effects from what Settle returned. It changes the meaning of a position, but not the posterior.
func (p *Posterior) Precondition(information []float32) {
	if p.effects != nil {
		p.effects.Coordinates = p.effects.NewCoordinates(information)
	}
}

func (p *Posterior) writeWeights(weights []float32, position []float64) {
	first := p.passes[0].networkDim
	for i, x := range position[:first] {
		weights[i] = float32(x)
	}
	if p.effects != nil {
		p.effects.Parameters(weights[first:], position[first:])
	}
}

// Weights are the parameters that a position stands for. Without effects they are the same numbers.
func (p *Posterior) Weights(position []float64) []float32 {
	weights := make([]float32, len(position))
	p.writeWeights(weights, position)
	return weights
}

// Place rewrites the effects of a position so that they are those of the weights.
func (p *Posterior) Place(position []float64, weights []float32) {
	if e := p.effects; e != nil {
		e.Position(position[e.first:], weights[e.first:])
	}
}

func (s Spec) effectsOf(draws [][]float32, seen *effects.Seen) *effects.Posterior {
	m := s.newEffects()
	if m == nil {
		return nil
	}
	own, first := make([][]float32, len(draws)), s.NetworkDim()
	for i, draw := range draws {
		own[i] = draw[first:]
	}
	return m.NewPosterior(own, seen)
}

// readEffects finds every draw's effects for the first rows of x.
func (p *Predictor) readEffects(w *predictorWorkspace, x []float32, rows int) {
	if p.effects == nil {
		return
	}
	width := (slices.Max(p.effects.Outputs()) + 1) * len(p.draws)
	w.shifts = slices.Grow(w.shifts[:0], rows*width)[:rows*width]
	clear(w.shifts)
	for row := range rows {
		w.effects.Add(w.shifts[row*width:][:width], x[row*p.inputs:][:p.inputs])
	}
}

func (p *Predictor) addEffects(w *predictorWorkspace, draw, rows int) {
	if p.effects == nil {
		return
	}
	outputs, width := w.pass.Outputs(), len(w.shifts)/rows
	for _, output := range p.effects.Outputs() {
		for row := range rows {
			outputs[output*kernel.TileRows+row] += float32(w.shifts[row*width+output*len(p.draws)+draw])
		}
	}
}
