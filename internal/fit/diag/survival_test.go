package diag

import (
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

// withLifetimes has exponential lifetimes of two rates, each watched for its own time, and a model that believes in other rates.
func withLifetimes(believed, watched [2]float64) Input {
	in, rng := usualRun().input(), random.New(1, "lifetimes")
	in.Times, in.Holdout, in.Seen, in.Mixed, in.PIT, in.PITWidth = []float64{0.25, 0.5, 1, 1.5}, nil, nil, nil, nil, nil
	none := Forecast{math.NaN(), math.NaN()}
	for i := range 1200 {
		rate, lifetime, limit := believed[i%2], rng.ExpFloat64()/[]float64{0.3, 1.5}[i%2], watched[i%2]*rng.Float64()
		l := &Lifetime{Censored: indicator(lifetime > limit), Mean: 1 / rate, Hazard: rate * min(lifetime, limit)}
		l.Above = collect(in.Times, func(time float64) float64 { return math.Exp(-rate * time) })
		in.Holdout = append(in.Holdout, Row{Y: min(lifetime, limit), Weight: 1, Model: none, Linear: none, Constant: none, Lifetime: l})
	}
	return in
}

func TestSurvivalIsJudgedAgainstKaplanMeier(t *testing.T) {
	even := [2]float64{3, 3}
	expect(t, withLifetimes([2]float64{0.3, 1.5}, even), OK, "")
	expect(t, withLifetimes([2]float64{0.42, 2}, even), Warn, "Kaplan-Meier gives")
	expect(t, withLifetimes([2]float64{1.5, 4}, even), Fail, "Kaplan-Meier gives")
	// This one is right on average.
	expect(t, withLifetimes([2]float64{0.5, 1}, even), Warn, "predictions the model expects")
}

func TestARareEventMustNotBeTakenForARarerOne(t *testing.T) {
	in := withLifetimes([2]float64{0.03, 0.15}, [2]float64{0.06, 0.06})
	for i, row := range in.Holdout {
		in.Holdout[i].Y *= 50
		row.Lifetime.Above = collect(in.Times, func(time float64) float64 { return math.Exp(-time / 50 / row.Lifetime.Mean) })
	}
	if gap := expect(t, in, Warn, "Kaplan-Meier gives").Survival[0].Widest().Gap(); gap > survivalWarn {
		t.Errorf("the gap is as much as %g, so the test shows nothing", gap)
	}
}

func TestATrueModelIsNotBlamedForTheBiasOfKaplanMeier(t *testing.T) {
	report := expect(t, withLifetimes([2]float64{0.3, 1.5}, [2]float64{3, 0.4}), OK, "")
	if gap := report.Survival[0].Widest().Gap(); math.Abs(gap) < 2*survivalWarn {
		t.Errorf("the gap is only %g, so the test shows nothing", gap)
	}
}

func TestAPossibleEventIsAFinding(t *testing.T) {
	in := usualRun().input()
	in.Setup.PossibleEvent = "died"
	expect(t, in, Warn, `column "died" seems to say`)
}
