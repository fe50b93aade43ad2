package likelihood

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// The families for lifetimes that may have been cut short. They differ in the law of the log of the time.
const (
	// LogNormal has a risk that rises and then falls.
	LogNormal Name = "log-normal"
	// Weibull has one that only rises, or only falls.
	Weibull Name = "weibull"
	// LogLogistic has one that does either, and long tails.
	LogLogistic Name = "log-logistic"
	// LifetimeMixture is a weighted sum of log-logistic distributions: for early failures, or rows that never end.
	LifetimeMixture Name = "lifetime-mixture"
)

const (
	fewestEvents = 3
	// With eventsForMixture events, a mixture takes the place of its single component among the candidates.
	eventsForMixture = 400
	// Times that take at most mostSteps steps of a grid have a probability for each, and not a density.
	mostSteps = 400
)

var (
	logLogistic = lifetimeFamily(LogLogistic, logisticLaw, 1, func(events int) int { return ifSo(events < eventsForMixture, 1) },
		"its risk can rise, fall, or rise and then fall")
	lifetimeMixture = lifetimeFamily(LifetimeMixture, logisticLaw, 2, func(events int) int { return ifSo(events >= eventsForMixture, 1) },
		"there are enough events to learn the shape of the risk")
	logNormal = lifetimeFamily(LogNormal, normalLaw, 1, func(int) int { return 2 }, "the risk may rise and then fall")
	weibull   = lifetimeFamily(Weibull, extremeLaw, 1, func(int) int { return 3 }, "the risk may only rise, or only fall")
)

func lifetimeFamily(name Name, noise law, components int, rank func(events int) int, why string) definition {
	advice := Advice{AnyShape: true}
	if components == 1 {
		advice = Advice{Wider: Alternative{LifetimeMixture, "it learns how the risk changes with time"}}
	}
	return definition{
		name: name, lifetimes: true, advice: advice,
		needs: "times of 0 or more", possible: func(y float64) bool { return y >= 0 },
		suits: func(s *survey) (int, string) {
			return ifSo(s.outcomes.Censored != nil, rank(eventTimes(s.outcomes).rows())), "the target is a lifetime, and " + why
		},
		configure: func(s *survey, settings *Settings) { s.setLifetimes(settings, noise) },
		check:     checkLifetimes,
		build:     func(s Settings) Family { return derive(s, lifetimeForm{s, noise, components}) },
	}
}

// A law is the standard distribution of the log of a lifetime.
type law struct {
	logDensity, logSurvival func(z expr) expr
	quantile                func(p float64) float64
	// Next to nothing lies below −reach, or above top. leftSlope is about that of the log density below there.
	reach, top, leftSlope float64
}

var (
	normalLaw = law{
		logDensity:  func(z expr) expr { return z.Square().Times(-0.5).Plus(-math.Log(2*math.Pi) / 2) },
		logSurvival: expr.LogNormalTail, quantile: distuv.UnitNormal.Quantile, reach: 5, top: 7, leftSlope: 6.6,
	}
	logisticLaw = law{
		logDensity:  func(z expr) expr { return z.Sub(logisticHazard(z).Times(2)) },
		logSurvival: func(z expr) expr { return logisticHazard(z).Neg() },
		quantile:    func(p float64) float64 { return math.Log(p / (1 - p)) }, reach: 12, top: 16, leftSlope: 1,
	}
	extremeLaw = law{
		logDensity:  func(z expr) expr { return z.Sub(extremeHazard(z)) },
		logSurvival: func(z expr) expr { return extremeHazard(z).Neg() },
		quantile:    func(p float64) float64 { return math.Log(-math.Log1p(-p)) }, reach: 12, top: 3, leftSlope: 1,
	}
)

// logisticHazard is the cumulative one, ln(1 + eᶻ).
func logisticHazard(z expr) expr {
	held := z.Clamp(-maxScale, 20)
	return held.Exp().Log1p().Add(z.Sub(held))
}

// extremeHazard is eᶻ. It goes on along its tangent once the chance of survival is under 1e-23, so that no row can overflow a gradient.
func extremeHazard(z expr) expr {
	held := z.Clamp(-maxScale, 4)
	return held.Exp().Mul(z.Sub(held).Plus(1))
}

