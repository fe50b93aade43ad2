package main

import "github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"

func normalSums() {
	begin("normalSumsNEON", "func(frame, means, precisions, weights []float32)")
	useConstants()
	const widest = group(2)
	frame, means, precisions, weights := base("frame"), base("means"), base("precisions"), base("weights")
	x, sums := broadcast(frame), (3 * widest).zeros()
	inGroups(length("means"), widest, func(g group) {
		precision, weight := g.load(precisions), g.load(weights)
		z := g.clamp(g.mul(g.sub(x, g.load(means)), precision), constant(-recipe.FarthestZ), constant(recipe.FarthestZ))
		t := g.div(constant(1), g.addProduct(g.filled(1), g.into(fmax, z, g.into(fneg, z)), constant(recipe.TailRate)))
		tail := g.mul(t, g.polynomial(t, recipe.Tail))
		decay := g.exp(g.mul(g.mul(z, constant(-0.5)), z))
		sign := g.clamp(g.mul(z, constant(recipe.Steep)), constant(-1), constant(1))
		g.addProduct(sums, g.mul(g.subProduct(g.filled(0.5), tail, decay), sign), weight)
		density := g.mul(g.mul(decay, weight), precision)
		g.each(fadd, sums[widest:], sums[widest:], density)
		g.addProduct(sums[2*widest:], g.mul(density, z), precision)
	}, means, precisions, weights)
	store(sums, frame.offset(int(widest)*vectorBytes))
	end()
}
