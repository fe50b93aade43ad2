package plan

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// NetworkOptions say what model to fit, and how the table is scaled for it.
type NetworkOptions struct {
	Hidden                   []int
	Activation, Likelihood   string
	Noise, PriorSD           float64
	Standardize              *bool
	Inputs, Transform, Prior string
	Increasing, Decreasing   []string
	// CurveRank stands in for the usual one, for the benchmark that ablates it.
	CurveRank *int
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
)

func (o Options) checkNetwork() error {
	return errors.Join(
		fault.OneOf("activation", o.Activation, "relu", "tanh", "silu", "cubic-silu"),
		o.checkLikelihood(),
		fault.OneOf("inputs", o.Inputs, inputsStandard, inputsShaped, inputsRamped, inputsCurved),
		fault.OneOf("prior", o.Prior, priorLearned, priorNormal),
		fault.Unless(o.Prior != priorLearned || o.PriorSD == 0, "{prior-sd} sets the scale that {prior} learned would learn: give one"),
		fault.OneOf("transform", o.Transform, "log", "log1p"),
		fault.InRange("noise", o.Noise, math.MaxFloat64),
		fault.InRange("prior-sd", o.PriorSD, math.MaxFloat64),
		fault.Unless(cmp.Or(o.Inputs, inputsStandard) == inputsStandard || valueOr(o.Standardize, true),
			"{inputs} %s scales the features, so it cannot go with {standardize}=false", o.Inputs),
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
	o.Inputs = cmp.Or(o.Inputs, o.usualInputs())
	if o.learned() {
		o.Activation = cmp.Or(o.Activation, string(mlp.CubicSiLU))
	}
	o.Activation = cmp.Or(o.Activation, string(mlp.SiLU))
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

// UsualNetwork is that of a default run for a Gaussian target and some numbers, each of which has an effect.
func UsualNetwork(rows, numbers int) mlp.Spec {
	o, curves := Options{}.withDefaults(RowCounts{Train: rows}), min(numbers, scaling.MostCurves)
	network := mlp.Spec{Inputs: numbers + curves, PriorSD: o.PriorSD, Activation: mlp.Activation(o.Activation), Likelihood: mlp.Gaussian}
	network.Curves = slices.Repeat([]int{scaling.CurveSegments + 1}, curves)
	return o.completed(network, RowCounts{Train: rows})
}

// largeTable is the number of training rows from which a wider network pays.
const largeTable = 4000

func normalPriorHidden(rows int) []int {
	if rows < largeTable {
		return []int{16, 16, 16, 16}
	}
	return []int{24, 24, 24, 24}
}

// design is the one that filled options describe. Its scalings are learned from the training rows.
func (o Options) design(data *dataset.Dataset, family likelihood.Choice) (Design, error) {
	shared, clocks := effectsFor(data), clocksOf(data)
	inputs := o.withModestLevels(o.inputs(data, family.Target, clocks), data.Schema, family)
	inputs, err := o.withConstraints(o.withTreatment(restrained(inputs, data.Schema, clocks), data), data)
	if err != nil {
		return Design{}, err
	}
	inputs = withKeys(inputs, data.Schema, shared)
	network := mlp.Spec{
		Inputs: inputs.Width(), Hidden: o.Hidden, PriorSD: o.PriorSD, Activation: mlp.Activation(o.Activation),
		Likelihood: family.Name, Settings: family.Settings, Effects: shared, Rises: inputs.Rises(),
	}
	network.Curves, network.Levels = inputs.Lookups()
	network = o.completed(network, CountRows(data))
	return Design{network, inputs, family.Target}, network.Validate()
}
