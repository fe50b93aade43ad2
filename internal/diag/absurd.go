package diag

import "slices"

// These checks need no outcomes: they look for predictions that no outcome could justify.

func (t Target) span() float64 { return t.Most - t.Least }

// spansOut is how far a value lies outside the target's range, in units of that range.
func (t Target) spansOut(value float64) float64 {
	return max(t.Least-value, value-t.Most, 0) / t.span()
}

func (r *review) checkExplosions() {
	target, actual := r.Target, slices.Concat(r.Exam, r.Seen)
	if len(actual) == 0 || len(target.Classes) > 0 {
		return
	}
	advice := adviseSimpler
	if target.Transformed {
		advice = adviseNoTransform
	}
	const text = "Single means explode: %s gets %.3g, where %s runs from %.4g to %.4g."
	wildShare := shareOf(actual, func(row Row) bool { return row.WildMean })
	switch worst, mixed := r.farthestMean(actual), r.farthestMean(r.Mixed); {
	case target.spansOut(worst) > explodedWarn:
		r.find(severity(target.spansOut(worst) > explodedFail), advice, text, "one row", worst, target.Name, target.Least, target.Most)
	case target.spansOut(mixed) > explodedFail:
		r.find(Warn, advice, text, "a row made of two real ones", mixed, target.Name, target.Least, target.Most)
	case wildShare > wildMeansWarn:
		r.find(Warn, advice, "Undoing the transform makes the mean useless for %.0f%% of the rows: it lies far out in their own tails.", 100*wildShare)
	default:
		r.checkDoubt(advice)
	}
}

func (r *review) farthestMean(rows []Row) float64 {
	farthest := r.Target.Least
	for _, row := range rows {
		if r.Target.spansOut(row.Model.Mean) > r.Target.spansOut(farthest) {
			farthest = row.Model.Mean
		}
	}
	return farthest
}

// checkDoubt looks for draws whose means spread more widely than means within the target's range could.
// That is the right answer for a strange row, so it must happen to many.
func (r *review) checkDoubt(advice string) {
	absurd := func(row Row) bool { return row.Epistemic > r.Target.span()/2 }
	for _, group := range []struct {
		name  string
		rows  []Row
		share float64
	}{{"rows", r.Exam, doubtWarn}, {"rows made of two real ones", r.Mixed, mixedDoubtWarn}} {
		if share := shareOf(group.rows, absurd); share > group.share && share*float64(len(group.rows)) > fewestDoubted {
			largest := slices.Max(collect(group.rows, func(row Row) float64 { return row.Epistemic }))
			r.find(Warn, advice, "The draws disagree wildly on %.0f%% of %d %s: sd_epistemic reaches %.3g, where the sd of %s is %.3g.",
				100*share, len(group.rows), group.name, largest, r.Target.Name, r.Target.SD)
			return
		}
	}
}

func (r *review) checkImpossibleValues() {
	rows, target := r.Seen, r.Target
	if len(rows) == 0 || len(target.Classes) > 0 {
		return
	}
	// A sample may only happen to be positive, but not if the model expects many of its rows to be negative.
	expected := meanOver(rows, func(row Row) float64 { return row.Negative }) * weightsOf(rows).effective()
	share := shareOf(rows, func(row Row) bool { return row.Negative > negativeLevel })
	const text = "The intervals cover impossible values: %s is never negative, but %.0f%% of the rows have a 5%% quantile below zero."
	switch {
	case target.Least < 0 || !(expected > surelyNegativeRows):
	case share > negativeWarn:
		r.find(Warn, adviseRange, text, target.Name, 100*share)
	case share > negativeNote:
		r.note(text, target.Name, 100*share)
	}
	if share := shareOf(rows, func(row Row) bool { return row.Spike }); share > spikesWarn {
		r.find(Warn, adviseRecording, "%s is rounded or heaped, and for %.0f%% of the rows the model puts a spike of density on "+
			"the recorded value. That inflates the LPPD, and makes it erratic.", target.Name, 100*share)
	}
}
