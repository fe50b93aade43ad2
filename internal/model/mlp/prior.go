package mlp

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Scales is a prior that learns how large each group of weights is. A group's weights are normal with
// one variance, which has an inverse-gamma prior and is integrated out (Neal 1996, section 4.3).
type Scales struct {
	// Input is for the weights from one input or category, and Curve for those from one curve.
	Input InverseGamma `json:"input"`
	Curve InverseGamma `json:"curve"`
	// Hidden is for a whole layer. Location and Shape are for the weights into one output of that kind.
	Hidden   InverseGamma `json:"hidden"`
	Location InverseGamma `json:"location"`
	Shape    InverseGamma `json:"shape"`
	// ByOutput groups a linear model's weights as those of a last layer, which is ridge regression, and not by input.
	ByOutput bool `json:"by_output,omitempty"`
}

// InverseGamma is the prior of a group's variance times its fan-in, with shape A and scale B.
type InverseGamma struct {
	A float64 `json:"a"`
	B float64 `json:"b"`
}

func (s *Scales) valid() bool {
	for _, g := range []InverseGamma{s.Input, s.Curve, s.Hidden, s.Location, s.Shape} {
		if !within(g.A, minScale, maxScale) || !within(g.B, minScale, maxScale) {
			return false
		}
	}
	return true
}

// A group is evenly spaced parameters that share a variance: a fixed one, or else one that is inverse-gamma(a, b).
type group struct {
	first, count, stride int
	variance, a, b       float64
}

// A prior has each parameter in one group.
type prior []group

func (s Spec) prior() prior {
	fixed := func(first, end int, sd float64) group {
		return group{first: first, count: end - first, stride: 1, variance: sd * sd}
	}
	if s.Scales == nil {
		return prior{fixed(0, s.NetworkDim(), s.PriorSD)}
	}
	var p prior
	learn := func(of InverseGamma, fanIn, first, count, stride int) {
		p = append(p, group{first: first, count: count, stride: stride, a: of.A, b: of.B / float64(fanIn)})
	}
	for l, layer := range s.Layers() {
		if l == len(s.Hidden) {
			for layer.Out > s.Outputs() { // the units of a Steering
				layer.Out--
				learn(s.Scales.Shape, layer.In, layer.Weights+layer.Out*layer.In, layer.In, 1)
			}
		}
		switch {
		case l == 0 && !s.Scales.ByOutput:
			for input := range layer.In {
				learn(s.Scales.Input, s.columns(), layer.Weights+input, layer.Out, layer.In)
			}
		case l < len(s.Hidden) || s.Classes > 0:
			learn(s.Scales.Hidden, layer.In, layer.Weights, layer.In*layer.Out, 1)
		default:
			for i, output := range s.Family().Outputs() {
				of := s.Scales.Location
				if output.Shape {
					of = s.Scales.Shape
				}
				learn(of, layer.In, layer.Weights+i*layer.In, layer.In, 1)
			}
		}
		p = append(p, fixed(layer.Biases, s.Layers()[l].End(), s.PriorSD))
	}
	for _, e := range s.Embeddings() {
		of := s.Scales.Input
		if e.Curve {
			of = s.Scales.Curve
		}
		// With standard normal codes, the loadings alone set the scale that all the entries share.
		p = append(p, fixed(e.Codes, e.Loadings, 1))
		learn(of, s.columns(), e.Loadings, e.End-e.Loadings, 1)
	}
	return append(p, s.steeringPrior()...)
}

func (g group) end() int { return g.first + g.count*g.stride }

func sumOfSquares[T float32 | float64](g group, values []T) (sum float64) {
	i := g.first
	if g.stride == 1 { // four sums, which need not wait for each other
		var a, b, c, d float64
		for rest := values[i:g.end()]; len(rest) >= 4; rest, i = rest[4:], i+4 {
			w, x, y, z := float64(rest[0]), float64(rest[1]), float64(rest[2]), float64(rest[3])
			a, b, c, d = a+w*w, b+x*x, c+y*y, d+z*z
		}
		sum = a + b + c + d
	}
	for end := g.end(); i < end; i += g.stride {
		sum += float64(values[i]) * float64(values[i])
	}
	return sum
}

// score returns the group's log density less its constant, and the precision λ that makes its gradient −λw.
// A learned scale gives −(a + n/2)·ln(b + Σw²/2), which is a multivariate t.
func (g group) score(squares float64) (logDensity, precision float64) {
	if g.variance > 0 {
		precision = 1 / g.variance
		return -precision * squares / 2, precision
	}
	a, b := g.a+float64(g.count)/2, g.b+squares/2
	return -a * math.Log(b), a / b
}

// logDensity leaves out constant. It adds to gradient, unless that is nil.
func (p prior) logDensity(position, gradient []float64) (sum float64) {
	for _, g := range p {
		value, precision := g.score(sumOfSquares(g, position))
		sum += value
		switch end := g.end(); {
		case gradient == nil:
		case g.stride == 1:
			floats.AddScaled(gradient[g.first:end], -precision, position[g.first:end])
		default:
			for i := g.first; i < end; i += g.stride {
				gradient[i] -= precision * position[i]
			}
		}
	}
	return sum
}

func (p prior) constant() (sum float64) {
	for _, g := range p {
		n := float64(g.count)
		if g.variance > 0 {
			sum -= n * math.Log(2*math.Pi*g.variance) / 2
			continue
		}
		above, _ := math.Lgamma(g.a + n/2)
		below, _ := math.Lgamma(g.a)
		sum += above - below + g.a*math.Log(g.b) - n*math.Log(2*math.Pi)/2
	}
	return sum
}

// PriorDraw returns a draw from the prior.
func (s Spec) PriorDraw(rng *rand.Rand) []float64 {
	weights := s.withoutEffects()
	for _, g := range s.prior() {
		variance := g.variance
		if variance == 0 {
			variance = distuv.InverseGamma{Alpha: g.a, Beta: g.b, Src: rng}.Rand()
		}
		for i := g.first; i < g.end(); i += g.stride {
			weights[i] = math.Sqrt(variance) * rng.NormFloat64()
		}
	}
	return weights
}
