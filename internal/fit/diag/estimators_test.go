package diag

import (
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

// lehmerChains is AR(1) noise from a generator that is one line in any language, so that ArviZ can see the
// same draws. Chain c is moved by c·shift; grid, unless 0, rounds down to that many steps a unit.
func lehmerChains(chains, draws int, phi, shift, grid float64) [][]float64 {
	state, out := int64(1), make([][]float64, chains)
	for c := range out {
		var x float64
		for range draws {
			state = state * 48271 % math.MaxInt32
			x = phi*x + float64(state)/math.MaxInt32 - 0.5
			value := x + shift*float64(c)
			if grid > 0 {
				value = math.Floor(value * grid)
			}
			out[c] = append(out[c], value)
		}
	}
	return out
}

var estimators = []func([][]float64) float64{
	RHat, BulkESS, TailESS, MCSE,
	func(chains [][]float64) float64 { return EBFMI(chains[0]) },
}

// The figures are ArviZ 1.3's. "bench/run.sh agreement" makes the comparison afresh, on other draws.
func TestEstimatorsMatchArviZ(t *testing.T) {
	for _, c := range []struct {
		chains, draws    int
		phi, shift, grid float64
		want             [5]float64
	}{
		{4, 500, 0, 0, 0, [5]float64{0.9992012, 2096.25, 1979.275, 0.006406726, 1.95435}},
		{4, 501, 0.9, 0, 0, [5]float64{1.030434, 116.5069, 232.399, 0.06045968, 0.1876468}},
		{4, 500, -0.6, 0, 0, [5]float64{1.00225, 6602.06, 1737.876, 0.004603727, 3.197883}},
		{2, 400, -0.95, 0, 0, [5]float64{1.006827, 2322.472, 181.8685, 0.01775416, 3.863409}},
		{3, 100, 0.5, 0.4, 0, [5]float64{1.433995, 6.647843, 35.23135, 0.1821394, 0.8317024}},
		{2, 9, 0.3, 0, 0, [5]float64{1.208952, 19.26592, 19.26592, 0.077757, 0.9557544}},
		{4, 300, 0.7, 0, 8, [5]float64{1.021971, 187.9259, 458.3029, 0.2390681, 0.571498}},
	} {
		chains := lehmerChains(c.chains, c.draws, c.phi, c.shift, c.grid)
		for i, estimate := range estimators {
			if got := estimate(chains); !(math.Abs(got/c.want[i]-1) < 1e-4) {
				t.Errorf("%+v: estimator %d gives %.7g", c, i, got)
			}
		}
	}
}

func TestESSMatchesClosedFormOfAR1(t *testing.T) {
	const draws = 40_000
	for _, phi := range []float64{-0.5, 0, 0.8} {
		stream, chain := random.New(1, "ar1"), make([]float64, draws)
		for i := 1; i < draws; i++ {
			chain[i] = phi*chain[i-1] + stream.NormFloat64()
		}
		want := draws * (1 - phi) / (1 + phi)
		if got := BulkESS([][]float64{chain}); math.Abs(got/want-1) > 0.12 {
			t.Errorf("phi %g: ESS %.0f, want %.0f", phi, got, want)
		}
	}
}

func TestFoldedRHatSeesUnequalScales(t *testing.T) {
	chains := lehmerChains(2, 500, 0, 0, 0)
	chains[1] = collect(chains[1], func(x float64) float64 { return 4 * x })
	if got := RHat(chains); got < 1.2 {
		t.Errorf("R-hat %g", got)
	}
}

func TestEstimatorsAreUndefined(t *testing.T) {
	for name, chains := range map[string][][]float64{
		"never moves":     {{2, 2, 2, 2, 2, 2}},
		"one never moves": {{2, 2, 2, 2, 2, 2}, {1, 4, 2, 5, 3, 0}},
		"too short":       {{1, 2, 3}},
		"empty":           {{}},
		"NaN":             {{1, 2, math.NaN(), 4, 5, 6}},
		"infinite":        {{1, 2, math.Inf(1), 4, 5, 6}},
	} {
		for i, estimate := range estimators {
			if got := estimate(chains); !math.IsNaN(got) {
				t.Errorf("%s: estimator %d gives %g", name, i, got)
			}
		}
	}
}
