package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const (
	mantissaBits = 23
	// Adding rounder to a small number rounds it to an integer n, and leaves n + 127 in the low
	// bits. Shifted into the exponent, that is 2ⁿ.
	rounder = 3<<(mantissaBits-1) + 127
	// ln2High has so few bits that its product with an exponent is exact (Cody and Waite).
	ln2High = 355.0 / 512
	ln2Low  = math.Ln2 - ln2High
)

func (g group) powerOfTwo(rounded value) value {
	return g.into(asm.VPSLLD, value{operand.U8(mantissaBits)}, rounded)
}

// exp overwrites x, which lies between −88 and 89, and returns eˣ = 2ⁿ·eʳ. With |r| ≤ ln 2/2 the
// Taylor series is off by under 1e-8, so a sum over a million rows gathers no bias.
func (g group) exp(x value) value {
	rounded := g.addProduct(g.copy(constant(rounder)), x, constant(math.Log2E))
	n := g.sub(rounded, constant(rounder))
	r := g.addProduct(g.addProduct(x, n, constant(-ln2High)), n, constant(-ln2Low))
	series := g.polynomial(r, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040)
	return g.mul(series, g.powerOfTwo(rounded))
}

// expAny is exp for any x: the limits give 2ⁿ the bits of 0 and of +Inf.
func (g group) expAny(x value) value { return g.exp(g.clamp(x, held(-88), held(89))) }

// log returns ln x for a positive, normal x = 2ⁿ·m, with m between √½ and √2, from
// ln m = 2·artanh((m − 1)/(m + 1)).
func (g group) log(x value) value {
	shift := value{operand.U8(mantissaBits)}
	n := g.into(asm.VPSRAD, shift, g.into(asm.VPSUBD, constant(math.Sqrt2/2), x))
	m := g.into(asm.VPSUBD, g.into(asm.VPSLLD, shift, n), x)
	s := g.div(g.sub(m, constant(1)), g.add(m, constant(1)))
	series := g.mul(s, g.polynomial(g.mul(s, s), 2, 2.0/3, 2.0/5, 2.0/7, 2.0/9))
	return g.addProduct(series, g.into(asm.VCVTDQ2PS, n), constant(math.Ln2))
}

// onePlusExp returns 1 + e^(k·z) with fewer multiplications than exp, for the activations.
// The polynomial is the minimax fit to 2ᶠ on |f| ≤ ½ that is exact at 0; it is off by 1e-7.
func (g group) onePlusExp(k float32, z value) value {
	u := g.mul(held(k*math.Log2E), z)
	// Floats of one sign order as integers do, and integer minima leave the multipliers free.
	u = g.into(asm.VPMINUD, constant(-126), g.into(asm.VPMINSD, constant(126), u))
	rounded := g.add(u, constant(rounder))
	f := g.sub(u, g.sub(rounded, constant(rounder)))
	fraction := g.polynomial(f, 1, 0.693146978, 0.240222421, 0.0555073375, 0.00967151297, 0.00132647274)
	return g.mulAdd(fraction, g.powerOfTwo(rounded), constant(1))
}
