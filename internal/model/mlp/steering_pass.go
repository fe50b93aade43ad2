package mlp

import (
	"slices"

	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// A steeringPass carries a tile through a Steering.
type steeringPass struct {
	Steering
	parts []steeringPart // for each direction
	// pieces and shares place the last tile's rows on each column's curve.
	pieces      [][kernel.TileRows]uint8
	shares      [][kernel.TileRows]float32
	ones, terms []float32
}

type steeringPart struct {
	term, gradient            *formula.Machine[float32] // gradient is made by the first backward
	heights, steps, byHeights [][]float32
	weights, byWeights        []float64
}

func newSteeringPass(spec Spec) *steeringPass {
	if len(spec.Rises) == 0 {
		return nil
	}
	t, n := spec.Steering(), len(spec.Rises)
	p := &steeringPass{
		Steering: t, pieces: make([][kernel.TileRows]uint8, n), shares: make([][kernel.TileRows]float32, n),
		ones: slices.Repeat([]float32{1}, kernel.TileRows), terms: make([]float32, len(t.Directions)*kernel.TileRows),
	}
	term := formula.Compile(t.TermInputs(), t.Term(formula.Inputs(0, t.TermInputs())))
	tables := func() (all [][]float32) {
		for _, widths := range t.widths {
			all = append(all, make([]float32, len(widths)+1))
		}
		return all
	}
	for range t.Directions {
		p.parts = append(p.parts, steeringPart{
			term: term.Fast(kernel.TileRows), heights: tables(), steps: tables(), byHeights: tables(),
			weights: make([]float64, t.Weights()), byWeights: make([]float64, t.Weights()),
		})
	}
	return p
}

func (p *steeringPass) load(weights []float32) {
	for direction := range p.parts {
		part := &p.parts[direction]
		for column := range p.widths {
			p.WriteCurve(part.heights[column], part.steps[column], weights, direction, column)
		}
		for i := range part.weights {
			part.weights[i] = p.Weight(weights, direction, i)
			part.term.Fill(len(p.widths)+p.Factors+i, part.weights[i])
		}
	}
}

// place holds a position within a curve. The rows that pad a tile may hold anything.
func place(position float32, pieces int) (piece int, share float32) {
	switch {
	case position >= float32(pieces):
		return pieces - 1, 1
	case position > 0:
		return int(position), position - float32(int(position))
	}
	return 0, 0
}

func tileColumn(tile []float32, i, rows int) []float32 { return tile[i*kernel.TileRows:][:rows] }

// forward adds the terms to the outputs.
func (p *steeringPass) forward(outputs, tile []float32, rows int) {
	rows = kernel.Padded(rows)
	for column, widths := range p.widths {
		pieces, shares := p.pieces[column][:rows], p.shares[column][:rows]
		for row, position := range tileColumn(tile, p.firstInput+column, rows) {
			piece, share := place(position, len(widths))
			pieces[row], shares[row] = uint8(piece), share
		}
		for _, part := range p.parts {
			values, heights, steps := part.term.Input(column)[:rows], part.heights[column], part.steps[column]
			for row, piece := range pieces {
				values[row] = heights[piece] + shares[row]*steps[piece]
			}
		}
	}
	for direction, part := range p.parts {
		for i := range p.Factors {
			copy(part.term.Input(len(p.widths)+i), tileColumn(outputs, p.FirstFactor(direction)+i, rows))
		}
		part.term.Run(rows)
		output, add := tileColumn(outputs, p.Directions[direction].Output, rows), kernel.Add
		if p.Directions[direction].Sign < 0 {
			add = kernel.Sub
		}
		add.Apply(output, output, part.term.Result(0))
	}
}

// alone gives each direction's term with one column at a position, the others at their middles, and the last forward's factors.
func (p *steeringPass) alone(column int, position float32, rows int) []float32 {
	piece, share := place(position, len(p.widths[column]))
	for direction, part := range p.parts {
		for other := range p.widths {
			clear(part.term.Input(other))
		}
		part.term.Fill(column, float64(part.heights[column][piece]+share*part.steps[column][piece]))
		part.term.Run(rows)
		copy(tileColumn(p.terms, direction, rows), part.term.Result(0))
	}
	return p.terms
}

// backward takes the derivatives by the likelihood's outputs, and writes those by the factors after them.
func (p *steeringPass) backward(outputs []float32, rows int) {
	n, inputs := len(p.widths), p.TermInputs()
	for direction := range p.parts {
		part := &p.parts[direction]
		if part.gradient == nil {
			part.gradient = p.compileGradient().Fast(kernel.TileRows)
		}
		for i := range inputs {
			copy(part.gradient.Input(i)[:rows], part.term.Input(i))
		}
		part.gradient.Fill(inputs, p.Directions[direction].Sign)
		byTerm := part.gradient.Input(inputs)[:rows]
		kernel.Mul.Apply(byTerm, byTerm, tileColumn(outputs, p.Directions[direction].Output, rows))
		part.gradient.Run(rows)
		for column, byHeights := range part.byHeights {
			pieces, shares := p.pieces[column][:rows], p.shares[column][:rows]
			for row, byValue := range part.gradient.Result(column)[:rows] {
				piece, upper := int(pieces[row]), shares[row]*byValue
				byHeights[piece] += byValue - upper
				byHeights[piece+1] += upper
			}
		}
		for i := range p.Factors {
			copy(tileColumn(outputs, p.FirstFactor(direction)+i, rows), part.gradient.Result(n+i))
		}
		for i := range part.byWeights {
			part.byWeights[i] += kernel.Dot(part.gradient.Result(n + p.Factors + i)[:rows], p.ones[:rows])
		}
	}
}

// takeGradient moves the running total into gradient, and starts a new one.
func (p *steeringPass) takeGradient(gradient []float32) {
	for direction, part := range p.parts {
		for column, byHeights := range part.byHeights {
			p.writeCurveGradient(gradient, byHeights, part.steps[column], direction, column)
			clear(byHeights)
		}
		first, _ := p.own(direction, len(p.widths))
		for i, byWeight := range part.byWeights {
			gradient[first+i] = float32(byWeight * part.weights[i])
		}
		clear(part.byWeights)
	}
}
