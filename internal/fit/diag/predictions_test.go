package diag

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
)

// examined is a run whose model is the truth, y ~ N(10 + x, 1), and whose linear baseline is as good.
// change may spoil each row before it is scored.
func examined(seed uint64, rows int, change func(i int, row *Row)) Input {
	s := usualRun()
	s.chains, s.draws, s.rows = 2, 20, 20
	in, stream := s.input(), random.New(seed, "holdout")
	in.PIT, in.Setup = nil, Setup{Likelihood: "gaussian", Chosen: true, LearnedPrior: true}
	in.Target = Target{Name: "y", Least: 5, Most: 15, SD: math.Sqrt2, Ceiling: 100}
	for i := range 2 * rows {
		mean := 10 + stream.NormFloat64()
		row := Row{Y: mean + stream.NormFloat64(), Weight: 1, Test: i < rows, Aleatoric: 1, Epistemic: 0.1}
		row.Model.Mean, row.Linear.Mean, row.Constant.Mean = mean, mean+0.1*stream.NormFloat64(), 10
		change(i, &row)
		model := distuv.Normal{Mu: row.Model.Mean, Sigma: row.Aleatoric}
		row.Model.Score += max(model.LogProb(row.Y), -18)
		row.Linear.Score = float64(logNormal(row.Y, row.Linear.Mean, 1))
		row.Constant.Score = float64(logNormal(row.Y, 10, math.Sqrt2))
		if row.Test {
			in.Holdout, in.PIT = append(in.Holdout, row), append(in.PIT, model.CDF(row.Y))
		} else {
			in.Seen = append(in.Seen, row)
		}
	}
	return in
}

func TestVerdictsOnFaultyPredictions(t *testing.T) {
	wobble := func(i int) float64 { return float64(i%2*2 - 1) }
	for _, c := range []struct {
		verdict Verdict
		reason  string
		change  func(int, *Row)
	}{
		{OK, "400 held-out rows", func(int, *Row) {}},
		{Warn, "linear model predicts better: its RMSE", func(i int, r *Row) { r.Model.Mean, r.Aleatoric = r.Model.Mean+0.7*wobble(i), 1.22 }},
		{Fail, "constant model predicts better: its RMSE", func(i int, r *Row) { r.Model.Mean, r.Aleatoric = r.Model.Mean+2.5*wobble(i), 2.7 }},
		{Warn, "linear model predicts better: its log score", func(_ int, r *Row) { r.Model.Score = -0.1 }},
		{OK, "", func(_ int, r *Row) { r.Model.Score = -0.01 }},
		{Warn, "almost no chance to what happened in 1 of 400", func(i int, r *Row) {
			r.Model.Score, r.BelowFloor = -17*indicator(i == 0), 500*indicator(i == 0)
		}},
		{OK, "", func(i int, r *Row) { r.Model.Score, r.BelowFloor = -17*indicator(i == 0), 5*indicator(i == 0) }},
		{Warn, "mean is biased", func(_ int, r *Row) { r.Model.Mean -= 0.3 }},
		{OK, "", func(_ int, r *Row) { r.Model.Mean -= 0.02 }},
		{Warn, "one row gets 30", func(i int, r *Row) { r.Model.Mean += indicator(i == 500) * (30 - r.Model.Mean) }},
		{Fail, "one row gets 933,000,000", func(i int, r *Row) { r.Model.Mean += indicator(i == 500) * (933e6 - r.Model.Mean) }},
		{Warn, "Undoing the transform", func(i int, r *Row) { r.WildMean = i%20 == 0 }},
		{Warn, "sd_epistemic reaches 17", func(i int, r *Row) { r.Epistemic = 17 * indicator(i%20 == 0) }},
		{OK, "", func(i int, r *Row) { r.Epistemic = 17 * indicator(i == 0) }},
		{Warn, "never below 0, but 50%", func(i int, r *Row) { r.Under = 0.1 * float64(i%2) }},
		{Warn, "never above 100, but 50%", func(i int, r *Row) { r.Over = 0.1 * float64(i%2) }},
		{OK, "", func(i int, r *Row) { r.Under = 0.06 * indicator(i%10 == 0) }}, // 2.4 rows were expected below zero
		{Warn, "spike", func(i int, r *Row) { r.Spike = i%3 == 0 }},
	} {
		expect(t, examined(1, 400, c.change), c.verdict, c.reason)
	}
}

func TestAWrongShapeWithTheRightCoverageWarns(t *testing.T) {
	in := examined(1, 1000, func(int, *Row) {})
	for row, u := range in.PIT {
		if row%2 == 0 { // folding keeps each PIT in the same central intervals
			in.PIT[row] = min(u, 1-u)
		}
	}
	expect(t, in, Warn, "wrong shape")
}

