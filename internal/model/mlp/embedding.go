package mlp

import (
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Lookups describes the last inputs of a network, which are positions in embeddings: first the curves, then the categories.
type Lookups struct {
	// Curves has the knots of each curve, and Levels the entries of each category.
	Curves []int `json:"curves,omitempty"`
	Levels []int `json:"levels,omitempty"`
	// These are the most values in a code. With a CurveRank of 0 the network ignores its curves.
	CurveRank int `json:"curve_rank,omitempty"`
	LevelRank int `json:"level_rank,omitempty"`
}

// Embedding locates one embedding in the flat vector.
type Embedding = kernel.Embedding

const (
	maxRank = 64
	// maxTableValues bounds the memory of the embeddings once they are multiplied out.
	maxTableValues = 1 << 26
	// manyLevels have too few rows each to fill a long code, and would swamp the other parameters.
	manyLevels = 256
)

// denseInputs counts the inputs that the first layer multiplies by weights.
func (s Spec) denseInputs() int { return s.columns() - len(s.Levels) }

// columns is the first layer's fan-in. A curve only bends an input that is already counted.
func (s Spec) columns() int { return s.Inputs - s.Effects.Keys() - len(s.Curves) - len(s.Rises) }

// Embeddings returns those that the network uses. They take the last inputs, and follow the layers in the flat vector.
func (s Spec) Embeddings() []Embedding {
	layers := s.Layers()
	offset, units := layers[len(layers)-1].End(), layers[0].Out
	var embeddings []Embedding
	add := func(entries, codes, rank int, curve bool) {
		e := Embedding{Entries: entries, Rank: rank, Curve: curve, Codes: offset, Loadings: offset + codes*rank}
		e.End = e.Loadings + rank*units
		embeddings, offset = append(embeddings, e), e.End
	}
	for _, knots := range s.Curves {
		if s.CurveRank > 0 {
			add(knots, knots-1, min(s.CurveRank, knots-1, units), true)
		}
	}
	for _, levels := range s.Levels {
		rank := min(s.LevelRank, levels-1, units)
		if levels > manyLevels {
			rank = 1
		}
		add(levels, levels, rank, false)
	}
	return embeddings
}

// LookupFLOPs is the embeddings' part of FLOPs. A category counts as one input of the first layer, and a curve as two.
func (s Spec) LookupFLOPs(rows int) float64 {
	inputs := len(s.Levels) + 2*len(s.Curves)*min(s.CurveRank, 1)
	return 4 * float64(rows) * float64(inputs*s.Layers()[0].Out)
}

func (s Spec) validateLookups() error {
	values, units := 0.0, s.Layers()[0].Out
	for _, entries := range slices.Concat(s.Curves, s.Levels) {
		if entries < 2 {
			return fault.Input("an embedding has %d entries: it needs at least 2", entries)
		}
		values += float64(entries) * float64(kernel.Padded(units))
	}
	switch {
	case s.denseInputs() < 1:
		return fault.Input("the network has more embeddings than inputs")
	case s.CurveRank < 0 || s.LevelRank < min(len(s.Levels), 1) || max(s.CurveRank, s.LevelRank) > maxRank:
		return fault.Input("the embeddings have ranks of %d and %d: use 1 to %d", s.CurveRank, s.LevelRank, maxRank)
	case values > maxTableValues:
		return fault.Input("the categories have too many levels for a first layer of %d units: use fewer units, or leave out a column", units)
	}
	return nil
}
