package warmchain_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

// everyLikelihood fits one small model of each kind to the columns x, site and hours.
func everyLikelihood(t *testing.T) map[string]*warmchain.Model {
	t.Helper()
	models := map[string]*warmchain.Model{}
	for _, name := range []string{"gaussian", "log", "student-t", "mixture", "gamma", "hurdle", "poisson", "negative-binomial", "ordinal", "two classes", "three classes"} {
		rng, rows := random.New(1, "outcomes"), warmchain.NewFrame("x", "site", "hours", "y")
		options := brief(warmchain.Options{Frame: rows, Likelihood: name, Trials: new(0), Candidates: 2})
		outcome := func(amount float64) any { return amount }
		switch name {
		case "log":
			options.Likelihood, options.Transform = "gaussian", "log"
		case "hurdle":
			outcome = func(amount float64) any { return max(amount-1, 0) }
		case "poisson", "negative-binomial":
			options.Exposure, outcome = "hours", func(amount float64) any { return int(amount) }
		case "ordinal":
			outcome = func(amount float64) any { return min(int(amount), 4) }
		case "two classes":
			options.Likelihood, outcome = "", func(amount float64) any { return []string{"usual", "high"}[min(int(amount/3), 1)] }
		case "three classes":
			options.Likelihood, outcome = "", func(amount float64) any { return []string{"a", "b", "c"}[min(int(amount), 2)] }
		}
		for row := range 100 {
			x := rng.Float64()
			noError(t, rows.AddRow(x, []string{"hill", "port"}[row%2], 1+row%3, outcome(math.Exp(x+0.5*rng.NormFloat64()))))
		}
		m, _, err := warmchain.FitModel(t.Context(), options)
		if err != nil {
			t.Fatal(name, err)
		}
		models[name] = m
	}
	return models
}

func TestSimulatedOutcomesAgreeWithTheProbabilitiesForEveryLikelihood(t *testing.T) {
	const simulated = 10_000
	for name, m := range everyLikelihood(t) {
		options, classes := warmchain.PredictOptions{Simulate: simulated}, m.Describe().Classes
		if len(classes) == 0 {
			options.Above = []float64{-1, 0, 1, 2.5}
		}
		got, err := m.Predict(t.Context(), []warmchain.Row{{"x": 0.7, "site": "hill", "hours": 3}}, options)
		noError(t, err)
		p := got[0]
		shares := make([]float64, len(options.Above)+len(classes))
		for _, outcome := range p.Outcomes {
			for i, value := range options.Above {
				if outcome > value {
					shares[i] += 1.0 / simulated
				}
			}
		}
		for _, label := range p.OutcomeLabels {
			shares[slices.Index(classes, label)] += 1.0 / simulated
		}
		// Four Monte Carlo errors are at most 0.02.
		if want := append(p.Above, p.Probabilities...); !slices.EqualFunc(shares, want, func(a, b float64) bool { return math.Abs(a-b) < 0.02 }) {
			t.Errorf("%s: the outcomes give %.3f, and the probabilities are %.3f", name, shares, want)
		}
	}
}

// Each repeat draws a line from the prior, so a correct interval covers in 90% of them. With 40 rows to learn from, most of
// the doubt about a total of 200 is about the line: summing rows as if they were independent must cover far less often.
func TestTheIntervalOfATotalCovers(t *testing.T) {
	const repeats, simulated = 400, 100
	var covered, coveredIfIndependent float64
	for repeat := range repeats {
		rng := random.New(1, "totals", repeat)
		slope, intercept := rng.NormFloat64(), rng.NormFloat64()
		draw := func() (x, y float64) {
			x = rng.NormFloat64()
			return x, intercept + slope*x + rng.NormFloat64()
		}
		seen := warmchain.NewFrame("x", "y")
		for range 40 {
			noError(t, seen.AddRow(draw()))
		}
		m, _, err := warmchain.FitModel(t.Context(), warmchain.Options{
			Frame: seen, Target: "y", Hidden: []int{}, Noise: 1, Standardize: new(false), Init: "prior", TestSize: new(0.0), ValidationSize: new(0.0),
			Sampler: "nuts", Chains: 2, Warmup: new(60), Draws: 50, Seed: uint64(repeat), Execution: warmchain.Execution{Threads: 1},
		})
		noError(t, err)
		rows, total := make([]warmchain.Row, 200), 0.0
		for i := range rows {
			x, y := draw()
			rows[i], total = warmchain.Row{"x": x}, total+y
		}
		predictions, err := m.Predict(t.Context(), rows, warmchain.PredictOptions{Quantiles: []float64{}, Simulate: simulated})
		noError(t, err)
		totals, mean, variance := make([]float64, simulated), 0.0, 0.0
		for _, p := range predictions {
			for i, outcome := range p.Outcomes {
				totals[i] += outcome
			}
			mean, variance = mean+p.Mean, variance+p.SD*p.SD
		}
		slices.Sort(totals)
		if level := stat.CDF(total, stat.Empirical, totals, nil); level >= 0.05 && level <= 0.95 {
			covered += 1.0 / repeats
		}
		if math.Abs(total-mean) < 1.645*math.Sqrt(variance) {
			coveredIfIndependent += 1.0 / repeats
		}
	}
	t.Logf("the interval covers %.3f, and one that takes rows as independent %.3f", covered, coveredIfIndependent)
	if covered < 0.85 || covered > 0.95 || coveredIfIndependent > 0.7 { // the Monte Carlo error is 0.015
		t.Fail()
	}
}

func TestEqualRowsGetTheirOwnNoiseOnAnyThreads(t *testing.T) {
	m, rows := openSaved(t, modeltest.Regression()), slices.Repeat([]warmchain.Row{{"x": 1, "z": 2, "site": "hill"}}, 300)
	outcomes := func(options warmchain.PredictOptions) (first []float64) {
		options.Simulate = 1
		predictions, err := m.Predict(t.Context(), rows, options)
		noError(t, err)
		for _, p := range predictions {
			first = append(first, p.Outcomes[0])
		}
		return first
	}
	got := outcomes(warmchain.PredictOptions{Threads: 1})
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(got)))); distinct != len(rows) {
		t.Errorf("%d equal rows have %d outcomes", len(rows), distinct)
	}
	if !slices.Equal(got, outcomes(warmchain.PredictOptions{Threads: 3})) || slices.Equal(got, outcomes(warmchain.PredictOptions{Seed: 1})) {
		t.Error("the seed, and not the threads, should change the outcomes")
	}
}

func TestThresholdLabelsTheClassThatWasRarerInTraining(t *testing.T) {
	m, rows := everyLikelihood(t)["two classes"], []warmchain.Row{{"x": 0.5, "site": "hill", "hours": 1}}
	plain, err := m.Predict(t.Context(), rows, warmchain.PredictOptions{})
	noError(t, err)
	p := plain[0].Probabilities[slices.Index(m.Describe().Classes, "high")]
	for threshold, want := range map[float64]string{0: "high", p: "high", math.Nextafter(p, 1): "usual", 1: "usual"} {
		if got, err := m.Predict(t.Context(), rows, warmchain.PredictOptions{Threshold: &threshold}); err != nil || got[0].Label != want {
			t.Errorf("at %v: got %+v, %v; want %s", threshold, got, err, want)
		}
	}
}
