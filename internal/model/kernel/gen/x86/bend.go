package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"
)

// bend keeps a curve's knots, and the steps between them, in two pairs of wide registers.
func bend() {
	begin("bend", "func(codes, shares, positions, knots []float32, rank, rows int)")
	column, table, pair := base("codes"), base("knots"), group(2)
	repeat("rank", argument("rank"), func() {
		knots := pair.load(table)
		steps := pair.sub(pair.load(table.Offset(floatBytes)), knots)
		codes, shares, positions := clone(column), base("shares"), base("positions")
		inBlocks("rows", argument("rows"), lanes, []int{4, 1}, func(vectors int) {
			g := group(vectors)
			position := g.load(positions)
			entry := g.into(asm.VCVTTPS2DQ, position)
			share := g.sub(position, g.into(asm.VCVTDQ2PS, entry))
			pick := func(from value) value {
				picked := g.copy(entry)
				g.each(asm.VPERMI2PS, from[1:], from[:1], picked)
				return picked
			}
			g.store(g.addProduct(pick(knots), share, pick(steps)), codes)
			g.store(share, shares)
			advance(vectors*vectorBytes, codes, shares, positions)
		})
		advance(columnBytes, column)
		advance(recipe.BendStride*floatBytes, table)
	})
	end()
}

func addProduct() {
	begin("addProduct", "func(out, in, weights []float32, units, depth, rows int)")
	out, weights, row := base("out"), base("weights"), newStride(argument("units"), floatBytes)
	product{
		out: out, weights: weights, in: "in", columns: "units", depth: "depth",
		weight:         func(first operand.Mem, c, step int) operand.Mem { return row.at(first, step).Offset(c * floatBytes) },
		advanceByDepth: row.advance,
		start:          func(g group, c int, at reg.Register) value { return g.load(cell(out, c, at)) },
		finish: func(g group, sums []value, at reg.Register) {
			for c, sum := range sums {
				g.store(sum, cell(out, c, at))
			}
		},
		advanceByColumns: func(count int) { advance(count*floatBytes, weights) },
	}.emit()
	end()
}
