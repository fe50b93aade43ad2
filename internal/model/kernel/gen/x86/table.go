package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func expand() {
	begin("expand", "func(table, codes, loadings []float32, entries, rank, width int)")
	table, loadings, width := base("table"), base("loadings"), times(argument("width"), floatBytes)
	inBlocks("width", argument("width"), lanes, tableVectors, func(vectors int) {
		g, entry, code := group(vectors), clone(table), base("codes")
		repeat("entry", argument("entries"), func() {
			sum, loading := g.zeros(), clone(loadings)
			repeat("rank", argument("rank"), func() {
				g.addProduct(sum, broadcast(code), g.from(loading))
				advance(floatBytes, code)
				asm.ADDQ(width, loading.Base)
			})
			g.store(sum, entry)
			asm.ADDQ(width, entry.Base)
		})
		advance(vectors*vectorBytes, table, loadings)
	})
	end()
}

func contract() {
	begin("contract", "func(byCodes, byLoadings, byTable, codes, loadings []float32, entries, rank, width int)")
	width, rank, at := times(argument("width"), floatBytes), times(argument("rank"), floatBytes), asm.GP64()
	asm.XORQ(at, at) // bytes from the start of an entry
	inBlocks("width", argument("width"), lanes, tableVectors, func(vectors int) {
		g, loading, first := group(vectors), asm.GP64(), asm.GP64()
		asm.MOVQ(at, loading)
		asm.XORQ(first, first)
		repeat("rank", argument("rank"), func() {
			weights, sum := g.load(base("loadings").Idx(loading, 1)), g.zeros()
			entry, codes, byCodes, code := base("byTable"), base("codes"), base("byCodes"), asm.GP64()
			asm.MOVQ(first, code)
			repeat("entry", argument("entries"), func() {
				slopes := g.load(entry.Idx(at, 1))
				g.addProduct(sum, broadcast(codes.Idx(code, 1)), slopes)
				addTotal(byCodes.Idx(code, 1), g.mul(slopes, weights))
				asm.ADDQ(width, entry.Base)
				asm.ADDQ(rank, code)
			})
			g.store(sum, base("byLoadings").Idx(loading, 1))
			asm.ADDQ(width, loading)
			asm.ADDQ(operand.U8(floatBytes), first)
		})
		asm.ADDQ(operand.U32(vectors*vectorBytes), at)
	})
	end()
}

// addTotal adds every lane of every vector to one value in memory.
func addTotal(to operand.Mem, v value) {
	all := vector()
	asm.VMOVUPS(v[0], all)
	for _, vector := range v[1:] {
		asm.VADDPS(vector, all, all)
	}
	all = narrowed(all, asm.VADDPS)
	sum, other := asm.XMM(), asm.XMM()
	asm.VEXTRACTF128(operand.U8(1), all, other)
	asm.VADDPS(all.AsX(), other, sum)
	asm.VMOVHLPS(sum, sum, other)
	asm.VADDPS(other, sum, sum)
	asm.VMOVSHDUP(sum, other)
	asm.VADDSS(other, sum, sum)
	asm.VADDSS(to, sum, sum)
	asm.VMOVSS(sum, to)
}

func transpose(name string, adding bool) {
	begin(name, "func(out, in []float32, outStride, inStride, lines, length int)")
	out, in := base("out"), base("in")
	outLine, inLine := newStride(argument("outStride"), floatBytes), newStride(argument("inStride"), floatBytes)
	inBlocks("lines", argument("lines"), lanes, []int{1}, func(int) {
		to, low := clone(out), clone(in)
		inLine.advance(in, 4)
		high := clone(in)
		inBlocks("length", argument("length"), 4, []int{1}, func(int) {
			lines := make(value, 4) // lines l and l + 4, side by side
			for l := range lines {
				both := vector()
				asm.VBROADCASTF128(inLine.at(low, l), both)
				asm.VINSERTF128(operand.U8(1), inLine.at(high, l), both, both)
				lines[l] = both
			}
			for c, column := range transposeHalves(lines) {
				g, at := group(1), outLine.at(to, c)
				result := value{column}
				if adding {
					result = g.add(result, g.from(at))
				}
				g.store(result, at)
			}
			advance(4*floatBytes, low, high)
			outLine.advance(to, 4)
		})
		inLine.advance(in, 4)
		advance(vectorBytes, out)
	})
	end()
}
