package likelihood

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

var testLevels = []float64{0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95}

func regressions(t testing.TB) []example {
	return slices.DeleteFunc(examples(t), func(e example) bool { return e.Classes > 0 })
}

// headsOf lays out one row's heads, given each draw's outputs.
func headsOf(family Family, draws [][]float64) []float32 {
	heads := make([]float32, family.Heads()*len(draws))
	for first := 0; first < len(draws); first += kernel.TileRows {
		some := draws[first:min(first+kernel.TileRows, len(draws))]
		tile := family.NewTile().Heads(outputTile(some), kernel.Padded(len(some)))
		for head := range family.Heads() {
			copy(heads[head*len(draws)+first:], column(tile, head, len(some)))
		}
	}
	return heads
}

// masses is a distribution as many points, rising.
type masses []Level

// quadrature puts the twin's density on fine steps, which widen into the tails.
func (e example) quadrature(draws [][]float64, weights []float64, exposure float64) (m masses) {
	add := func(y, width float64) {
		var mass float64
		for draw, outputs := range draws {
			mass += weights[draw] * width * math.Exp(e.bodyLogDensity(outputs, exposure, y))
		}
		m = append(m, Level{Value: y, Share: mass})
	}
	const steps = 12000
	switch t := e.Target; {
	case e.Grades != nil:
		for _, level := range e.Grades {
			add(level.Value, 1)
		}
	case e.discrete():
		for y := max(math.Floor(t.Centre-40*t.SD), 0); y < t.Centre+40*t.SD+20; y++ {
			add(y, 1)
		}
	default:
		for _, u := range floats.Span(make([]float64, steps+1), -6, 6) {
			z, width := math.Sinh(u), math.Cosh(u)*12/steps
			if e.Link.Transform == "" {
				add(t.Restore(z), t.Scale*width)
			} else if y := e.Link.Restore(z); y > 1e-30 && y < 1e30 {
				add(y, y*e.Link.Scale*width)
			}
		}
	}
	for i, heap := range e.Heaps {
		for draw, outputs := range draws {
			m = append(m, Level{Value: heap.Value, Share: weights[draw] * e.chances(outputs, exposure)[1+i]})
		}
	}
	slices.SortStableFunc(m, func(a, b Level) int { return cmp.Compare(a.Value, b.Value) })
	return m
}

// recorded holds the points between the limits, and rounds them.
func (e example) recorded(m masses) masses {
	floor, ceiling := heaped{Settings: e.Settings}.limits()
	return masses(tally(m).mapped(func(y float64) float64 {
		if step := e.Grid.Step; step > 0 {
			y = step * math.Round(y/step)
		}
		return min(max(y, floor), ceiling)
	}))
}

func (m masses) cdf(y float64) (below, atMost float64) {
	for _, point := range m {
		if point.Value < y {
			below += point.Share
		}
		if point.Value <= y {
			atMost += point.Share
		}
	}
	return below, atMost
}

// crps is E|X − y| − E|X − X′|/2.
func (m masses) crps(y float64) (sum float64) {
	var before float64
	for _, point := range m {
		sum += point.Share * (math.Abs(point.Value-y) - (point.Value-y)*(2*before+point.Share-1))
		before += point.Share
	}
	return sum
}

func TestSummariesMatchQuadratureOfTheTwin(t *testing.T) {
	for _, e := range regressions(t) {
		t.Run(e.label, func(t *testing.T) {
			family, weights, exposure := e.family(), []float64{0.5, 0, 0.2, 0.3}, e.targets.exposureOf(0)
			draws := randomOutputs(family, len(weights), 0.3)
			mixture, heads, exact := family.Predictive(weights), headsOf(family, draws), e.quadrature(draws, weights, exposure)
			recorded := e.recorded(exact)
			summarizer, scorer := predictive.NewSummarizer(mixture, testLevels), predictive.NewScorer(mixture)
			check := func(what string, got, want, tolerance float64) {
				if t.Helper(); !near(got, want, tolerance) {
					t.Errorf("%s is %g, want %g", what, got, want)
				}
			}
			check("the total probability", totalShare(exact), 1, 1e-4)
			var s predictive.Summary
			for _, y := range slices.Concat(e.targets.Y[:4], valuesOf(e.Heaps)) {
				observed := outcome.Of(y)
				observed.Exposure = exposure
				summarizer.Summarize(heads, observed, &s)
				var density float64
				for draw, outputs := range draws {
					density += weights[draw] * math.Exp(e.logDensity(outputs, exposure, y))
				}
				check("the log density", s.LogDensity, math.Log(density), 2e-5)
				below, atMost := recorded.cdf(y)
				check("P(Y < y)", s.Below, below, 1e-3)
				check("P(Y > y)", summarizer.Above(y), 1-atMost, 1e-3)
				check("the PIT", s.PIT, (below+atMost)/2, (atMost-below)/2+1e-3)
				scorer.Add(heads, observed)
				tally := scorer.Take()
				check("the CRPS", tally.Scores(mixture).CRPS, recorded.crps(y), 0.01*recorded.crps(y))
			}
			mean, sd, _ := tally(exact).moments()
			check("the mean", s.Mean, mean, 1e-3*sd)
			check("the sd", s.SD, sd, 5e-3*sd)
			means := make([]float64, len(draws))
			for draw := range draws {
				means[draw], _, _ = tally(e.quadrature(draws[draw:][:1], []float64{1}, exposure)).moments()
				check("a draw's mean", summarizer.DrawMean(draw, 0), means[draw], 1e-3*sd)
			}
			check("the epistemic sd", s.SDEpistemic, stat.PopStdDev(means, weights), 1e-3*sd)
			for i, level := range testLevels {
				below, atMost := recorded.cdf(s.Quantiles[i])
				check("a quantile's level", level, (below+atMost)/2, (atMost-below)/2+1e-3)
			}
			if summarizer.Load(heads, outcome.Conditions{}); e.Exposure == 0 {
				check("the first head", e.Target.Restore(float64(heads[0])), means[0], 1e-3*sd)
			}
		})
	}
}

