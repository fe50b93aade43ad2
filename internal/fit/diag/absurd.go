package diag

import (
	"fmt"
	"slices"

	"github.com/warmchain/warmchain/internal/base/plain"
)

// These checks need no outcomes: they look for predictions that no outcome could justify.

func (t Target) span() float64 { return t.Most - t.Least }

// spansOut is how far a value lies outside the target's range, in units of that range.
func (t Target) spansOut(value float64) float64 {
	return max(t.Least-value, value-t.Most, 0) / t.span()
}

func (r *review) checkExplosions() {
	target, actual := r.Target, slices.Concat(r.Holdout, r.Seen)
	if len(actual) == 0 {
		return
	}
	remedy := r.saferModel()
	if r.Setup.Transformed {
		remedy = freeDistribution
	}
	explodes := func(verdict Verdict, row string, mean float64) {
		r.find(verdict, remedy, "Single means explode: %s gets %s, where %s runs from %s to %s.",
			row, plain.Number(mean), target.Name, plain.Number(target.Least), plain.Number(target.Most))
	}
	wildShare := shareOf(actual, func(row Row) bool { return row.WildMean })
	switch worst, mixed := r.farthestMean(actual), r.farthestMean(r.Mixed); {
	case target.spansOut(worst) > explodedWarn:
		explodes(severity(target.spansOut(worst) > explodedFail), "one row", worst)
	case target.spansOut(mixed) > explodedFail:
		explodes(Warn, "a row made of two real ones", mixed)
	case wildShare > wildMeansWarn:
		r.find(Warn, remedy, "Undoing the transform makes the mean useless for %.0f%% of the rows: it lies far out in their own tails.", 100*wildShare)
	default:
		r.checkDoubt(remedy)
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
func (r *review) checkDoubt(remedy Remedy) {
	absurd := func(row Row) bool { return row.Epistemic > r.Target.span()/2 }
	for _, group := range []struct {
		name  string
		rows  []Row
		share float64
	}{{"rows", r.Holdout, doubtWarn}, {"rows made of two real ones", r.Mixed, mixedDoubtWarn}} {
		if share := shareOf(group.rows, absurd); share > group.share && share*float64(len(group.rows)) > fewestDoubted {
			largest := slices.Max(collect(group.rows, func(row Row) float64 { return row.Epistemic }))
			r.find(Warn, remedy, "The draws disagree wildly on %.0f%% of %d %s: sd_epistemic reaches %s, where the sd of %s is %s.",
				100*share, len(group.rows), group.name, plain.Number(largest), r.Target.Name, plain.Number(r.Target.SD))
			return
		}
	}
}

func (r *review) checkImpossibleValues() {
	target := r.Target
	if len(r.Seen) == 0 {
		return
	}
	r.checkLimit(func(row Row) float64 { return row.Under }, r.boundedDistribution(true), fmt.Sprintf("below %g", target.Floor), "5%")
	r.checkLimit(func(row Row) float64 { return row.Over }, r.boundedDistribution(false), fmt.Sprintf("above %g", target.Ceiling), "95%")
	if share := shareOf(r.Seen, func(row Row) bool { return row.Spike }); share > spikesWarn {
		r.find(Warn, r.betterDistribution(), "%s is rounded or heaped, and for %.0f%% of the rows the model puts a spike of density on "+
			"the recorded value. That inflates the LPPD, and makes it erratic.", target.Name, 100*share)
	}
}

// checkLimit takes each row's probability of an outcome beyond a limit that no row has passed.
func (r *review) checkLimit(beyond func(Row) float64, remedy Remedy, side, quantile string) {
	// A sample may only happen to keep to a limit, but not if the model expects many of its rows to pass it.
	if expected := meanOver(r.Seen, beyond) * weightsOf(r.Seen).effective(); !(expected > surelyBeyondRows) {
		return
	}
	const text = "The intervals cover impossible values: %s is never %s, but %.0f%% of the rows have a %s quantile that is."
	switch share := shareOf(r.Seen, func(row Row) bool { return beyond(row) > impossibleLevel }); {
	case share > impossibleWarn:
		r.find(Warn, remedy, text, r.Target.Name, side, 100*share, quantile)
	case share > impossibleNote:
		r.note(text, r.Target.Name, side, 100*share, quantile)
	}
}
