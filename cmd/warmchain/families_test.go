package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

// A glm is a family as a textbook has it, with a linear predictor η and some constants. It shares no code with the product.
type glm struct {
	// truth holds the intercept and slope of η, and then the constants.
	truth   []float64
	exposed bool
	draw    func(eta float64, c []float64, rng *rand.Rand) float64
	logProb func(eta float64, c []float64, y float64) float64
	mean    func(eta float64, c []float64) float64
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

func expMean(eta float64, _ []float64) float64 { return math.Exp(eta) }

func gammaOf(eta float64, c []float64, rng *rand.Rand) distuv.Gamma {
	return distuv.Gamma{Alpha: math.Exp(c[0]), Beta: math.Exp(c[0] - eta), Src: rng}
}

// gradeCuts are the log odds of grades up to 1, 2 and 3, of four.
func gradeCuts(eta float64, c []float64) []float64 {
	return []float64{-eta - math.Exp(c[0]), -eta, -eta + math.Exp(c[1])}
}

var glms = map[string]glm{
	"poisson": {
		truth: []float64{0.2, 0.5}, exposed: true, mean: expMean,
		draw: func(eta float64, _ []float64, rng *rand.Rand) float64 {
			return distuv.Poisson{Lambda: math.Exp(eta), Src: rng}.Rand()
		},
		logProb: func(eta float64, _ []float64, y float64) float64 { return y*eta - math.Exp(eta) - logGamma(y+1) },
	},
	"negative-binomial": {
		truth: []float64{1.5, 0.5, 0.5}, mean: expMean,
		draw: func(eta float64, c []float64, rng *rand.Rand) float64 {
			return distuv.Poisson{Lambda: gammaOf(eta, c, rng).Rand(), Src: rng}.Rand()
		},
		logProb: func(eta float64, c []float64, y float64) float64 {
			r := math.Exp(c[0])
			return logGamma(y+r) - logGamma(r) - logGamma(y+1) + r*math.Log(logistic(c[0]-eta)) + y*math.Log(logistic(eta-c[0]))
		},
	},
	"gamma": {
		truth: []float64{3, 0.5, 1}, exposed: true, mean: expMean,
		draw:    func(eta float64, c []float64, rng *rand.Rand) float64 { return gammaOf(eta, c, rng).Rand() },
		logProb: func(eta float64, c []float64, y float64) float64 { return gammaOf(eta, c, nil).LogProb(y) },
	},
	"hurdle": { // a logistic regression and a log-normal one
		truth: []float64{3, 0.5, -0.4, -2, 1},
		draw: func(eta float64, c []float64, rng *rand.Rand) float64 {
			if rng.Float64() > logistic(c[1]+c[2]*eta) {
				return 0
			}
			return math.Exp(eta + math.Exp(c[0])*rng.NormFloat64())
		},
		logProb: func(eta float64, c []float64, y float64) float64 {
			if y == 0 {
				return math.Log(logistic(-c[1] - c[2]*eta))
			}
			return math.Log(logistic(c[1]+c[2]*eta)) + distuv.LogNormal{Mu: eta, Sigma: math.Exp(c[0])}.LogProb(y)
		},
		mean: func(eta float64, c []float64) float64 {
			return logistic(c[1]+c[2]*eta) * math.Exp(eta+math.Exp(2*c[0])/2)
		},
	},
	"ordinal": { // proportional odds
		truth: []float64{0.3, 1.2, 0.5, 0.5},
		draw: func(eta float64, c []float64, rng *rand.Rand) float64 {
			below, _ := slices.BinarySearch(gradeCuts(eta, c), distuv.Logistic{S: 1}.Quantile(rng.Float64()))
			return float64(1 + below)
		},
		logProb: func(eta float64, c []float64, y float64) float64 {
			cuts := slices.Concat([]float64{math.Inf(-1)}, gradeCuts(eta, c), []float64{math.Inf(1)})
			return math.Log(logistic(cuts[int(y)]) - logistic(cuts[int(y)-1]))
		},
		mean: func(eta float64, c []float64) float64 {
			cuts := gradeCuts(eta, c)
			return 4 - logistic(cuts[0]) - logistic(cuts[1]) - logistic(cuts[2])
		},
	},
	"mixture": { // two equal peaks
		truth: []float64{0, 1, 2, -0.7}, mean: func(eta float64, _ []float64) float64 { return eta },
		draw: func(eta float64, c []float64, rng *rand.Rand) float64 {
			return eta + c[0]*float64(2*rng.IntN(2)-1) + math.Exp(c[1])*rng.NormFloat64()
		},
		logProb: func(eta float64, c []float64, y float64) float64 {
			peak := distuv.Normal{Mu: eta, Sigma: math.Exp(c[1])}
			return floats.LogSumExp([]float64{peak.LogProb(y - c[0]), peak.LogProb(y + c[0])}) - math.Ln2
		},
	},
}

type glmRow struct{ x, exposure, y float64 }

func (r glmRow) eta(parameters []float64) float64 {
	return parameters[0] + parameters[1]*r.x + math.Log(r.exposure)
}

func (g glm) sample(t *testing.T, n int, seed uint64) (rows []glmRow, table string) {
	rng := random.New(seed, "glm")
	for range n {
		row := glmRow{x: 4*rng.Float64() - 2, exposure: 1}
		if g.exposed {
			row.exposure = 0.5 + 4*rng.Float64()
		}
		row.y = g.draw(row.eta(g.truth), g.truth[2:], rng)
		rows = append(rows, row)
	}
	return rows, glmTable(t, rows)
}

func glmTable(t *testing.T, rows []glmRow) string {
	var text strings.Builder
	text.WriteString("x,e,y\n")
	for _, row := range rows {
		fmt.Fprintf(&text, "%v,%v,%v\n", row.x, row.exposure, row.y)
	}
	return textFile(t, "rows.csv", text.String())
}

func (g glm) logLikelihood(parameters []float64, rows []glmRow) (mean float64) {
	for _, row := range rows {
		mean += g.logProb(row.eta(parameters), parameters[2:], row.y) / float64(len(rows))
	}
	return mean
}

func (g glm) maximumLikelihood(t *testing.T, rows []glmRow) []float64 {
	loss := func(parameters []float64) float64 { return -g.logLikelihood(parameters, rows) }
	result, err := optimize.Minimize(optimize.Problem{
		Func: loss, Grad: func(gradient, at []float64) { fd.Gradient(gradient, loss, at, nil) },
	}, g.truth, &optimize.Settings{GradientThreshold: 1e-4}, nil)
	check(t, err)
	return result.X
}

func (g glm) flags(more string) []string {
	if g.exposed {
		return strings.Fields("--target y --exposure e " + more)
	}
	return strings.Fields("--target y --ignore e " + more)
}

func TestLinearFamiliesMatchAGLMAndAutoMatchesThem(t *testing.T) {
	for name, g := range glms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rows, table := g.sample(t, 1000, 1)
			unseen, test := g.sample(t, 1000, 2)
			flags := append(g.flags("--hidden none --inputs standard --chains 2 --epochs 60 --warmup 200 --draws 60 --thin 4"), "--test", test)
			named, auto := fitWith(t, table, append(flags, "--likelihood", name)...), fitWith(t, table, flags...)
			fitted := g.maximumLikelihood(t, rows)
			probes := []glmRow{{-1.5, 1, 0}, {0, 1, 0}, {1.5, 1, 0}}
			if g.exposed {
				probes[1].exposure = 30
			}
			got := named.predicted(t, glmTable(t, probes))
			for i, probe := range probes {
				want, mean, sd := g.mean(probe.eta(fitted), fitted[2:]), finiteNumbers(t, got["mean"])[i], finiteNumbers(t, got["sd_epistemic"])[i]
				t.Logf("at x = %g: %.4g ± %.2g, and the GLM %.4g", probe.x, mean, sd, want)
				// The product's shape may vary with x, which moves the mean by a part of its sd. Its peaks' weights may too.
				if math.Abs(mean-want) > sd && !(name == "mixture" && math.Abs(mean-want) < 2*sd) || sd > 0.1*max(math.Abs(want), 2) {
					t.Errorf("the mean at x = %g misses the GLM's", probe.x)
				}
			}
			best := g.logLikelihood(fitted, unseen)
			t.Logf("LPPD: GLM %.3f, named %.3f, auto (%s) %.3f", best, named.Test.LPPD, auto.Likelihood, auto.Test.LPPD)
			if math.Abs(named.Test.LPPD-best) > 0.02 || math.Abs(auto.Test.LPPD-named.Test.LPPD) > 0.02 {
				t.Error("the LPPDs differ by more than 0.02")
			}
			if named.Likelihood != name || named.LikelihoodReason != "" || auto.LikelihoodReason == "" {
				t.Errorf("named: %s, since %q; auto: since %q", named.Likelihood, named.LikelihoodReason, auto.LikelihoodReason)
			}
		})
	}
}

