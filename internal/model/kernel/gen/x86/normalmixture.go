package main

import (
	asm "github.com/mmcloughlin/avo/build"

	"github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"
)

func normalSums() {
	begin("normalSums", "func(frame, means, precisions, weights []float32)")
	const sign = 1 << 31
	frame, means, precisions, weights := base("frame"), base("means"), base("precisions"), base("weights")
	x, sums := broadcast(frame), group(3).zeros()
	inGroups(length("means"), 2, func(g group) {
		z := g.mul(g.sub(x, g.from(means)), g.from(precisions))
		z = g.clamp(z, held(-recipe.FarthestZ), held(recipe.FarthestZ))
		t := g.mulAdd(g.and(z, pattern(sign-1)), held(recipe.TailRate), constant(1))
		t = g.div(held(1), t)
		tail := g.mul(t, g.polynomial(t, recipe.Tail...))
		decay := g.exp(g.mul(g.mul(z, constant(-0.5)), z))
		half := g.sub(held(0.5), g.mul(tail, decay))
		g.addProduct(sums[:1], g.into(asm.VXORPS, half, g.and(z, pattern(sign))), g.from(weights))
		density := g.mul(g.mul(decay, g.from(weights)), g.from(precisions))
		g.addProduct(sums[1:2], density, constant(1))
		g.addProduct(sums[2:], g.mul(density, z), g.from(precisions))
	}, means, precisions, weights)
	for i, sum := range sums {
		asm.VMOVUPS(narrowed(sum, asm.VADDPS), frame.Offset((i+1)*8*floatBytes))
	}
	end()
}
