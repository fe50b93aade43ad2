package predictive

import (
	"math"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

const (
	// vectorTail is the smallest tail probability for which float32 is accurate enough.
	vectorTail     = 0.005
	maxVectorSteps = 12
	// roughError bounds that of a sketch's CDF.
	roughError = 2e-6
)

// A sketch is a mixture of Gaussians in float32, on the kernel's vector routines. It settles nearly every quantile
// at a fraction of the cost of loading the components.
type sketch struct {
	kernel.NormalMixture
	scales, ones, weighted, squares []float32

	// fits says whether the components are well within float32's range. If not, nothing below is set.
	fits                  bool
	total, mean, variance float64
	width                 float64 // of one component that is about as wide as the mixture
	sharpness             float64 // as for components
}

// resize makes room for n components. Those that pad the columns have no weight.
func (s *sketch) resize(n int) {
	if len(s.Means) == n {
		return
	}
	for _, column := range []*[]float32{&s.Means, &s.Precisions, &s.Weights, &s.scales, &s.ones, &s.weighted, &s.squares} {
		*column = kernel.Aligned(kernel.Padded(n))[:n]
	}
	for i := range kernel.Padded(n) {
		s.ones[:cap(s.ones)][i], s.scales[:cap(s.scales)][i] = 1, 1
	}
}

// measure must follow any change to the means, scales or weights.
func (s *sketch) measure() {
	const reach = 1e6
	kernel.Div.Apply(s.Precisions, s.ones, s.scales)
	s.total = kernel.Dot(s.Weights, s.ones)
	moments := func(values []float32) (first, second float64) {
		kernel.Mul.Apply(s.weighted, s.Weights, values)
		return kernel.Dot(s.Weights, values) / s.total, kernel.Dot(s.weighted, values) / s.total
	}
	mean, meanSquare := moments(s.Means)
	scale, scaleSquare := moments(s.scales)
	kernel.Mul.Apply(s.weighted, s.Weights, s.Precisions)
	kernel.Mul.Apply(s.squares, s.Precisions, s.Precisions)
	spread := max(meanSquare-mean*mean, 0)
	s.mean, s.width, s.sharpness = mean, math.Sqrt(scale*scale+spread), kernel.Dot(s.weighted, s.squares)
	s.variance = spread + scaleSquare + 1e-6*meanSquare // the last term covers the rounding of spread
	s.fits = scale > 0 && meanSquare+scaleSquare < reach*reach && s.sharpness < reach*reach*reach
}

// excess is CDF(x) − p, at the float32 nearest to x.
func (s *sketch) excess(x, p float64) (float64, point) {
	centred, density, slope := s.At(float32(x))
	at := point{float64(float32(x)), 0.5 + centred/s.total, density, slope}
	return at.cdf - p, at
}

// quantile searches within the bounds of Cantelli's inequality.
func (s *sketch) quantile(l level) (x float64, settled bool) {
	if !s.fits || l.tail() < vectorTail {
		return 0, false
	}
	odds := l.p / (1 - l.p)
	bracket := interval{s.mean - math.Sqrt(s.variance/odds), s.mean + math.Sqrt(s.variance*odds)}
	return search(l, s.mean+l.z*s.width, bracket, s.sharpness, maxVectorSteps, s.excess)
}
