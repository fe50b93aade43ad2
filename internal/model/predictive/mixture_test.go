package predictive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
)

var identity = Target{Scale: 1, SD: 1}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.12g, want %.12g within %.2g", name, got, want, tolerance)
	}
}

// randomRow ranges from draws that nearly agree to narrow, separate modes of unequal weight.
func randomRow(r *rand.Rand) (heads []float32, weights []float64) {
	draws := 1 + r.IntN(40)
	apart, scale, unequal := math.Pow(10, -3+4*r.Float64()), math.Pow(10, -4*r.Float64()), 2*r.Float64()
	heads, weights = make([]float32, 2*draws), EqualWeights(draws)
	for i := range draws {
		heads[i] = float32(apart * r.NormFloat64())
		heads[draws+i] = float32(scale * math.Exp(unequal*r.NormFloat64()))
	}
	if r.IntN(2) == 0 {
		return heads, weights
	}
	var total float64
	for i := range weights {
		weights[i] = r.ExpFloat64() * float64((i+1)%3)
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return heads, weights
}

// reference is gonum's CDF and density of the mixture on the network's scale.
func reference(m Mixture, heads []float32, x float64) (cdf, density float64) {
	for i, w := range m.Weights {
		mean, scale := float64(heads[i]), float64(heads[len(m.Weights)+i])
		var d interface {
			CDF(float64) float64
			Prob(float64) float64
		} = distuv.Normal{Mu: mean, Sigma: scale}
		if noise, _ := m.Kind.(Noise); noise.DF > 0 {
			d = distuv.StudentsT{Mu: mean, Sigma: scale, Nu: noise.DF}
		}
		cdf += w * d.CDF(x)
		density += w * d.Prob(x)
	}
	return cdf, density
}

func summarize(m Mixture, heads []float32, y float64, quantiles ...float64) Summary {
	var s Summary
	NewSummarizer(m, quantiles).Summarize(heads, outcome.Of(y), &s)
	return s
}

func TestQuantilesDensityAndPITMatchExactMixture(t *testing.T) {
	r := random.New(1, "quantiles")
	levels := []float64{1e-9, 1e-4, 0.025, 0.05, 0.3, 0.5, 0.95, 0.999, 1 - 1e-6}
	for trial := range 900 {
		heads, weights := randomRow(r)
		m := Mixture{Kind: Noise{DF: []float64{0, 4, 2.5}[trial%3]}, Target: identity, Weights: weights}
		y := float64(heads[0]) + 2*r.NormFloat64()*float64(heads[len(weights)])
		s := summarize(m, heads, y, levels...)
		for i, p := range levels {
			cdf, _ := reference(m, heads, s.Quantiles[i])
			near(t, "CDF at quantile", cdf, p, min(1e-6, 1e-4*min(p, 1-p)))
		}
		if !slices.IsSorted(s.Quantiles) {
			t.Errorf("quantiles cross: %v", s.Quantiles)
		}
		cdf, density := reference(m, heads, y)
		near(t, "PIT", s.PIT, cdf, 1e-8)
		near(t, "log density", s.LogDensity, math.Log(density), 1e-9)
	}
}

func TestQuantilesKeepTheOrderAskedFor(t *testing.T) {
	m := Mixture{Kind: Noise{}, Target: Target{Centre: 1e9, Scale: 2, SD: 2}, Weights: []float64{1}}
	s := summarize(m, []float32{1, 0.5}, math.NaN(), 0.975, 0.025, 0.5)
	for i, z := range []float64{1.959963985, -1.959963985, 0} {
		near(t, "quantile", s.Quantiles[i], 1e9+2+z, 1e-6)
	}
	if !math.IsNaN(s.LogDensity) || !math.IsNaN(s.PIT) {
		t.Errorf("a row with no target has log density %v and PIT %v", s.LogDensity, s.PIT)
	}
}

func TestMomentsSplitIntoNoiseAndDisagreement(t *testing.T) {
	heads := []float32{0, 2, 1, 0.5}
	m := Mixture{Kind: Noise{}, Target: Target{Centre: 10, Scale: 3, SD: 3}, Weights: []float64{0.25, 0.75}}
	s := summarize(m, heads, math.NaN())
	near(t, "mean", s.Mean, 14.5, 1e-12)
	near(t, "aleatoric", s.SDAleatoric, 3*math.Sqrt(0.4375), 1e-12)
	near(t, "epistemic", s.SDEpistemic, 3*math.Sqrt(0.75), 1e-12)
	near(t, "sd", s.SD, 3*math.Sqrt(1.1875), 1e-12)
	near(t, "draw mean", drawMean(m, heads, 1), 16, 0)
	m.Kind = Noise{4}
	near(t, "Student-t aleatoric", summarize(m, heads, 0).SDAleatoric, 3*math.Sqrt(2*0.4375), 1e-12)
}

func TestTransformsAnswerInTargetUnits(t *testing.T) {
	heads := []float32{0, 1, 1, 0.5}
	a, b := distuv.LogNormal{Mu: 2, Sigma: 0.5}, distuv.LogNormal{Mu: 2.5, Sigma: 0.25}
	for transform, shift := range map[string]float64{Log: 0, Log1p: 1} {
		m := Mixture{Kind: Noise{}, Target: Target{transform, 2, 0.5, 4}, Weights: EqualWeights(2)}
		s := summarize(m, heads, 9-shift, 0.1)
		near(t, "mean", s.Mean+shift, (a.Mean()+b.Mean())/2, 1e-12)
		near(t, "aleatoric", s.SDAleatoric, math.Sqrt((a.Variance()+b.Variance())/2), 1e-12)
		near(t, "epistemic", s.SDEpistemic, (b.Mean()-a.Mean())/2, 1e-12)
		near(t, "log density", s.LogDensity, math.Log((a.Prob(9)+b.Prob(9))/2), 1e-12)
		near(t, "CDF at quantile", (a.CDF(s.Quantiles[0]+shift)+b.CDF(s.Quantiles[0]+shift))/2, 0.1, 1e-7)
		near(t, "draw mean", drawMean(m, heads, 1)+shift, b.Mean(), 1e-12)
		if outside := summarize(m, heads, -1); !math.IsNaN(outside.LogDensity) {
			t.Errorf("%s: log density at -1 is %v", transform, outside.LogDensity)
		}

		m.Kind = Noise{4}
		s = summarize(m, heads, 9, 0.5)
		if !math.IsNaN(s.Mean) || !math.IsNaN(s.SD) || !finite(s.Quantiles[0]) || !finite(s.LogDensity) {
			t.Errorf("%s with Student-t noise has quantiles and a density but no moments: %+v", transform, s)
		}
	}
}

func TestClassProbabilities(t *testing.T) {
	var heads []float32
	for _, p := range []float64{0.1, 0.9, 0.9, 0.1} {
		heads = append(heads, float32(math.Log(p)))
	}
	m := Mixture{Kind: Classes(2), Weights: []float64{0.75, 0.25}}
	s := summarize(m, heads, 0)
	entropy := func(p float64) float64 { return distuv.Bernoulli{P: p}.Entropy() }
	near(t, "label", float64(s.Label), 1, 0)
	near(t, "probability", s.Probabilities[1], 0.7, 1e-7)
	near(t, "entropy", s.Entropy, entropy(0.7), 1e-7)
	near(t, "mutual information", s.MutualInformation, entropy(0.7)-entropy(0.9), 1e-7)
	near(t, "log density", s.LogDensity, math.Log(0.3), 1e-7)
	d := m.Kind.NewDistribution(m)
	d.Load(heads, outcome.Conditions{})
	below, atMost := d.CDF(1)
	near(t, "draw probability", d.DrawMean(1, 0), 0.9, 1e-7)
	near(t, "P(class < 1)", below, 0.3, 1e-7)
	near(t, "P(class ≤ 1)", atMost, 1, 1e-7)
	near(t, "the quantile at 0.29", d.Quantile(0.29), 0, 0)
	near(t, "the quantile at 0.31", d.Quantile(0.31), 1, 0)
	near(t, "log density past underflow", summarize(m, []float32{-2000, -3000, 0, 0}, 0).LogDensity, -2000+math.Log(0.75), 1e-9)
}

func TestExtremeHeadsGiveFiniteSummaries(t *testing.T) {
	r := random.New(2, "extremes")
	inf := float32(math.Inf(1))
	values := []float32{0, 1, -1, 1e-40, 1e-8, 1e8, 3e38, -3e38, inf, -inf, float32(math.NaN())}
	targets := []Target{identity, {"", 1e300, 1e300, 1e300}, {"", 0, 1e-300, 1e-300}, {Log, 0, 1, 1}, {Log1p, 5, 1e200, 1}}
	for trial := range 1500 {
		m := Mixture{Kind: Noise{}, Target: targets[trial%5], Weights: EqualWeights(3)}
		y := []float64{1, 1e-300, 1e308}[r.IntN(3)]
		if trial%7 == 0 {
			m.Kind, y = Classes(2), 1
		} else if trial%7 == 1 && m.Target.Transform == "" {
			m.Kind = Noise{3}
		}
		heads := make([]float32, 6)
		for i := range heads {
			heads[i] = values[r.IntN(len(values))]
		}
		s := summarize(m, heads, y, 1e-6, 0.05, 0.5)
		all := slices.Concat(s.Quantiles, s.Probabilities,
			[]float64{s.Mean, s.SD, s.SDAleatoric, s.SDEpistemic, s.Entropy, s.MutualInformation, s.LogDensity})
		if slices.ContainsFunc(all, func(v float64) bool { return !finite(v) }) {
			t.Fatalf("%+v, heads %v, y %v: %+v", m, heads, y, s)
		}
		scorer := NewScorer(m)
		scorer.Add(heads, outcome.Of(y))
		if crps := scorer.Scores().CRPS; m.Classes() == 0 && !(crps >= 0) {
			t.Fatalf("%+v, heads %v, y %v: CRPS %v", m, heads, y, crps)
		}
	}
}

// posteriorRow resembles a fitted model's: the draws disagree by less than the noise.
func posteriorRow(draws int) []float32 {
	r := random.New(3, "posterior")
	heads := make([]float32, 2*draws)
	for i := range draws {
		heads[i] = float32(0.08 * r.NormFloat64())
		heads[draws+i] = float32(0.15 * math.Exp(0.3*r.NormFloat64()))
	}
	return heads
}

func BenchmarkThreeQuantiles(b *testing.B) {
	for name, df := range map[string]float64{"gaussian": 0, "student-t": 4} {
		b.Run(name, func(b *testing.B) {
			s := NewSummarizer(Mixture{Kind: Noise{DF: df}, Target: identity, Weights: EqualWeights(256)}, []float64{0.05, 0.5, 0.95})
			heads := posteriorRow(256)
			var out Summary
			for b.Loop() {
				s.Summarize(heads, outcome.Of(math.NaN()), &out)
			}
		})
	}
}

func drawMean(m Mixture, heads []float32, draw int) float64 {
	s := NewSummarizer(m, nil)
	s.Load(heads, outcome.Conditions{})
	return s.DrawMean(draw, 0)
}

func TestAMeanThatATransformMakesAbsurdIsFlagged(t *testing.T) {
	m := Mixture{Kind: Noise{}, Target: Target{Transform: Log1p, Centre: 3, Scale: 2, SD: 500}, Weights: EqualWeights(2)}
	for _, c := range []struct {
		heads []float32
		wild  bool
	}{
		{[]float32{0, 0.2, 0.6, 0.7}, false},
		{[]float32{0, 0.2, 0.6, 3}, true}, // one draw's tail holds all of the mean
		{[]float32{6, 6, 0.1, 0.1}, true}, // far beyond every target
	} {
		if s := summarize(m, c.heads, math.NaN()); s.WildMean != c.wild {
			t.Errorf("heads %v: the mean %g is wild: %t", c.heads, s.Mean, s.WildMean)
		}
	}
}
