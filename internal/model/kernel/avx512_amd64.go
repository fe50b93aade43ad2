package kernel

var avx512 = routines{
	name: "avx512", step: 16, sumLanes: 16,
	forward: forwardAVX512, backward: backwardAVX512, outer: outerAVX512, fold: foldAVX512,
	tables: tableRoutines{
		expand: expandAVX512, contract: contractAVX512, locate: locateAVX512, lookup: lookupAVX512,
		scatter: scatterAVX512, scatterBundles: scatterBundlesAVX512, transpose: transposeAVX2, addTransposed: addTransposedAVX2,
		bend: bendAVX512, addProduct: addProductAVX512,
	},
	tanh: tanhAVX512, silu: siluAVX512, cubic: cubicAVX512, drop: dropAVX512,
	gaussian: gaussianAVX512, student: studentAVX512,
	logSoftmax: logSoftmaxAVX512, categorical: categoricalAVX512,
	exp: expAVX512, dot: dotAVX512, adam: adamAVX512, gather: gatherAVX2,
	columnwise: columnOps{
		Add: addColumnAVX512, Sub: subColumnAVX512, Mul: mulColumnAVX512, Div: divColumnAVX512,
		Max: maxColumnAVX512, Min: minColumnAVX512, Sqrt: sqrtColumnAVX512, Exp: expColumnAVX512, Log: logColumnAVX512,
	},
	normalSums: normalSumsAVX512,
	prefetch:   prefetchAVX2, spin: spinAVX512, spinFLOPs: 2 * 12 * 16,
}

// These are in avx512_amd64.s, which gen/x86 writes.

func forwardAVX512(out, in, params []float32, inputs, units, rows int, relu bool)
func backwardAVX512(out, delta, weights, slope []float32, inputs, units, rows int)
func outerAVX512(sums, delta, in []float32, inputs, units, rows int)
func foldAVX512(gradient, sums []float32)
func expandAVX512(table, codes, loadings []float32, entries, rank, width int)
func contractAVX512(byCodes, byLoadings, byTable, codes, loadings []float32, entries, rank, width int)
func locateAVX512(offsets []int32, shares, positions []float32, start, width, rows int)
func lookupAVX512(records, table []float32, offsets []int32, shares []float32, curves, levels, width, rows int)
func scatterAVX512(table, records []float32, offsets []int32, shares []float32, curves, levels, width, rows int)
func scatterBundlesAVX512(table, records, shares []float32, bundles []bundle, width int)
func bendAVX512(codes, shares, positions, knots []float32, rank, rows int)
func addProductAVX512(out, in, weights []float32, units, depth, rows int)
func tanhAVX512(values, slope []float32, units, rows int)
func siluAVX512(values, slope []float32, units, rows int)
func cubicAVX512(values, slope []float32, units, rows int)
func dropAVX512(values, slope []float32, units, rows int, mask *dropMask)
func gaussianAVX512(logp, heads, targets []float32, rows int, shape *ScaleShape)
func studentAVX512(logp, heads, targets []float32, rows int, shape *ScaleShape)
func logSoftmaxAVX512(heads []float32, classes, rows int)
func categoricalAVX512(logp, heads, targets []float32, classes, rows int)
func addColumnAVX512(result, a, b []float32)
func subColumnAVX512(result, a, b []float32)
func mulColumnAVX512(result, a, b []float32)
func divColumnAVX512(result, a, b []float32)
func maxColumnAVX512(result, a, b []float32)
func minColumnAVX512(result, a, b []float32)
func sqrtColumnAVX512(result, a, b []float32)
func expColumnAVX512(result, a, b []float32)
func logColumnAVX512(result, a, b []float32)
func normalSumsAVX512(frame, means, precisions, weights []float32)
func expAVX512(values []float32)
func dotAVX512(a, b []float32) float64
func adamAVX512(weights, mean, square, gradient []float32, step *AdamStep)
func spinAVX512(rounds int)
