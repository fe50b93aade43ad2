package mlp

import (
	"math"

	"github.com/warmchain/warmchain/internal/base/pick"
)

// LevelRoom is how many entries a category's embedding can gain without losing rank, and so what it has learned.
func LevelRoom(entries int) int {
	if entries > manyLevels {
		return math.MaxInt
	}
	return manyLevels - entries
}

// Grow lays out the weights of a smaller network for s, which has more ordinary inputs after that one's, or
// more entries at the end of its categories. New weights are 0, so the earlier rows keep their predictions.
// The effects are left to be settled anew.
func (s Spec) Grow(smaller Spec, weights []float32) []float32 {
	grown := pick.Convert[float32](s.withoutEffects())
	copyRows := func(to, toWidth, from, width, rows int) {
		for row := range rows {
			copy(grown[to+row*toWidth:], weights[from+row*width:][:width])
		}
	}
	layers, embeddings := s.Layers(), s.Embeddings()
	for l, was := range smaller.Layers() {
		copyRows(layers[l].Weights, layers[l].In, was.Weights, was.In, was.Out)
		copy(grown[layers[l].Biases:], weights[was.Biases:was.End()])
	}
	for i, was := range smaller.Embeddings() {
		e := embeddings[i]
		copyRows(e.Codes, e.Rank, was.Codes, was.Rank, (was.Loadings-was.Codes)/was.Rank)
		// A code is divided by the root of its rank.
		gain := float32(math.Sqrt(float64(e.Rank) / float64(was.Rank)))
		for j, loading := range weights[was.Loadings:was.End] {
			grown[e.Loadings+j] = gain * loading
		}
	}
	copy(grown[s.net().Dim():], weights[smaller.net().Dim():smaller.NetworkDim()])
	return grown
}
