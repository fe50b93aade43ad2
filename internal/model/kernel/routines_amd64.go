package kernel

import "golang.org/x/sys/cpu"

func vectorRoutines() []*routines {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		return []*routines{&avx512, &avx2}
	}
	return []*routines{&avx2}
}

var avx2 = routines{
	name: "avx2", step: Lanes, sumLanes: 8,
	forward: forwardAVX2, backward: backwardAVX2, outer: outerAVX2, fold: foldAVX2,
	tables: tableRoutines{
		expand: expandAVX2, contract: contractAVX2, locate: locateAVX2, lookup: lookupAVX2,
		scatter: scatterAVX2, scatterBundles: scatterBundlesAVX2, transpose: transposeAVX2, addTransposed: addTransposedAVX2,
	},
	tanh: tanhAVX2, silu: siluAVX2, cubic: cubicAVX2, drop: dropAVX2,
	gaussian: gaussianAVX2, student: studentAVX2,
	logSoftmax: logSoftmaxAVX2, categorical: categoricalAVX2,
	exp: expAVX2, dot: dotAVX2, adam: adamAVX2, gather: gatherAVX2,
	columnwise: columnOps{
		Add: addColumnAVX2, Sub: subColumnAVX2, Mul: mulColumnAVX2, Div: divColumnAVX2,
		Max: maxColumnAVX2, Min: minColumnAVX2, Sqrt: sqrtColumnAVX2, Exp: expColumnAVX2, Log: logColumnAVX2,
	},
	normalSums: normalSumsAVX2,
	prefetch:   prefetchAVX2, spin: spinAVX2, spinFLOPs: 2 * 12 * 8,
}

func flushToZero() (previous uint64) {
	const flushResults, flushOperands = 1 << 15, 1 << 6
	control := readMXCSR()
	writeMXCSR(control | flushResults | flushOperands)
	return uint64(control)
}

func setFloatMode(control uint64) { writeMXCSR(uint32(control)) }

// These are in avx2_amd64.s, which gen/x86 writes.

func forwardAVX2(out, in, params []float32, inputs, units, rows int, relu bool)
func backwardAVX2(out, delta, weights, slope []float32, inputs, units, rows int)
func outerAVX2(sums, delta, in []float32, inputs, units, rows int)
func foldAVX2(gradient, sums []float32)
func expandAVX2(table, codes, loadings []float32, entries, rank, width int)
func contractAVX2(byCodes, byLoadings, byTable, codes, loadings []float32, entries, rank, width int)
func locateAVX2(offsets []int32, shares, positions []float32, start, width, rows int)
func lookupAVX2(records, table []float32, offsets []int32, shares []float32, curves, levels, width, rows int)
func scatterAVX2(table, records []float32, offsets []int32, shares []float32, curves, levels, width, rows int)
func transposeAVX2(out, in []float32, outStride, inStride, lines, length int)
func addTransposedAVX2(out, in []float32, outStride, inStride, lines, length int)
func scatterBundlesAVX2(table, records, shares []float32, bundles []bundle, width int)
func tanhAVX2(values, slope []float32, units, rows int)
func siluAVX2(values, slope []float32, units, rows int)
func cubicAVX2(values, slope []float32, units, rows int)
func dropAVX2(values, slope []float32, units, rows int, mask *dropMask)
func gaussianAVX2(logp, heads, targets []float32, rows int, shape *ScaleShape)
func studentAVX2(logp, heads, targets []float32, rows int, shape *ScaleShape)
func logSoftmaxAVX2(heads []float32, classes, rows int)
func categoricalAVX2(logp, heads, targets []float32, classes, rows int)
func addColumnAVX2(result, a, b []float32)
func subColumnAVX2(result, a, b []float32)
func mulColumnAVX2(result, a, b []float32)
func divColumnAVX2(result, a, b []float32)
func maxColumnAVX2(result, a, b []float32)
func minColumnAVX2(result, a, b []float32)
func sqrtColumnAVX2(result, a, b []float32)
func expColumnAVX2(result, a, b []float32)
func logColumnAVX2(result, a, b []float32)
func normalSumsAVX2(frame, means, precisions, weights []float32)
func expAVX2(values []float32)
func dotAVX2(a, b []float32) float64
func adamAVX2(weights, mean, square, gradient []float32, step *AdamStep)
func gatherAVX2(tile, records []float32, order []int32, width int)
func prefetchAVX2(values []float32)
func spinAVX2(rounds int)
func readMXCSR() uint32
func writeMXCSR(control uint32)
