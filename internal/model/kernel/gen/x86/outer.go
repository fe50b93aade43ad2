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
	begin("outer", "func(sums, delta, in []float32, inputs, units, rows int)")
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
	rows := argument("rows")
	accumulate := func(vectors int) {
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
	}
	inBlocks("rows", rows, lanes, unrolled, accumulate)
	onHalf(rows, func() { accumulate(1) })
	for u, sum := range sums {
		g.store(sum, o.row.at(o.sums, u))
	}
	if withBiases {
		group(units).store(biases, o.biasSums)
	}
	advance(inputs*vectorBytes, o.sums)
	advance(inputs*columnBytes, o.in)
}

// fold totals eight vectors at a time, by halving their lanes and doubling up.
func fold() {
	begin("fold", "func(gradient, sums []float32)")
	gradient, sums, nothing := base("gradient"), base("sums"), zero()
	inBlocks("group", length("gradient"), 8, []int{1}, func(int) {
		asm.VMOVUPS(totals(group(8).load(sums)), gradient)
		group(8).store(nothing, sums)
		advance(8*vectorBytes, sums)
		advance(8*floatBytes, gradient)
	})
	end()
}

// totals returns a narrow vector with the total of each of eight vectors.
func totals(v value) operand.Op {
	// Each step halves the number of vectors, and the lanes that each original has within a run of four.
	halve := func(low, high func(...operand.Op), v value) (sums value) {
		for g := group(1); len(v) > 0; v = v[2:] {
			sums = append(sums, g.add(g.into(low, v[1:2], v[:1]), g.into(high, v[1:2], v[:1]))...)
		}
		return sums
	}
	v = halve(asm.VUNPCKLPD, asm.VUNPCKHPD, halve(asm.VUNPCKLPS, asm.VUNPCKHPS, v))
	first, second := narrowed(v[0], asm.VADDPS), narrowed(v[1], asm.VADDPS)
	kept, crossed := asm.YMM(), asm.YMM()
	asm.VBLENDPS(operand.U8(0xf0), second, first, kept)
	asm.VPERM2F128(operand.U8(0x21), second, first, crossed)
	asm.VADDPS(crossed, kept, kept)
	return kept
}
