package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tableVectors are the sizes of the pieces into which a table's width is cut.
var tableVectors = []int{4, 3, 2, 1}

// A tableWalk visits the table entries that a tile's positions name, a piece of the width at a time.
type tableWalk struct {
	table, records operand.Mem
	width          reg.Register // in bytes
	one            value
}

// eachRow emits a whole routine: body gets the place of a row's record and of its first position.
func eachRow(rowsAtOnce int, body func(w tableWalk, g group, record, positions operand.Mem)) {
	w := tableWalk{base("table"), base("records"), times(argument("width"), floatBytes), held(1)}
	inBlocks("width", argument("width"), lanes, tableVectors, func(vectors int) {
		record, positions := clone(w.records), base("positions")
		inBlocks("row", argument("rows"), rowsAtOnce, []int{1}, func(int) {
			body(w, group(vectors), record, positions)
			asm.LEAQ(record.Idx(w.width, uint8(rowsAtOnce)), record.Base)
			advance(rowsAtOnce*floatBytes, positions)
		})
		advance(vectors*vectorBytes, w.table, w.records)
	})
	end()
}

// eachTable emits curve for the first tables and level for the others, given a table's start and a row's position in it.
func (w tableWalk) eachTable(positions operand.Mem, curve, level func(table, position operand.Mem)) {
	position, starts := clone(positions), base("starts")
	for kind, body := range []func(table, position operand.Mem){curve, level} {
		left := argument("curves")
		if kind == 1 {
			left = length("starts")
			asm.SUBQ(slot("curves"), left)
		}
		inBlocks("table", left, 1, []int{1}, func(int) {
			table := operand.Mem{Base: asm.GP64()}
			asm.MOVLQSX(starts, table.Base)
			asm.LEAQ(w.table.Idx(table.Base, floatBytes), table.Base)
			body(table, position)
			advance(floatBytes, starts)
			advance(columnBytes, position)
		})
	}
}

func (w tableWalk) entry(table, position operand.Mem) operand.Mem {
	at := asm.GP64()
	asm.VCVTTSS2SIQ(position, at)
	asm.IMULQ(w.width, at)
	asm.ADDQ(table.Base, at)
	return operand.Mem{Base: at}
}

// shares returns the weights of the entries on either side of a position.
func (w tableWalk) shares(position operand.Mem) (below, above value) {
	const roundDown = 9
	g, at := group(1), broadcast(position)
	floor := asm.YMM()
	asm.VROUNDPS(operand.U8(roundDown), at[0], floor)
	above = g.sub(at, value{floor})
	return g.sub(w.one, above), above
}

func lookup() {
	begin("lookupAVX2", "func(records, table, positions []float32, starts []int32, curves, width, rows int)")
	const rowsAtOnce = 2 // to hide the latency of the sums
	eachRow(rowsAtOnce, func(w tableWalk, g group, record, positions operand.Mem) {
		var sums [rowsAtOnce]value
		for r := range sums {
			sums[r] = g.zeros()
		}
		w.eachTable(positions, func(table, position operand.Mem) {
			for r, sum := range sums {
				at := position.Offset(r * floatBytes)
				entry := w.entry(table, at)
				below, above := w.shares(at)
				g.addProduct(sum, below, g.from(entry))
				g.addProduct(sum, above, g.from(entry.Idx(w.width, 1)))
			}
		}, func(table, position operand.Mem) {
			for r, sum := range sums {
				g.each(asm.VADDPS, g.from(w.entry(table, position.Offset(r*floatBytes))), sum, sum)
			}
		})
		g.store(sums[0], record)
		g.store(sums[1], record.Idx(w.width, 1))
	})
}

func scatter() {
	begin("scatterAVX2", "func(table, records, positions []float32, starts []int32, curves, width, rows int)")
	eachRow(1, func(w tableWalk, g group, record, positions operand.Mem) {
		delta := g.load(record)
		w.eachTable(positions, func(table, position operand.Mem) {
			entry := w.entry(table, position)
			below, above := w.shares(position)
			g.store(g.addProduct(g.load(entry), below, delta), entry)
			next := entry.Idx(w.width, 1)
			g.store(g.addProduct(g.load(next), above, delta), next)
		}, func(table, position operand.Mem) {
			entry := w.entry(table, position)
			g.store(g.add(delta, g.from(entry)), entry)
		})
	})
}
