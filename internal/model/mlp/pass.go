package mlp

import (
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// A pass carries one tile through a network and its likelihood. For each tile call Forward,
// then either Heads, or Score and optionally Backward. Each goroutine needs its own.
type pass struct {
	*kernel.Pass
	likelihood likelihood.Tile
	logp       []float32
}

func newPass(spec Spec) *pass {
	return &pass{kernel.NewPass(spec.net()), spec.Family().NewTile(), kernel.Aligned(kernel.TileRows)}
}

// Heads returns a column of TileRows values for each of the likelihood's heads.
func (p *pass) Heads() []float32 { return p.likelihood.Heads(p.Outputs(), p.Rows()) }

// Score returns each row's log likelihood, less the family's Constant, and the sum of those times the rows' weights.
func (p *pass) Score() (logp []float32, weighted float64) {
	logp = p.logp[:p.Rows()]
	p.likelihood.Score(logp, p.Outputs(), p.Targets())
	return logp, kernel.Dot(logp, kernel.Layout{}.Weights(p.Targets()))
}
