package kernel

import "math"

// Each likelihood reads the columns of targets (the target, then the row's weight), writes the
// row's log likelihood without its constant to logp, and replaces heads by the derivatives
// of weight × logp.

// gaussianTwin scores log p = −z²/2 − log σ, with z = (y − μ)/σ.
func gaussianTwin(logp, heads, targets []float32, rows int, shape *ScaleShape) {
	regressionTwin(logp, heads, targets, rows, shape, func(z float32) (penalty, pull float32) {
		return z * z / 2, z
	})
}

// studentTwin scores log p = −(ν+1)/2·log(1 + z²/ν) − log σ.
func studentTwin(logp, heads, targets []float32, rows int, shape *ScaleShape) {
	regressionTwin(logp, heads, targets, rows, shape, func(z float32) (penalty, pull float32) {
		ratio := z * z * shape.InverseDF
		return shape.Power * float32(math.Log1p(float64(ratio))), 2 * shape.Power * shape.InverseDF * z / (1 + ratio)
	})
}

// regressionTwin scores log p = −penalty(z) − log σ, where pull is the penalty's derivative.
// Beyond its limits σ is constant, so its head has no gradient there.
func regressionTwin(logp, heads, targets []float32, rows int, shape *ScaleShape, loss func(z float32) (penalty, pull float32)) {
	for r := range rows {
		raw, weight := heads[TileRows+r], targets[TileRows+r]
		logSigma := min(max(raw, shape.MinLogSigma), shape.MaxLogSigma)
		precision := exp32(-logSigma)
		z := (targets[r] - heads[r]) * precision
		penalty, pull := loss(z)
		logp[r] = -penalty - logSigma
		heads[r], heads[TileRows+r] = weight*pull*precision, 0
		if raw == logSigma {
			heads[TileRows+r] = weight * (pull*z - 1)
		}
	}
}

// logSoftmaxTwin turns each row's logits into log probabilities.
func logSoftmaxTwin(heads []float32, classes, rows int) {
	for r := range rows {
		top := heads[r]
		for c := range classes {
			top = max(top, heads[c*TileRows+r])
		}
		var sum float32
		for c := range classes {
			heads[c*TileRows+r] -= top
			sum += exp32(heads[c*TileRows+r])
		}
		logSum := float32(math.Log(float64(sum)))
		for c := range classes {
			heads[c*TileRows+r] -= logSum
		}
	}
}

// categoricalTwin scores log probabilities; the derivatives are by the logits.
// A target that is no class scores NaN.
func categoricalTwin(logp, heads, targets []float32, classes, rows int) {
	for r := range rows {
		logp[r] = float32(math.NaN())
		for c := range classes {
			at := c*TileRows + r
			var hit float32
			if targets[r] == float32(c) {
				logp[r], hit = heads[at], 1
			}
			heads[at] = targets[TileRows+r] * (hit - exp32(heads[at]))
		}
	}
}
