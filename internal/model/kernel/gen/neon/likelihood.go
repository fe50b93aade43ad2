package main

import "math"

// scaleShape holds the fields of kernel.ScaleShape, in their order.
type scaleShape struct{ minLogSigma, maxLogSigma, inverseDF, power value }

// fields returns a function that broadcasts the next float32 field of the struct argument.
func fields(name string) func() value {
	at := address{argument(name), -floatBytes}
	return func() value {
		at = at.offset(floatBytes)
		return broadcast(at)
	}
}

// A loss returns, for standardised residuals z, log p + log σ and the derivative of its negative.
type loss func(g group, z value, shape scaleShape) (score, pull value)

func gaussianLoss(g group, z value, _ scaleShape) (score, pull value) {
	return g.mul(g.mul(z, constant(-0.5)), z), z
}

func studentLoss(g group, z value, shape scaleShape) (score, pull value) {
	scaled, one := g.mul(z, shape.inverseDF), constant(1)
	ratio := g.mul(scaled, z)
	sum := g.add(ratio, one)
	// The part of ratio that the sum rounds away matters when ν is large.
	lost := g.div(g.sub(ratio, g.sub(sum, one)), sum)
	pull = g.mul(g.div(scaled, sum), group(1).add(shape.power, shape.power))
	return g.mul(g.add(g.log(sum), lost), group(1).into(fneg, shape.power)), pull
}

func regressions() {
	regression("gaussianNEON", gaussianLoss, 4)
	regression("studentNEON", studentLoss, 2)
}

// regression makes two loops, the scales and then the scores, because each is short enough
// for the processor to overlap its iterations. The second takes widest vectors at a time.
func regression(name string, loss loss, widest group) {
	begin(name, "func(logp, heads, targets []float32, rows int, shape *byte)")
	useConstants()
	next := fields("shape")
	shape := scaleShape{next(), next(), next(), next()}
	logSigma := func(g group, raw value) value { return g.clamp(raw, shape.minLogSigma, shape.maxLogSigma) }

	precisions, heads := base("logp"), base("heads")
	inGroups(argument("rows"), 6, func(g group) {
		store(g.exp(g.into(fneg, logSigma(g, g.load(heads.offset(columnBytes))))), precisions)
	}, precisions, heads)

	logp, means, targets := base("logp"), base("heads"), base("targets")
	scales := means.offset(columnBytes)
	inGroups(argument("rows"), widest, func(g group) {
		precision := g.load(logp)
		z := g.mul(g.sub(g.load(targets), g.load(means)), precision)
		score, pull := loss(g, z, shape)
		weight := g.load(targets.offset(columnBytes))
		weighted := g.mul(pull, weight)
		store(g.mul(weighted, precision), means)
		byScale, raw := g.addProduct(g.into(fneg, weight), weighted, z), g.load(scales)
		clamped := logSigma(g, raw)
		store(g.into(and, byScale, g.into(fcmeq, clamped, raw)), scales)
		store(g.sub(score, clamped), logp)
	}, logp, means, targets)
	end()
}

// eachClass emits a loop down the columns of heads.
func eachClass(heads address, body func(column address)) {
	column := heads.clone()
	repeat("class", argument("classes"), func() {
		body(column)
		advance(columnBytes, column)
	})
}

func logSoftmax() {
	begin("logSoftmaxNEON", "func(heads []float32, classes, rows int)")
	useConstants()
	heads := base("heads")
	inGroups(argument("rows"), 4, func(g group) {
		top, sum := g.load(heads), g.zeros()
		eachClass(heads, func(column address) { g.each(fmax, top, top, g.load(column)) })
		eachClass(heads, func(column address) {
			shifted := g.sub(g.load(column), top)
			store(shifted, column)
			g.each(fadd, sum, sum, g.expAny(shifted))
		})
		logSum := g.add(g.log(sum), g.sub(sum, sum)) // the difference passes NaN on
		eachClass(heads, func(column address) { store(g.sub(g.load(column), logSum), column) })
	}, heads)
	end()
}

func categorical() {
	begin("categoricalNEON", "func(logp, heads, targets []float32, classes, rows int)")
	useConstants()
	logp, heads, targets, one := base("logp"), base("heads"), base("targets"), constant(1)
	inGroups(argument("rows"), 4, func(g group) {
		picked, class := g.filled(float32(math.NaN())), group(1).zeros()
		eachClass(heads, func(column address) {
			logProbability, hit := g.load(column), g.into(fcmeq, g.load(targets), class)
			g.each(bit, picked, logProbability, hit)
			delta := g.sub(g.into(and, hit, one), g.expAny(logProbability))
			store(g.mul(delta, g.load(targets.offset(columnBytes))), column)
			group(1).each(fadd, class, class, one)
		})
		store(picked, logp)
	}, logp, heads, targets)
	end()
}
