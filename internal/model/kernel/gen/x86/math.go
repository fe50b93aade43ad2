package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"
)

func (g group) powerOfTwo(rounded value) value {
	return g.into(asm.VPSLLD, value{operand.U8(recipe.MantissaBits)}, rounded)
}

// exp overwrites x, which lies between −88 and 89, and returns eˣ = 2ⁿ·eʳ.
func (g group) exp(x value) value {
	rounded := g.addProduct(g.copy(constant(recipe.Rounder)), x, constant(math.Log2E))
	n := g.sub(rounded, constant(recipe.Rounder))
	r := g.addProduct(g.addProduct(x, n, constant(-recipe.Ln2High)), n, constant(-recipe.Ln2Low))
	series := g.polynomial(r, recipe.Exp...)
	return g.mul(series, g.powerOfTwo(rounded))
}

// expAny is exp for any x: the limits give 2ⁿ the bits of 0 and of +Inf.
func (g group) expAny(x value) value { return g.exp(g.clamp(x, held(-88), held(89))) }

// log returns ln x for a positive, normal x = 2ⁿ·m, with m between √½ and √2, from
// ln m = 2·artanh((m − 1)/(m + 1)).
func (g group) log(x value) value {
	shift := value{operand.U8(recipe.MantissaBits)}
	n := g.into(asm.VPSRAD, shift, g.into(asm.VPSUBD, constant(math.Sqrt2/2), x))
	m := g.into(asm.VPSUBD, g.into(asm.VPSLLD, shift, n), x)
	s := g.div(g.sub(m, constant(1)), g.add(m, constant(1)))
	series := g.mul(s, g.polynomial(g.mul(s, s), recipe.Artanh...))
	return g.addProduct(series, g.into(asm.VCVTDQ2PS, n), constant(math.Ln2))
}

// onePlusExp returns 1 + e^(k·z) with fewer multiplications than exp, for the activations.
func (g group) onePlusExp(k float32, z value) value {
	u := g.mul(held(k*math.Log2E), z)
	// Floats of one sign order as integers do, and integer minima leave the multipliers free.
	u = g.into(asm.VPMINUD, constant(-126), g.into(asm.VPMINSD, constant(126), u))
	rounded := g.add(u, constant(recipe.Rounder))
	f := g.sub(u, g.sub(rounded, constant(recipe.Rounder)))
	fraction := g.polynomial(f, recipe.Exp2...)
	return g.mulAdd(fraction, g.powerOfTwo(rounded), constant(1))
}
