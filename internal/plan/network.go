package plan

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/dataset"
	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/predictive"
	"github.com/warmchain/warmchain/internal/scaling"
)

// NetworkOptions say what model to fit, and how the table is scaled for it.
type NetworkOptions struct {
	Hidden                 []int
	Activation, Likelihood string
	Noise, PriorSD         float64
	Standardize            *bool
	Inputs, Transform      string
}

// Design is a network, with the scalings that lead from a table's features to its inputs and from its target to its own.
type Design struct {
	Network mlp.Spec
	Inputs  scaling.Inputs
	Target  predictive.Target
}

const (
	inputsStandard = "standard"
	inputsShaped   = "shaped"
	inputsRamped   = "ramped"
	// studentDF gives heavy tails and still a variance.
	studentDF = 4
)

func (o Options) checkNetwork() error {
	return errors.Join(
		fault.OneOf("--activation", o.Activation, "relu", "tanh", "silu"),
		fault.OneOf("--likelihood", o.Likelihood, "gaussian", "student-t"),
		fault.OneOf("--inputs", o.Inputs, inputsStandard, inputsShaped, inputsRamped),
		fault.OneOf("--transform", o.Transform, "log", "log1p"),
		fault.InRange("--noise", o.Noise, math.MaxFloat64),
		fault.InRange("--prior-sd", o.PriorSD, math.MaxFloat64),
		fault.Unless(cmp.Or(o.Inputs, inputsStandard) == inputsStandard || valueOr(o.Standardize, true),
			"--inputs %s scales the features, so it cannot go with --standardize=false", o.Inputs),
	)
}

func (o *Options) defaultNetwork(rows RowCounts) {
	if o.paper() {
		if o.Hidden == nil {
			o.Hidden = []int{16, 16}
		}
		o.Activation = cmp.Or(o.Activation, string(mlp.ReLU))
		o.Inputs = cmp.Or(o.Inputs, inputsStandard)
	}
	if o.Hidden == nil {
		o.Hidden = Hidden(rows.Train)
	}
	if len(o.Hidden) == 0 || !valueOr(o.Standardize, true) {
		// A model that is asked to be linear or unscaled stays so, and so can be checked by hand.
		o.Inputs = cmp.Or(o.Inputs, inputsStandard)
	}
	if needsRamps(o.Hidden) {
		o.Inputs = cmp.Or(o.Inputs, inputsRamped)
	}
	o.Inputs = cmp.Or(o.Inputs, inputsShaped)
	o.Activation = cmp.Or(o.Activation, string(mlp.SiLU))
	o.Likelihood = cmp.Or(o.Likelihood, string(mlp.Gaussian))
	o.PriorSD = cmp.Or(o.PriorSD, 1)
}

// largeTable is the number of training rows from which a wider network pays.
const largeTable = 4000

// Hidden is the default network for a number of training rows.
func Hidden(rows int) []int {
	if rows < largeTable {
		return []int{16, 16, 16, 16}
	}
	return []int{24, 24, 24, 24}
}

// needsRamps reports whether a network is too shallow to build sharp steps itself. A deeper one overfits with them.
func needsRamps(hidden []int) bool { return len(hidden) <= 2 }

// design is the one that filled options describe. Its scalings are learned from the training rows.
func (o Options) design(data *dataset.Dataset) (Design, error) {
	target, err := o.fitTarget(data)
	if err != nil {
		return Design{}, err
	}
	inputs := o.StandardInputs(data)
	if o.Inputs != inputsStandard {
		inputs = scaling.Shaped(inputs, data.Train, o.shaping(data, target))
	}
	network := o.network(data, inputs.Width(), target)
	return Design{network, inputs, target}, network.Validate()
}

// StandardInputs scale the features and leave their shapes, as the linear baseline takes them.
func (o Options) StandardInputs(data *dataset.Dataset) scaling.Inputs {
	features := len(data.Schema.Features())
	if !valueOr(o.Standardize, true) {
		return scaling.Identity(features)
	}
	return scaling.Standard(data.Train, features)
}

func (o Options) shaping(data *dataset.Dataset, target predictive.Target) scaling.Shaping {
	var shaping scaling.Shaping
	for _, feature := range data.Schema.Features() {
		shaping.Indicator = append(shaping.Indicator, feature.Indicator)
	}
	if o.Inputs == inputsRamped && data.Schema.Task == dataset.Regression {
		for _, y := range data.Train.Y {
			shaping.Target = append(shaping.Target, target.Standardize(y))
		}
	}
	return shaping
}

func (o Options) network(data *dataset.Dataset, inputs int, target predictive.Target) mlp.Spec {
	spec := mlp.Spec{
		Inputs: inputs, Hidden: o.Hidden, PriorSD: o.PriorSD,
		Activation: mlp.Activation(o.Activation), Likelihood: mlp.Likelihood(o.Likelihood),
	}
	if data.Schema.Task == dataset.Classification {
		spec.Likelihood, spec.Classes = mlp.Categorical, len(data.Schema.Classes)
		return spec
	}
	spec.Noise = o.Noise / target.Scale
	if o.Noise == 0 {
		// Far from the training rows the scale is the prior's, and without a cap near the data a few draws would swamp the sd.
		spec.MaxNoise = target.Standardize(slices.Max(data.Train.Y)) - target.Standardize(slices.Min(data.Train.Y))
		if o.Transform != "" {
			spec.MaxNoise /= 4 // on a log scale the mean grows as exp(σ²/2)
		}
	}
	if spec.Likelihood == mlp.StudentT {
		spec.DF = studentDF
	}
	return spec
}

func (o Options) fitTarget(data *dataset.Dataset) (predictive.Target, error) {
	if data.Schema.Task == dataset.Classification {
		return predictive.Target{Scale: 1, SD: 1}, fault.Unless(
			o.Likelihood == string(mlp.Gaussian) && o.Noise == 0 && o.Transform == "" && o.BestEpoch != byRMSE,
			"%s holds classes, and --likelihood, --noise, --transform and --best-epoch rmse are for regression: drop them, or set --task regression", o.Columns.Target)
	}
	domain := predictive.Target{Transform: o.Transform, Scale: 1, SD: 1}
	for _, part := range []*dataset.Part{data.Train, data.Validation, data.Test} {
		source := o.Data
		if part == data.Test {
			source = cmp.Or(o.Test, source)
		}
		for row, y := range part.Y {
			if err := domain.Check(y); err != nil {
				return domain, fault.Input("%s, line %d, column %q: %w", source, part.Lines[row], data.Schema.Target, err)
			}
		}
	}
	return predictive.FitTarget(data.Train.Y, data.Train.Weight, predictive.TargetOptions{
		Transform: o.Transform, Robust: o.robust(), Standardize: valueOr(o.Standardize, true),
	})
}

// robust reports whether the likelihood expects outliers.
func (o Options) robust() bool { return o.Likelihood == string(mlp.StudentT) }
