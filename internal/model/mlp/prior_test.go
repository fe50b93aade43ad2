package mlp

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/mcmc"
)

func TestEveryParameterHasOnePrior(t *testing.T) {
	for index := range 80 {
		spec := randomProblem(index, 1).spec
		covered := make([]int, spec.Dim())
		for _, g := range spec.prior() {
			for i := range g.count {
				covered[g.first+i*g.stride]++
			}
		}
		if slices.Min(covered) != 1 || slices.Max(covered) != 1 {
			t.Fatalf("%+v: the groups cover the parameters %v times", spec, covered)
		}
	}
}

// calibration is simulation-based calibration (Talts et al. 2018) of a network with a curve and a category.
// The data come from truth's prior, and are fitted with fitted's. It ranks the size of each learned group,
// and the log likelihood, and returns the least p-value of their χ² tests.
func calibration(truth, fitted Scales) (float64, error) {
	const simulations, draws, thin, rows = 200, 4, 12, 6
	spec := regression(3, Tanh, 2)
	spec.Noise, spec.Lookups = 0.7, Lookups{Curves: []int{3}, Levels: []int{2}, CurveRank: 1, LevelRank: 1}
	generating := spec
	generating.Scales, spec.Scales = &truth, &fitted
	learned := slices.DeleteFunc(spec.prior(), func(g group) bool { return g.variance > 0 })
	counts := make([][draws + 1]float64, len(learned)+1)
	for simulation := range simulations {
		rng := random.New(1, "calibration", simulation)
		p := newProblem(spec, rows, rng)
		weights := generating.PriorDraw(rng)
		network := newReference(spec, weights)
		for row := range p.rows.Y {
			p.rows.Y[row] = float32(network.heads(p.rows.X, row)[0] + spec.Noise*rng.NormFloat64())
		}
		data, evaluator := p.data(), NewEvaluator(spec)
		quantities := func(weights []float64) (values []float64) {
			for _, g := range learned {
				values = append(values, sumOfSquares(g, weights))
			}
			return append(values, evaluator.LogDensities(convert[float32](weights), data, nil))
		}
		config := mcmc.Config{Sampler: mcmc.HMC, Warmup: 60, Seed: rng.Uint64(), Preconditioner: mcmc.PreconditionNone}
		chain, err := mcmc.NewChain(NewPosterior(spec, data, 1), p.weights, config)
		if err != nil {
			return 0, err
		}
		want, ranks := quantities(weights), make([]int, len(counts))
		for step := 1 - config.Warmup; step <= draws*thin; step++ {
			if chain.Step(); step <= 0 || step%thin != 0 {
				continue
			}
			for q, value := range quantities(chain.Position()) {
				if value < want[q] {
					ranks[q]++
				}
			}
		}
		for q, rank := range ranks {
			counts[q][rank]++
		}
	}
	least := 1.0
	for _, histogram := range counts {
		const expected = simulations / (draws + 1)
		floats.AddConst(-expected, histogram[:])
		least = min(least, distuv.ChiSquared{K: draws}.Survival(floats.Dot(histogram[:], histogram[:])/expected))
	}
	return least, nil
}

func TestTheLearnedPriorIsCalibrated(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow under emulation")
	}
	const level = 0.002 // for each of five tests
	input := InverseGamma{1.5, 1}
	truth := Scales{Input: input, Curve: input, Location: InverseGamma{2, 3}}
	p, err := calibration(truth, truth)
	if t.Logf("least p-value %.2g", p); err != nil || p < level {
		t.Errorf("the ranks are not uniform: %v", err)
	}
	planted := truth
	planted.Curve.B *= 3
	p, err = calibration(truth, planted)
	if t.Logf("with a wrong scale for the curve, %.2g", p); err != nil || p >= level {
		t.Errorf("calibration did not notice: %v", err)
	}
}