func eventTimes(o outcome.Outcomes) tally {
	weights := make([]float64, o.Len())
	for row := range weights {
		weights[row] = o.At(row).Weight * (1 - o.At(row).Censored)
	}
	return newTally(o.Y, weights)
}

func (d definition) checkEvents(t Targets) error {
	if !d.lifetimes {
		return nil
	}
	events := eventTimes(t.Slice(0, t.Training)).rows()
	return fault.Unless(events >= fewestEvents,
		"the event was seen in %d of the training rows, and a model needs %d: check that {event} is 1 where it was seen", events, fewestEvents)
}

// setLifetimes needs times that vary, and some events.
func (s *survey) setLifetimes(settings *Settings, noise law) {
	const beyond = 3 // scales by which a location can pass the longest time, as it must where few rows end
	events, longest := eventTimes(s.outcomes), s.values[len(s.values)-1].Value
	settings.FollowUp = predictive.FollowUp{Longest: longest, Early: events.quantile(0.1), Late: events.quantile(0.9)}
	if step := s.grid.Step; step > 0 && s.grid.Holds(0) && longest/step <= mostSteps {
		if settings.Resolution = step; s.least() == 0 {
			settings.ZeroTime = step
		}
	} else {
		settings.ZeroTime = s.values.without(func(l Level) bool { return l.Value == 0 })[0].Value / 2
	}
	// Rows without events fit a scale near 0 as well as any, and its cliffs would throw the sampler. So a narrow one must be earned.
	settings.Narrowest = min(max(fewestEvents/float64(events.rows()), leastComponentScale), 0.5)
	// The link is the line through a probability plot of the Kaplan-Meier curve.
	var zs, logs, shares []float64
	before := 1.0
	for _, step := range s.outcomes.KaplanMeier() {
		if p := 1 - (before+step.Survival)/2; step.Survival < before && p > 0 && p < 1 {
			zs, logs, shares = append(zs, noise.quantile(p)), append(logs, math.Log(settings.timeOf(outcome.Of(step.Time)))), append(shares, before-step.Survival)
		}
		before = step.Survival
	}
	scale := stat.BivariateMoment(1, 1, zs, logs, shares) / stat.Moment(2, zs, shares)
	if len(zs) < 2 || !(scale > 0) {
		scale = 1
	}
	scale = min(scale, 4)
	centre := stat.Mean(logs, shares) - scale*stat.Mean(zs, shares)
	settings.Link = predictive.Target{Transform: predictive.Log, Centre: centre, Scale: scale, SD: settings.Target.SD}
	settings.Low = min(settings.LinkTime(outcome.Of(s.least())), -1)
	settings.High, settings.Margin = max(settings.LinkTime(outcome.Of(longest)), 1)+beyond, scale
}

func checkLifetimes(s Settings) error {
	f := s.FollowUp
	return cmp.Or(s.checkLink(), fault.Unless(
		s.Link.Transform == predictive.Log && len(s.Heaps)+len(s.Grades) == 0 && s.Grid.Step == 0 && s.ZeroTime >= 0 && s.ZeroTime+s.Resolution > 0 &&
			within(s.Narrowest, leastComponentScale, 1) && within(f.Early, 0, f.Late) && f.Late <= f.Longest && f.Lifetimes() && s.Resolution <= f.Longest, "the lifetimes' follow-up is impossible"))
}

// bracket holds a lifetime that was recorded in steps: it ended after low and, unless it was cut short, by high.
// An event is recorded at the end of its step, or at the start if the first step is called 0.
func (s Settings) bracket(o outcome.Outcome) (low, high float64) {
	const rounding = 1e-9
	steps := (o.Y + s.ZeroTime) / s.Resolution
	before := max(math.Ceil(steps-rounding)-1, 0)
	if o.Censored > 0 {
		before = math.Floor(steps + rounding)
	}
	return before * s.Resolution, (before + 1) * s.Resolution
}

// timeOf is the one time above 0 that stands for a lifetime.
func (s Settings) timeOf(o outcome.Outcome) float64 {
	if s.Resolution == 0 {
		return cmp.Or(max(o.Y, 0), s.ZeroTime)
	}
	low, high := s.bracket(o)
	if o.Censored > 0 && low > 0 {
		return low
	}
	return (low + high) / 2
}

// LinkTime is a lifetime on the scale of the Link.
func (s Settings) LinkTime(o outcome.Outcome) float64 { return s.Link.Standardize(s.timeOf(o)) }
