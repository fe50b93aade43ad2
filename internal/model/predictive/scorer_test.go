package predictive

import (
	"encoding/json"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
)

func scoreOne(m Mixture, heads []float32, y float64) Scores {
	s := NewScorer(m)
	s.Add(heads, outcome.Of(y))
	return s.Scores()
}

// pairwiseCRPS is the closed form for a Gaussian mixture (Grimit et al. 2006).
func pairwiseCRPS(heads []float32, weights []float64, y float64) (crps float64) {
	absolute := func(m, sd float64) float64 {
		return m*(2*distuv.UnitNormal.CDF(m/sd)-1) + 2*sd*distuv.UnitNormal.Prob(m/sd)
	}
	n := len(weights)
	for i, w := range weights {
		crps += w * absolute(y-float64(heads[i]), float64(heads[n+i]))
		for j, v := range weights {
			crps -= w * v / 2 * absolute(float64(heads[i])-float64(heads[j]), math.Hypot(float64(heads[n+i]), float64(heads[n+j])))
		}
	}
	return crps
}

func TestCRPSMatchesGaussianClosedForm(t *testing.T) {
	m := Mixture{Kind: Noise{}, Target: identity, Weights: EqualWeights(2)}
	near(t, "two components", scoreOne(m, []float32{0, 2, 1, 0.5}, 0.5).CRPS, 0.478210, 1e-6)
	r := random.New(4, "crps")
	for range 1000 {
		heads, weights := randomRow(r)
		y := float64(heads[0]) + math.Pow(10, -3+4*r.Float64())*r.NormFloat64()
		want := 3 * pairwiseCRPS(heads, weights, y)
		got := scoreOne(Mixture{Kind: Noise{}, Target: Target{"", 7, 3, 3}, Weights: weights}, heads, 7+3*y).CRPS
		near(t, "CRPS", got, want, 2e-4*want)
	}
}

// The closed forms are those of Jordan, Krüger and Lerch (2019).
func TestCRPSMatchesStudentAndLogNormalClosedForms(t *testing.T) {
	beta := func(a, b float64) float64 { return math.Gamma(a) * math.Gamma(b) / math.Gamma(a+b) }
	for _, y := range []float64{0.01, 0.7, 3, 40, 1e4} {
		for _, df := range []float64{2.5, 4, 30} {
			d := distuv.StudentsT{Sigma: 1, Nu: df}
			want := y*(2*d.CDF(y)-1) + 2*d.Prob(y)*(df+y*y)/(df-1) -
				2*math.Sqrt(df)*beta(0.5, df-0.5)/((df-1)*math.Pow(beta(0.5, df/2), 2))
			got := scoreOne(Mixture{Kind: Noise{DF: df}, Target: identity, Weights: []float64{1}}, []float32{0, 1}, y).CRPS
			near(t, "Student-t CRPS", got, want, 3e-5*want)
		}
		for _, sd := range []float64{0.01, 0.5, 2, 4} {
			cdf, z := distuv.UnitNormal.CDF, (math.Log(y)-1)/sd
			want := y*(2*cdf(z)-1) - 2*math.Exp(1+sd*sd/2)*(cdf(z-sd)+cdf(sd/math.Sqrt2)-1)
			got := scoreOne(Mixture{Kind: Noise{}, Target: Target{Log1p, 1, sd, 1}, Weights: []float64{1}}, []float32{0, 1}, y-1).CRPS
			near(t, "log-normal CRPS", got, want, 3e-5*want)
		}
	}
}

func TestRegressionScoresAreWeightedMeans(t *testing.T) {
	m := Mixture{Kind: Noise{}, Target: Target{"", 10, 2, 4}, Weights: []float64{1}}
	s := NewScorer(m)
	s.Add([]float32{0, 1}, outcome.Outcome{Y: 12, Weight: 3})
	s.Add([]float32{0, 1}, outcome.Outcome{Y: 1000, Weight: 0})
	first := s.Take()
	s.Add([]float32{0, 1}, outcome.Of(4))
	first.Merge(s.Take())
	got := first.Scores(m)
	d := distuv.Normal{Mu: 10, Sigma: 2}
	lppd := (3*d.LogProb(12) + d.LogProb(4)) / 4
	near(t, "rows", float64(got.Rows), 2, 0)
	near(t, "lppd", got.LPPD, lppd, 1e-12)
	near(t, "standardised lppd", got.LPPDStandardized, lppd+math.Log(4), 1e-12)
	near(t, "Gaussian NLL", got.GaussianNLLStandardized, -got.LPPDStandardized, 1e-12)
	near(t, "rmse", got.RMSE, math.Sqrt(12), 1e-12)
	near(t, "standardised rmse", got.RMSEStandardized, math.Sqrt(12)/4, 1e-12)
	near(t, "coverage", got.Coverage90, 0.75, 0)
}

func TestClassificationScores(t *testing.T) {
	s := NewScorer(Mixture{Kind: Classes(2), Weights: []float64{1}})
	for _, row := range []struct{ p, y float64 }{{0.85, 1}, {0.85, 0}, {0.35, 0}} {
		s.Add([]float32{float32(math.Log(1 - row.p)), float32(math.Log(row.p))}, outcome.Of(row.y))
	}
	got := s.Scores()
	near(t, "accuracy", got.Accuracy, 2.0/3, 1e-12)
	near(t, "lppd", got.LPPD, math.Log(0.85*0.15*0.65)/3, 1e-6)
	near(t, "brier", got.Brier, 2*(0.15*0.15+0.85*0.85+0.35*0.35)/3, 1e-6)
	near(t, "ece", got.ECE, (2*0.35+0.35)/3, 1e-6)
}

func TestScoresJSON(t *testing.T) {
	classes := NoScores(true)
	classes.Rows, classes.Accuracy = 3, 0.5
	logStudent := scoreOne(Mixture{Kind: Noise{DF: 4}, Target: Target{Log, 0, 1, 1}, Weights: []float64{1}}, []float32{0, 1}, 1)
	logStudent.LPPD, logStudent.LPPDStandardized = -1, -2e-30
	for want, scores := range map[string]Scores{
		`{"lppd":null,"accuracy":0.5,"brier":null,"ece":null,"auc":null,"average_precision":null,"base_rate":null,"precision":null,"recall":null,"rows":3}`: classes,
		`{"lppd":-1,"lppd_standardized":-2e-30,"rmse":null,"rmse_standardized":null,"crps":null,` +
			`"coverage90":1,"coverage90_split":1,"gaussian_nll_standardized":null,"mae":0,"r2":null,"bias":null,"rows":1}`: logStudent,
	} {
		for range 2 {
			data, err := json.Marshal(scores)
			if err != nil || string(data) != want {
				t.Fatalf("got %s, %v; want %s", data, err, want)
			}
			scores = Scores{}
			if err := json.Unmarshal(data, &scores); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func BenchmarkScorer(b *testing.B) {
	s := NewScorer(Mixture{Kind: Noise{}, Target: identity, Weights: EqualWeights(256)})
	heads := posteriorRow(256)
	for b.Loop() {
		s.Add(heads, outcome.Of(0.1))
	}
}
