package main

import "slices"

// The largest block, 4 columns by 6 vectors, has 24 sums: enough for four multipliers with a
// latency of four cycles. Narrower blocks are taller, to keep at least 16.
var (
	blockColumns = []int{4, 2, 1}
	blockRows    = map[int][]int{4: {24, 16, 8}, 2: {48, 16, 8}, 1: {64, 8}}
)

// A product is a matrix times a tile. The forward and backward passes differ in how they walk
// the matrix and in how they start and finish a block of sums, which has a value for each column.
type product struct {
	out              address
	in, columns      string // the arguments that hold the tile and count the columns of out
	sum              func(g group, columns int, in address) []value
	finish           func(sums []value, at *register)
	advanceByColumns func(count int)
}

func (p product) emit() {
	inBlocks("columns", argument(p.columns), blockColumns, func(columns int) {
		at := address{base: number(0)} // bytes from the top of a column
		inBlocks("rows", argument("rows"), blockRows[columns], func(rows int) {
			g := group(rows / lanes)
			p.finish(p.sum(g, columns, base(p.in).plus(at.base)), at.base)
			advance(rows*floatBytes, at)
		})
		advance(columns*columnBytes, p.out)
		p.advanceByColumns(columns)
	})
}

// addColumn adds one column of in, times a weight for each column of sums, and moves in on.
// It loads a pair of vectors at a time, which leaves room for the weights.
func addColumn(sums []value, in address, weight func(column int) (weights value, lane int)) {
	const pair = group(2)
	for v := 0; v < len(sums[0]); v += 2 {
		x := pair.load(in.offset(v * vectorBytes))
		for c, sum := range sums {
			weights, lane := weight(c)
			pair.each(fmlaLane(lane), sum[v:], x, weights)
		}
	}
	advance(columnBytes, in)
}

// storeColumns stores a function of each column of sums, from the rows at out downwards.
func storeColumns(sums []value, out address, f func(sum value, offset int) value) {
	for c, sum := range sums {
		v := 0
		for pair := range slices.Chunk(sum, 2) {
			offset := c*columnBytes + v*vectorBytes
			store(f(pair, offset), out.offset(offset))
			v += 2
		}
	}
}

// rowStarts returns count new pointers, stride bytes apart.
func rowStarts(first address, stride *register, count int) []address {
	starts := []address{first.clone()}
	for len(starts) < count {
		starts = append(starts, starts[len(starts)-1].plus(stride))
	}
	return starts
}

func forward() {
	begin("forwardNEON", "func(out, in, params []float32, inputs, units, rows int, relu bool)")
	out, weights, stride := base("out"), base("params"), times(argument("inputs"), number(floatBytes))
	biases := weights.plus(times(stride, argument("units")))
	product{
		out: out, in: "in", columns: "units",
		sum: func(g group, columns int, in address) []value {
			sums := make([]value, columns)
			for c := range sums {
				bias := broadcast(biases.offset(c * floatBytes))
				sums[c] = append(bias, (g-1).into(move, bias)...)
			}
			addInputs(sums, in, rowStarts(weights, stride, columns))
			return sums
		},
		finish: func(sums []value, at *register) {
			to, relu := out.plus(at), general()
			emit("MOVBU %s, R%v", slot("relu", "", 0), relu)
			either(relu, func() {
				storeColumns(sums, to, func(sum value, _ int) value { return sum })
			}, func() {
				floor := group(1).zeros()
				storeColumns(sums, to, func(sum value, _ int) value { return group(2).into(fmax, sum, floor) })
			})
		},
		advanceByColumns: func(count int) {
			weights.skip(times(stride, number(count)))
			advance(count*floatBytes, biases)
		},
	}.emit()
	end()
}

// addInputs walks along each unit's row of weights, a vector of them at a time while it can.
func addInputs(sums []value, in address, rows []address) {
	inBlocks("depth", argument("inputs"), []int{lanes, 1}, func(steps int) {
		weights := make([]value, len(rows))
		for c, row := range rows {
			weights[c] = loadLanes(row, steps)
		}
		advance(steps*floatBytes, rows...)
		for step := range steps {
			addColumn(sums, in, func(c int) (value, int) { return weights[c], step })
		}
	})
}

func backward() {
	begin("backwardNEON", "func(out, delta, weights, slope []float32, inputs, units, rows int)")
	out, weights, slope := base("out"), base("weights"), base("slope")
	stride := times(argument("inputs"), number(floatBytes))
	product{
		out: out, in: "delta", columns: "inputs",
		sum: func(g group, columns int, in address) []value {
			return transposedSums(g, columns, in, weights, stride, "units")
		},
		finish: func(sums []value, at *register) {
			const pair = group(2)
			to := out.plus(at)
			either(length("slope"), func() {
				storeColumns(sums, to, func(sum value, offset int) value {
					activated := pair.load(to.offset(offset))
					return pair.into(and, sum, pair.into(cmtst, activated, activated))
				})
			}, func() {
				slopes := slope.plus(at)
				storeColumns(sums, to, func(sum value, offset int) value { return pair.mul(sum, pair.load(slopes.offset(offset))) })
			})
		},
		advanceByColumns: func(count int) {
			advance(count*floatBytes, weights)
			advance(count*columnBytes, slope)
		},
	}.emit()
	end()
}

// transposedSums walks down adjacent columns of the weights, for as many rows as the argument depth counts.
func transposedSums(g group, columns int, in, weights address, stride *register, depth string) []value {
	sums, row := make([]value, columns), weights.clone()
	for c := range sums {
		sums[c] = g.zeros()
	}
	repeat("depth", argument(depth), func() {
		adjacent := loadLanes(row, columns)
		row.skip(stride)
		addColumn(sums, in, func(c int) (value, int) { return adjacent, c })
	})
	return sums
}

func addProduct() {
	begin("addProductNEON", "func(out, in, weights []float32, units, depth, rows int)")
	out, weights, stride := base("out"), base("weights"), times(argument("units"), number(floatBytes))
	product{
		out: out, in: "in", columns: "units",
		sum: func(g group, columns int, in address) []value {
			return transposedSums(g, columns, in, weights, stride, "depth")
		},
		finish: func(sums []value, at *register) {
			const pair = group(2)
			to := out.plus(at)
			storeColumns(sums, to, func(sum value, offset int) value { return pair.add(sum, pair.load(to.offset(offset))) })
		},
		advanceByColumns: func(count int) { advance(count*floatBytes, weights) },
	}.emit()
	end()
}
