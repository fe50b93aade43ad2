package main

func columnwise() {
	binary := func(name string, op instruction) {
		columnOp(name, func(g group, a, b address) value { return g.into(op, g.load(a), g.load(b)) })
	}
	binary("add", fadd)
	binary("sub", fsub)
	binary("mul", fmul)
	binary("div", fdiv)
	binary("max", fmax)
	binary("min", fmin)
	columnOp("sqrt", func(g group, a, _ address) value { return g.into(fsqrt, g.load(a)) })
	columnOp("exp", func(g group, a, _ address) value { return g.expAny(g.load(a)) })
	columnOp("log", func(g group, a, _ address) value {
		x := g.load(a)
		return g.add(g.log(x), g.sub(x, x)) // the difference passes NaN on
	})
}

func columnOp(name string, apply func(g group, a, b address) value) {
	begin(name+"ColumnNEON", "func(result, a, b []float32)")
	useConstants()
	result, a, b := base("result"), base("a"), base("b")
	inGroups(length("result"), 4, func(g group) { store(apply(g, a, b), result) }, result, a, b)
	end()
}
