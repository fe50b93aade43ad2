package kernel

import "math"

// twin is the plain Go kernel: the fallback, and the statement of what each routine must do.
var twin = routines{
	name: "go", step: Lanes, sumLanes: 1,
	forward: forwardTwin, backward: backwardTwin, outer: outerTwin, fold: foldTwin,
	tables: twinTables,
	tanh:   tanhTwin, silu: siluTwin, cubic: cubicTwin, drop: dropTwin,
	gaussian: gaussianTwin, student: studentTwin,
	logSoftmax: logSoftmaxTwin, categorical: categoricalTwin,
	exp: expTwin, dot: dotTwin, adam: adamTwin, gather: gatherTwin,
	columnwise: columnTwins(), normalSums: normalSumsTwin,
	prefetch: func([]float32) {}, spin: spinTwin, spinFLOPs: 2 * 12,
}

func exp32(x float32) float32 { return float32(math.Exp(float64(x))) }

func expTwin(values []float32) {
	for i, x := range values {
		values[i] = exp32(x)
	}
}

func dotTwin(a, b []float32) (sum float64) {
	for i, x := range a {
		sum += float64(x) * float64(b[i])
	}
	return sum
}

// adamTwin applies the update that AdamStep documents.
func adamTwin(weights, mean, square, gradient []float32, step *AdamStep) {
	for i := range weights {
		g := step.Scale * gradient[i]
		mean[i] += step.MeanRate * (g - mean[i])
		square[i] += step.SquareRate * (g*g - square[i])
		root := float32(math.Sqrt(float64(square[i])))
		weights[i] = step.Shrink*weights[i] - step.Rate*(mean[i]/(root+step.Epsilon))
	}
}

// gatherTwin makes record order[r] row r of the tile. The width is a multiple of Lanes.
func gatherTwin(tile, records []float32, order []int32, width int) {
	for r, record := range order {
		for i, value := range records[int(record)*width:][:width] {
			tile[i*TileRows+r] = value
		}
	}
}

func spinTwin(rounds int) { _ = spinChains(rounds, 0.5) }

// spinChains is kept out of line so that the compiler cannot discard its work.
//
//go:noinline
func spinChains(rounds int, x float32) float32 {
	a, b, c, d, e, f, g, h, i, j, k, l := x, x+1, x+2, x+3, x+4, x+5, x+6, x+7, x+8, x+9, x+10, x+11
	for range rounds {
		a, b, c, d, e, f = a*x+x, b*x+x, c*x+x, d*x+x, e*x+x, f*x+x
		g, h, i, j, k, l = g*x+x, h*x+x, i*x+x, j*x+x, k*x+x, l*x+x
	}
	return a + b + c + d + e + f + g + h + i + j + k + l
}