func TestEveryFamilyWorksInEveryCommand(t *testing.T) {
	for name, g := range glms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, table := g.sample(t, 120, 1)
			job := smallJob{table, g.flags("--hidden 4 --trials 1 --candidates 2 --chains 2 --epochs 30 --warmup 60 --draws 12 --thin 2 --likelihood " + name)}
			folder, out := job.fit(t), t.TempDir()
			again := unstarted(t, folder)
			succeed(t, "resume", again)
			job.wantSamePredictions(t, again, folder)

			var scores warmchain.Scores
			decodeInto(t, succeed(t, "evaluate", folder, table, "--json").stdout, &scores)
			if !(scores.CRPS > 0 && scores.CRPS < scores.RMSE && scores.LPPD < 0 && scores.Coverage90 > 0.7) {
				t.Errorf("the scores are %+v", scores)
			}
			wantPhrases(t, succeed(t, slices.Concat([]string{"cv", table, "--folds", "2"}, job.flags)...).stdout, "CRPS")
			if page := succeed(t, "report", folder, "--out", "-").stdout; !strings.Contains(page, name) || strings.Contains(page, ">NaN") {
				t.Error("the report does not name the likelihood, or shows NaN")
			}
			for _, format := range []string{"zarr", "onnx"} {
				succeed(t, "export", folder, "--format", format, "--out", filepath.Join(out, format))
			}

			model, err := warmchain.Open(folder)
			check(t, err)
			const rows = "x,e,y\n0.5,2,3\n-1,1,-7\n"
			request, response := httptest.NewRequest("POST", "http://localhost/v1/predict", strings.NewReader(rows)), httptest.NewRecorder()
			request.Header.Set("Content-Type", "text/csv")
			model.Handler(warmchain.HandlerOptions{}).ServeHTTP(response, request)
			if want := execute(t, rows, "predict", folder, "-").stdout; response.Body.String() != want || want == "" {
				t.Errorf("served %q, and predicted %q", response.Body, want)
			}
			got := fitted{folder: folder}.predicted(t, textFile(t, "new.csv", rows))
			if finiteNumbers(t, got["log_density"]); name != "mixture" && (got["flags"][1] != "out_of_range:y" || slices.Min(finiteNumbers(t, got["q5"])) < 0) {
				t.Errorf("with a negative target, which cannot occur: %v", got)
			}
		})
	}
}

