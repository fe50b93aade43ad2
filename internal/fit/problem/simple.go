package problem

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/linear"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// NewBaseline fits the baselines to the rows that the tested draws will see and, for the validation
// rows of the holdout, to the training rows alone, as the draws that predict those are.
func NewBaseline(rows *Split, planned plan.Plan) (Baseline, error) {
	network, target, withValidation := planned.Design.Network, planned.Design.Target, planned.Settings.SampleOnValidation
	var baseline Baseline
	fitted, constant, err := fitSimpleModels(rows.Sampled(withValidation), network, target)
	if err != nil {
		return baseline, err
	}
	baseline.LinearLPPD = fitted.logDensities(rows.Check())
	if network.Noise == 0 || len(network.Hidden) > 0 { // otherwise the posterior has one mode, however badly it predicts
		baseline.ConstantLPPD = constant.logDensities(rows.Check())
	}
	if test := rows.Test(); test.Len() > 0 {
		seen := rows.Sampled(true)
		fitted.mixture.FirstIsRarer = network.Classes == 2 && stat.Mean(seen.Y, seen.Weight) > 0.5
		constant.mixture = fitted.mixture
		kinds := kindsOf(planned)
		linears, constants := fitted.scores(test, kinds), constant.scores(test, kinds)
		baseline.Tested = map[likelihood.Name]Tested{}
		for name := range kinds {
			baseline.Tested[name] = Tested{linears[name], constants[name]}
		}
	}

	baseline.Cells = network.Cells(rows.Sampled(true).Outcomes)
	forecast := func(part mlp.Rows) {
		fitted.forecast(part, baseline.Cells, &baseline.LinearHoldout)
		constant.forecast(part, baseline.Cells, &baseline.ConstantHoldout)
	}
	test, check := rows.Holdout()
	forecast(test)
	if check.Len() > 0 && withValidation && rows.Counts.Validation > 0 {
		if fitted, constant, err = fitSimpleModels(rows.Training(), network, target); err != nil {
			return baseline, err
		}
	}
	forecast(check)
	return baseline, nil
}

// kindsOf lists how each likelihood that may win the search predicts.
func kindsOf(planned plan.Plan) map[likelihood.Name]predictive.Kind {
	networks := []mlp.Spec{planned.Design.Network}
	for _, variant := range planned.Settings.Variants {
		networks = append(networks, variant.Network)
	}
	kinds := map[likelihood.Name]predictive.Kind{}
	for _, network := range networks {
		kinds[network.Likelihood] = likelihood.New(network.Likelihood, network.OrTarget(planned.Design.Target)).Predictive(nil).Kind
	}
	return kinds
}

// simpleModel is a linear model, or a constant one.
type simpleModel struct {
	model   *linear.Model
	mixture predictive.Mixture
	// noise is the network's fixed noise, or 0.
	noise float32
	// mean is a constant model's, in the target's units: undoing a transform would bias it.
	mean *float64
	// logJacobian is the family's, and is set only for lifetimes.
	logJacobian func(y float64) float64
}

func fitSimpleModels(rows mlp.Rows, network mlp.Spec, target predictive.Target) (fitted, constant simpleModel, err error) {
	if network.FollowUp.Lifetimes() {
		return fitSimpleLifetimes(rows, network, target)
	}
	weight, scaled := pick.Convert[float32](rows.Weight), make([]float32, rows.Len())
	for row, y := range rows.Y {
		scaled[row] = float32(target.Standardize(y))
	}
	fitted.mixture = network.Simplest(target)
	fitted.noise = float32(network.Noise)
	constant = fitted
	constant.mean = new(stat.Mean(rows.Y, rows.Weight))
	if fitted.model, err = linear.Fit(rows.X, rows.Width(), scaled, weight, network.Classes); err == nil {
		constant.model, err = linear.Fit(nil, 0, scaled, weight, network.Classes)
	}
	return fitted, constant, err
}

// each visits the heads of each row. A noise above 0 replaces the model's own.
func (m simpleModel) each(rows mlp.Rows, noise float32, visit func(row int, heads []float32)) {
	heads := make([]float32, max(m.mixture.Outputs(), 2))
	for row := range rows.Len() {
		if m.model.Heads(rows.Row(row), heads); noise > 0 {
			heads[1] = noise
		}
		visit(row, heads)
	}
}

// logDensities are on the network's scale, and have its fixed noise: a chain is not to blame for the noise that it was given.
func (m simpleModel) logDensities(rows mlp.Rows) (logs []float32) {
	if m.mixture.FollowUp.Lifetimes() {
		return m.lifetimeLogDensities(rows)
	}
	standard := m.mixture
	standard.Target = predictive.Target{Scale: 1, SD: 1}
	summarizer := predictive.NewSummarizer(standard, nil)
	var summary predictive.Summary
	m.each(rows, m.noise, func(row int, heads []float32) {
		summarizer.Summarize(heads, outcome.Of(float64(float32(m.mixture.Target.Standardize(rows.Y[row])))), &summary)
		logs = append(logs, float32(summary.LogDensity))
	})
	return logs
}

// scores are on the cells of each of some likelihoods.
func (m simpleModel) scores(rows mlp.Rows, kinds map[likelihood.Name]predictive.Kind) map[likelihood.Name]predictive.Scores {
	scorer, scores := predictive.NewScorer(m.mixture), map[likelihood.Name]predictive.Scores{}
	names, tallies := slices.Collect(maps.Keys(kinds)), make([]predictive.Tally, len(kinds))
	var scored predictive.Scored
	m.each(rows, 0, func(row int, heads []float32) {
		if o := rows.At(row); o.Weight > 0 {
			scorer.Score(heads, o, &scored)
			for i, name := range names {
				tallies[i].Add(&m.mixture, scorer.OnCellsOf(kinds[name], scored), o.Weight)
			}
		}
	})
	for i, name := range names {
		scores[name] = tallies[i].Scores(m.mixture)
	}
	return scores
}

// forecast appends the rows' forecasts. They too have the fixed noise, which the calibration judges.
func (m simpleModel) forecast(rows mlp.Rows, cells likelihood.Cells, to *Forecasts) {
	summarizer := predictive.NewSummarizer(m.mixture, nil)
	var summary predictive.Summary
	m.each(rows, m.noise, func(row int, heads []float32) {
		summarizer.Summarize(heads, rows.At(row), &summary)
		mean, score := summary.Mean, cells.LogScore(summarizer, rows.Y[row])
		if rows.At(row).Censored > 0 {
			score = summary.LogDensity
		}
		if m.mean != nil {
			mean = *m.mean
		}
		to.Mean, to.Score = append(to.Mean, mean), append(to.Score, score)
	})
}
