package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func expInPlace() {
	begin("exp", "func(values []float32)")
	values := base("values")
	inGroups(length("values"), 4, func(g group) { g.store(g.expAny(g.from(values)), values) }, values)
	end()
}

func dot() {
	begin("dot", "func(a, b []float32) float64")
	a, b, sums := base("a"), base("b"), group(4).copy(zero())
	inGroups(length("a"), 2, func(g group) {
		parts := 2 * int(g)
		if half != nil {
			parts = 1
		}
		for part := range parts {
			x, y := vector(), vector()
			asm.VCVTPS2PD(a.Offset(part*vectorBytes/2), x)
			asm.VCVTPS2PD(b.Offset(part*vectorBytes/2), y)
			asm.VFMADD231PD(x, y, sums[part])
		}
	}, a, b)
	pair := group(2).into(asm.VADDPD, sums[:2], sums[2:])
	total, high := narrowed(group(1).into(asm.VADDPD, pair[:1], pair[1:])[0], asm.VADDPD), asm.XMM()
	asm.VEXTRACTF128(operand.U8(1), total, high)
	asm.VADDPD(total.AsX(), high, high)
	asm.VHADDPD(high, high, high)
	asm.VZEROUPPER()
	asm.Store(high, asm.ReturnIndex(0))
	asm.RET()
}

func adam() {
	begin("adam", "func(weights, mean, square, gradient []float32, step *byte)")
	weights, means, squares, gradients := base("weights"), base("mean"), base("square"), base("gradient")
	step := operand.Mem{Base: argument("step")}
	field := func(i int) value { return broadcast(step.Offset(i * floatBytes)) }
	scale, meanRate, squareRate, shrink, rate, epsilon := field(0), field(1), field(2), field(3), field(4), field(5)
	inGroups(length("weights"), 2, func(g group) {
		gradient := g.mul(scale, g.from(gradients))
		mean := g.mulAdd(g.sub(gradient, g.from(means)), meanRate, g.from(means))
		square := g.mulAdd(g.sub(g.mul(gradient, gradient), g.from(squares)), squareRate, g.from(squares))
		g.store(mean, means)
		g.store(square, squares)
		direction := g.div(mean, g.add(g.into(asm.VSQRTPS, square), epsilon))
		updated := g.mul(shrink, g.from(weights))
		g.each(asm.VFNMADD231PS, direction, rate, updated)
		g.store(updated, weights)
	}, weights, means, squares, gradients)
	end()
}

// gather transposes eight records at a time, four columns at a time.
func gather() {
	begin("gather", "func(tile, records []float32, order []int32, width int)")
	prefetchRecords()
	tile, order := base("tile"), base("order")
	inGroups(length("order"), 1, func(group) {
		var starts [8]reg.Register
		for r := range starts {
			starts[r] = asm.GP64()
			asm.MOVLQSX(order.Offset(r*floatBytes), starts[r])
			asm.IMULQ(slot("width"), starts[r])
		}
		records, columns := base("records"), clone(tile)
		inBlocks("columns", argument("width"), 4, []int{1}, func(int) {
			rows := make(value, 4) // records r and r + 4, side by side
			for r := range rows {
				both := vector()
				asm.VBROADCASTF128(records.Idx(starts[r], floatBytes), both)
				asm.VINSERTF128(operand.U8(1), records.Idx(starts[r+4], floatBytes), both, both)
				rows[r] = both
			}
			for c, column := range transposeHalves(rows) {
				asm.VMOVUPS(column, columns.Offset(c*columnBytes))
			}
			advance(4*floatBytes, records)
			advance(4*columnBytes, columns)
		})
	}, tile, order)
	end()
}

// prefetchRecords asks for both ends of every record first, so that the cache misses overlap.
func prefetchRecords() {
	first, order, width := base("records"), base("order"), argument("width")
	last := operand.Mem{Base: asm.GP64()}
	asm.LEAQ(first.Idx(width, floatBytes).Offset(-floatBytes), last.Base)
	repeat("prefetch", length("order"), func() {
		start := asm.GP64()
		asm.MOVLQSX(order, start)
		asm.IMULQ(width, start)
		asm.PREFETCHT0(first.Idx(start, floatBytes))
		asm.PREFETCHT0(last.Idx(start, floatBytes))
		advance(floatBytes, order)
	})
}

// transposeHalves transposes the 4 × 4 matrix in each half of four vectors.
func transposeHalves(v value) value {
	two, even, odd := group(2), value{v[0], v[2]}, value{v[1], v[3]}
	low, high := two.into(asm.VUNPCKLPS, odd, even), two.into(asm.VUNPCKHPS, odd, even)
	top, bottom := value{low[0], high[0]}, value{low[1], high[1]}
	a, b := two.into(asm.VUNPCKLPD, bottom, top), two.into(asm.VUNPCKHPD, bottom, top)
	return value{a[0], b[0], a[1], b[1]}
}

func prefetch() {
	begin("prefetch", "func(values []float32)")
	const lineBytes = 64
	values := base("values")
	inBlocks("line", length("values"), lineBytes/floatBytes, []int{4, 1}, func(lines int) {
		for line := range lines {
			asm.PREFETCHT1(values.Offset(line * lineBytes))
		}
		advance(lines*lineBytes, values)
	})
	asm.RET()
}

func spin() {
	begin("spin", "func(rounds int)")
	g, half := group(12), held(0.5)
	chains := g.copy(half)
	repeat("round", argument("rounds"), func() { g.mulAdd(chains, half, half) })
	end()
}

// floatMode needs only SSE, so it serves the Go twin too.
func floatMode() {
	asm.TEXT("readMXCSR", asm.NOSPLIT, "func() uint32")
	result, err := asm.ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	asm.STMXCSR(result.Addr)
	asm.RET()

	asm.TEXT("writeMXCSR", asm.NOSPLIT, "func(control uint32)")
	asm.LDMXCSR(slot("control"))
	asm.RET()
}
