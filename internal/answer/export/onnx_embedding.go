package export

import (
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// addEmbeddings adds each row's entries to the first layer's values.
func (g *ensembleGraph) addEmbeddings(values, features string) string {
	embeddings, draws := g.model.Spec.Embeddings(), g.model.Draws
	for i, e := range embeddings {
		var loadings []float32
		size := e.Entries * e.Rank
		codes := make([]float32, len(draws)*size)
		for d, draw := range draws {
			e.WriteCodes(codes[d*size:][:size], draw)
			loadings = append(loadings, draw[e.Loadings:e.End]...)
		}
		position := g.position(features, g.model.Inputs[len(g.model.Inputs)-g.model.Spec.Effects.Keys()-len(embeddings)+i])
		own := g.codesAt(g.floats(codes, len(draws), e.Entries, e.Rank), position, e)
		values = g.op("Add", values, g.op("MatMul", own, g.floats(loadings, len(draws), e.Rank, len(loadings)/len(draws)/e.Rank)))
	}
	return values
}

// codesAt takes [draws, entries, rank] to [draws, rows, rank].
func (g *ensembleGraph) codesAt(codes, position string, e mlp.Embedding) string {
	at := func(position string) string {
		return g.opWith("Gather", "axis", 1, codes, g.opWith("Cast", "to", onnxInt64, position))
	}
	if !e.Curve {
		return at(position)
	}
	whole := g.opWith("Cast", "to", onnxDouble, g.opWith("Cast", "to", onnxInt64, position))
	below := g.op("Min", whole, g.scalar(float64(e.Entries-2)))
	share := g.op("Unsqueeze", g.opWith("Cast", "to", onnxFloat, g.op("Sub", position, below)), g.integers([]int{1}, 1))
	low, high := at(below), at(g.op("Add", below, g.scalar(1)))
	return g.op("Add", low, g.op("Mul", share, g.op("Sub", high, low)))
}

// position mirrors scaling.Input for a curve or a category, as a sum of ramps over [rows, ramps].
func (g *ensembleGraph) position(features string, in scaling.Input) string {
	var sources []int
	var starts, widths, heights []float64
	ramp := func(feature int, start, width, height float64) {
		sources, starts, widths, heights = append(sources, feature), append(starts, start), append(widths, width), append(heights, height)
	}
	for k := 1; k < len(in.Knots); k++ {
		ramp(in.Feature, in.Knots[k-1], in.Knots[k]-in.Knots[k-1], 1)
	}
	for level := range in.Levels {
		ramp(in.Feature+level, 0, 1, float64(level+1))
	}
	if in.Rare > 0 {
		// A power of two divides and multiplies exactly, so that the position stays whole.
		const beyondAnyLevel = 1 << 30
		ramp(in.Feature+in.Levels, 0, 1, float64(in.Levels))
		ramp(in.Feature+in.Levels, 0, beyondAnyLevel, beyondAnyLevel)
	}
	n := len(sources)
	x := g.opWith("Gather", "axis", 1, features, g.integers(sources, n))
	x = g.op("Div", g.op("Sub", x, g.doubles(starts, n)), g.doubles(widths, n))
	x = g.op("Mul", g.op("Min", g.op("Max", x, g.scalar(0)), g.scalar(1)), g.doubles(heights, n))
	return g.op("Min", g.opWith("ReduceSum", "keepdims", 0, x, g.integers([]int{1}, 1)), g.scalar(float64(in.Entries()-1)))
}
