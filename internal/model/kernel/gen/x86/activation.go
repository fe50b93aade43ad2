package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"
)

func activation(name string, vectors int, apply func(g group, z value) (result, slope value)) {
	begin(name, "func(values, slope []float32, units, rows int)")
	valueColumn, slopeColumn := base("values"), base("slope")
	repeat("unit", argument("units"), func() {
		values, slopes := clone(valueColumn), clone(slopeColumn)
		inGroups(argument("rows"), vectors, func(g group) {
			result, slope := apply(g, g.from(values))
			g.store(result, values)
			g.store(slope, slopes)
		}, values, slopes)
		advance(columnBytes, valueColumn, slopeColumn)
	})
	end()
}

func tanh(g group, z value) (result, slope value) {
	denominator := g.onePlusExp(2, z)
	result = g.add(g.div(held(-2), denominator), constant(1))
	slope = g.copy(result)
	g.each(asm.VFNMADD213PS, constant(1), slope, slope)
	return result, slope
}

func silu(g group, z value) (result, slope value) {
	denominator := g.onePlusExp(-1, z)
	one := held(1)
	gate := g.div(one, denominator)
	result = g.mul(gate, z)
	return result, g.mulAdd(g.sub(one, gate), result, gate)
}

func cubic(g group, z value) (result, slope value) {
	const k = recipe.GateReach
	// The limits are integer minima, as in onePlusExp.
	floored := g.into(asm.VPMINUD, z, held(-k))
	c := g.into(asm.VPMINSD, constant(k), floored)
	square := g.mul(c, c)
	gate := g.mulAdd(g.addProduct(g.copy(constant(3/(4*k))), square, constant(-1/(4*k*k*k))), c, constant(0.5))
	slope = g.mulAdd(g.mulAdd(square, held(-1/(k*k*k)), constant(3/(2*k))), c, constant(0.5))
	return g.mul(gate, floored), slope
}

func drop() {
	begin("drop", "func(values, slope []float32, units, rows int, mask *byte)")
	states, valueRows, slopeRows := operand.Mem{Base: argument("mask")}, base("values"), base("slope")
	threshold, scale := broadcast(states.Offset(columnBytes)), broadcast(states.Offset(columnBytes+floatBytes))
	multiplier := group(1).copy(pattern(recipe.DropMultiplier))
	apply := func(tiles ...operand.Mem) {
		inGroups(argument("rows"), 4, func(g group) {
			state, at := g.load(states), asm.GP64()
			asm.XORQ(at, at)
			repeat("unit", argument("units"), func() {
				g.each(asm.VPMULLD, multiplier, state, state)
				factor := g.only(scale, g.above(state, threshold))
				for _, tile := range tiles {
					g.store(g.mul(factor, g.from(cell(tile, 0, at))), cell(tile, 0, at))
				}
				asm.ADDQ(operand.U32(columnBytes), at)
			})
			g.store(state, states)
		}, append(tiles, states)...)
	}
	asm.CMPQ(length("slope"), operand.U8(0))
	either(func() { apply(valueRows) }, func() { apply(valueRows, slopeRows) })
	end()
}
