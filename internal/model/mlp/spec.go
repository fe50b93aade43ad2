// Package mlp is the network: its shape, embeddings and prior, and the ways to run it on rows
// (Posterior for samplers, Trainer for AdamW, Evaluator for validation, Predictor for many draws).
package mlp

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/effects"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// Activation names the function of the hidden units.
type Activation string

// The activations.
const (
	ReLU      Activation = "relu"
	Tanh      Activation = "tanh"
	SiLU      Activation = "silu"
	CubicSiLU Activation = "cubic-silu"
)

// Likelihood names the distribution of the target given the network's outputs.
type Likelihood = likelihood.Name

// Some likelihoods.
const (
	Gaussian    = likelihood.Gaussian
	StudentT    = likelihood.StudentT
	Categorical = likelihood.Categorical
)

// Limits on a Spec, so that one read from a file cannot exhaust memory or overflow float32.
const (
	maxInputs = 1 << 16
	maxDepth  = 64
	maxWidth  = 1 << 12
	maxDim    = 1 << 23
	minScale  = 1e-12
	maxScale  = 1e12
)

var activations = map[Activation]kernel.Activation{ReLU: kernel.ReLU, Tanh: kernel.Tanh, SiLU: kernel.SiLU, CubicSiLU: kernel.CubicSiLU}

// Spec describes a network. Everything else in this package expects one that passes Validate.
type Spec struct {
	Inputs int `json:"inputs"`
	// Hidden lists the hidden layers' widths. Without any, the model is linear.
	Hidden     []int      `json:"hidden"`
	Activation Activation `json:"activation"`
	Likelihood Likelihood `json:"likelihood"`
	likelihood.Settings
	Lookups
	// Rises has, for each constrained column, the widths of its curve's pieces. Their positions follow the ordinary inputs: see Steering.
	Rises [][]float64 `json:"rises,omitempty"`
	// Effects add to the outputs that are locations. Their keys are the last of the Inputs, and their parameters the last of all.
	Effects effects.Spec `json:"effects,omitzero"`
	// PriorSD is the standard deviation of the normal prior on every parameter or, with Scales, on the biases.
	PriorSD float64 `json:"prior_sd"`
	Scales  *Scales `json:"scales,omitempty"`
}

// Layer locates one layer's weights ([Out][In], row by row) and biases in the flat vector.
type Layer = kernel.Layer

// Validate reports, as bad input, the first thing wrong with s.
func (s Spec) Validate() error {
	if _, known := activations[s.Activation]; !known {
		return fault.Input("unknown activation %q: use relu, tanh, silu or cubic-silu", s.Activation)
	}
	if !within(s.PriorSD, minScale, maxScale) {
		return fault.Input("the prior's standard deviation is %g: use %g to %g", s.PriorSD, minScale, maxScale)
	}
	if s.Scales != nil && !s.Scales.valid() {
		return fault.Input("the prior's scales must lie between %g and %g", minScale, maxScale)
	}
	if err := likelihood.Validate(s.Likelihood, s.Settings); err != nil {
		return err
	}
	return s.validateSize()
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
	if err := s.Effects.Validate(); err != nil {
		return fault.Input("%w", err)
	}
	if err := s.validateRises(); err != nil {
		return err
	}
	if err := s.validateLookups(); err != nil {
		return err
	}
	if !s.Effects.Traits.Fit(s.denseInputs(), len(s.Locations())) {
		return fault.Input("the lines on the groups' traits do not suit the network")
	}
	if dim := s.Dim(); dim > maxDim {
		return fault.Input("the network has %d parameters, and the limit is %d: use narrower layers or fewer inputs", dim, maxDim)
	}
	return nil
}

// within is false for NaN.
func within(x, low, high float64) bool { return x >= low && x <= high }

// Family returns the likelihood.
func (s Spec) Family() likelihood.Family { return likelihood.New(s.Likelihood, s.Settings) }

// Outputs counts the likelihood's units in the last layer. Those of a Steering follow them.
func (s Spec) Outputs() int { return len(s.Family().Outputs()) }

// Heads returns the number of values predicted for a row.
func (s Spec) Heads() int { return s.Family().Heads() }

// Layers returns the layers from input to output. They start the flat vector, without gaps.
func (s Spec) Layers() []Layer {
	layers := make([]Layer, len(s.Hidden)+1)
	in, offset, widths := s.denseInputs(), 0, append(slices.Clone(s.Hidden), s.Outputs()+s.steeringOutputs())
	for l := range layers {
		out := widths[l]
		layers[l] = Layer{In: in, Out: out, Weights: offset, Biases: offset + in*out}
		in, offset = out, layers[l].End()
	}
	return layers
}

// Dim returns the number of parameters.
func (s Spec) Dim() int { return s.NetworkDim() + s.EffectsDim() }

// NetworkDim counts those of the layers, the embeddings and the constraints.
func (s Spec) NetworkDim() int { return s.net().Dim() + s.steeringDim() }

// FLOPs returns the operations in the matrix products of one gradient: 2·rows·(3W − W₁),
// with W the number of weights and W₁ the first layer's, which pass no gradient back.
// Those of the embeddings are added.
func (s Spec) FLOPs(rows int) float64 {
	layers := s.Layers()
	products := -layers[0].In * layers[0].Out
	for _, layer := range layers {
		products += 3 * layer.In * layer.Out
	}
	return 2*float64(rows)*float64(products) + s.LookupFLOPs(rows)
}

// InitWeights returns a start for training. Hidden weights have variance 1/fan-in and small random
// biases spread the units' kinks. The last layer is small, so the first predictions are near
// those of outputs of zero, which each likelihood makes a sensible start. Curves start nearly straight.
func (s Spec) InitWeights(rng *rand.Rand) []float64 {
	const biasSD, outputGain, codeSD, levelGain, curveGain = 0.1, 0.1, 0.3, 0.5, 0.1
	weights := s.withoutEffects()
	for l, layer := range s.Layers() {
		sd := 1 / math.Sqrt(float64(layer.In))
		if l == 0 {
			sd = 1 / math.Sqrt(float64(s.columns()))
		}
		if l < len(s.Hidden) {
			fillNormal(weights[layer.Biases:layer.End()], biasSD, rng)
		} else {
			sd *= outputGain
		}
		fillNormal(weights[layer.Weights:layer.Biases], sd, rng)
	}
	for _, e := range s.Embeddings() {
		gain := levelGain
		if e.Curve {
			gain = curveGain
		}
		fillNormal(weights[e.Codes:e.Loadings], codeSD, rng)
		fillNormal(weights[e.Loadings:e.End], gain/math.Sqrt(float64(s.columns())), rng)
	}
	return weights
}

func fillNormal(values []float64, sd float64, rng *rand.Rand) {
	for i := range values {
		values[i] = sd * rng.NormFloat64()
	}
}

// net translates s for the kernel.
func (s Spec) net() kernel.Net {
	return kernel.Net{Inputs: s.Inputs - s.Effects.Keys(), Layers: s.Layers(), Activation: activations[s.Activation], Embeddings: s.Embeddings()}
}

func (s Spec) layout() kernel.Layout {
	return kernel.Layout{Inputs: s.Inputs, Targets: s.Family().Columns()}
}
