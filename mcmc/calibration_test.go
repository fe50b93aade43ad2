package mcmc

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
)

// unitModel is y ~ N(a·tanh(x) + tanh(b·x), 0.7²) with a, b ~ N(0, 1). Its posterior is not normal.
type unitModel struct {
	y         [len(unitInputs)]float64
	dropPrior bool
}

var unitInputs = [...]float64{-1, 0.5, 2}

const unitNoise = 0.7

func (m *unitModel) Dim() int { return 2 }

func (m *unitModel) LogDensity(position, gradient []float64) float64 {
	a, b := position[0], position[1]
	logDensity, slopeA, slopeB := -(a*a+b*b)/2, -a, -b
	if m.dropPrior {
		logDensity, slopeA, slopeB = -b*b/2, 0, -b // only a's, so that the posterior stays proper
	}
	for i, x := range unitInputs {
		fixed, unit := math.Tanh(x), math.Tanh(b*x)
		z := (m.y[i] - a*fixed - unit) / unitNoise
		logDensity -= z * z / 2
		slopeA += z / unitNoise * fixed
		slopeB += z / unitNoise * x * (1 - unit*unit)
	}
	if gradient != nil {
		gradient[0], gradient[1] = slopeA, slopeB
	}
	return logDensity
}

// plant breaks a model or a chain before it runs.
type plant func(*unitModel, *Chain)

// calibration runs simulation-based calibration (Talts et al. 2018): with parameters from the prior
// and data from them, the truth's rank among posterior draws is uniform. It ranks both parameters
// and the log density, and returns the least p-value of the three χ² tests.
func calibration(t *testing.T, sampler Sampler, bug plant) float64 {
	const simulations, draws = 1000, 9
	thin := map[Sampler]int{NUTS: 4, HMC: 4, MALA: 15, Metropolis: 30}[sampler]
	var counts [3][draws + 1]float64
	for simulation := range simulations {
		rng := random.New(1, "calibration", simulation)
		truth, model := []float64{rng.NormFloat64(), rng.NormFloat64()}, new(unitModel)
		for i, x := range unitInputs {
			model.y[i] = truth[0]*math.Tanh(x) + math.Tanh(truth[1]*x) + unitNoise*rng.NormFloat64()
		}
		chain := mustChain(t, model, []float64{0, 0}, Config{Sampler: sampler, Warmup: 25 * thin, Seed: rng.Uint64()})
		if bug != nil {
			bug(model, chain)
		}
		columns, correct := drawThinned(chain, draws, thin), &unitModel{y: model.y}
		quantities := func(p []float64) [3]float64 { return [3]float64{p[0], p[1], correct.LogDensity(p, nil)} }
		var ranks [3]int
		for i := range draws {
			for q, value := range quantities([]float64{columns[0][i], columns[1][i]}) {
				if value < quantities(truth)[q] {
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
	t.Logf("least p-value %.2g", least)
	return least
}

// calibrationLevel gives a correct set of samplers about a 1% chance of failing one of 12 tests.
const calibrationLevel = 0.001

func TestExactSamplersAreCalibrated(t *testing.T) {
	for _, sampler := range []Sampler{NUTS, HMC, MALA, Metropolis} {
		t.Run(string(sampler), func(t *testing.T) {
			if calibration(t, sampler, nil) < calibrationLevel {
				t.Error("the ranks are not uniform")
			}
		})
	}
}

// withoutHastings treats the gradient proposal as if it were symmetric.
type withoutHastings struct{ *mala }

func (k withoutHastings) transition(s *system) Stats {
	k.propose(s, s.stepSize)
	return s.acceptOrReject(&k.proposal, 0, s.current.logDensity-k.proposal.logDensity)
}

func TestPlantedBugsFailCalibration(t *testing.T) {
	for name, planted := range map[string]struct {
		sampler Sampler
		bug     plant
	}{
		"no Hastings term": {MALA, func(_ *unitModel, c *Chain) { c.kernel = withoutHastings{c.kernel.(*mala)} }},
		"a dropped prior":  {HMC, func(m *unitModel, _ *Chain) { m.dropPrior = true }},
		"the tree ignores weights and takes its last point": {NUTS, func(_ *unitModel, c *Chain) {
			c.kernel.(*nuts).replace = func(*rand.Rand, float64) bool { return true }
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if calibration(t, planted.sampler, planted.bug) >= calibrationLevel {
				t.Error("calibration did not notice")
			}
		})
	}
}
