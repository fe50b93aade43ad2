package beyond_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/modeltest"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const draws = 200

// line has the first output slope·(x − 5) for x from 0 to 10, and is flat a little beyond. The second, if any, is second.
func line(choice likelihood.Choice, slope, second float32) *model.Model {
	m := modeltest.Numeric(2, []int{1}, draws)
	m.Schema.Covered = &dataset.Coverage{Ranges: []dataset.Range{{Column: "x1", High: 10}, {Column: "x2", High: 10}}}
	m.Inputs[0] = scaling.Input{Scale: 1, Low: -1e4, High: 1e4}
	m.Spec.Likelihood, m.Spec.Settings, m.Target = choice.Name, choice.Settings, choice.Target
	m.Spec.Open = true
	weights, last := make([]float32, m.Spec.Dim()), m.Spec.Layers()[1]
	weights[0], weights[last.Weights], weights[last.Biases] = -1, -slope, 5*slope
	if weights[m.Spec.Layers()[0].Biases] = 10; last.Out > 1 {
		weights[last.Biases+1] = second
	}
	m.Draws = slices.Repeat([][]float32{weights}, draws)
	return m
}

func rowsOf(m *model.Model, features ...[]float64) (rows model.Rows) {
	x := make([]float32, m.Spec.Inputs)
	for _, row := range features {
		m.Inputs.Apply(row, x)
		rows.Append(x, outcome.Outcome{Y: math.NaN(), Weight: 1, Conditions: outcome.Conditions{Exposure: m.Spec.Exposure}})
	}
	return rows
}

func headsOf(m *model.Model, features ...[]float64) (all [][]float32) {
	m.NewRunner().Each(rowsOf(m, features...).X, func(_ int, heads []float32) { all = append(all, slices.Clone(heads)) })
	return all
}

func at(m *model.Model, x float64) (*predictive.Summarizer, predictive.Summary) {
	var summary predictive.Summary
	s := predictive.NewSummarizer(m.Mixture(), []float64{0.05, 0.5, 0.95})
	s.Summarize(headsOf(m, []float64{x, 5})[0], rowsOf(m, []float64{x, 5}).At(0), &summary)
	return s, summary
}

func targets(y func(x float64) float64) likelihood.Targets {
	t := likelihood.Targets{Training: 400}
	for i := range t.Training {
		t.Y = append(t.Y, y(10*float64(i)/float64(t.Training-1)))
	}
	return t
}

