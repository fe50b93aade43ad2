package problem

import (
	"encoding/binary"
	"hash/fnv"
	"math"

	"github.com/warmchain/warmchain/internal/fit/refit"
	"github.com/warmchain/warmchain/internal/model/mlp"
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
	trained, seen := p.Rows.Counts.Train, max(p.Sampled().Len(), p.Rows.Sampled(true).Len())
	all := p.Rows.all
	parts := map[refit.Use]mlp.Rows{refit.Trained: all.Slice(0, trained), refit.Validated: all.Slice(trained, seen), refit.Tested: all.Slice(seen, all.Len())}
	for use, part := range parts {
		for row, y := range part.Y {
			history.Add(keyOf(part.Row(row), y), use)
		}
	}
	return history
}
