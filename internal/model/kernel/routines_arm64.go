package kernel

// vectorRoutines tests nothing, because Go requires NEON of every arm64 processor.
func vectorRoutines() []*routines {
	tables := twinTables
	tables.addProduct = addProductNEON
	return []*routines{{
		name: "neon", step: Lanes, sumLanes: 4,
		forward: forwardNEON, backward: backwardNEON, outer: outerNEON, fold: foldNEON,
		tables: tables,
		tanh:   tanhNEON, silu: siluNEON, cubic: cubicNEON, drop: dropNEON,
		gaussian: gaussianNEON, student: studentNEON,
		logSoftmax: logSoftmaxNEON, categorical: categoricalNEON,
		exp: expNEON, dot: dotNEON, adam: adamNEON, gather: gatherNEON,
		columnwise: columnOps{
			Add: addColumnNEON, Sub: subColumnNEON, Mul: mulColumnNEON, Div: divColumnNEON,
			Max: maxColumnNEON, Min: minColumnNEON, Sqrt: sqrtColumnNEON, Exp: expColumnNEON, Log: logColumnNEON,
		},
		normalSums: normalSumsNEON,
		prefetch:   prefetchNEON, spin: spinNEON, spinFLOPs: 2 * 24 * 4,
	}}
}

func flushToZero() (previous uint64) {
	const flush = 1 << 24 // FPCR.FZ covers both operands and results
	previous = readFPCR()
	setFloatMode(previous | flush)
	return previous
}

// These are in neon_arm64.s, which gen/neon writes.

func forwardNEON(out, in, params []float32, inputs, units, rows int, relu bool)
func backwardNEON(out, delta, weights, slope []float32, inputs, units, rows int)
func addProductNEON(out, in, weights []float32, units, depth, rows int)
func outerNEON(sums, delta, in []float32, inputs, units, rows int)
func foldNEON(gradient, sums []float32)
func tanhNEON(values, slope []float32, units, rows int)
func siluNEON(values, slope []float32, units, rows int)
func cubicNEON(values, slope []float32, units, rows int)
func dropNEON(values, slope []float32, units, rows int, mask *dropMask)
func gaussianNEON(logp, heads, targets []float32, rows int, shape *ScaleShape)
func studentNEON(logp, heads, targets []float32, rows int, shape *ScaleShape)
func logSoftmaxNEON(heads []float32, classes, rows int)
func categoricalNEON(logp, heads, targets []float32, classes, rows int)
func addColumnNEON(result, a, b []float32)
func subColumnNEON(result, a, b []float32)
func mulColumnNEON(result, a, b []float32)
func divColumnNEON(result, a, b []float32)
func maxColumnNEON(result, a, b []float32)
func minColumnNEON(result, a, b []float32)
func sqrtColumnNEON(result, a, b []float32)
func expColumnNEON(result, a, b []float32)
func logColumnNEON(result, a, b []float32)
func normalSumsNEON(frame, means, precisions, weights []float32)
func expNEON(values []float32)
func dotNEON(a, b []float32) float64
func adamNEON(weights, mean, square, gradient []float32, step *AdamStep)
func gatherNEON(tile, records []float32, order []int32, width int)
func prefetchNEON(values []float32)
func spinNEON(rounds int)
func readFPCR() uint64
func setFloatMode(control uint64)
