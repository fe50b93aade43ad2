package export

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/model/beyond"
	"github.com/warmchain/warmchain/internal/model/formula"
)

// This file mirrors beyond.Runner. Only the rows that need the extra work get it.

// addNewLevels adds the fresh codes of new levels to the first layer's values.
func (g *ensembleGraph) addNewLevels(values, features string) string {
	if g.plan == nil {
		return values
	}
	draws, units := len(g.model.Draws), g.model.Spec.Layers()[0].Out
	count, places := g.integers([]int{draws}), make([]int, draws)
	for draw := range places {
		places[draw] = draw
	}
	for i := range g.plan.Categories {
		c := &g.plan.Categories[i]
		orders, dealt, columns := make([]int, draws*c.Rank), make([]float32, draws*c.Rank), make([]int, c.Rank)
		for value := range columns {
			deck := g.plan.Deck(c, value)
			for at := range draws {
				columns[value], orders[at*c.Rank+value], dealt[at*c.Rank+value] = value, deck.Order[at], float32(deck.Values[at])
			}
		}
		var constants, loadings, own []float32
		for _, draw := range g.model.Draws {
			own = g.plan.Loadings(own, c, draw)
			constants, loadings = append(constants, own[:units]...), append(loadings, own[units:]...)
		}
		steps := g.op("Div", g.opWith("Gather", "axis", 1, features, g.integers([]int{c.First})), g.scalar(-dataset.NameStep))
		steps = g.between(g.op("Add", steps, g.scalar(0.5)), 0, dataset.LevelNames)
		isNew := g.op("Greater", g.whole(steps), g.scalar(0))
		// A first row stands for all the known levels.
		names := g.opWith("Concat", "axis", 0, g.integers([]int{0}, 1), g.opWith("Compress", "axis", 0, g.index(steps), isNew))

		at := g.op("Gather", g.integers(orders, draws, c.Rank), g.op("Mod", g.op("Add", g.integers(places, draws, 1), names), count))
		at = g.op("Mod", g.op("Add", at, g.column(g.op("Div", names, count))), count)
		codes := g.op("Gather", g.floats(dealt, len(dealt)), g.op("Add", g.op("Mul", at, g.integers([]int{c.Rank})), g.integers(columns, c.Rank)))
		shifts := g.op("Add", g.op("MatMul", codes, g.floats(loadings, draws, c.Rank, units)), g.floats(constants, draws, 1, units))
		shifts = g.op("Mul", shifts, g.column(g.opWith("Cast", "to", onnxFloat, g.op("Greater", g.double(names), g.scalar(0)))))
		ones := g.double(isNew)
		values = g.op("Add", values, g.opWith("Gather", "axis", 1, shifts, g.index(g.op("Mul", g.counted(ones), ones))))
	}
	return values
}

// column takes [rows] to [rows, 1].
func (g *ensembleGraph) column(x string) string { return g.op("Unsqueeze", x, g.integers([]int{1}, 1)) }

// counted is the running sum over rows.
func (g *ensembleGraph) counted(x string) string { return g.op("CumSum", x, g.integers([]int{0})) }

func (g *ensembleGraph) sum(x string, axis int) string {
	return g.opWith("ReduceSum", "keepdims", 0, x, g.integers([]int{axis}, 1))
}

// probes are the rows that the networks run on: each given row, held at the edges, and then those that lie outside, at each stride inwards.
type probes struct {
	features string
	// places has, for the edge and each stride, where to find each given row. A row within the ranges stays where it is.
	places []string
	// distances is [rows, features], and distance the longest in each row.
	distances, distance string
}

func (g *ensembleGraph) probe(features string) probes {
	width := len(g.model.Schema.Features())
	low, high, strides := slices.Repeat([]float64{-math.MaxFloat64}, width), slices.Repeat([]float64{math.MaxFloat64}, width), slices.Repeat([]float64{1}, width)
	for _, r := range g.plan.Ranges {
		low[r.Feature], high[r.Feature], strides[r.Feature] = r.Low, r.High, r.Stride()
	}
	edge, stride := g.op("Min", g.op("Max", features, g.doubles(low, width)), g.doubles(high, width)), g.doubles(strides, width)
	p := probes{distances: g.between(g.op("Div", g.op("Sub", features, edge), stride), -beyond.Farthest, beyond.Farthest)}
	p.distance = g.node("ReduceMax", g.newName("ReduceMax"), []string{g.op("Abs", p.distances)}, integerAttribute("keepdims", 0), integersAttribute("axes", 1))
	outside := g.op("Greater", p.distance, g.scalar(0))
	ofOutside := func(x string) string { return g.opWith("Compress", "axis", 0, x, outside) }
	from, step := ofOutside(edge), g.op("Mul", g.op("Div", ofOutside(p.distances), g.column(ofOutside(p.distance))), stride)

	marks, ones := g.double(outside), g.op("Expand", g.scalar(1), g.op("Shape", p.distance))
	own := g.op("Sub", g.counted(ones), ones)
	place, all := g.op("Add", g.sum(ones, 0), g.op("Sub", g.counted(marks), ones)), []string{edge}
	p.places = []string{g.index(own)}
	for strides := 1.0; strides <= beyond.Strides; strides++ {
		all = append(all, g.op("Sub", from, g.op("Mul", step, g.scalar(strides))))
		p.places = append(p.places, g.index(g.op("Where", outside, place, own)))
		place = g.op("Add", place, g.sum(marks, 0))
	}
	p.features = g.opWith("Concat", "axis", 0, all...)
	return p
}

// carryOn returns each output's column at the edges, and each location's offset. All are [draws, rows].
func (g *ensembleGraph) carryOn(features string) (outputs, offsets []string) {
	p, draws := g.probe(features), len(g.model.Draws)
	outputs = g.outputs(p.features)
	at := func(x string, probe int) string { return g.opWith("Gather", "axis", 1, x, p.places[probe]) }
	var sources []int
	var lowTails, highTails []float64
	for _, r := range g.plan.Ranges {
		sources, lowTails, highTails = append(sources, r.Feature), append(lowTails, r.Tail(-1)), append(highTails, r.Tail(1))
	}
	passed := g.opWith("Gather", "axis", 1, p.distances, g.integers(sources, len(sources)))
	length := g.op("Max", g.op("Sqrt", g.sum(g.square(passed), 1)), g.scalar(math.SmallestNonzeroFloat32))
	shares := g.op("Div", passed, g.column(length))
	tails := g.op("Where", g.op("Less", passed, g.scalar(0)), g.doubles(lowTails, len(sources)), g.doubles(highTails, len(sources)))
	tail := g.sum(g.op("Mul", tails, g.square(shares)), 1)
	for location, level := range g.translate(outputs, g.plan.Levels(formula.Inputs(0, g.model.Spec.Outputs()))...) {
		var noise []float64
		for i := range sources {
			noise = append(noise, g.plan.Noise(i, location)...)
		}
		given := []string{p.distance, g.op("Transpose", g.op("MatMul", shares, g.doubles(noise, len(sources), draws))), tail}
		for probe := range p.places {
			given = append(given, g.average(at(level, probe), 1))
		}
		given = append(given, g.average(g.square(g.op("Sub", at(level, 0), at(level, 1))), 1))
		in := formula.Inputs(0, len(given))
		offsets = append(offsets, g.translate(given, g.plan.Offset(location, in[0], beyond.Slope(in[3:]), g.plan.Doubt(location, in[0], in[2], in[3:]), in[1]))...)
	}
	for i, output := range outputs {
		outputs[i] = at(output, 0)
	}
	return outputs, offsets
}
