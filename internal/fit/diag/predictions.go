package diag

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/plain"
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
	rows, sd := in.Holdout, in.Target.SD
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
	// Only the test rows meet the final draws, so a fault of those must not be diluted by the other rows.
	for _, rows := range [][]Row{r.Holdout, testRows(r.Holdout)} {
		if len(rows) >= fewestCompared && (r.losesTo("constant", byConstant, rows, rmseFail) || r.losesTo("linear", byLinear, rows, math.Inf(1))) {
			return
		}
	}
	if r.losesOnFewRows() {
		return
	}
	// Without test rows or the baseline's forecasts, the final draws can still lose on the validation rows.
	if p := r.report.Predictions; p.TestRows == 0 || p.Linear.LogScore == nil {
		linear := widen(r.LinearLPPD)
		if gap, standardError := r.Weight.shortfall(r.rowLPPD, linear); gap > max(baselineErrors*standardError, baselineGap) {
			r.find(Warn, r.afterLosing(false), "A linear model predicts better: its LPPD is %.3f against %.3f.", r.Weight.mean(linear), r.Weight.mean(r.rowLPPD))
		}
	}
}

func (r *review) losesTo(name string, baseline forecaster, rows []Row, failRatio float64) bool {
	sd, w := r.Target.SD, weightsOf(rows)
	owns, others := forecaster(byModel).scores(rows), baseline.scores(rows)
	gap, standardError := w.shortfall(owns, others)
	scoreNoise := studentised(baselineErrors, w) * standardError * widening(rows, floats.SubTo(make([]float64, len(rows)), others, owns))

	own, other := forecaster(byModel).rmse(rows, sd), baseline.rmse(rows, sd)
	switch {
	case own > rmseWarn*other && own > leastRMSE && square(own)-square(other) > baselineErrors*r.noiseOfSquares(baseline, rows, own <= rmseFail*other):
		r.find(severity(own > failRatio*other), r.afterLosing(-gap > scoreNoise),
			"A %s model predicts better: its RMSE on %d rows is %s against %s.", name, len(rows), plain.Number(sd*other), plain.Number(sd*own))
	case gap > max(scoreNoise, baselineGap):
		r.find(Warn, r.afterLosing(own < rmseWarn*other),
			"A %s model predicts better: its log score on %d rows is %.3f against %.3f.", name, len(rows), w.mean(others), w.mean(owns))
	default:
		return false
	}
	return true
}

// losesOnFewRows finds a loss that lies in so few rows that it swells its own standard error. By Markov's inequality
// a true model trails any other by a total of t with probability under e^−t, whatever the tails.
func (r *review) losesOnFewRows() bool {
	rows := r.Holdout
	// A row that surprises the linear model as much is an outlier, and no fault.
	blamed := func(row Row) float64 { return row.BelowFloor * indicator(row.Linear.Score > row.Model.Score) }
	own := meanOver(rows, func(row Row) float64 { return row.Model.Score - blamed(row) })
	other := weightsOf(rows).mean(forecaster(byLinear).scores(rows))
	lost := floats.Count(func(loss float64) bool { return loss > 0 }, collect(rows, blamed))
	if gap := other - own; lost == 0 || !(gap > ruinousGap && gap*weightsOf(rows).effective() > ruinousTotal) {
		return false
	}
	remedy := r.betterDistribution()
	if other := r.Setup.advice().HeavierTails; r.Setup.Chosen && other.Name != "" {
		remedy = useLikelihood(other)
	}
	r.find(Warn, remedy, "The model gives almost no chance to what happened in %d of %d rows, which brings its log score to %s against a linear model's %s.",
		lost, len(rows), plain.Number(own), plain.Number(other))
	return true
}

// noiseOfSquares is the standard error of the gap between the mean squared errors, in the target's variances.
// Two squared errors differ by 2·(the gap between the means)·(noise). The noise is taken from the baseline's errors:
// the spread of the differences themselves grows with one wild mean, which would then never count.
// A trusted model's own noise counts too, since a few rows of a long-tailed target often lack the huge values that it rightly expects.
func (r *review) noiseOfSquares(baseline forecaster, rows []Row, trusted bool) float64 {
	sd := r.Target.SD
	typical := baseline.rmse(rows, sd)
	gaps := collect(rows, func(row Row) float64 {
		return square((row.Y-row.Model.Mean)/sd) - square((row.Y-baseline(row).Mean)/sd)
	})
	return widening(rows, gaps) * noiseOver(rows, func(row Row) float64 {
		noise := max(math.Abs(row.Y-baseline(row).Mean)/sd, typical)
		if trusted {
			noise = max(noise, min(row.Aleatoric, r.Target.span())/sd)
		}
		return square(2 * noise * (row.Model.Mean - baseline(row).Mean) / sd)
	})
}

// afterLosing blames a distribution that was imposed, if only the means or only the log score fell short.
func (r *review) afterLosing(onOneScore bool) Remedy {
	if !r.Setup.advice().Only && !r.Setup.Chosen && (onOneScore || r.Setup.Transformed) {
		return freeDistribution
	}
	return r.unlessShifted(r.saferModel())
}
