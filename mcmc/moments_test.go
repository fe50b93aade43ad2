package mcmc

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// zScore is the error of the mean of a series in Monte Carlo standard errors, from 40 batch means.
func zScore(series []float64, want float64) float64 {
	const batches = 40
	means, size := make([]float64, batches), len(series)/batches
	for i := range means {
		means[i] = stat.Mean(series[i*size:(i+1)*size], nil)
	}
	mean, sd := stat.MeanStdDev(means, nil)
	return (mean - want) / stat.StdErr(sd, batches)
}

// zScores tests every mean, variance and covariance of neighbours.
func (n *normal) zScores(columns [][]float64) []float64 {
	var scores []float64
	products := make([]float64, len(columns[0]))
	for i, column := range columns {
		scores = append(scores, zScore(column, n.mean[i]))
		for j := i; j < min(i+2, len(columns)); j++ {
			for k := range products {
				products[k] = (column[k] - n.mean[i]) * (columns[j][k] - n.mean[j])
			}
			scores = append(scores, zScore(products, n.covariance.At(i, j)))
		}
	}
	return scores
}

func TestMomentsOfACorrelatedNormalIn50Dimensions(t *testing.T) {
	for _, run := range []struct {
		config Config
		thin   int
	}{
		{Config{Sampler: NUTS, Warmup: 500}, 1},
		{Config{Sampler: HMC, Warmup: 500}, 1},
		{Config{Sampler: MALA, Warmup: 5000}, 50},
		{Config{Sampler: Metropolis, Warmup: 20_000}, 400},
		// Strict enough for the bias to lie below the Monte Carlo error.
		{Config{Sampler: MCLMC, Warmup: 2000, EnergyVariance: 1e-6}, 10},
	} {
		t.Run(string(run.config.Sampler), func(t *testing.T) {
			target := correlatedNormal(50, 0.7)
			columns := drawThinned(mustChain(t, target, make([]float64, 50), run.config), 4000, run.thin)
			var worst, squares float64
			scores := target.zScores(columns)
			for _, z := range scores {
				worst, squares = max(worst, math.Abs(z)), squares+z*z
			}
			rms := math.Sqrt(squares / float64(len(scores)))
			meanError, sdError := target.worstErrors(columns)
			t.Logf("%d moments: worst |z| %.2f, rms z %.2f; worst mean off by %.3f sd, worst sd by %.1f%%",
				len(scores), worst, rms, meanError, 100*sdError)
			// One of 149 t₃₉ values passes 4.5 in under 1% of seeds. The last two limits
			// keep a chain that barely moves from passing on its huge standard errors.
			if !(worst < 4.5 && rms < 1.4 && meanError < 0.15 && sdError < 0.08) {
				t.Error("the moments are wrong")
			}
		})
	}
}

func TestDefaultsMatchABadlyScaledLinearPosterior(t *testing.T) {
	target := linearPosterior()
	starts := map[string][]float64{"mode": target.mean, "far": {1, -1, 1, -1, 1}} // 65,000 sds away
	for _, run := range []struct {
		sampler       Sampler
		warmup, draws int
		sdError       float64
	}{
		{NUTS, 1000, 1500, 0.1},
		{MCLMC, 300, 40_000, 0.03},
		{HMC, 300, 10_000, 0.05},
		{MALA, 1000, 40_000, 0.05},
		{Metropolis, 5000, 100_000, 0.05},
	} {
		for name, start := range starts {
			t.Run(fmt.Sprint(run.sampler, "/", name), func(t *testing.T) {
				chain := mustChain(t, target, start, Config{Sampler: run.sampler, Warmup: run.warmup})
				meanError, sdError := target.worstErrors(drawColumns(chain, run.draws))
				t.Logf("worst mean off by %.3f sd, worst sd by %.1f%%", meanError, 100*sdError)
				if !(meanError < 0.15 && sdError < run.sdError) {
					t.Error("the draws do not match the closed form")
				}
			})
		}
	}
}

// A network's kernel works in float32, so far from the mode its log density is out by hundreds.
func TestWarmupSurvivesARoundedDensity(t *testing.T) {
	exact := linearPosterior()
	target := newDensity(exact.Dim(), func(position, gradient []float64) float64 {
		return float64(float32(exact.LogDensity(position, gradient)))
	})
	for _, sampler := range []Sampler{NUTS, MCLMC, HMC, MALA} {
		for seed := range uint64(8) {
			chain := mustChain(t, target, []float64{1, -1, 1, -1, 1}, Config{Sampler: sampler, Warmup: 500, Seed: seed})
			drawColumns(chain, 0)
			if got := chain.Step().LogDensity; got < -20 {
				t.Errorf("%s, seed %d: the log density is still %.3g", sampler, seed, got)
			}
		}
	}
}

// A normal target hides errors that need skew or changing curvature to show.
func TestMomentsOfASkewedTarget(t *testing.T) {
	// Each coordinate is the log of an Exponential(1) variable.
	target := newDensity(2, func(position, gradient []float64) (logDensity float64) {
		for i, x := range position {
			logDensity += x - math.Exp(x)
			gradient[i] = 1 - math.Exp(x)
		}
		return logDensity
	})
	const eulerGamma = 0.5772156649015329
	for _, sampler := range Samplers() {
		config := Config{Sampler: sampler, Warmup: 1000, EnergyVariance: 1e-6}
		if sampler.Traits().Minibatch {
			config.EnergyVariance = 0 // exact gradients add no excess temperature, and a low one only shortens the step
		}
		draws := drawColumns(mustChain(t, target, []float64{0, 0}, config), 100_000)[0]
		meanScore := zScore(draws, -eulerGamma)
		for i, x := range draws {
			draws[i] = (x + eulerGamma) * (x + eulerGamma)
		}
		if varianceScore := zScore(draws, math.Pi*math.Pi/6); !(math.Abs(meanScore) < 4 && math.Abs(varianceScore) < 4) {
			t.Errorf("%s: z is %.1f for the mean and %.1f for the variance", sampler, meanScore, varianceScore)
		}
	}
}
