package plan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const likelihoodAuto = "auto"

// Likelihoods lists the values of Options.Likelihood.
func Likelihoods() []string { return append([]string{likelihoodAuto}, likelihood.Names()...) }

func (o Options) auto() bool { return cmp.Or(o.Likelihood, likelihoodAuto) == likelihoodAuto }

func (o Options) namedOrGaussian() likelihood.Name {
	if o.auto() {
		return likelihood.Gaussian
	}
	return likelihood.Name(o.Likelihood)
}

func (o Options) request() likelihood.Request {
	return likelihood.Request{Transform: o.Transform, Noise: o.Noise, Unscaled: !valueOr(o.Standardize, true), Plain: o.paper(), Linear: o.linear(),
		Lifetimes: o.Columns.Event != ""}
}

func (o Options) checkLikelihood() error {
	exposed := o.Columns.Exposure != ""
	if o.Columns.Event != "" && (exposed || o.Noise != 0 || o.Transform != "" || o.BestEpoch == byRMSE) {
		return fault.Input("{event} is for lifetimes, which take no {exposure}, {noise}, {transform} or {best-epoch} rmse: drop one or the other")
	}
	if o.auto() {
		return fault.Unless(!exposed || o.Noise == 0 && o.Transform == "", "{exposure} is for counts and amounts, which take no {noise} or {transform}: drop one or the other")
	}
	return cmp.Or(fault.OneOf("likelihood", o.Likelihood, Likelihoods()...), likelihood.CheckRequest(likelihood.Name(o.Likelihood), o.request(), exposed))
}

// targets are the outcomes of the training rows, and then of the held-out rows that the model may learn from.
func targets(data *dataset.Dataset) likelihood.Targets {
	parts := []outcome.Outcomes{data.Train.Outcomes, data.Validation.Outcomes}
	if data.LearnsTest {
		parts = append(parts, data.Test.Outcomes)
	}
	return likelihood.Targets{Outcomes: outcome.Concat(parts...), Training: data.Train.Len(), Classes: len(data.Schema.Classes)}
}

// families configures the likelihood that was named, or those that are worth trying, the most plausible first.
// A study repeats the paper's experiment, which is Gaussian.
func (o Options) families(data *dataset.Dataset) ([]likelihood.Choice, error) {
	if err := o.checkTargets(data); err != nil {
		return nil, err
	}
	data = surveyed(data)
	if o.auto() && (o.Runs == nil || data.Schema.HasExposure() || data.Schema.Event() != "") {
		choices, err := likelihood.Candidates(targets(data), o.request())
		if o.Runs != nil && err == nil {
			choices = choices[:1]
		}
		return choices, o.locate(data, err)
	}
	choice, err := likelihood.Configure(o.namedOrGaussian(), targets(data), o.request())
	return []likelihood.Choice{choice}, o.locate(data, err)
}

// WhyLikelihood says how the likelihood that a run ended with was chosen. It is empty if the options left no choice.
func (s Settings) WhyLikelihood(chosen likelihood.Name) string {
	if s.Reasons == nil {
		return ""
	}
	var others []string
	index := 0
	for _, i := range s.tried()[:min(len(s.tried()), s.Counts.Trials)] {
		if variant := s.Variant(i); variant.Network.Likelihood == chosen {
			index = variant.Likelihood
		} else if variant.Configuration == 0 {
			others = append(others, string(variant.Network.Likelihood))
		}
	}
	switch {
	case others == nil:
		return s.Reasons[index] + "; no other was tried"
	case index == 0:
		return s.Reasons[index] + "; in the search, no other did clearly better (" + strings.Join(others, ", ") + ")"
	}
	return s.Reasons[index] + "; in the search, it did better than the first choice (also tried: " + strings.Join(others, ", ") + ")"
}

// locate adds the line to an error about one of the targets.
func (o Options) locate(data *dataset.Dataset, err error) error {
	if at, ok := errors.AsType[*likelihood.RowError](err); ok {
		return atLine(o.Data, slices.Concat(data.Train.Lines, data.Validation.Lines, data.Test.Lines)[at.Row], data, err)
	}
	return err
}

func atLine(source string, line int32, data *dataset.Dataset, err error) error {
	return fault.Input("%s, line %d, column %q: %w", source, line, data.Schema.Target, err)
}

// checkTargets refuses the options of a regression for classes, and a target that the transform cannot take.
func (o Options) checkTargets(data *dataset.Dataset) error {
	if data.Schema.Task == dataset.Classification {
		return fault.Unless(
			o.namedOrGaussian() == likelihood.Gaussian && o.Noise == 0 && o.Transform == "" && o.BestEpoch != byRMSE && !data.Schema.HasExposure(),
			"%s holds classes, and {likelihood}, {exposure}, {noise}, {transform} and {best-epoch} rmse are for regression: drop them, or use {task regression}", o.Columns.Target)
	}
	domain := predictive.Target{Transform: o.Transform, Scale: 1, SD: 1}
	for _, part := range []*dataset.Part{data.Train, data.Validation, data.Test} {
		source := o.Data
		if part == data.Test {
			source = cmp.Or(o.Test, source)
		}
		for row, y := range part.Y {
			if y < 0 && part.Censored != nil {
				return atLine(source, part.Lines[row], data, fault.Input("the target is %v, but with {event} it is a time, which cannot be negative", y))
			}
			if err := domain.Check(y); err != nil {
				return atLine(source, part.Lines[row], data, err)
			}
		}
	}
	return nil
}
