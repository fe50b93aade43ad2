package problem

import (
	"math"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/model/linear"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// fitSimpleLifetimes fits log-normal models that allow for censoring. They give no mean, since no time that was cut short can judge one.
func fitSimpleLifetimes(rows mlp.Rows, network mlp.Spec, target predictive.Target) (fitted, constant simpleModel, err error) {
	weight, scaled := pick.Convert[float32](rows.Weight), make([]float32, rows.Len())
	for row := range scaled {
		scaled[row] = float32(network.LinkTime(rows.At(row)))
	}
	fitted = simpleModel{mixture: network.Simplest(target), mean: new(math.NaN()), logJacobian: network.Family().LogJacobian}
	constant = fitted
	if fitted.model, err = linear.FitCensored(rows.X, rows.Width(), scaled, weight, rows.Censored); err == nil {
		constant.model, err = linear.FitCensored(nil, 0, scaled, weight, rows.Censored)
	}
	return fitted, constant, err
}

// lifetimeLogDensities is logDensities for such a model.
func (m simpleModel) lifetimeLogDensities(rows mlp.Rows) (logs []float32) {
	summarizer := predictive.NewSummarizer(m.mixture, nil)
	var summary predictive.Summary
	m.each(rows, 0, func(row int, heads []float32) {
		summarizer.Summarize(heads, rows.At(row), &summary)
		logs = append(logs, float32(summary.LogDensity-m.logJacobian(rows.Y[row])))
	})
	return logs
}
