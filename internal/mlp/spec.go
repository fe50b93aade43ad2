// Package mlp is the network: its shape, likelihood and prior, and the ways to run it on rows
// (Posterior for samplers, Trainer for AdamW, Evaluator for validation, Predictor for many draws).
package mlp

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/kernel"
)

// Activation names the function of the hidden units.
type Activation string

// The activations.
const (
	ReLU Activation = "relu"
	Tanh Activation = "tanh"
	SiLU Activation = "silu"
)

// Likelihood names the distribution of the target given the network's outputs.
type Likelihood string

// The likelihoods.
const (
	Gaussian    Likelihood = "gaussian"
	StudentT    Likelihood = "student-t"
	Categorical Likelihood = "categorical"
)

// A learned scale is the exponential of the second output, held between these limits.
// Spec.MaxNoise replaces the upper one.
const (
	MinSigma = 1e-3
	MaxSigma = 1e3
)

// Limits on a Spec, so that one read from a file cannot exhaust memory or overflow float32.
const (
	maxInputs  = 1 << 16
	maxDepth   = 64
	maxWidth   = 1 << 12
	maxClasses = 1 << 12
	maxDim     = 1 << 23
	maxDF      = 1e6
	minScale   = 1e-12
	maxScale   = 1e12
)

var (
	activations = map[Activation]kernel.Activation{ReLU: kernel.ReLU, Tanh: kernel.Tanh, SiLU: kernel.SiLU}
	likelihoods = map[Likelihood]kernel.Likelihood{
		Gaussian: kernel.Gaussian, StudentT: kernel.StudentT, Categorical: kernel.Categorical,
	}
)

// Spec describes a network. Everything else in this package expects one that passes Validate.
type Spec struct {
	Inputs int `json:"inputs"`
	// Hidden lists the hidden layers' widths. Without any, the model is linear.
	Hidden     []int      `json:"hidden"`
	Activation Activation `json:"activation"`
	Likelihood Likelihood `json:"likelihood"`
	// Classes is the number of logits of Categorical.
	Classes int `json:"classes"`
	// Noise, if positive, fixes a regression's scale and removes its second output.
	Noise float64 `json:"noise"`
	// MaxNoise, if positive, is the most that a learned scale can be.
	MaxNoise float64 `json:"max_noise,omitempty"`
	// DF is the degrees of freedom of StudentT.
	DF float64 `json:"df"`
	// PriorSD is the standard deviation of the normal prior on every parameter.
	PriorSD float64 `json:"prior_sd"`
}

// Layer locates one layer's weights ([Out][In], row by row) and biases in the flat vector.
type Layer = kernel.Layer

// Validate reports, as bad input, the first thing wrong with s.
func (s Spec) Validate() error {
	if _, known := activations[s.Activation]; !known {
		return fault.Input("unknown activation %q: use relu, tanh or silu", s.Activation)
	}
	if !within(s.PriorSD, minScale, maxScale) {
		return fault.Input("the prior's standard deviation is %g: use %g to %g", s.PriorSD, minScale, maxScale)
	}
	if err := s.validateLikelihood(); err != nil {
		return err
	}
	return s.validateSize()
}

func (s Spec) validateLikelihood() error {
	_, known := likelihoods[s.Likelihood]
	switch {
	case !known:
		return fault.Input("unknown likelihood %q: use gaussian, student-t or categorical", s.Likelihood)
	case s.Likelihood == Categorical && (s.Classes < 2 || s.Classes > maxClasses):
		return fault.Input("the target has %d classes: a classifier needs 2 to %d", s.Classes, maxClasses)
	case s.Likelihood == Categorical && s.Noise != 0:
		return fault.Input("a fixed noise of %g has no meaning for a classifier: leave it out", s.Noise)
	case s.Likelihood == StudentT && (s.DF == 2 || !within(s.DF, 2, maxDF)):
		return fault.Input("student-t has %g degrees of freedom: use more than 2 and at most %g", s.DF, maxDF)
	case s.Noise != 0 && !within(s.Noise, minScale, maxScale):
		return fault.Input("the fixed noise is %g times the target's scale: use %g to %g times, or 0 to learn it", s.Noise, minScale, maxScale)
	case s.MaxNoise != 0 && !within(s.MaxNoise, 2*MinSigma, maxScale):
		return fault.Input("the target spans %g, which is too much or too little for the network: let it be standardised", s.MaxNoise)
	}
	return nil
}