func configured(t *testing.T, name likelihood.Name, targets likelihood.Targets) likelihood.Choice {
	t.Helper()
	choice, err := likelihood.Configure(name, targets, likelihood.Request{})
	if err != nil {
		t.Fatal(err)
	}
	return choice
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestALineCarriesOn(t *testing.T) {
	for _, name := range []likelihood.Name{likelihood.Gaussian, likelihood.StudentT} {
		choice := configured(t, name, targets(func(x float64) float64 { return 3 * x }))
		m := line(choice, float32(3/choice.Target.Scale), -3)
		for _, x := range []float64{-7, 10.5, 15, 20} {
			_, got := at(m, x)
			strides := (math.Abs(x-5) - 5) / 2.5
			near(t, "the mean", got.Mean, 3*x, 1e-3)
			near(t, "the doubt", got.SDEpistemic, math.Hypot(0.1*7.5, 0.03*choice.Target.Scale)*strides*math.Sqrt(1+strides), 1e-3)
		}
		if _, wild := at(m, 1e30); !(wild.Mean < 91 && wild.SD > 300) {
			t.Errorf("a wild value gives %v ± %v", wild.Mean, wild.SD)
		}
	}
}

func TestABendAddsDoubt(t *testing.T) {
	m := line(configured(t, likelihood.Gaussian, targets(math.Sqrt)), 0.4, -3)
	_, straight := at(m, 12)
	m.Draws[0][m.Spec.Layers()[0].Biases] = 7.5 // it goes flat there
	if _, bent := at(m, 12); bent.SDEpistemic < 3*straight.SDEpistemic {
		t.Errorf("the doubt is %v after a bend, and %v after a straight line", bent.SDEpistemic, straight.SDEpistemic)
	}
}

func TestAThinTailLeavesRoomForTheSlopeBeforeIt(t *testing.T) {
	choice := configured(t, likelihood.Gaussian, targets(func(x float64) float64 { return 3 * x }))
	m := line(choice, float32(3/choice.Target.Scale), -3)
	m.Draws[0][m.Spec.Layers()[0].Biases] = 5 // the line rises by 7.5 in a stride, and is flat over the last two
	_, dense := at(m, 12.5)
	m.Schema.Covered.Ranges[0].Tails[1] = 0.5
	_, thin := at(m, 12.5)
	near(t, "the mean", thin.Mean, dense.Mean, 1e-3)
	near(t, "the added variance", thin.SDEpistemic*thin.SDEpistemic-dense.SDEpistemic*dense.SDEpistemic, 15*15, 0.02)
}

func TestGrowthPassesTheBoundOfALogLink(t *testing.T) {
	growth := func(x float64) float64 { return math.Round(100 * math.Exp(0.3*x)) }
	for _, name := range []likelihood.Name{likelihood.Gamma, likelihood.Mixture, likelihood.Hurdle, likelihood.Poisson, likelihood.NegativeBinomial} {
		for _, exposure := range [][]float64{nil, slices.Repeat([]float64{2}, 400)} {
			given := targets(growth)
			if given.Exposure = exposure; likelihood.CheckRequest(name, likelihood.Request{}, exposure != nil) != nil {
				continue
			}
			choice := configured(t, name, given)
			m := line(choice, float32(0.25/choice.Link.Scale), -4)
			_, edge := at(m, 10)
			_, beyond := at(m, 15)
			near(t, string(name)+"'s log rise", math.Log(beyond.Quantiles[1]/edge.Quantiles[1]), 0.25*5, 0.06)
			if beyond.Quantiles[2]/beyond.Quantiles[0] < 1.2*edge.Quantiles[2]/edge.Quantiles[0] {
				t.Errorf("%s: the quantiles go from %v to %v", name, edge.Quantiles, beyond.Quantiles)
			}
			for _, x := range []float64{-1e30, 1e30} {
				if _, wild := at(m, x); !(wild.Quantiles[0] >= 0 && wild.Quantiles[2]+wild.SD < 1e12) {
					t.Errorf("%s: a wild value gives %+v", name, wild)
				}
			}
		}
	}
}

func ordinalOf(t *testing.T, y func(float64) float64) *model.Model {
	choices, err := likelihood.Candidates(targets(y), likelihood.Request{})
	at := slices.IndexFunc(choices, func(c likelihood.Choice) bool { return c.Name == likelihood.Ordinal })
	if err != nil || at < 0 {
		t.Fatal(choices, err)
	}
	return line(choices[at], 0.15, -2)
}

func TestWholeNumbersLeaveTheirRange(t *testing.T) {
	m := ordinalOf(t, math.Round)
	_, inside := at(m, 7.5)
	_, edge := at(m, 10)
	s, got := at(m, 19)
	if near(t, "the mean", got.Mean, edge.Mean+(edge.Mean-inside.Mean)*9/2.5, 0.01); got.Quantiles[1] <= 10 || got.Quantiles[2]-got.Quantiles[0] < 3 {
		t.Errorf("the quantiles are %v", got.Quantiles)
	}
	var total, mean, simulated float64
	for y := 0.0; y < 40; y++ {
		total, mean = total+math.Exp(s.LogDensity(y)), mean+y*math.Exp(s.LogDensity(y))
	}
	rng := random.New(1, "grades")
	for i := range 20 * draws {
		simulated += s.Simulate(i%draws, rng) / (20 * draws)
	}
	near(t, "the total probability", total, 1, 1e-5)
	near(t, "the mean of the probabilities", mean, got.Mean, 1e-3)
	near(t, "the simulated mean", simulated, got.Mean, 0.06)
	if _, low := at(m, -30); low.Quantiles[0] != 0 || low.Mean < 0 {
		t.Errorf("a count goes below zero: %+v", low)
	}
	if _, rating := at(ordinalOf(t, func(x float64) float64 { return 1 + math.Round(0.4*x) }), 19); rating.Quantiles[2] != 5 {
		t.Errorf("a rating from 1 to 5 has the quantiles %v", rating.Quantiles)
	}
}

func TestClassesLoseConfidence(t *testing.T) {
	m := line(likelihood.Choice{Name: likelihood.Categorical, Settings: likelihood.Settings{Classes: 2}}, 0.8, 0)
	chance := func(x float64) float64 {
		_, got := at(m, x)
		return got.Probabilities[0]
	}
	if edge, past, far, wild := chance(10), chance(11), chance(40), chance(1000); !(edge < past && far < edge-0.03 && wild < 0.65) {
		t.Errorf("the chances are %v, %v, %v and %v", edge, past, far, wild)
	}
}

// sited has a bounded input, a curve, and the category site as an embedding or else as an input for each level.
func sited(hidden []int, embedded bool) *model.Model {
	schema := modeltest.Regression().Schema
	schema.Columns[3].Levels = []string{"a", "b", "c"}
	schema.Covered = &dataset.Coverage{Ranges: []dataset.Range{{Column: "x", High: 10}, {Column: "z", High: 10}}}
	m := modeltest.New(schema, mlp.Spec{Hidden: hidden, Activation: mlp.Tanh, Likelihood: mlp.Gaussian}, draws)
	m.Inputs[0].Bound, m.Spec.Open = 3, true
	if embedded {
		m.Inputs = append(m.Inputs[:3], scaling.Input{Feature: 2, Knots: []float64{0, 4, 10}}, scaling.Input{Feature: 3, Levels: 3})
		m.Spec.Inputs, m.Spec.Lookups = 5, mlp.Lookups{Curves: []int{3}, Levels: []int{4}, CurveRank: 2, LevelRank: 2}
	}
	m.Draws = slices.Repeat([][]float32{pick.Convert[float32](m.Spec.PriorDraw(random.New(1, "sited")))}, draws)
	return m
}

func newSite(x float64, name int) []float64 {
	return []float64{x, 0, 5, -dataset.NameStep * float64(name), 0, 0}
}

func TestANewLevelHasTheLearnedSpread(t *testing.T) {
	for _, embedded := range []bool{false, true} {
		m := sited(nil, embedded)
		heads := headsOf(m, newSite(5, 7), newSite(2, 7), newSite(5, 2000), []float64{5, 0, 5, 1, 0, 0}, []float64{5, 0, 5, 0, 1, 0}, []float64{5, 0, 5, 0, 0, 1})
		location := func(row int) []float64 { return pick.Convert[float64](heads[row][:draws]) }
		mean, sd := stat.MeanStdDev([]float64{location(3)[0], location(4)[0], location(5)[0]}, nil)
		if sd *= math.Sqrt(1 + 1.0/3); embedded {
			e, weights := m.Spec.Embeddings()[1], pick.Convert[float64](m.Draws[0])
			first, second := weights[e.Loadings]/math.Sqrt2, weights[e.Loadings+2]/math.Sqrt2
			zero := location(3)[0] - first*weights[e.Codes+2] - second*weights[e.Codes+3]
			// The prior counts as two levels at a code of zero, with a variance of their own.
			mean, sd = stat.MeanStdDev([]float64{location(3)[0], location(4)[0], location(5)[0], zero, zero}, nil)
			sd = math.Sqrt((4*sd*sd + 2*(first*first+second*second)) * (1 + 1.0/5) / 3)
		}
		near(t, "the mean", stat.Mean(location(0), nil), mean, 1e-4)
		near(t, "the sd", stat.StdDev(location(0), nil), sd, 0.1*sd)
		near(t, "the correlation within a level", stat.Correlation(location(0), location(1), nil), 1, 1e-4)
		near(t, "the correlation between levels", stat.Correlation(location(0), location(2), nil), 0, 3/math.Sqrt(draws))
	}
}

func TestARowDoesNotDependOnItsNeighbours(t *testing.T) {
	for _, embedded := range []bool{false, true} {
		m, rng := sited([]int{6, 4}, embedded), random.New(1, "rows")
		var rows [][]float64
		for i := range 210 {
			row := newSite(20*rng.Float64()-5, i%3)
			if row[2] = 12 * rng.Float64(); i%3 == 0 {
				row[4] = 1
			}
			rows = append(rows, row)
		}
		together, closed := headsOf(m, rows...), *m
		closed.Spec.Open = false
		for i, before := range headsOf(&closed, rows...) {
			if covered := i%3 == 0 && math.Abs(rows[i][0]-5) <= 5 && rows[i][2] <= 10; slices.Equal(before, together[i]) != covered {
				t.Errorf("row %v must be changed if, and only if, training did not cover it", rows[i])
			}
			if i%7 == 0 && !slices.Equal(headsOf(m, rows[i])[0], together[i]) {
				t.Errorf("row %v is predicted differently alone", rows[i])
			}
		}
	}
}