func TestTrueModelsSeldomWarn(t *testing.T) {
	var alarms, runs int
	for _, rows := range []int{10, 30, 100, 500} {
		for seed := range uint64(75) {
			if runs++; Diagnose(examined(seed, rows, func(int, *Row) {})).Verdict != OK {
				alarms++
			}
		}
	}
	if alarms > runs/100 {
		t.Errorf("%d false alarms in %d runs", alarms, runs)
	}
}

func TestABiasOfHeldOutRowsAloneBlamesTheRows(t *testing.T) {
	report := expect(t, examined(1, 400, func(_ int, r *Row) { r.Y += 0.7 * indicator(r.Test) }), Warn, "biased")
	if report.Advice != trainOnSuchRows.Advice {
		t.Errorf("the advice is %q", report.Advice)
	}
}

// Each group of 50 rows shares half of its noise's variance, so 400 rows tell little more than 8 do.
func TestRowsOfAGroupAreNotCountedAsIndependent(t *testing.T) {
	alarms := map[bool]int{}
	const runs = 40
	for seed := range uint64(runs) {
		for _, told := range []bool{false, true} {
			in := examined(seed, 400, func(i int, r *Row) {
				if r.Test {
					shared := random.New(seed, "group", i/50).NormFloat64()
					r.Y, r.Group = r.Model.Mean+(r.Y-r.Model.Mean+shared)/math.Sqrt2, (1+i/50)*int(indicator(told))
				}
			})
			if Diagnose(in).Verdict != OK {
				alarms[told]++
			}
		}
	}
	if alarms[false] < runs/4 || alarms[true] > runs/10 {
		t.Errorf("of %d runs, %d warn without their groups and %d with them", runs, alarms[false], alarms[true])
	}
}

func TestBiasedClassProbabilitiesWarn(t *testing.T) {
	for given, verdict := range map[float64]Verdict{0.1: OK, 0.04: Warn} {
		in := examined(1, 1000, func(i int, r *Row) {
			r.Y, r.Probabilities = indicator(i%10 == 0), []float64{1 - given, given}
		})
		in.PIT, in.Target = nil, Target{Classes: []string{"no", "yes"}, SD: 1}
		for row := range in.Holdout {
			in.Holdout[row].Model, in.Holdout[row].Linear, in.Holdout[row].Constant = Forecast{}, Forecast{}, Forecast{}
		}
		expect(t, in, verdict, map[Verdict]string{Warn: "probabilities are biased"}[verdict])
	}
}

func TestAdviceNamesOneLikelihood(t *testing.T) {
	in := examined(1, 400, func(_ int, r *Row) { r.Under, r.Spike = 0.1, true })
	report := expect(t, in, Warn, "impossible")
	if len(report.Remedies) != 2 || strings.Count(report.Advice, "--likelihood") != 1 || !slices.Equal(report.Remedies[0].Add, []string{"--likelihood", "gamma"}) {
		t.Errorf("%q from %+v", report.Advice, report.Remedies)
	}
}

func TestRemediesOfferWhatHasNotBeenTried(t *testing.T) {
	floor := func(r *review) Remedy { return r.boundedDistribution(true) }
	for _, c := range []struct {
		setup  Setup
		target Target
		remedy func(*review) Remedy
		want   string
	}{
		{Setup{Chosen: true}, Target{Graded: true, Counted: true}, floor, "with --likelihood ordinal"},
		{Setup{Chosen: true}, Target{Counted: true}, floor, "with --likelihood negative-binomial"},
		{Setup{Chosen: true}, Target{}, floor, "with --likelihood hurdle"},
		{Setup{Chosen: true, Likelihood: "poisson"}, Target{}, (*review).betterDistribution, "with --likelihood negative-binomial"},
		{Setup{Chosen: true, Likelihood: "gamma", Exposed: true}, Target{}, (*review).betterDistribution, "--warmup"},
		{Setup{Likelihood: "mixture"}, Target{}, (*review).betterDistribution, "--warmup"},
		{Setup{Linear: true, LearnedPrior: true}, Target{}, (*review).saferModel, "add rows"},
	} {
		if got := c.remedy(&review{Input: Input{Setup: c.setup, Target: c.target}}); !strings.Contains(got.Advice, c.want) {
			t.Errorf("after %+v: got %q, want %q", c.setup, got.Advice, c.want)
		}
	}
}

func TestARemedyIsWordedFromItsFlags(t *testing.T) {
	for want, got := range map[string]Remedy{
		"Fit again without --a: so.":                        refit("--a", "", "so"),
		"Fit again without --a, --b or --c: so.":            refit("--a --b --c", "", "so"),
		"Fit again with --c 1, and without --a or --b: so.": refit("--a --b", "--c 1", "so"),
	} {
		if got.Advice != want {
			t.Errorf("got %q, want %q", got.Advice, want)
		}
	}
}
