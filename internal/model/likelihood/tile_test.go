package likelihood

import (
	"math"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

const (
	testRows   = 61 // so that the tile has padding
	testWeight = 0.7
)

// randomOutputs gives each of some rows or draws its outputs.
func randomOutputs(family Family, n int, sd float64) [][]float64 {
	rng, outputs := random.New(1, "outputs"), make([][]float64, n)
	for row := range outputs {
		for range family.Outputs() {
			outputs[row] = append(outputs[row], float64(float32(sd*rng.NormFloat64())))
		}
	}
	return outputs
}

func outputTile(outputs [][]float64) []float32 {
	tile := kernel.Aligned((len(outputs[0]) + 1) * kernel.TileRows)
	for row := range outputs {
		for i, output := range outputs[row] {
			tile[i*kernel.TileRows+row] = float32(output)
		}
	}
	return tile
}

func targetTile(family Family, y, exposure []float64) []float32 {
	layout := kernel.Layout{Targets: family.Columns()}
	tile := kernel.Aligned(layout.Size())
	for i, value := range family.Observe(outcome.Outcomes{Y: y, Exposure: exposure}) {
		layout.Target(tile, i%layout.Targets)[i/layout.Targets] = value
		layout.Weights(tile)[i/layout.Targets] = testWeight
	}
	return tile
}

// score returns the log densities in the target's units, and the tile of derivatives.
func score(family Family, outputs [][]float64, y, exposure []float64) (logs []float64, derivatives []float32) {
	logp, derivatives := make([]float32, kernel.Padded(len(y))), outputTile(outputs)
	family.NewTile().Score(logp, derivatives, targetTile(family, y, exposure))
	for row, value := range logp {
		if logs = append(logs, float64(value)); row < len(y) {
			logs[row] += family.Constant() + family.LogJacobian(y[row])
		}
	}
	return logs, derivatives
}

func TestDensitiesAndGradientsMatchTheTwinAndItsFiniteDifferences(t *testing.T) {
	for _, set := range kernel.Names() {
		restore := kernel.Use(set)
		for _, e := range examples(t) {
			t.Run(set+" "+e.label, func(t *testing.T) {
				e.checkTile(t, e.family())
				if plain, ok := e.family().(plainLocationScale); ok { // assembly is only a speed-up
					e.checkTile(t, derive(e.Settings, plain.locationScale))
				}
			})
		}
		restore()
	}
}

func (e example) checkTile(t *testing.T, family Family) {
	const step = 1e-4
	outputs, y := randomOutputs(family, testRows, 1), e.targets.Y[:testRows]
	logs, derivatives := score(family, outputs, y, e.targets.Exposure)
	for row := range y {
		moved := func(i int, by float64) float64 {
			at := slices.Clone(outputs[row])
			at[i] += by
			return e.logDensity(at, e.targets.exposureOf(row), y[row])
		}
		if want := moved(0, 0); !near(logs[row], want, 1e-4*(1+math.Abs(want))) {
			t.Fatalf("y = %g with outputs %v: the log density is %g, want %g", y[row], outputs[row], logs[row], want)
		}
		for i := range outputs[row] {
			got, want := float64(derivatives[i*kernel.TileRows+row]), testWeight*(moved(i, step)-moved(i, -step))/(2*step)
			if !near(got, want, 3e-3*(1+math.Abs(want))) {
				t.Fatalf("y = %g with outputs %v: derivative %d is %g, want %g", y[row], outputs[row], i, got, want)
			}
		}
	}
	for row := testRows; row < len(logs); row++ {
		for i := range family.Outputs() {
			if derivatives[i*kernel.TileRows+row] != 0 || !near(logs[row], 0, math.MaxFloat32) {
				t.Fatalf("a row of padding scores %g, with derivative %g", logs[row], derivatives[i*kernel.TileRows+row])
			}
		}
	}
}

func TestFarOutputsLeaveEveryNumberFinite(t *testing.T) {
	for _, e := range examples(t) {
		for _, sd := range []float64{10, 1e4} {
			family := e.family()
			logs, derivatives := score(family, randomOutputs(family, kernel.TileRows, sd), e.targets.Y[:kernel.TileRows], e.targets.Exposure)
			if slices.ContainsFunc(logs, func(x float64) bool { return !near(x, 0, math.MaxFloat32) }) || !near(kernel.Dot(derivatives, derivatives), 0, math.MaxFloat64) {
				t.Errorf("%s, with outputs of sd %g: a score or a derivative is not finite", e.label, sd)
			}
		}
	}
}

func BenchmarkScore(b *testing.B) {
	for _, e := range examples(b) {
		b.Run(e.label, func(b *testing.B) {
			family := e.family()
			tile, start := family.NewTile(), outputTile(randomOutputs(family, kernel.TileRows, 0.5))
			logp, outputs := kernel.Aligned(kernel.TileRows), kernel.Aligned(len(start))
			targets := targetTile(family, e.targets.Y[:kernel.TileRows], e.targets.Exposure)
			defer kernel.FlushDenormals().Restore()
			for b.Loop() {
				copy(outputs, start)
				tile.Score(logp, outputs, targets)
			}
		})
	}
}