func (s Spec) validateSize() error {
	if s.Inputs < 1 || s.Inputs > maxInputs {
		return fault.Input("the network has %d inputs: it needs 1 to %d", s.Inputs, maxInputs)
	}
	if len(s.Hidden) > maxDepth {
		return fault.Input("the network has %d hidden layers: use at most %d", len(s.Hidden), maxDepth)
	}
	for l, width := range s.Hidden {
		if width < 1 || width > maxWidth {
			return fault.Input("hidden layer %d has %d units: use 1 to %d", l+1, width, maxWidth)
		}
	}
	if dim := s.Dim(); dim > maxDim {
		return fault.Input("the network has %d parameters, and the limit is %d: use narrower layers or fewer inputs", dim, maxDim)
	}
	return nil
}

// within is false for NaN.
func within(x, low, high float64) bool { return x >= low && x <= high }

// Outputs returns the width of the last layer.
func (s Spec) Outputs() int {
	if s.Likelihood != Categorical && s.Noise > 0 {
		return 1
	}
	return s.Heads()
}

// Heads returns the number of values predicted for a row: mean and scale, or one for each class.
func (s Spec) Heads() int {
	if s.Likelihood == Categorical {
		return s.Classes
	}
	return 2
}

// Layers returns the layers from input to output. They fill the flat vector without gaps.
func (s Spec) Layers() []Layer {
	layers := make([]Layer, len(s.Hidden)+1)
	in, offset := s.Inputs, 0
	for l := range layers {
		out := s.Outputs()
		if l < len(s.Hidden) {
			out = s.Hidden[l]
		}
		layers[l] = Layer{In: in, Out: out, Weights: offset, Biases: offset + in*out}
		in, offset = out, layers[l].End()
	}
	return layers
}

// Dim returns the number of parameters.
func (s Spec) Dim() int { return s.Layers()[len(s.Hidden)].End() }

// FLOPs returns the operations in the matrix products of one gradient: 2·rows·(3W − W₁),
// with W the number of weights and W₁ the first layer's, which pass no gradient back.
func (s Spec) FLOPs(rows int) float64 {
	layers := s.Layers()
	products := -layers[0].In * layers[0].Out
	for _, layer := range layers {
		products += 3 * layer.In * layer.Out
	}
	return 2 * float64(rows) * float64(products)
}

// InitWeights returns a start for training. Hidden weights have variance 1/fan-in and small random
// biases spread the units' kinks. The last layer is small, so the first predictions are near
// the standard normal, or uniform over classes.
func (s Spec) InitWeights(rng *rand.Rand) []float64 {
	const biasSD, outputGain = 0.1, 0.1
	weights := make([]float64, s.Dim())
	for l, layer := range s.Layers() {
		sd := 1 / math.Sqrt(float64(layer.In))
		if l < len(s.Hidden) {
			fillNormal(weights[layer.Biases:layer.End()], biasSD, rng)
		} else {
			sd *= outputGain
		}
		fillNormal(weights[layer.Weights:layer.Biases], sd, rng)
	}
	return weights
}

// PriorDraw returns a draw from the prior.
func (s Spec) PriorDraw(rng *rand.Rand) []float64 {
	weights := make([]float64, s.Dim())
	fillNormal(weights, s.PriorSD, rng)
	return weights
}

func fillNormal(values []float64, sd float64, rng *rand.Rand) {
	for i := range values {
		values[i] = sd * rng.NormFloat64()
	}
}

// NoiseCap is the most that a learned scale can be.
func (s Spec) NoiseCap() float64 { return cmp.Or(s.MaxNoise, MaxSigma) }

// net translates s for the kernel.
func (s Spec) net() kernel.Net {
	net := kernel.Net{
		Layers: s.Layers(), Activation: activations[s.Activation], Likelihood: likelihoods[s.Likelihood],
		MinSigma: MinSigma, MaxSigma: s.NoiseCap(), DF: s.DF,
	}
	if s.Noise > 0 {
		net.MinSigma, net.MaxSigma = s.Noise, s.Noise
	}
	return net
}

// logConstant returns the term of a row's log likelihood that the kernel leaves out.
func (s Spec) logConstant() float64 {
	switch s.Likelihood {
	case Gaussian:
		return -math.Log(2*math.Pi) / 2
	case StudentT:
		above, _ := math.Lgamma((s.DF + 1) / 2)
		below, _ := math.Lgamma(s.DF / 2)
		return above - below - math.Log(s.DF*math.Pi)/2
	default:
		return 0
	}
}
