package main

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"
)

// polynomial returns Σ coefficients[k]·xᵏ by Horner's rule.
func (g group) polynomial(x value, coefficients []float32) value {
	last := len(coefficients) - 1
	sum := constant(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		sum = g.addProduct(g.filled(c), sum, x)
	}
	return sum
}

// exp overwrites x, which lies between −88 and 89, and returns eˣ = 2ⁿ·eʳ.
func (g group) exp(x value) value {
	rounded := g.addProduct(g.filled(recipe.Rounder), x, constant(math.Log2E))
	n := g.sub(rounded, constant(recipe.Rounder))
	r := g.subProduct(g.subProduct(x, n, constant(recipe.Ln2High)), n, constant(recipe.Ln2Low))
	return g.mul(g.polynomial(r, recipe.Exp), g.into(toExponent, rounded))
}

// expAny is exp for any x, which it keeps: the limits give 2ⁿ the bits of 0 and of +Inf.
func (g group) expAny(x value) value { return g.exp(g.clamp(x, constant(-88), constant(89))) }

// log returns ln x for a positive, normal x = 2ⁿ·m, with m between √½ and √2, from
// ln m = 2·artanh((m − 1)/(m + 1)).
func (g group) log(x value) value {
	n := g.into(fromExponent, g.into(subInteger, x, constant(math.Sqrt2/2)))
	m, one := g.into(subInteger, x, g.into(toExponent, n)), constant(1)
	s := g.div(g.sub(m, one), g.add(m, one))
	series := g.mul(s, g.polynomial(g.mul(s, s), recipe.Artanh))
	return g.addProduct(series, g.into(scvtf, n), constant(math.Ln2))
}

// onePlusExp returns 1 + e^(k·z) with fewer multiplications than exp, for the activations.
func (g group) onePlusExp(k float32, z value) value {
	u := g.clamp(g.mul(z, constant(k*math.Log2E)), constant(-126), constant(126))
	rounder := constant(recipe.Rounder)
	rounded := g.add(u, rounder)
	fraction := g.polynomial(g.sub(u, g.sub(rounded, rounder)), recipe.Exp2)
	return g.addProduct(g.filled(1), fraction, g.into(toExponent, rounded))
}
