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
	Hidden                   []int
	Activation, Likelihood   string
	Noise, PriorSD           float64
	Standardize              *bool
	Inputs, Transform, Prior string
	// Portfolio stands in for the shipped one, for the benchmark that makes it.
	Portfolio []Configuration
}

// Design is a network, with the scalings that lead from a table's features to its inputs and from its target to its own.
type Design struct {
	Network mlp.Spec
	Inputs  scaling.Inputs
	Target  predictive.Target
}

const (
	priorLearned = "learned"
	priorNormal  = "normal"
	// studentDF gives heavy tails and still a variance.
	studentDF = 4
)

func (o Options) checkNetwork() error {
	return errors.Join(
		fault.OneOf("--activation", o.Activation, "relu", "tanh", "silu"),
		fault.OneOf("--likelihood", o.Likelihood, "gaussian", "student-t"),
		fault.OneOf("--inputs", o.Inputs, inputsStandard, inputsShaped, inputsRamped, inputsCurved),
		fault.OneOf("--prior", o.Prior, priorLearned, priorNormal),
		fault.Unless(o.Prior != priorLearned || o.PriorSD == 0, "--prior-sd sets the scale that --prior learned would learn: give one"),
		fault.OneOf("--transform", o.Transform, "log", "log1p"),
		fault.InRange("--noise", o.Noise, math.MaxFloat64),
		fault.InRange("--prior-sd", o.PriorSD, math.MaxFloat64),
		fault.Unless(cmp.Or(o.Inputs, inputsStandard) == inputsStandard || valueOr(o.Standardize, true),
			"--inputs %s scales the features, so it cannot go with --standardize=false", o.Inputs),
	)
}

func (o *Options) defaultNetwork(rows RowCounts) {
	o.Prior = o.prior()
	if o.paper() {
		if o.Hidden == nil {
			o.Hidden = []int{16, 16}
		}
		o.Activation = cmp.Or(o.Activation, string(mlp.ReLU))
	}
	if o.Hidden == nil && !o.learned() {
		o.Hidden = normalPriorHidden(rows.Train)
	}
	if o.Portfolio == nil {
		o.Portfolio = Portfolio()
	}
	if o.Runs != nil || !o.learned() {
		o.Portfolio = o.Portfolio[:1]
	}
	o.Inputs = cmp.Or(o.Inputs, o.usualInputs())
	o.Activation = cmp.Or(o.Activation, string(mlp.SiLU))
	o.Likelihood = cmp.Or(o.Likelihood, string(mlp.Gaussian))
	o.PriorSD = cmp.Or(o.PriorSD, 1)
}

// prior is the paper's wherever another option speaks of that one, or asks for a model that can be checked by hand.
func (o Options) prior() string {
	if o.Prior == "" && (o.paper() || o.linear() || o.PriorSD > 0) {
		return priorNormal
	}
	return cmp.Or(o.Prior, priorLearned)
}

func (o Options) learned() bool { return o.prior() == priorLearned }

func (o Options) linear() bool { return o.Hidden != nil && len(o.Hidden) == 0 }

// largeTable is the number of training rows from which a wider network pays.
const largeTable = 4000

func normalPriorHidden(rows int) []int {
	if rows < largeTable {
		return []int{16, 16, 16, 16}
	}
	return []int{24, 24, 24, 24}
}

// design is the one that filled options describe. Its scalings are learned from the training rows.
func (o Options) design(data *dataset.Dataset) (Design, error) {
	target, err := o.fitTarget(data)
	if err != nil {
		return Design{}, err
	}
	inputs := o.inputs(data, target)
	network := o.network(data, inputs.Width(), target)
	network.Curves, network.Levels = inputs.Lookups()
	network = o.configured(network, o.Portfolio[0], CountRows(data))
	return Design{network, inputs, target}, network.Validate()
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
