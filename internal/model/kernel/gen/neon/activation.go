package main

import "github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"

func activations() {
	activation("siluNEON", 6, silu)
	activation("cubicNEON", 4, cubic)
	activation("tanhNEON", 6, tanh)
}

func activation(name string, vectors group, apply func(g group, z value) (result, slope value)) {
	begin(name, "func(values, slope []float32, units, rows int)")
	useConstants()
	valueColumn, slopeColumn := base("values"), base("slope")
	repeat("unit", argument("units"), func() {
		values, slopes := valueColumn.clone(), slopeColumn.clone()
		inGroups(argument("rows"), vectors, func(g group) {
			result, slope := apply(g, g.load(values))
			store(result, values)
			store(slope, slopes)
		}, values, slopes)
		advance(columnBytes, valueColumn, slopeColumn)
	})
	end()
}

func tanh(g group, z value) (result, slope value) {
	denominator := g.onePlusExp(2, z)
	result = g.add(g.div(constant(-2), denominator), constant(1))
	return result, g.subProduct(g.filled(1), result, result)
}

func silu(g group, z value) (result, slope value) {
	denominator, one := g.onePlusExp(-1, z), constant(1)
	gate := g.div(one, denominator)
	result = g.mul(gate, z)
	return result, g.addProduct(gate, g.sub(one, gate), result)
}

func cubic(g group, z value) (result, slope value) {
	const k = recipe.GateReach
	floored := g.into(fmax, z, constant(-k))
	c := g.into(fmin, floored, constant(k))
	square := g.mul(c, c)
	odd := func(linear, cubed float32) value {
		return g.addProduct(g.filled(0.5), c, g.addProduct(g.filled(linear), square, constant(cubed)))
	}
	result = g.mul(odd(3/(4*k), -1/(4*k*k*k)), floored)
	return result, odd(3/(2*k), -1/(k*k*k))
}

func drop() {
	begin("dropNEON", "func(values, slope []float32, units, rows int, mask *byte)")
	useConstants()
	states, valueRows, slopeRows := address{base: argument("mask")}, base("values"), base("slope")
	threshold, scale := broadcast(states.offset(columnBytes)), broadcast(states.offset(columnBytes+floatBytes))
	multiplier := group(1).pattern(recipe.DropMultiplier)
	apply := func(tiles ...address) {
		inGroups(argument("rows"), 8, func(g group) {
			state, columns := g.load(states), make([]address, len(tiles))
			for i, tile := range tiles {
				columns[i] = tile.clone()
			}
			repeat("unit", argument("units"), func() {
				g.each(mulInteger, state, state, multiplier)
				factor := g.into(and, g.into(cmgt, state, threshold), scale)
				for _, column := range columns {
					store(g.mul(g.load(column), factor), column)
				}
				advance(columnBytes, columns...)
			})
			store(state, states)
		}, append(tiles, states)...)
	}
	either(length("slope"), func() { apply(valueRows) }, func() { apply(valueRows, slopeRows) })
	end()
}
