package mlp

import (
	"slices"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// A Prober gives a Predictor's outputs before the likelihood takes them. Each goroutine needs its own.
//
// To shift the first layer's units row by row, it runs a network with one more input for each, whose weight is 1.
type Prober struct {
	predictor     *Predictor
	first, wide   Layer
	shifted       *kernel.Pass
	weights, tile []float32
	running       *predictorWorkspace // during Each
}

// NewProber needs the spec that p was made with.
func (p *Predictor) NewProber(spec Spec) *Prober {
	net := spec.net()
	first, dim := net.Layers[0], net.Dim()
	in := first.In + first.Out
	wide := Layer{In: in, Out: first.Out, Weights: dim, Biases: dim + in*first.Out}
	net.Inputs, net.Layers = net.Inputs+first.Out, append([]Layer{wide}, net.Layers[1:]...)
	return &Prober{p, first, wide, kernel.NewPass(net), make([]float32, wide.End()), kernel.Aligned((spec.Inputs + first.Out) * kernel.TileRows), nil}
}

// Each runs every draw over 1 to TileRows rows, and visits its outputs, with their effects, as columns of TileRows values.
// They are those at the middle of each constrained column, until visit calls Steer.
// shift, unless it is nil, fills such a column for each of the first layer's units, which starts as zeros.
func (p *Prober) Each(x []float32, shift func(draw int, units []float32), visit func(draw int, outputs []float32)) {
	predictor := p.predictor
	w, _ := predictor.workspaces.Get().(*predictorWorkspace)
	defer predictor.workspaces.Put(w)
	p.running = w
	rows, dense := len(x)/predictor.inputs, p.first.In*kernel.TileRows
	kernel.SetInputs(w.tile, x, predictor.inputs, rows)
	predictor.readEffects(w, x, rows)
	units := p.tile[dense:][:p.first.Out*kernel.TileRows]
	copy(p.tile, w.tile[:dense])
	copy(p.tile[dense+len(units):], w.tile[dense:])
	for draw, weights := range predictor.draws {
		if shift == nil {
			w.pass.Pass.Load(weights)
			w.pass.Pass.Forward(w.tile, rows)
		} else {
			clear(units)
			shift(draw, units)
			p.shifted.Load(p.widened(weights))
			p.shifted.Forward(p.tile, rows)
			copy(w.pass.Outputs(), p.shifted.Outputs())
		}
		if w.pass.steering != nil {
			w.pass.steering.load(weights)
		}
		predictor.addEffects(w, draw, rows)
		visit(draw, w.pass.Outputs())
	}
}

// Steer adds the constrained columns' part to the outputs that are being visited.
func (p *Prober) Steer(rows int) {
	if w := p.running; w.pass.steering != nil {
		w.pass.steering.forward(w.pass.Outputs(), w.tile, rows)
	}
}

// Alone is, after Steer, what one constrained column would add at a position, were the others at their middles.
// It has a column for each of Steering.Directions, and is valid until the next call.
func (p *Prober) Alone(column int, position float32, rows int) []float32 {
	return p.running.pass.steering.alone(column, position, rows)
}

func (p *Prober) widened(weights []float32) []float32 {
	copy(p.weights[:p.wide.Weights], weights)
	for unit, own := range slices.Collect(slices.Chunk(weights[p.first.Weights:p.first.Biases], p.first.In)) {
		row := p.weights[p.wide.Weights+unit*p.wide.In:]
		row[copy(row, own)+unit] = 1
	}
	copy(p.weights[p.wide.Biases:], weights[p.first.Biases:p.first.End()])
	return p.weights
}