func TestSimulatedOutcomesHaveUniformPITs(t *testing.T) {
	const n = 4000
	for _, e := range regressions(t) {
		family, rng := e.family(), random.New(1, "simulate")
		mixture, heads := family.Predictive([]float64{0.5, 0.5}), headsOf(family, randomOutputs(family, 2, 0.5))
		summarizer, pits := predictive.NewSummarizer(mixture, nil), make([]float64, n)
		summarizer.Load(heads, e.targets.At(0).Conditions)
		for i := range pits {
			y := summarizer.Simulate(i%2, rng)
			s := predictive.Summary{Below: 1 - summarizer.Above(y-1e-9*math.Abs(y)-e.Grid.Step/2-1e-300), AtMost: 1 - summarizer.Above(y)}
			s.RandomizePIT(i)
			if pits[i] = s.PIT; mixture.Outside(y) {
				t.Fatalf("%s simulated %g, which it cannot produce", e.label, y)
			}
		}
		slices.Sort(pits)
		// The Kolmogorov distance passes 2/√n with probability 0.0007.
		if distance := floats.Distance(pits, floats.Span(make([]float64, n), 0, 1), math.Inf(1)); !(distance < 2/math.Sqrt(n)) {
			t.Errorf("%s: the PITs are %g from uniform", e.label, distance)
		}
	}
}

func TestFarOutputsAndImpossibleTargetsGetFiniteSummaries(t *testing.T) {
	for _, e := range regressions(t) {
		family := e.family()
		draws := randomOutputs(family, 9, 30)
		draws[0][0], draws[1][0] = math.NaN(), math.Inf(1)
		mixture, heads := family.Predictive(predictive.EqualWeights(len(draws))), headsOf(family, draws)
		for _, y := range []float64{-1e100, -1, 0, 0.37, 1e100} {
			var s predictive.Summary
			predictive.NewSummarizer(mixture, []float64{1e-12, 0.5, 1 - 1e-12}).Summarize(heads, outcome.Of(y), &s)
			scorer := predictive.NewScorer(mixture)
			scorer.Add(heads, outcome.Of(y))
			numbers := append([]float64{s.Mean, s.SD, s.LogDensity, s.PIT, scorer.Scores().CRPS}, s.Quantiles...)
			if slices.ContainsFunc(numbers, func(x float64) bool { return !near(x, 0, math.MaxFloat64) }) {
				t.Errorf("%s at %g: %v", e.label, y, numbers)
			}
			if most := 3 * slices.Max(e.targets.Y); e.Link.Transform != "" && e.Exposure == 0 && (s.Mean > most || s.Quantiles[0] < 0) {
				t.Errorf("%s: the mean is %g and the lowest quantile %g, for targets from 0 to %g", e.label, s.Mean, s.Quantiles[0], most/3)
			}
			if logs, derivatives := score(family, draws[2:3], []float64{y}, nil); mixture.Outside(y) && (!near(logs[0], s.LogDensity, 1e-4) || derivatives[0] != 0) {
				t.Errorf("%s at %g: training scores %g with derivative %g, and prediction %g", e.label, y, logs[0], derivatives[0], s.LogDensity)
			}
		}
	}
}

func BenchmarkTenQuantilesOf256Draws(b *testing.B) {
	for _, e := range regressions(b) {
		b.Run(e.label, func(b *testing.B) {
			family := e.family()
			heads := headsOf(family, randomOutputs(family, 256, 0.2))
			summarizer := predictive.NewSummarizer(family.Predictive(predictive.EqualWeights(256)), testLevels)
			var s predictive.Summary
			for b.Loop() {
				summarizer.Summarize(heads, outcome.Of(e.targets.Y[0]), &s)
			}
		})
	}
}

func (e example) discrete() bool {
	d, _ := e.family().(derived)
	return d.discrete
}