func TestHeapsGetTheirShareOfProbability(t *testing.T) {
	for _, step := range []float64{1, 0.001} {
		hours := glm{truth: []float64{30, 3}, draw: func(eta float64, _ []float64, rng *rand.Rand) float64 {
			if u := rng.Float64(); u < 0.7 {
				return 40 * math.Floor(u/0.35)
			}
			return math.Round(math.Abs(eta+10*rng.NormFloat64())/step) / (1 / step)
		}}
		rows, table := hours.sample(t, 600, 1)
		run := fitWith(t, table, hours.flags("--hidden 4 --chains 2 --epochs 60 --warmup 100 --draws 20 --thin 3 --test-size 0")...)
		got := run.predicted(t, table, "--above=-0.01,0,39.99,40")
		above := func(value string) float64 { return stat.Mean(finiteNumbers(t, got["p_above_"+value]), nil) }
		for heap, chance := range map[float64]float64{0: above("-0.01") - above("0"), 40: above("39.99") - above("40")} {
			others := len(slices.DeleteFunc(slices.Clone(rows), func(r glmRow) bool { return r.y == heap }))
			if share := 1 - float64(others)/float64(len(rows)); math.Abs(chance-share) > 0.03 {
				t.Errorf("in steps of %g, %s gives %g the chance %.3f, and its share is %.3f", step, run.Likelihood, heap, chance, share)
			}
		}
		if densities := finiteNumbers(t, got["log_density"]); slices.Max(densities) > 0 || stat.Mean(densities, nil) < -2.5 {
			t.Errorf("in steps of %g, the log densities reach %g and average %g", step, slices.Max(densities), stat.Mean(densities, nil))
		}
	}
}

func TestFamiliesRefuseWhatTheyCannotProduce(t *testing.T) {
	table := waveTable(t, "x,e,y", func(p point) string { return fmt.Sprintf("%g,%d,%.1f", p.x, p.row%5, p.y) })
	positive := waveTable(t, "x,e,y", func(p point) string { return fmt.Sprintf("%g,2,%.3f", p.x, p.y+5) })
	for _, c := range []struct{ table, flags, phrase string }{
		{table, "--likelihood poisson", "needs whole numbers"},
		{table, "--likelihood gamma", "needs values above 0"},
		{table, "--likelihood hurdle", "line"},
		{table, "--exposure e", "is not an exposure"},
		{positive, "--likelihood ordinal", "distinct values"},
		{positive, "--likelihood gamma --transform log", "--transform"},
		{positive, "--likelihood ordinal --exposure e", "--exposure is for"},
	} {
		refuse(t, append([]string{"fit", c.table, "--target", "y", "--out", filepath.Join(t.TempDir(), "run")}, strings.Fields(c.flags)...), c.phrase)
	}
}
