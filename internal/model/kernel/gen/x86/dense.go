package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var blockColumns = []int{4, 2, 1}

// The largest narrow block, 4 columns by 3 vectors, fills the registers: twelve sums, three operands
// and one broadcast weight. It makes 12 multiply-adds for 7 loads.
func blockVectors() []int {
	if wide {
		return []int{4, 3, 2, 1}
	}
	return []int{3, 2, 1}
}

// A stride addresses up to four items that lie a run-time number of bytes apart.
type stride struct{ one, three reg.Register }

func newStride(count operand.Op, bytes int) stride {
	return stride{times(count, bytes), times(count, 3*bytes)}
}

func (s stride) at(m operand.Mem, i int) operand.Mem {
	switch i {
	case 0:
		return m
	case 3:
		return m.Idx(s.three, 1)
	default:
		return m.Idx(s.one, uint8(i))
	}
}

func (s stride) advance(m operand.Mem, count int) {
	asm.LEAQ(m.Idx(s.one, uint8(count)), m.Base)
}

// A product is a matrix times a tile. The forward and backward passes differ in how they walk
// the matrix and in how they start and finish a block of sums.
type product struct {
	out, weights     operand.Mem
	in               string // the argument that holds the tile
	columns, depth   string // the arguments that count the columns of out and of in
	weight           func(first operand.Mem, column, step int) operand.Mem
	advanceByDepth   func(weights operand.Mem, steps int)
	start            func(g group, column int, at reg.Register) value
	finish           func(g group, sums []value, at reg.Register)
	advanceByColumns func(count int)
}

func (p product) emit() {
	inBlocks("columns", argument(p.columns), 1, blockColumns, func(columns int) {
		at := asm.GP64() // bytes from the top of a column
		asm.XORQ(at, at)
		inBlocks("rows", argument("rows"), lanes, blockVectors(), func(vectors int) {
			p.finish(group(vectors), p.block(group(vectors), columns, at), at)
			asm.ADDQ(operand.U32(vectors*vectorBytes), at)
		})
		advance(columns*columnBytes, p.out)
		p.advanceByColumns(columns)
	})
}

func (p product) block(g group, columns int, at reg.Register) []value {
	sums := make([]value, columns)
	for c := range sums {
		sums[c] = p.start(g, c, at)
	}
	in, weights := base(p.in), clone(p.weights)
	asm.ADDQ(at, in.Base)
	unrolled := []int{1}
	if g >= 3 && columns > 1 { // nearly all the work
		unrolled = []int{4, 1}
	}
	inBlocks("depth", argument(p.depth), 1, unrolled, func(steps int) {
		for step := range steps {
			x := g.load(in.Offset(step * columnBytes))
			for c, sum := range sums {
				g.addProduct(sum, x, broadcast(p.weight(weights, c, step)))
			}
		}
		advance(steps*columnBytes, in)
		p.advanceByDepth(weights, steps)
	})
	return sums
}

// cell addresses the rows that start at bytes into column c of a tile.
func cell(tile operand.Mem, c int, at reg.Register) operand.Mem {
	return tile.Idx(at, 1).Offset(c * columnBytes)
}

func forward() {
	begin("forward", "func(out, in, params []float32, inputs, units, rows int, relu bool)")
	out, weights, row := base("out"), base("params"), newStride(argument("inputs"), floatBytes)
	biases := operand.Mem{Base: argument("units")}
	asm.IMULQ(row.one, biases.Base)
	asm.ADDQ(weights.Base, biases.Base)
	product{
		out: out, weights: weights, in: "in", columns: "units", depth: "inputs",
		weight:         func(first operand.Mem, c, step int) operand.Mem { return row.at(first, c).Offset(step * floatBytes) },
		advanceByDepth: func(weights operand.Mem, steps int) { advance(steps*floatBytes, weights) },
		start: func(g group, c int, _ reg.Register) value {
			bias := broadcast(biases.Offset(c * floatBytes))
			return append(bias, (g - 1).copy(bias)...)
		},
		finish: func(g group, sums []value, at reg.Register) {
			asm.CMPB(slot("relu"), operand.U8(1))
			either(func() {
				// An integer maximum with zero is ReLU, and leaves the multipliers free.
				floor := zero()
				for c, sum := range sums {
					g.store(g.into(asm.VPMAXSD, floor, sum), cell(out, c, at))
				}
			}, func() {
				for c, sum := range sums {
					g.store(sum, cell(out, c, at))
				}
			})
		},
		advanceByColumns: func(count int) {
			row.advance(weights, count)
			advance(count*floatBytes, biases)
		},
	}.emit()
	end()
}

func backward() {
	begin("backward", "func(out, delta, weights, slope []float32, inputs, units, rows int)")
	out, weights, slope := base("out"), base("weights"), base("slope")
	row := newStride(argument("inputs"), floatBytes)
	product{
		out: out, weights: weights, in: "delta", columns: "inputs", depth: "units",
		weight:         func(first operand.Mem, c, step int) operand.Mem { return row.at(first, step).Offset(c * floatBytes) },
		advanceByDepth: row.advance,
		start:          func(g group, _ int, _ reg.Register) value { return g.zeros() },
		finish: func(g group, sums []value, at reg.Register) {
			asm.CMPQ(length("slope"), operand.U8(0))
			either(func() {
				floor := zero()
				for c, sum := range sums {
					active := g.above(g.load(cell(out, c, at)), floor)
					g.store(g.only(sum, active), cell(out, c, at))
				}
			}, func() {
				for c, sum := range sums {
					g.store(g.mul(sum, g.from(cell(slope, c, at))), cell(out, c, at))
				}
			})
		},
		advanceByColumns: func(count int) {
			advance(count*floatBytes, weights)
			advance(count*columnBytes, slope)
		},
	}.emit()
	end()
}
