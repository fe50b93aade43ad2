package main

// outerProduct holds the registers of the routine that sums the weights' gradient.
type outerProduct struct {
	sums, biasSums, delta, in address
	stride                    *register // from one unit's sums to the next's
}

func outer() {
	begin("outerNEON", "func(sums, delta, in []float32, inputs, units, rows int)")
	o := outerProduct{sums: base("sums"), delta: base("delta"), stride: times(argument("inputs"), number(vectorBytes))}
	o.biasSums = o.sums.plus(times(o.stride, argument("units")))
	inBlocks("units", argument("units"), blockColumns, func(units int) {
		o.in = base("in")
		o.acrossInputs(units)
		if units > 1 { // the blocks have moved sums along the first unit's row
			o.sums.skip(times(o.stride, number(units-1)))
		}
		advance(units*vectorBytes, o.biasSums)
		advance(units*columnBytes, o.delta)
	})
	end()
}

// acrossInputs cuts the inputs into sixes and at most one four, so that the last block has two to
// five where possible. That block has registers to spare for the biases.
func (o outerProduct) acrossInputs(units int) {
	const widestLast = 5
	left, done := argument("inputs"), newLabel("inputsDone")
	whileAtLeast("six", left, 9, 6, func() { o.block(units, 6, false) })
	whileAtLeast("four", left, widestLast+1, 4, func() { o.block(units, 4, false) })
	for inputs := group(widestLast); inputs > 1; inputs-- {
		narrower := newLabel("narrower")
		emit("CMP $%d, R%v", inputs, left)
		emit("BNE %s", narrower)
		o.block(units, inputs, true)
		emit("B %s", done)
		place(narrower)
	}
	o.block(units, 1, true)
	place(done)
}

func (o outerProduct) block(units int, inputs group, withBiases bool) {
	rows, sums := rowStarts(o.sums, o.stride, units), make([]value, units)
	for u, row := range rows {
		sums[u] = inputs.load(row)
	}
	var biases value
	if withBiases {
		biases = group(units).load(o.biasSums)
	}
	in, delta := o.in.clone(), o.delta.clone()
	inGroups(argument("rows"), 2, func(g group) {
		for v := range int(g) {
			addOuter(sums, biases, delta.offset(v*vectorBytes), in.offset(v*vectorBytes))
		}
	}, in, delta)
	for u, row := range rows {
		store(sums[u], row)
	}
	store(biases, o.biasSums)
	advance(int(inputs)*vectorBytes, o.sums)
	advance(int(inputs)*columnBytes, o.in)
}

// addOuter adds one vector of rows to the sums, and to the biases if there are any.
func addOuter(sums []value, biases value, delta, in address) {
	deltas := make(value, len(sums))
	for u := range deltas {
		deltas[u] = loadLanes(delta.offset(u*columnBytes), lanes)[0]
	}
	for i := range sums[0] {
		x := loadLanes(in.offset(i*columnBytes), lanes)[0]
		for u, sum := range sums {
			fmla(sum[i], x, deltas[u])
		}
	}
	group(len(biases)).each(fadd, biases, biases, deltas)
}

// halve applies op to each pair of neighbouring vectors.
func halve(op instruction, v value) value {
	result := group(len(v) / 2).fresh()
	for i, r := range result {
		op(r, v[2*i], v[2*i+1])
	}
	return result
}

func fold() {
	begin("foldNEON", "func(gradient, sums []float32)")
	gradient, sums, nothing := base("gradient"), base("sums"), group(2*lanes).zeros()
	inGroups(length("gradient"), 2, func(g group) {
		store(halve(faddp, halve(faddp, (g*lanes).load(sums))), gradient)
		store(nothing, sums)
		advance(len(nothing)*vectorBytes, sums)
	}, gradient)
	end()
}
