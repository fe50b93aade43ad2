package linear

import (
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

func TestACensoredFitFindsTheLineAndTheNoise(t *testing.T) {
	const rows = 4000
	rng, x, y, censored := random.New(1, "tobit"), make([]float32, rows), make([]float32, rows), make([]float64, rows)
	for row := range rows {
		x[row] = float32(rng.NormFloat64())
		y[row] = 0.5 + 0.8*x[row] + float32(0.6*rng.NormFloat64())
		if limit := float32(rng.NormFloat64()); y[row] > limit {
			y[row], censored[row] = limit, 1
		}
	}
	m, err := FitCensored(x, 1, y, nil, censored)
	if err != nil {
		t.Fatal(err)
	}
	heads := make([]float32, 2)
	// The standard errors are about 0.03 and 0.012.
	if m.Heads([]float32{1}, heads); math.Abs(float64(heads[0])-1.3) > 0.1 || math.Abs(float64(heads[1])-0.6) > 0.04 {
		t.Errorf("got a mean and a noise of %v, want 1.3 and 0.6", heads)
	}
}
