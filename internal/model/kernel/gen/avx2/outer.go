package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// outerProduct holds the registers of the routine that sums the weights' gradient.
type outerProduct struct {
	sums, biasSums, delta, in operand.Mem
	row                       stride // of sums
}

func outer() {
	begin("outerAVX2", "func(sums, delta, in []float32, inputs, units, rows int)")
	o := outerProduct{
		sums: base("sums"), biasSums: operand.Mem{Base: argument("units")}, delta: base("delta"),
		row: newStride(argument("inputs"), vectorBytes),
	}
	asm.IMULQ(o.row.one, o.biasSums.Base)
	asm.ADDQ(o.sums.Base, o.biasSums.Base)
	inBlocks("units", argument("units"), 1, blockColumns, func(units int) {
		o.in = base("in")
		o.acrossInputs(units)
		if units > 1 { // the blocks have moved sums along the first unit's row
			asm.LEAQ(o.row.at(o.sums, units-1), o.sums.Base)
		}
		advance(units*vectorBytes, o.biasSums)
		advance(units*columnBytes, o.delta)
	})
	end()
}

// acrossInputs cuts the inputs into threes, then twos, so that the last block has two where
// possible. That block has registers to spare for the biases, whose sums cost no multiplier.
func (o outerProduct) acrossInputs(units int) {
	left := argument("inputs")
	choose, three, two, last := newLabel("choose"), newLabel("three"), newLabel("two"), newLabel("last")
	asm.JMP(choose)
	place(two)
	o.block(units, 2, false)
	asm.SUBQ(operand.U8(2), left)
	asm.JMP(choose)
	place(three)
	o.block(units, 3, false)
	asm.SUBQ(operand.U8(3), left)
	place(choose)
	asm.CMPQ(left, operand.U8(6))
	asm.JG(three)
	asm.CMPQ(left, operand.U8(5))
	asm.JE(three)
	asm.CMPQ(left, operand.U8(2))
	asm.JLE(last)
	asm.JMP(two)
	place(last)
	either(func() { o.block(units, 2, true) }, func() { o.block(units, 1, true) })
}

func (o outerProduct) block(units, inputs int, withBiases bool) {
	g, sums := group(inputs), make([]value, units)
	for u := range sums {
		sums[u] = g.load(o.row.at(o.sums, u))
	}
	var biases value
	if withBiases {
		biases = group(units).load(o.biasSums)
	}
	unrolled := []int{1}
	if units > 1 {
		unrolled = []int{4, 1}
	}
	in, deltas := clone(o.in), clone(o.delta)
	inBlocks("rows", argument("rows"), lanes, unrolled, func(vectors int) {
		for v := range vectors {
			x := make(value, inputs)
			for i := range x {
				x[i] = group(1).load(in.Offset(i*columnBytes + v*vectorBytes))[0]
			}
			for u, sum := range sums {
				delta := group(1).load(deltas.Offset(u*columnBytes + v*vectorBytes))
				g.addProduct(sum, x, delta)
				if withBiases {
					asm.VADDPS(delta[0], biases[u], biases[u])
				}
			}
		}
		advance(vectors*vectorBytes, in, deltas)
	})
	for u, sum := range sums {
		g.store(sum, o.row.at(o.sums, u))
	}
	if withBiases {
		group(units).store(biases, o.biasSums)
	}
	advance(inputs*vectorBytes, o.sums)
	advance(inputs*columnBytes, o.in)
}

// fold totals eight vectors at a time, by halving their lanes and doubling up three times.
func fold() {
	begin("foldAVX2", "func(gradient, sums []float32)")
	gradient, sums, nothing := base("gradient"), base("sums"), zero()
	inGroups(length("gradient"), 1, func(g group) {
		four, two := group(4), group(2)
		low, high := four.load(sums), four.load(sums.Offset(4*vectorBytes))
		kept := four.into(fourOperands(asm.VBLENDPS), value{operand.U8(0xf0)}, high, low)
		v := four.add(kept, four.into(fourOperands(asm.VPERM2F128), value{operand.U8(0x21)}, high, low))
		even, odd := value{v[0], v[2]}, value{v[1], v[3]}
		v = two.add(two.into(asm.VUNPCKLPS, odd, even), two.into(asm.VUNPCKHPS, odd, even))
		g.store(g.add(g.into(asm.VUNPCKLPD, v[1:], v[:1]), g.into(asm.VUNPCKHPD, v[1:], v[:1])), gradient)
		group(lanes).store(nothing, sums)
		advance(lanes*vectorBytes, sums)
	}, gradient)
	end()
}
