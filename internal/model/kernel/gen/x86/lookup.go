package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tableVectors are the sizes of the pieces into which a table's width is cut.
var tableVectors = []int{4, 3, 2, 1}

func locate() {
	begin("locate", "func(offsets []int32, shares, positions []float32, start, width, rows int)")
	offsets, shares, positions := base("offsets"), base("shares"), base("positions")
	start, width := inEachLane("start"), inEachLane("width")
	inGroups(argument("rows"), 4, func(g group) {
		position := g.load(positions)
		entry := g.into(asm.VCVTTPS2DQ, position)
		g.store(g.sub(position, g.into(asm.VCVTDQ2PS, entry)), shares)
		g.store(g.into(asm.VPADDD, start, g.into(asm.VPMULLD, width, entry)), offsets)
	}, offsets, shares, positions)
	end()
}

// inEachLane returns a vector of 32-bit copies of an integer argument.
func inEachLane(name string) value {
	all := vector()
	asm.VMOVQ(argument(name), all.AsX())
	asm.VPBROADCASTD(all.AsX(), all)
	return value{all}
}

// A tableWalk visits the table entries that a tile's rows use, a piece of the width at a time.
type tableWalk struct {
	table, nextEntries, records operand.Mem  // nextEntries is table, one entry on
	width                       reg.Register // in bytes
	one                         value
}

// A location is where one row's offset and share for one table lie.
type location struct{ offset, share operand.Mem }

func (l location) rowsOn(rows int) location {
	return location{l.offset.Offset(rows * floatBytes), l.share.Offset(rows * floatBytes)}
}

// eachRow emits a whole routine: body gets the place of a row's record and its location for the first table.
func eachRow(rowsAtOnce int, body func(w tableWalk, g group, record operand.Mem, first location)) {
	w := tableWalk{base("table"), base("table"), base("records"), times(argument("width"), floatBytes), held(1)}
	asm.ADDQ(w.width, w.nextEntries.Base)
	inBlocks("width", argument("width"), lanes, tableVectors, func(vectors int) {
		record, first := clone(w.records), location{base("offsets"), base("shares")}
		inBlocks("row", argument("rows"), rowsAtOnce, []int{1}, func(int) {
			body(w, group(vectors), record, first)
			asm.LEAQ(record.Idx(w.width, uint8(rowsAtOnce)), record.Base)
			advance(rowsAtOnce*floatBytes, first.offset, first.share)
		})
		advance(vectors*vectorBytes, w.table, w.nextEntries, w.records)
	})
	end()
}

// eachTable emits curve for the first tables and level for the others, two tables at a time.
func eachTable(first location, curve, level func(at location)) {
	column := asm.GP64() // bytes from the first table's
	asm.XORQ(column, column)
	for _, kind := range []struct {
		count string
		body  func(at location)
	}{{"curves", curve}, {"levels", level}} {
		inBlocks(kind.count, argument(kind.count), 1, []int{2, 1}, func(tables int) {
			for t := range tables {
				kind.body(location{cell(first.offset, t, column), cell(first.share, t, column)})
			}
			asm.ADDQ(operand.U32(tables*columnBytes), column)
		})
	}
}

func (w tableWalk) entries(at location) (entry, next operand.Mem) {
	offset := asm.GP64()
	asm.MOVLQSX(at.offset, offset)
	return w.table.Idx(offset, floatBytes), w.nextEntries.Idx(offset, floatBytes)
}

// shares returns the weights of the entries on either side of a position.
func (w tableWalk) shares(at location) (below, above value) {
	above = broadcast(at.share)
	return group(1).sub(w.one, above), above
}

func lookup() {
	begin("lookup", "func(records, table []float32, offsets []int32, shares []float32, curves, levels, width, rows int)")
	const rowsAtOnce = 2 // to hide the latency of the sums
	eachRow(rowsAtOnce, func(w tableWalk, g group, record operand.Mem, first location) {
		// Where registers allow, the entries above have sums of their own, which halves the chains.
		var sums, upper [rowsAtOnce]value
		apart := g <= 3 || wide
		for r := range sums {
			sums[r] = g.zeros()
			if upper[r] = sums[r]; apart {
				upper[r] = g.zeros()
			}
		}
		eachTable(first, func(at location) {
			for r, sum := range sums {
				entry, next := w.entries(at.rowsOn(r))
				below, above := w.shares(at.rowsOn(r))
				g.addProduct(sum, below, g.from(entry))
				g.addProduct(upper[r], above, g.from(next))
			}
		}, func(at location) {
			for r, sum := range sums {
				entry, _ := w.entries(at.rowsOn(r))
				g.each(asm.VADDPS, g.from(entry), sum, sum)
			}
		})
		for r := 0; apart && r < rowsAtOnce; r++ {
			g.each(asm.VADDPS, upper[r], sums[r], sums[r])
		}
		g.store(sums[0], record)
		g.store(sums[1], record.Idx(w.width, 1))
	})
}

func scatter() {
	begin("scatter", "func(table, records []float32, offsets []int32, shares []float32, curves, levels, width, rows int)")
	eachRow(1, func(w tableWalk, g group, record operand.Mem, first location) {
		delta := g.load(record)
		eachTable(first, func(at location) {
			entry, next := w.entries(at)
			below, above := w.shares(at)
			g.store(g.addProduct(g.load(entry), below, delta), entry)
			g.store(g.addProduct(g.load(next), above, delta), next)
		}, func(at location) {
			entry, _ := w.entries(at)
			g.store(g.add(delta, g.from(entry)), entry)
		})
	})
}

// The layout of kernel.bundle.
const (
	bundleOffset, bundleColumn, bundleRows = 0, 4, 8
	bundleBytes                            = 12
)

func scatterBundles() {
	begin("scatterBundles", "func(table, records, shares []float32, bundles []byte, width int)")
	table, records, shares, width := base("table"), base("records"), base("shares"), times(argument("width"), floatBytes)
	inBlocks("width", argument("width"), lanes, tableVectors, func(vectors int) {
		g, bundle := group(vectors), base("bundles")
		repeat("bundle", length("bundles"), func() {
			entry, column := operand.Mem{Base: asm.GP64()}, operand.Mem{Base: asm.GP64()}
			asm.MOVLQSX(bundle.Offset(bundleOffset), entry.Base)
			asm.MOVLQSX(bundle.Offset(bundleColumn), column.Base)
			asm.LEAQ(table.Idx(entry.Base, floatBytes), entry.Base)
			asm.LEAQ(shares.Idx(column.Base, floatBytes), column.Base)
			// The bundles and the table have left the nearest cache since the last tile.
			asm.PREFETCHT0(bundle.Offset(64 * bundleBytes))
			asm.PREFETCHT0(entry.Offset(32 * vectorBytes))
			var all, above value
			for r := range 4 {
				row := asm.GP64()
				asm.MOVBQZX(bundle.Offset(bundleRows+r), row)
				share := broadcast(column.Idx(row, floatBytes))
				asm.IMULQ(width, row)
				if delta := g.load(records.Idx(row, 1)); r == 0 {
					all, above = delta, g.mul(delta, share)
				} else {
					all, above = g.add(all, delta), g.addProduct(above, delta, share)
				}
			}
			next := entry.Idx(width, 1)
			g.store(g.add(g.sub(all, above), g.from(entry)), entry)
			g.store(g.add(above, g.from(next)), next)
			advance(bundleBytes, bundle)
		})
		advance(vectors*vectorBytes, table, records)
	})
	end()
}
