package diag

import (
	"cmp"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	// A curve is wrong if it lies survivalWarn from Kaplan-Meier's, and the count of events is survivalErrors standard errors
	// from that expected. It fails the run if it surely lies survivalFail away.
	survivalWarn, survivalFail, survivalErrors = 0.05, 0.2, 3.5
	// Curves are compared while fewestAtRisk rows are left, and in thirds if there are fewestInThirds rows.
	fewestAtRisk, fewestInThirds = 5, 60
	// With under fewEvents held-out events, the verdict says how little they can show.
	fewEvents = 30
)

// Lifetime is what a Row has if its target is one.
type Lifetime struct {
	Censored float64
	// Mean is the restricted one. Hazard is the predicted cumulative hazard over the time for which the row was watched.
	Mean, Hazard float64
	// Above has the chance of outlasting each of Input.Times.
	Above []float64
}

// A SurvivalCurve compares the mean prediction for some held-out rows with their Kaplan-Meier estimate.
type SurvivalCurve struct {
	// Name is "all", or a third of the rows by their predicted lifetime: "shortest", "middle" or "longest".
	Name   string          `json:"name"`
	Rows   int             `json:"rows"`
	Events int             `json:"events"`
	Points []SurvivalPoint `json:"points"`
}

// SurvivalPoint has the chance of outlasting one Time. StandardError is that of Observed.
type SurvivalPoint struct {
	Time          float64 `json:"time"`
	Predicted     float64 `json:"predicted"`
	Observed      float64 `json:"observed"`
	StandardError float64 `json:"standard_error"`
}

// Gap is positive if the model expects the rows to last longer than they do.
func (p SurvivalPoint) Gap() float64 { return p.Predicted - p.Observed }

// Widest is the point with the largest gap. The curve must have some.
func (c SurvivalCurve) Widest() SurvivalPoint {
	return slices.MaxFunc(c.Points, func(a, b SurvivalPoint) int { return cmp.Compare(math.Abs(a.Gap()), math.Abs(b.Gap())) })
}

type namedRows struct {
	name string
	rows []Row
}

func allAndThirds(rows []Row) []namedRows {
	parts := []namedRows{{"all", rows}}
	if len(rows) < fewestInThirds {
		return parts
	}
	sorted := slices.SortedStableFunc(slices.Values(rows), func(a, b Row) int { return cmp.Compare(a.Lifetime.Mean, b.Lifetime.Mean) })
	for i, name := range []string{"shortest", "middle", "longest"} {
		parts = append(parts, namedRows{name, sorted[i*len(rows)/3 : (i+1)*len(rows)/3]})
	}
	return parts
}

func (in Input) survivalCurve(part namedRows) SurvivalCurve {
	curve := SurvivalCurve{Name: part.name, Rows: len(part.rows), Points: []SurvivalPoint{}}
	var lifetimes outcome.Outcomes
	for _, row := range part.rows {
		lifetimes.Append(outcome.Outcome{Y: row.Y, Weight: row.Weight, Censored: row.Lifetime.Censored})
		curve.Events += int(1 - row.Lifetime.Censored)
	}
	estimate := lifetimes.KaplanMeier()
	for i, time := range in.Times {
		step := estimate.At(time)
		// Few rows may be left because they have ended, and then the estimate is as good as ever.
		if len(part.rows) == 0 || step.Left < fewestAtRisk && step.Survival > survivalWarn {
			break
		}
		predicted := meanOver(part.rows, func(row Row) float64 { return row.Lifetime.Above[i] })
		curve.Points = append(curve.Points, SurvivalPoint{time, predicted, step.Survival, math.Sqrt(step.Variance)})
	}
	return curve
}

func describeSurvival(in Input) (curves []SurvivalCurve) {
	if in.Times == nil {
		return nil
	}
	for _, part := range allAndThirds(in.Holdout) {
		if curve := in.survivalCurve(part); len(curve.Points) > 0 {
			curves = append(curves, curve)
		}
	}
	return curves
}

