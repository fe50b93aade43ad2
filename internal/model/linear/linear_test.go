package linear

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

// problem is y = 1 + x₀ − x₁/2 + noise, or classes with logits 0, 2x₀ and 1 − x₁.
type problem struct {
	rows, inputs, classes int
	noise                 float64
	disguise              func(row []float32) // changes the inputs once y is known
}

// generate also returns the mean log density under the truth.
func (p problem) generate(purpose string, rows int) (x, y []float32, best float64) {
	stream := random.New(1, purpose)
	x, y = make([]float32, rows*p.inputs), make([]float32, rows)
	for i := range y {
		row := x[i*p.inputs:][:p.inputs]
		for j := range row {
			row[j] = float32(stream.NormFloat64())
		}
		if p.classes == 0 {
			z := stream.NormFloat64()
			y[i] = 1 + row[0] - row[1]/2 + float32(p.noise*z)
			best += logNormal(z, p.noise)
		} else {
			odds := []float64{1, math.Exp(2 * float64(row[0])), math.Exp(1 - float64(row[1]))}
			total, class := odds[0]+odds[1]+odds[2], 0
			for u := total * stream.Float64(); u > odds[class]; class++ {
				u -= odds[class]
			}
			y[i] = float32(class)
			best += math.Log(odds[class] / total)
		}
		if p.disguise != nil {
			p.disguise(row)
		}
	}
	return x, y, best / float64(rows)
}

func logNormal(z, sigma float64) float64 { return -z*z/2 - math.Log(sigma*math.Sqrt(2*math.Pi)) }

func mustFit(t testing.TB, x []float32, inputs int, y, weight []float32, classes int) *Model {
	t.Helper()
	m, err := Fit(x, inputs, y, weight, classes)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func heads(m *Model, x ...float32) []float32 {
	out := make([]float32, max(2, m.classes))
	m.Heads(x, out)
	return out
}

// score returns how far the model's test LPPD is below the truth's, and its mean squared z-score.
func (p problem) score(t *testing.T) (regret, meanSquare float64) {
	const testRows = 2000
	x, y, _ := p.generate("train", p.rows)
	m := mustFit(t, x, p.inputs, y, nil, p.classes)
	x, y, regret = p.generate("test", testRows)
	for i, target := range y {
		out := heads(m, x[i*p.inputs:][:p.inputs]...)
		if p.classes > 0 {
			regret -= float64(out[int(target)]) / testRows
			continue
		}
		z := float64((target - out[0]) / out[1])
		regret, meanSquare = regret-logNormal(z, float64(out[1]))/testRows, meanSquare+z*z/testRows
	}
	return regret, meanSquare
}

func TestApproachesTheTruth(t *testing.T) {
	collinear := func(row []float32) { row[2], row[3], row[4] = row[0], row[0]+row[1], 7 }
	units := func(row []float32) { row[0], row[1] = 1e6*row[0]+3e8, 1e-7*row[1] }
	for name, p := range map[string]problem{
		"regression":        {3000, 5, 0, 0.3, nil},
		"collinear":         {3000, 5, 0, 0.3, collinear},
		"odd units":         {3000, 5, 0, 0.3, units},
		"wide":              {8000, maxExactInputs + 1, 0, 0.3, units},
		"classes":           {3000, 5, 3, 0, nil},
		"classes collinear": {3000, 5, 3, 0, collinear},
		"classes odd units": {3000, 5, 3, 0, units},
		"class absent":      {3000, 5, 4, 0, nil},
		"rows sampled":      {2 * maxIterativeRows, 2, 3, 0, nil},
	} {
		if regret, _ := p.score(t); !(math.Abs(regret) < 0.02) {
			t.Errorf("%s: LPPD is %g below the truth's", name, regret)
		}
	}
}

func TestStaysCalibratedWhenColumnsOutnumberRows(t *testing.T) {
	for _, inputs := range []int{25, 39, 100, 1000} {
		if _, meanSquare := (problem{rows: 40, inputs: inputs, noise: 0.5}).score(t); !(meanSquare > 0.4 && meanSquare < 2.5) {
			t.Errorf("%d inputs: mean squared z-score %g", inputs, meanSquare)
		}
	}
	// Equal odds would be 0.41 below the truth.
	if regret, _ := (problem{rows: 40, inputs: 500, classes: 3}).score(t); !(regret < 0.5) {
		t.Errorf("classes: LPPD is %g below the truth's", regret)
	}
}

func TestNoiseHasAFloor(t *testing.T) {
	x, y, _ := problem{inputs: 2}.generate("train", 500)
	out := heads(mustFit(t, x, 2, y, nil, 0), 1, 1)
	if math.Abs(float64(out[0])-1.5) > 1e-4 || out[1] < noiseFloor || out[1] > 1.02*noiseFloor {
		t.Errorf("mean and sigma %v", out)
	}
}

func TestWithoutInputsItIsTheSampleMean(t *testing.T) {
	out := heads(mustFit(t, nil, 0, []float32{1, 2, 3, 6}, nil, 0))
	if want := math.Sqrt(14.0 / 3 * 1.25); out[0] != 3 || math.Abs(float64(out[1])-want) > 1e-6 {
		t.Errorf("mean and sigma %v, want 3 and %g", out, want)
	}
}

func TestWeightsCountRows(t *testing.T) {
	y := slices.Repeat([]float32{0, 1, 1}, 200)
	x := make([]float32, len(y))
	for _, unit := range []float32{1, 1e-6} {
		weight := slices.Repeat([]float32{3 * unit, unit, 0}, 200)
		mean, logP := heads(mustFit(t, x, 1, y, weight, 0), 0)[0], heads(mustFit(t, x, 1, y, weight, 2), 0)[1]
		if math.Abs(float64(mean)-0.25) > 1e-6 || math.Abs(math.Exp(float64(logP))-0.25) > 1e-3 {
			t.Errorf("unit %g: mean %g, log probability %g", unit, mean, logP)
		}
	}
}

func TestOneRowGivesFiniteHeads(t *testing.T) {
	for _, shape := range [][2]int{{1, 0}, {1, 2}, {maxExactInputs + 1, 0}} {
		x := make([]float32, shape[0])
		out := heads(mustFit(t, x, shape[0], []float32{1}, nil, shape[1]), x...)
		if !(math.Abs(float64(out[0]+out[1])) < 100) {
			t.Errorf("inputs and classes %v: %v", shape, out)
		}
	}
}

func TestRefusesBadData(t *testing.T) {
	for name, c := range map[string]struct{ x, y, weight []float32 }{
		"no rows":       {},
		"ragged":        {x: []float32{1}, y: []float32{0, 1}},
		"NaN":           {x: []float32{float32(math.NaN())}, y: []float32{0}},
		"unknown class": {x: []float32{1}, y: []float32{2}},
		"no weight":     {[]float32{1}, []float32{0}, []float32{0}},
	} {
		if _, err := Fit(c.x, 1, c.y, c.weight, 2); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for _, p := range []problem{{1e6, 20, 0, 1, nil}, {1e6, 20, 3, 0, nil}, {5000, 4000, 0, 1, nil}} {
		b.Run(fmt.Sprintf("%dx%d/classes=%d", p.rows, p.inputs, p.classes), func(b *testing.B) {
			x, y, _ := p.generate("train", p.rows)
			for b.Loop() {
				mustFit(b, x, p.inputs, y, nil, p.classes)
			}
		})
	}
}
