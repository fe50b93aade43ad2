package mlp

import (
	"sync"

	"github.com/warmchain/warmchain/internal/model/effects"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// drawGroup is the number of draws whose heads are written out together: one cache line of them.
const drawGroup = 16

// A Predictor runs many draws over new rows. It is immutable and safe for concurrent use.
type Predictor struct {
	inputs, heads int
	draws         [][]float32
	effects       *effects.Posterior // nil for a model without any
	workspaces    sync.Pool
}

type predictorWorkspace struct {
	pass    *pass
	tile    []float32
	staged  []float32 // [draw in group][head][row in tile]
	effects *effects.Reader
	shifts  []float64 // [row in tile][output][draw]
}

// NewPredictor returns a Predictor that shares the draws' memory, so they must not change.
// seen is nil unless the draws were given only some of the rows that the spec has room for.
func NewPredictor(spec Spec, draws [][]float32, seen *effects.Seen) *Predictor {
	p := &Predictor{inputs: spec.Inputs, heads: spec.Heads(), draws: make([][]float32, len(draws))}
	dim := spec.Dim()
	for i, draw := range draws {
		p.draws[i] = checked(draw, dim)
	}
	p.effects = spec.effectsOf(p.draws, seen)
	p.workspaces.New = func() any {
		w := &predictorWorkspace{
			pass:   newPass(spec),
			tile:   kernel.Aligned(p.inputs * kernel.TileRows),
			staged: kernel.Aligned(drawGroup * p.heads * kernel.TileRows),
		}
		if p.effects != nil {
			w.effects = p.effects.NewReader()
		}
		return w
	}
	return p
}

// Heads sets out[(row*heads+head)*draws+draw], for the row-major inputs x, to the likelihood's heads.
// A row gives the same bits alone or anywhere in a batch.
func (p *Predictor) Heads(x, out []float32) {
	total := len(x) / p.inputs
	mustMatch("input values", len(x), total*p.inputs)
	w, _ := p.workspaces.Get().(*predictorWorkspace)
	defer p.workspaces.Put(w)
	defer kernel.FlushDenormals().Restore()
	for first := 0; first < total; first += kernel.TileRows {
		rows := min(kernel.TileRows, total-first)
		kernel.SetInputs(w.tile, x[first*p.inputs:], p.inputs, rows)
		p.readEffects(w, x[first*p.inputs:], rows)
		for draw := 0; draw < len(p.draws); draw += drawGroup {
			group := p.draws[draw:min(draw+drawGroup, len(p.draws))]
			p.runGroup(w, group, draw, rows, out[first*p.heads*len(p.draws)+draw:])
		}
	}
}

// runGroup runs some draws over the workspace's tile. out starts at their first result.
func (p *Predictor) runGroup(w *predictorWorkspace, group [][]float32, first, rows int, out []float32) {
	size := p.heads * rows
	for i, weights := range group {
		w.pass.Load(weights)
		w.pass.forwardNetwork(w.tile, rows)
		p.addEffects(w, first+i, rows)
		heads := w.pass.Heads()
		for head := range p.heads {
			copy(w.staged[i*size+head*rows:][:rows], heads[head*kernel.TileRows:])
		}
	}
	for head := range p.heads {
		kernel.Transpose(out[head*len(p.draws):], w.staged[head*rows:], p.heads*len(p.draws), size, len(group), rows)
	}
}