// excessEvents is how many more events than expected came by one of the Times, in standard errors: the signed root of the Poisson deviance. Unlike
// Kaplan-Meier's estimate, it has no bias where the columns say how long a row is watched.
func (in Input) excessEvents(rows []Row, time int) float64 {
	counts := func(row Row) (seen, expected float64) {
		if l := row.Lifetime; row.Y <= in.Times[time] {
			return 1 - l.Censored, l.Hazard
		}
		return 0, min(-math.Log(row.Lifetime.Above[time]), row.Lifetime.Hazard)
	}
	residuals := collect(rows, func(row Row) float64 { seen, expected := counts(row); return seen - expected })
	seen := meanOver(rows, func(row Row) float64 { seen, _ := counts(row); return seen })
	expected := max(seen-weightsOf(rows).mean(residuals), 1e-12)
	deviance := 2 * weightsOf(rows).effective() * (seen*math.Log(max(seen, 1e-12)/expected) - (seen - expected))
	return math.Copysign(math.Sqrt(max(deviance, 0)), seen-expected) / widening(rows, residuals)
}

// wrongSurvival finds the widest gap that the counts of events confirm.
func (in Input) wrongSurvival(parts []namedRows) (curve SurvivalCurve, worst SurvivalPoint) {
	for _, part := range parts {
		if len(part.rows) < fewestCompared {
			continue
		}
		own := in.survivalCurve(part)
		for i, p := range own.Points {
			last := own.Points[len(own.Points)-1]
			matters := min(survivalWarn, (1-min(last.Predicted, last.Observed))/2) // where few rows end, half of them is a lot
			if math.Abs(p.Gap()) > max(matters, math.Abs(worst.Gap())) && in.excessEvents(part.rows, i)*math.Copysign(1, p.Gap()) > survivalErrors {
				curve, worst = own, p
			}
		}
	}
	return curve, worst
}

// checkSurvival also asks the rows that the chains saw, but only together: a model that shrinks rightly spreads them less than they spread.
func (r *review) checkSurvival() {
	parts := allAndThirds(r.Holdout)
	if !r.HeldOut {
		parts = parts[:1]
	}
	seen, ofSeen := r.wrongSurvival([]namedRows{{"all", r.Seen}})
	curve, p := r.wrongSurvival(parts)
	remedy := r.betterDistribution()
	switch {
	case curve.Rows == 0:
		curve, p = seen, ofSeen
	case curve.Name != "all":
		remedy = r.saferModel()
	case seen.Rows == 0 && len(r.Seen) > 0:
		r.shifted, remedy = true, trainOnSuchRows
	}
	if curve.Rows == 0 {
		return
	}
	which := plain.Count(curve.Rows, "row")
	if curve.Name != "all" {
		which = "the " + which + " with the " + curve.Name + " predictions"
	}
	r.find(severity(math.Abs(p.Gap())-survivalErrors*p.StandardError > survivalFail), remedy,
		"The chances of survival are off: of %s the model expects %s to outlast %s, and Kaplan-Meier gives %s.",
		which, plain.Percent(p.Predicted), plain.Number(p.Time), plain.Percent(p.Observed))
}

func (r *review) noteFollowUp() {
	if curves := r.report.Survival; r.HeldOut && len(curves) > 0 && curves[0].Events < fewEvents {
		r.note("The held-out rows have %s, which can show only a gross fault in the chances of survival.", plain.Count(curves[0].Events, "event"))
	}
	r.note("No row was watched for longer than %s. A mean counts time up to then; a median or a chance past it rests on the likelihood's shape alone.",
		plain.Number(r.Target.Longest))
}

// checkCensoring doubts a model that may have taken times that were cut short for whole ones. No held-out row can clear it: they are cut short too.
func (r *review) checkCensoring() {
	if column := r.Setup.PossibleEvent; column != "" {
		r.find(Warn, Remedy{
			Advice: "If it does, fit again with --event for it, as 1 where the event was seen and 0 where it was not. If not, pass over this finding.",
			Add:    []string{"--event", column},
		}, "%s looks like a time that was cut short in some rows, and column %s seems to say in which. The model takes every time for a whole one, and so predicts too short.",
			cell.Quote(r.Target.Name), cell.Quote(column))
	}
}
