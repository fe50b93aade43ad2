package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Offsets of the fields of kernel.ScaleShape.
const (
	minLogSigma = iota * floatBytes
	maxLogSigma
	inverseDF
	studentPower
)

// A loss returns, for standardised residuals z, log p + log σ and the derivative of its negative.
type loss func(g group, z value, shape operand.Mem) (score, pull value)

func gaussianLoss(g group, z value, _ operand.Mem) (score, pull value) {
	return g.mul(g.mul(z, constant(-0.5)), z), z
}

func studentLoss(g group, z value, shape operand.Mem) (score, pull value) {
	scaled := g.mul(z, broadcast(shape.Offset(inverseDF)))
	ratio := g.mul(scaled, z)
	sum := g.add(ratio, constant(1))
	// The part of ratio that the sum rounds away matters when ν is large.
	lost := g.div(g.sub(ratio, g.sub(sum, constant(1))), sum)
	log := g.add(g.log(sum), lost)
	power := broadcast(shape.Offset(studentPower))
	return g.mul(log, group(1).sub(zero(), power)), g.mul(g.div(scaled, sum), group(1).add(power, power))
}

// regression makes two loops, the scales and then the scores, because each is short enough
// for the processor to overlap its iterations.
func regression(name string, loss loss) {
	begin(name, "func(logp, heads, targets []float32, rows int, shape *byte)")
	shape := operand.Mem{Base: argument("shape")}
	logSigma := func(g group, raw value) value {
		return g.clamp(raw, broadcast(shape.Offset(minLogSigma)), broadcast(shape.Offset(maxLogSigma)))
	}
	precisions, heads := base("logp"), base("heads")
	inGroups(argument("rows"), 4, func(g group) {
		clamped := logSigma(g, g.from(heads.Offset(columnBytes)))
		g.store(g.exp(g.sub(zero(), clamped)), precisions)
	}, precisions, heads)

	logp, means, targets := base("logp"), base("heads"), base("targets")
	scales, weights := means.Offset(columnBytes), targets.Offset(columnBytes)
	inGroups(argument("rows"), 2, func(g group) {
		z := g.mul(g.sub(g.load(targets), g.from(means)), g.from(logp))
		score, pull := loss(g, z, shape)
		weighted := g.mul(pull, g.from(weights))
		g.store(g.mul(weighted, g.from(logp)), means)
		g.each(asm.VFMSUB213PS, g.from(weights), z, weighted)
		clamped := logSigma(g, g.from(scales))
		g.store(g.only(weighted, g.equal(clamped, g.from(scales))), scales)
		g.store(g.sub(score, clamped), logp)
	}, logp, means, targets)
	end()
}

// eachClass emits a loop down the columns of heads.
func eachClass(heads operand.Mem, body func(column operand.Mem)) {
	column := clone(heads)
	repeat("class", argument("classes"), func() {
		body(column)
		advance(columnBytes, column)
	})
}

func logSoftmax() {
	begin("logSoftmax", "func(heads []float32, classes, rows int)")
	heads := base("heads")
	inGroups(argument("rows"), 2, func(g group) {
		top, sum := g.load(heads), g.copy(zero())
		eachClass(heads, func(column operand.Mem) { g.each(asm.VMAXPS, g.from(column), top, top) })
		eachClass(heads, func(column operand.Mem) {
			shifted := g.sub(g.load(column), top)
			g.store(shifted, column)
			g.each(asm.VADDPS, g.expAny(shifted), sum, sum)
		})
		logSum := g.add(g.log(sum), g.sub(sum, sum)) // the difference passes NaN on
		eachClass(heads, func(column operand.Mem) { g.store(g.sub(g.load(column), logSum), column) })
	}, heads)
	end()
}

func categorical() {
	begin("categorical", "func(logp, heads, targets []float32, classes, rows int)")
	logp, heads, targets := base("logp"), base("heads"), base("targets")
	inGroups(argument("rows"), 2, func(g group) {
		picked, class := g.copy(constant(float32(math.NaN()))), zero()
		eachClass(heads, func(column operand.Mem) {
			probability, hit := g.expAny(g.from(column)), g.equal(class, g.from(targets))
			g.replace(picked, g.from(column), hit)
			delta := g.sub(g.only(constant(1), hit), probability)
			g.store(g.mul(delta, g.from(targets.Offset(columnBytes))), column)
			group(1).each(asm.VADDPS, constant(1), class, class)
		})
		g.store(picked, logp)
	}, logp, heads, targets)
	end()
}
