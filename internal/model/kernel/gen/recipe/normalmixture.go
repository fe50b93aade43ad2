package recipe

// A Gaussian's tail beyond z ≥ 0 is exp(−z²/2)·t·Tail(t), with t = 1/(1 + TailRate·z), to within
// 7.5e-8 (Abramowitz and Stegun 26.2.17). Beyond FarthestZ it counts as nothing.
const (
	TailRate  = 0.2316419
	FarthestZ = 9
	// Steep times any z that matters is beyond ±1.
	Steep = 1e20

	peak = 0.3989422804014327 // of the density
)

// Tail has the coefficients of that polynomial, from the constant term up.
var Tail = []float32{0.319381530 * peak, -0.356563782 * peak, 1.781477937 * peak, -1.821255978 * peak, 1.330274429 * peak}
