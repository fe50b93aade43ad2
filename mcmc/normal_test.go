package mcmc

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
)

func TestZigguratLayersCloseAtTheTop(t *testing.T) {
	edge := zigguratEdges[zigguratLayers-1]
	top := edge * (1 - unscaledNormal(edge))
	bottom := zigguratTail*unscaledNormal(zigguratTail) + math.Sqrt(2*math.Pi)*distuv.UnitNormal.Survival(zigguratTail)
	if math.Abs(top/zigguratArea-1) > 1e-9 || math.Abs(bottom/zigguratArea-1) > 1e-9 {
		t.Errorf("the top layer has area %v and the bottom one %v, want %v", top, bottom, zigguratArea)
	}
}

func TestNormalValuesAreNormalAndUncorrelated(t *testing.T) {
	const rounds, size, bins, width = 20_000, 1000, 180, 0.05 // the end bins take all beyond ±4.45
	rng, z := random.New(1, "normal"), make([]float64, size)
	var counts [bins]float64
	var neighbours float64
	for range rounds {
		if squares := drawNormal(rng, z); math.Abs(squares-floats.Dot(z, z)) > 1e-9 {
			t.Fatalf("|z|² is given as %v", squares)
		}
		neighbours += floats.Dot(z[1:], z[:size-1])
		for _, x := range z {
			counts[min(max(int(math.Floor(x/width))+bins/2, 0), bins-1)]++
		}
	}
	var chiSquared, below float64
	for i, count := range counts {
		upTo := distuv.UnitNormal.CDF(float64(i+1-bins/2) * width)
		if i == bins-1 {
			upTo = 1
		}
		expected := (upTo - below) * rounds * size
		chiSquared, below = chiSquared+(count-expected)*(count-expected)/expected, upTo
	}
	p, score := distuv.ChiSquared{K: bins - 1}.Survival(chiSquared), neighbours/math.Sqrt(rounds*size)
	if p < 0.001 || math.Abs(score) > 4 {
		t.Errorf("the histogram has p = %.2g, and the correlation of neighbours z = %.1f", p, score)
	}
}
