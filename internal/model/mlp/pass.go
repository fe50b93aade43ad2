package mlp

import (
	"github.com/warmchain/warmchain/internal/model/effects"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// A pass carries one tile through a network and its likelihood. For each tile call Forward,
// then either Heads, or Score and optionally Backward. Each goroutine needs its own.
type pass struct {
	*kernel.Pass
	likelihood likelihood.Tile
	logp       []float32
	// effects is nil for a model without any. shifts are their parameters.
	effects          *effects.Model
	shifts           []float32
	networkDim, keys int
	evaluation       int           // of a Posterior, whose weights are loaded
	steering         *steeringPass // nil without constraints
}

func newPass(spec Spec) *pass {
	return &pass{kernel.NewPass(spec.net()), spec.Family().NewTile(), kernel.Aligned(kernel.TileRows), spec.newEffects(), nil, spec.NetworkDim(), spec.Effects.Keys(), 0, newSteeringPass(spec)}
}

// Load sets all the parameters, which must not change until the next Load.
func (p *pass) Load(weights []float32) {
	p.loadNetwork(weights)
	p.shifts = weights[p.networkDim:]
}

func (p *pass) loadNetwork(weights []float32) {
	if p.Pass.Load(weights); p.steering != nil {
		p.steering.load(weights)
	}
}

// forwardNetwork is Forward without the effects.
func (p *pass) forwardNetwork(tile []float32, rows int) {
	if p.Pass.Forward(tile, rows); p.steering != nil {
		p.steering.forward(p.Outputs(), tile, p.Rows())
	}
}

// Backward is the kernel's, through any constraints.
func (p *pass) Backward(bins *kernel.Bins) {
	if p.steering != nil {
		p.steering.backward(p.Outputs(), p.Rows())
	}
	p.Pass.Backward(bins)
}

// TakeGradient is the kernel's, with that of any constraints.
func (p *pass) TakeGradient(gradient []float32) {
	if p.Pass.TakeGradient(gradient); p.steering != nil {
		p.steering.takeGradient(gradient)
	}
}

// Forward runs the network, and adds the effects.
func (p *pass) Forward(tile []float32, rows int) {
	if p.forwardNetwork(tile, rows); p.effects != nil {
		p.effects.Add(p.Outputs(), p.shifts, p.Keys(), rows)
	}
}

// Keys returns the columns of the last Forward's tile that pick the effects.
func (p *pass) Keys() []float32 { return p.Pass.Targets()[:p.keys*kernel.TileRows] }

// Targets returns the columns that follow those.
func (p *pass) Targets() []float32 { return p.Pass.Targets()[p.keys*kernel.TileRows:] }

// Heads returns a column of TileRows values for each of the likelihood's heads.
func (p *pass) Heads() []float32 { return p.likelihood.Heads(p.Outputs(), p.Rows()) }

// Score returns each row's log likelihood, less the family's Constant, and the sum of those times the rows' weights.
func (p *pass) Score() (logp []float32, weighted float64) {
	logp = p.logp[:p.Rows()]
	p.likelihood.Score(logp, p.Outputs(), p.Targets())
	return logp, kernel.Dot(logp, kernel.Layout{}.Weights(p.Targets()))
}
