package diag

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

func weightsOf(rows []Row) weights { return collect(rows, func(r Row) float64 { return r.Weight }) }

func meanOver(rows []Row, of func(Row) float64) float64 {
	return weightsOf(rows).mean(collect(rows, of))
}

func shareOf(rows []Row, holds func(Row) bool) float64 {
	return meanOver(rows, func(r Row) float64 { return indicator(holds(r)) })
}

// noiseOver is the standard error of a mean over independent rows, each of which has the given variance.
func noiseOver(rows []Row, variance func(Row) float64) float64 {
	return math.Sqrt(floats.Sum(collect(rows, func(r Row) float64 { return square(r.Weight) * variance(r) }))) / floats.Sum(weightsOf(rows))
}

// A forecaster picks one of a row's forecasts.
type forecaster func(Row) Forecast

func byModel(r Row) Forecast    { return r.Model }
func byLinear(r Row) Forecast   { return r.Linear }
func byConstant(r Row) Forecast { return r.Constant }

func (f forecaster) scores(rows []Row) []float64 {
	return collect(rows, func(r Row) float64 { return f(r).Score })
}

// rmse works in units of scale, so that the squares of huge or tiny targets stay finite.
func (f forecaster) rmse(rows []Row, scale float64) float64 {
	return math.Sqrt(meanOver(rows, func(r Row) float64 { return square((r.Y - f(r).Mean) / scale) }))
}

func testRows(rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !r.Test })
}

func describePredictions(in Input) Predictions {
	rows, sd := in.Exam, in.Target.SD
	if len(rows) == 0 {
		return Predictions{}
	}
	skill := func(f forecaster) Skill {
		return Skill{RMSE: defined(sd * f.rmse(rows, sd)), LogScore: defined(weightsOf(rows).mean(f.scores(rows)))}
	}
	return Predictions{
		Rows: len(rows), TestRows: len(testRows(rows)), Model: skill(byModel), Linear: skill(byLinear), Constant: skill(byConstant),
		Bias: defined(meanOver(rows, func(r Row) float64 { return r.Model.Mean - r.Y })),
	}
}

// checkBaselines reports the simplest model that predicts clearly better.
func (r *review) checkBaselines() {
	if r.report.Predictions.Linear.LogScore == nil { // a run from before the baselines' forecasts were saved has only their densities
		linear := widen(r.LinearLPPD)
		if gap, standardError := r.Weight.shortfall(r.rowLPPD, linear); gap > max(baselineErrors*standardError, baselineGap) {
			r.find(Warn, adviseSimpler, "A linear model predicts better: its LPPD is %.3f against %.3f.", r.Weight.mean(linear), r.Weight.mean(r.rowLPPD))
		}
		return
	}
	// Only the test rows meet the final draws, so a fault of those must not be diluted by the other rows.
	for _, rows := range [][]Row{r.Exam, testRows(r.Exam)} {
		if len(rows) >= fewestCompared && (r.losesTo("constant", byConstant, rows, rmseFail) || r.losesTo("linear", byLinear, rows, math.Inf(1))) {
			return
		}
	}
}

func (r *review) losesTo(name string, baseline forecaster, rows []Row, failRatio float64) bool {
	sd, w := r.Target.SD, weightsOf(rows)
	own, other := forecaster(byModel).rmse(rows, sd), baseline.rmse(rows, sd)
	// Two squared errors differ by 2·(the gap between the means)·(noise). The noise is taken from the baseline's errors:
	// the spread of the differences themselves grows with one wild mean, which would then never count.
	noise := noiseOver(rows, func(row Row) float64 {
		return 4 * square((row.Model.Mean-baseline(row).Mean)/sd) * max(square((row.Y-baseline(row).Mean)/sd), square(other))
	})
	if own > rmseWarn*other && own > leastRMSE && square(own)-square(other) > baselineErrors*noise {
		r.find(severity(own > failRatio*other), adviseSimpler, "A %s model predicts better: its RMSE on %d rows is %.3g against %.3g.", name, len(rows), sd*other, sd*own)
		return true
	}
	owns, others := forecaster(byModel).scores(rows), baseline.scores(rows)
	if gap, standardError := w.shortfall(owns, others); gap > max(studentised(baselineErrors, w)*standardError, baselineGap) {
		r.find(Warn, adviseSimpler, "A %s model predicts better: its log score on %d rows is %.3f against %.3f.", name, len(rows), w.mean(others), w.mean(owns))
		return true
	}
	return false
}

// checkBias also asks the rows that the chains saw: they are many, and a mean that misses even those is wrong.
func (r *review) checkBias() {
	for _, rows := range [][]Row{r.Exam, r.Seen} {
		if len(rows) >= fewestCompared && (r.meanIsBiased(rows) || r.classIsBiased(rows)) {
			return
		}
	}
}

func (r *review) meanIsBiased(rows []Row) bool {
	sd, w := r.Target.SD, weightsOf(rows)
	misses := collect(rows, func(row Row) float64 { return (row.Model.Mean - row.Y) / sd })
	bias, observed := w.mean(misses), meanOver(rows, func(row Row) float64 { return row.Y })
	standardError := w.errorOfMean(misses)
	if bias > 0 { // a sample that lacks its few huge values has too low a mean, and too small a spread to show it
		standardError = max(standardError, noiseOver(rows, func(row Row) float64 { return square(min(row.SD, r.Target.span()) / sd) }))
	}
	matters := biasSDs
	if r.Target.Least >= 0 {
		matters = min(matters, biasShare*observed/sd)
	}
	if !(math.Abs(bias) > max(studentised(biasErrors, w)*standardError, matters)) {
		return false
	}
	r.find(Warn, adviseFamily, "The mean is biased: over %d rows the predictions average %.4g, and %s averages %.4g.", len(rows), observed+sd*bias, r.Target.Name, observed)
	return true
}

func (r *review) classIsBiased(rows []Row) bool {
	for class, name := range r.Target.Classes {
		predicted := meanOver(rows, func(row Row) float64 { return row.Probabilities[class] })
		observed := shareOf(rows, func(row Row) bool { return int(row.Y) == class })
		// The larger share sets the noise, so that a few rows of a rare class prove nothing.
		noise := noiseOver(rows, func(Row) float64 { return max(predicted*(1-predicted), observed*(1-observed)) })
		if math.Abs(predicted-observed) > max(classBiasErrors*noise, biasShare*min(observed, 1-observed), leastClassBias) {
			r.find(Warn, adviseConfidence, "The probabilities are biased: over %d rows %q is given %.1f%%, and happens in %.1f%%.", len(rows), name, 100*predicted, 100*observed)
			return true
		}
	}
	return false
}

// checkPIT finds a wrong shape, which central intervals can hide.
func (r *review) checkPIT() {
	c := r.report.Calibration
	if r.HeldOut && above(c.PITDistance, pitWarn+pitChance/math.Sqrt(float64(c.Rows))) {
		r.find(Warn, adviseFamily, "The predicted distributions have the wrong shape: on %d rows, the share of outcomes below "+
			"a quantile differs from its level by up to %.0f points.", c.Rows, 100**c.PITDistance)
	}
}
