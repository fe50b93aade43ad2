package kernel

import "math"

// NormalMixture holds a weighted sum of Gaussians as columns of one length, a multiple of Lanes. Padding must be finite.
type NormalMixture struct {
	Means, Precisions, Weights []float32

	// frame holds x, and then a vector of partial sums for each result.
	frame [4 * Lanes]float32
}

// At returns the sum's distribution function at x, less half of its weight, and the first two derivatives.
// The first is within about 3e-7 of the total weight.
func (b *NormalMixture) At(x float32) (centred, density, slope float64) {
	n := Padded(len(b.Means))
	b.frame[0] = x
	active.normalSums(b.frame[:], b.Means[:n], b.Precisions[:n], b.Weights[:n])
	for lane := range Lanes {
		centred += float64(b.frame[Lanes+lane])
		density += float64(b.frame[2*Lanes+lane])
		slope -= float64(b.frame[3*Lanes+lane])
	}
	return centred, density / math.Sqrt(2*math.Pi), slope / math.Sqrt(2*math.Pi)
}

// normalSumsTwin reads x from frame[0]. With z = (x − mean)·precision, it sets the frame's other three vectors to sums of
// weight·(Φ(z) − ½), of weight·precision·exp(−z²/2), and of the latter times z·precision. Value i goes to lane i mod Lanes.
func normalSumsTwin(frame, means, precisions, weights []float32) {
	clear(frame[Lanes:])
	for i, mean := range means {
		z := (frame[0] - mean) * precisions[i]
		density := weights[i] * precisions[i] * exp32(-z*z/2)
		frame[Lanes+i%Lanes] += weights[i] * float32(math.Erf(float64(z)/math.Sqrt2)/2)
		frame[2*Lanes+i%Lanes] += density
		frame[3*Lanes+i%Lanes] += density * z * precisions[i]
	}
}
