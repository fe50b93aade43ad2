package main

func expInPlace() {
	begin("expNEON", "func(values []float32)")
	useConstants()
	values := base("values")
	inGroups(length("values"), 6, func(g group) { store(g.expAny(g.load(values)), values) }, values)
	end()
}

func dot() {
	begin("dotNEON", "func(a, b []float32) float64")
	const widest = group(4)
	a, b, sums := base("a"), base("b"), (2 * widest).zeros()
	inGroups(length("a"), widest, func(g group) {
		x, y := g.load(a), g.load(b)
		g.each(fmlaDouble, sums, g.into(widenLow, x), g.into(widenLow, y))
		g.each(fmlaDouble, sums[widest:], g.into(widenHigh, x), g.into(widenHigh, y))
	}, a, b)
	for len(sums) > 1 {
		sums = halve(faddpDouble, sums)
	}
	emit("FMOVD F%v, %s", group(1).into(faddpDouble, sums, sums)[0], slot("ret", "", 0))
	end()
}

func adam() {
	begin("adamNEON", "func(weights, mean, square, gradient []float32, step *byte)")
	weights, means, squares, gradients := base("weights"), base("mean"), base("square"), base("gradient")
	next := fields("step")
	scale, meanRate, squareRate, shrink, rate, epsilon := next(), next(), next(), next(), next(), next()
	inGroups(length("weights"), 4, func(g group) {
		gradient, mean, square := g.mul(g.load(gradients), scale), g.load(means), g.load(squares)
		store(g.addProduct(mean, g.sub(gradient, mean), meanRate), means)
		store(g.addProduct(square, g.sub(g.mul(gradient, gradient), square), squareRate), squares)
		direction := g.div(mean, g.add(g.into(fsqrt, square), epsilon))
		store(g.subProduct(g.mul(g.load(weights), shrink), direction, rate), weights)
	}, weights, means, squares, gradients)
	end()
}

// gather transposes four records at a time, eight columns at a time.
func gather() {
	begin("gatherNEON", "func(tile, records []float32, order []int32, width int)")
	records, stride := base("records"), times(argument("width"), number(floatBytes))
	record := func(entry address) address {
		index := general()
		emit("MOVW %d(R%v), R%v", entry.bytes, entry.base, index)
		return records.plus(times(index, stride))
	}
	// Asking for both ends of every record first makes the cache misses overlap.
	entry := base("order")
	repeat("prefetch", length("order"), func() {
		first := record(entry)
		last := first.plus(stride)
		advance(-floatBytes, last)
		emit("PRFM (R%v), PLDL1KEEP", first.base)
		emit("PRFM (R%v), PLDL1KEEP", last.base)
		advance(floatBytes, entry)
	})
	tile, order := base("tile"), base("order")
	inGroups(length("order"), 1, func(group) {
		var starts [lanes]address
		for r := range starts {
			starts[r] = record(order.offset(r * floatBytes))
		}
		transposeRecords(starts, tile.clone())
	}, tile, order)
	end()
}

func transposeRecords(starts [lanes]address, columns address) {
	inGroups(argument("width"), 2, func(g group) {
		var rows [lanes]value
		for r, start := range starts {
			rows[r] = g.load(start)
		}
		for c, column := range interleave(g, interleave(g, rows)) {
			for v := range column {
				store(column[v:v+1], columns.offset((v*lanes+c)*columnBytes))
			}
		}
		advance(int(g)*lanes*columnBytes, columns)
	}, starts[:]...)
}

// interleave is a perfect shuffle of a 4 × 4 matrix. Two of them transpose it.
func interleave(g group, v [lanes]value) [lanes]value {
	return [lanes]value{g.into(zip1, v[0], v[2]), g.into(zip2, v[0], v[2]), g.into(zip1, v[1], v[3]), g.into(zip2, v[1], v[3])}
}

func prefetch() {
	begin("prefetchNEON", "func(values []float32)")
	const lineBytes, lineValues = 64, 64 / floatBytes
	values := base("values")
	inBlocks("line", length("values"), []int{4 * lineValues, lineValues}, func(count int) {
		for line := range count / lineValues {
			emit("PRFM %d(R%v), PLDL2KEEP", line*lineBytes, values.base)
		}
		advance(count*floatBytes, values)
	})
	end()
}

// spin has as many chains as the largest block of a product.
func spin() {
	begin("spinNEON", "func(rounds int)")
	useConstants()
	const g = group(24)
	chains, half := g.zeros(), constant(0.5)
	repeat("round", argument("rounds"), func() { g.addProduct(chains, half, half) })
	end()
}

func floatMode() {
	begin("readFPCR", "func() uint64")
	control := general()
	emit("MRS FPCR, R%v", control)
	emit("MOVD R%v, %s", control, slot("ret", "", 0))
	end()

	begin("setFloatMode", "func(control uint64)")
	emit("MSR R%v, FPCR", argument("control"))
	end()
}
