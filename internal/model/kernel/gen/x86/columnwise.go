package main

import asm "github.com/mmcloughlin/avo/build"

func columnwise() {
	columnOp("add", 4, func(g group, a, b value) value { return g.add(g.copy(a), b) })
	columnOp("sub", 4, func(g group, a, b value) value { return g.sub(g.copy(a), b) })
	columnOp("mul", 4, func(g group, a, b value) value { return g.mul(g.copy(a), b) })
	columnOp("div", 4, func(g group, a, b value) value { return g.div(g.copy(a), b) })
	columnOp("max", 4, func(g group, a, b value) value { return g.into(asm.VMAXPS, a, g.copy(b)) })
	columnOp("min", 4, func(g group, a, b value) value { return g.into(asm.VMINPS, a, g.copy(b)) })
	columnOp("sqrt", 4, func(g group, a, _ value) value { return g.into(asm.VSQRTPS, a) })
	columnOp("exp", 4, func(g group, a, _ value) value { return g.expAny(a) })
	columnOp("log", 2, func(g group, a, _ value) value {
		x := g.copy(a)
		return g.add(g.log(x), g.sub(x, x)) // the difference passes NaN on
	})
}

func columnOp(name string, width int, apply func(g group, a, b value) value) {
	begin(name+"Column", "func(result, a, b []float32)")
	result, a, b := base("result"), base("a"), base("b")
	inGroups(length("result"), width, func(g group) { g.store(apply(g, g.from(a), g.from(b)), result) }, result, a, b)
	end()
}
