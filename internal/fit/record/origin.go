package record

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/refit"
	"github.com/warmchain/warmchain/internal/fit/train"
)

// History recognises the problem's rows in another table. A run keeps no copy of its table,
// so a row is known by what the network saw of it.
func (p *Problem) History() refit.History {
	var encoded []byte
	hash, x := fnv.New64a(), make([]float32, p.Inputs.Width())
	keyOf := func(x []float32, y float64) uint64 {
		encoded = binary.LittleEndian.AppendUint64(encoded[:0], math.Float64bits(y+0)) // −0 + 0 is 0
		for _, value := range x {
			encoded = binary.LittleEndian.AppendUint32(encoded, math.Float32bits(value+0))
		}
		hash.Reset()
		_, _ = hash.Write(encoded)
		return hash.Sum64()
	}
	history := refit.History{Key: func(features []float64, y float64) uint64 {
		p.Inputs.Apply(features, x)
		return keyOf(x, y)
	}}
	parts := map[refit.Use]Part{refit.Trained: p.Rows.Training(), refit.Tested: p.Rows.Test()}
	if p.Rows.Counts.Validation > 0 {
		parts[refit.Validated] = p.Rows.Scoring()
	}
	for use, part := range parts {
		for row, y := range part.Y {
			history.Add(keyOf(part.Row(row), y), use)
		}
	}
	return history
}

// HealthyChains lists the chains that are in a finished run's model.
func (r *Run) HealthyChains() ([]int, error) {
	fitted, err := r.Model()
	if err != nil {
		return nil, err
	}
	return slices.Compact(slices.Sorted(slices.Values(fitted.Chains))), nil
}

// Spent is the share of their planned steps that some chains took before they stopped.
func (r *Run) Spent(chains []int) (share float64, err error) {
	length, _, err := r.Length()
	if err != nil {
		return 0, err
	}
	for _, index := range chains {
		var chain Chain
		if err := r.Need(TaskName(ChainKind, index), &chain); err != nil {
			return 0, err
		}
		share += chain.spent(length) / float64(len(chains))
	}
	return share, nil
}

// LastDraws returns n draws of some chains: the last of each, and then earlier ones, as far apart as they can be.
func (r *Run) LastDraws(chains []int, n int) ([][]float32, error) {
	draws, each := make([][]float32, n), (n+len(chains)-1)/len(chains)
	for i, index := range chains[:min(n, len(chains))] {
		var chain Chain
		if err := r.Need(TaskName(ChainKind, index), &chain); err != nil {
			return nil, err
		}
		spread := chain.Draws.Spread(each)
		slices.Reverse(spread)
		for turn := 0; i+turn*len(chains) < n; turn++ {
			draws[i+turn*len(chains)] = slices.Clone(spread[turn%len(spread)])
		}
	}
	return draws, nil
}

// Inherited is a candidate of a run that continues another: a draw of that run, with no training.
func (m *Manifest) Inherited(candidate int) *Network {
	dim := len(m.Starts) / m.Settings.Counts.Candidates
	return &Network{State: train.State{Best: m.Starts[candidate*dim:][:dim]}}
}
