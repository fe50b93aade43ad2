package kernel

import (
	"math"
	"math/rand/v2"
)

// A Pass holds the buffers that carry one tile through a network. Load the weights; then for each tile call Forward,
// read Outputs and, for a gradient, replace them by their derivatives and call Backward.
// Each goroutine needs its own Pass.
type Pass struct {
	net   Net
	set   *routines
	mask  dropMask
	drops bool

	// values[l] holds layer l's output. The backward pass overwrites it with the derivative
	// of the log likelihood by the layer's pre-activation, which halves the cache needed.
	values [][]float32
	slopes [][]float32 // derivative of each hidden layer's activation; nil for ReLU
	sums   []float32   // partial sums of the gradient, made by the first Backward

	tables *tables // nil without embeddings

	weights  []float32
	tile     []float32 // of the last Forward
	rows     int       // of the last Forward, padded
	next     []float32 // the part of the next tile that is still to be prefetched
	nextStep int
}

// NewPass returns a Pass for net, without dropout.
func NewPass(net Net) *Pass {
	p := &Pass{net: net, set: active}
	last := len(net.Layers) - 1
	p.slopes = make([][]float32, last)
	for l, layer := range net.Layers[:last] {
		p.values = append(p.values, Aligned(roundUp(layer.Out, widestStep)*TileRows))
		if net.Activation != ReLU {
			p.slopes[l] = Aligned(layer.Out * TileRows)
		}
	}
	p.values = append(p.values, Aligned(roundUp(net.Layers[last].Out, widestStep)*TileRows))
	if len(net.Embeddings) > 0 {
		p.tables = newTables(net, p.set)
	}
	return p
}

// SetDropout makes later passes drop each hidden unit of each row with probability rate, below 1,
// and scale up the rest. The masks depend only on what is drawn from source here.
func (p *Pass) SetDropout(rate float64, source *rand.PCG) {
	p.drops = rate > 0
	if !p.drops {
		return
	}
	p.mask.threshold = int32(int64(rate*(1<<32)) + math.MinInt32)
	p.mask.scale = float32(1 / (1 - rate))
	for r := range p.mask.state {
		p.mask.state[r] = int32(source.Uint64()) | 1
	}
}

// Expect names the tile after the one about to be run. The pass fetches it into the cache a piece
// at a time, between its matrix products, so that a large table runs as fast as a small one.
func (p *Pass) Expect(tile []float32) {
	p.next, p.nextStep = tile, Padded(len(tile)/(2*len(p.values))+1)
}

func (p *Pass) prefetch() {
	if n := min(p.nextStep, len(p.next)); n > 0 {
		p.set.prefetch(p.next[:n])
		p.next = p.next[n:]
	}
}

// Load sets the weights, which must not change until the next Load.
func (p *Pass) Load(weights []float32) {
	p.weights = weights
	if p.tables != nil {
		p.tables.load(weights)
	}
}

// Forward runs the first rows rows of tile, 1 to TileRows of them, through the network.
// A row's outputs do not depend on its place or on the other rows.
func (p *Pass) Forward(tile []float32, rows int) {
	rows = len(p.Outputs()[:Padded(rows):TileRows])
	p.tile, p.rows = tile, rows
	in := tile[:p.net.Layers[0].In*TileRows]
	for l, layer := range p.net.Layers {
		out, hidden := p.values[l], l < len(p.slopes)
		rectify, embed := hidden && p.net.Activation == ReLU, l == 0 && p.tables != nil
		p.set.forward(out, in, p.weights[layer.Weights:layer.End()], layer.In, layer.Out, p.steppedRows(), rectify && !embed)
		if embed {
			p.tables.add(out, tile, rows, rectify)
		}
		if hidden {
			p.activate(out, p.slopes[l], layer.Out)
		}
		in = out
		p.prefetch()
	}
}

// steppedRows may exceed the rows. What the matrix products leave in the others is never summed.
func (p *Pass) steppedRows() int { return roundUp(p.rows, p.set.step) }

func (p *Pass) activate(values, slope []float32, units int) {
	switch p.net.Activation {
	case Tanh:
		p.set.tanh(values, slope, units, p.rows)
	case SiLU:
		p.set.silu(values, slope, units, p.rows)
	case CubicSiLU:
		p.set.cubic(values, slope, units, p.rows)
	case ReLU: // forward has applied it
	}
	if p.drops {
		p.set.drop(values, slope, units, p.rows, &p.mask)
	}
}

// Outputs returns the last layer's columns of TileRows values. There are at least two.
func (p *Pass) Outputs() []float32 {
	return p.values[len(p.slopes)][:max(p.net.Layers[len(p.slopes)].Out, 2)*TileRows]
}

// Rows returns the rows of the last Forward, padded.
func (p *Pass) Rows() int { return p.rows }

// Targets returns the columns of the last Forward's tile that follow the inputs.
func (p *Pass) Targets() []float32 { return p.tile[p.net.Inputs*TileRows:] }

// Backward takes Outputs as the derivatives of a sum over rows, and adds that sum's gradient to the running total.
// bins is nil, or what Sort made of the last Forward's tile.
func (p *Pass) Backward(bins *Bins) {
	if p.sums == nil {
		p.sums = Aligned(p.denseSize() * p.set.sumLanes)
	}
	for l := len(p.slopes); l >= 0; l-- {
		layer, delta, in := &p.net.Layers[l], p.values[l], p.tile
		if l > 0 {
			in = p.values[l-1]
		}
		sums := p.sums[layer.Weights*p.set.sumLanes : layer.End()*p.set.sumLanes]
		p.prefetch()
		p.set.outer(sums, delta, in, layer.In, layer.Out, p.rows)
		if l > 0 {
			p.set.backward(in, delta, p.weights[layer.Weights:layer.Biases], p.slopes[l-1],
				layer.In, layer.Out, p.steppedRows())
		}
	}
	if p.tables != nil {
		p.tables.backward(p.values[0], p.tile, p.rows, bins)
	}
}

// denseSize returns the number of parameters in the layers, padded.
func (p *Pass) denseSize() int { return Padded(p.net.Layers[len(p.slopes)].End()) }

// TakeGradient moves the running total of one or more calls of Backward into gradient,
// which has a value for each parameter, padded, and starts a new total.
func (p *Pass) TakeGradient(gradient []float32) {
	n := p.denseSize()
	p.set.fold(gradient[:n], p.sums[:n*p.set.sumLanes])
	if p.tables != nil {
		p.tables.takeGradient(gradient)
	}
	if !p.drops || p.net.Activation != ReLU {
		return
	}
	// ReLU stores no slope to carry dropout's scale backwards, so it is applied here, once.
	scale := float32(1)
	for l := len(p.slopes) - 1; l >= 0; l-- {
		scale *= p.mask.scale
		layer := p.net.Layers[l]
		multiply(gradient[layer.Weights:layer.End()], scale)
	}
	multiply(gradient[p.net.Layers[len(p.slopes)].End():p.net.Dim()], scale) // the embeddings feed the first layer
}

func multiply(values []float32, factor float32) {
	for i := range values {
		values[i] *= factor
	}
}
