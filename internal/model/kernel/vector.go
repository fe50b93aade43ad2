package kernel

import (
	"sync"
	"unsafe"
)

// ExpInPlace replaces each value by its exponential, to within two units in the last place.
// Results below 1.2e-38 may become 0, and those above 2.4e38 may become +Inf. NaN stays NaN.
// A value's result does not depend on its position.
func ExpInPlace(values []float32) {
	whole := len(values) &^ (Lanes - 1)
	if whole > 0 {
		active.exp(values[:whole])
	}
	if rest := values[whole:]; len(rest) > 0 {
		tail, _ := tails.Get().(*[Lanes]float32)
		copy(tail[:], rest)
		active.exp(tail[:])
		copy(rest, tail[:])
		tails.Put(tail)
	}
}

// tails lends ExpInPlace its buffer: a local one would escape through the indirect call.
var tails = sync.Pool{New: func() any { return new([Lanes]float32) }}

// Dot returns the inner product of a and b, multiplied and summed in float64.
func Dot(a, b []float32) float64 {
	whole := len(a) &^ (Lanes - 1)
	sum := dotTwin(a[whole:], b[whole:len(a)])
	if whole > 0 {
		sum += active.dot(a[:whole], b[:whole])
	}
	return sum
}

// AdamStep holds the coefficients of one AdamW update (Loshchilov and Hutter 2019):
//
//	g = Scale·gradient
//	mean += MeanRate·(g − mean)
//	square += SquareRate·(g² − square)
//	weight = Shrink·weight − Rate·mean/(√square + Epsilon)
//
// The caller folds the bias corrections into Rate and Epsilon. Assembly relies on the field order.
type AdamStep struct {
	Scale, MeanRate, SquareRate, Shrink, Rate, Epsilon float32
}

// Apply updates weights, mean and square. All four vectors have one length, a multiple of Lanes.
func (s *AdamStep) Apply(weights, mean, square, gradient []float32) {
	n := Padded(len(weights))
	active.adam(weights[:n], mean[:n], square[:n], gradient[:n], s)
}

// Aligned returns n zeros that start on a cache line, so that no vector load straddles two.
func Aligned(n int) []float32 {
	const line = 16 // values in 64 bytes
	buffer := make([]float32, n+line)
	skip := int(-(uintptr(unsafe.Pointer(&buffer[0])) / 4) % line)
	return buffer[skip : skip+n : skip+n]
}

// Transpose sets out[i·outStride + line] to in[line·inStride + i], for some lines of one length.
func Transpose(out, in []float32, outStride, inStride, lines, length int) {
	wholeLines, wholeLength := lines&^(Lanes-1), length&^3 // the routine's blocks
	if wholeLines == 0 || wholeLength == 0 {
		transposeTwin(out, in, outStride, inStride, lines, length)
		return
	}
	out, in = out[:(length-1)*outStride+lines], in[:(lines-1)*inStride+length]
	active.tables.transpose(out, in, outStride, inStride, wholeLines, wholeLength)
	if wholeLength < length {
		transposeTwin(out[wholeLength*outStride:], in[wholeLength:], outStride, inStride, wholeLines, length-wholeLength)
	}
	if wholeLines < lines {
		transposeTwin(out[wholeLines:], in[wholeLines*inStride:], outStride, inStride, lines-wholeLines, length)
	}
}
