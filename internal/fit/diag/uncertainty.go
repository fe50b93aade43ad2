package diag

import "math"

// These checks ask whether the stated uncertainty is borne out.

// checkIntervals reports the first band that is missed, and then a wrong shape, which central intervals can hide.
func (r *review) checkIntervals() {
	c := r.report.Calibration
	if len(c.Coverage) == 0 {
		return
	}
	text := "The intervals are too %s: the %.0f%% interval" + r.splitCounts() + " holds %.1f%% of %d rows."
	remedy := r.unlessShifted(r.betterDistribution())
	exact := below(r.report.Predictions.Model.RMSE, leastRMSE*r.Target.SD)
	for _, band := range coverageBands {
		observed := c.observed(band.level)
		rows := r.independentRows(r.covered(band.level))
		if surelyBelow(observed, band.low, rows) {
			r.find(severity(surelyBelow(c.observed(0.9), coverage90Fail, rows)), remedy, text, "narrow", 100*band.level, 100*observed, c.Rows)
			break
		}
		// Rows that the chains saw are expected to be covered too well.
		if r.HeldOut && surelyBelow(1-observed, 1-band.high, rows) {
			if exact {
				r.note(text+" The predictions are nearly exact, so that hardly matters.", "wide", 100*band.level, 100*observed, c.Rows)
			} else {
				r.find(Warn, remedy, text, "wide", 100*band.level, 100*observed, c.Rows)
			}
			break
		}
	}
	if r.HeldOut && !exact && above(c.PITDistance, pitWarn+pitChance/math.Sqrt(float64(r.independentRows(r.PIT)))) {
		r.find(Warn, remedy, "The predicted distributions have the wrong shape: on %d rows, the share of outcomes below "+
			"a quantile differs from its level by up to %.0f points.", c.Rows, 100**c.PITDistance)
	}
}

func (r *review) checkConfidence() {
	c := r.report.Calibration
	if !r.HeldOut || c.ECE == nil {
		return
	}
	misses := make([]float64, len(r.Correct))
	for row, correct := range r.Correct {
		misses[row] = r.Confidence[row] - indicator(correct)
	}
	if excess := *c.ECE - c.chanceECE()*widening(r.Holdout, misses); excess > eceWarn {
		r.find(severity(excess > eceFail), r.unlessShifted(r.saferModel()),
			"The class probabilities are miscalibrated: confidence and accuracy differ by %.1f points on %d rows.", 100**c.ECE, c.Rows)
	}
}

// unlessShifted keeps a model from being blamed for rows that differ from those that it saw.
func (r *review) unlessShifted(remedy Remedy) Remedy {
	if r.shifted {
		return trainOnSuchRows
	}
	return remedy
}
