package scaling

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
)

type manyColumns [][]float64

func (c manyColumns) Len() int                        { return len(c) }
func (c manyColumns) Features(row int, out []float64) { copy(out, c[row]) }

func TestAWideTableGetsCurvesWhereThereIsAnEffect(t *testing.T) {
	const columns = 60
	rng := random.New(1, "screen")
	var rows manyColumns
	var numbers, classes, weighted Outcome
	for row := range 2000 {
		x := make([]float64, columns)
		for i := range x {
			x[i] = rng.NormFloat64()
		}
		// No correlation would find the first effect, and the second is small beside it.
		y := 2*math.Abs(x[7]) + 0.3*math.Copysign(1, x[40]) + 0.5*rng.NormFloat64()
		rows, numbers.Y = append(rows, x), append(numbers.Y, math.Exp(5*y))
		classes.Y = append(classes.Y, math.Floor(min(max(y, 0), 2)))
		weighted.Y, weighted.Weight = append(weighted.Y, []float64{y, x[20]}[row%2]), append(weighted.Weight, []float64{5, 1e-6}[row%2])
	}
	classes.Classes = 3
	for name, outcome := range map[string]Outcome{"numbers": numbers, "classes": classes, "weighted": weighted} {
		sizes, curved := screened(rows, make([]bool, columns), outcome)
		full := slices.DeleteFunc(slices.Clone(sizes), func(size float32) bool { return size <= idleGain*smoothBound })
		// Each test lets a tenth of an idle column through, so more than three pass in under 1% of tables.
		if sizes[7] < 1 || sizes[40] < 1 || len(full) > 2+3 {
			t.Errorf("%s: only the idle columns should be shrunk, but far values become %v", name, sizes)
		}
		if !slices.Contains(curved, 7) || !slices.Contains(curved, 40) || slices.Contains(curved, 20) || len(curved) > 2+2 {
			t.Errorf("%s: columns %v have curves, and 7 and 40 have an effect", name, curved)
		}
	}
}

func unnamed(indicator []bool) Columns {
	return Columns{indicator, make([]bool, len(indicator)), make([]string, len(indicator))}
}

// screened returns the size that a far value of each feature has as an input, which is 0 if it is left out, and the features with curves.
func screened(rows manyColumns, indicator []bool, outcome Outcome) (sizes []float32, curved []int) {
	inputs := Curved(Standard(rows, len(indicator)), rows, rows, unnamed(indicator), outcome)
	sizes = make([]float32, len(indicator))
	for i, far := range applied(inputs, slices.Repeat([]float64{1e6}, len(indicator))...) {
		if inputs[i].Knots != nil {
			curved = append(curved, inputs[i].Feature)
		} else {
			sizes[inputs[i].Feature] = far
		}
	}
	return sizes, curved
}

func TestOnlyColumnsThatShowNothingAreLeftOut(t *testing.T) {
	const columns, flag = 60, 59
	indicator := make([]bool, columns)
	indicator[flag] = true
	for _, faintSlope := range []float64{0, 0.04} {
		rng := random.New(2, "screen")
		var rows manyColumns
		var outcome Outcome
		for range 3000 {
			x, y := make([]float64, columns), 0.0
			for i := range x {
				x[i] = rng.NormFloat64()
				y += faintSlope * x[i]
			}
			x[flag] = float64(rng.IntN(2))
			// Only the first column moves the mean on its own.
			y += x[0] + 0.5*x[1]*x[2] + (x[flag]-0.5)*x[3] + math.Exp(0.3*x[4])*rng.NormFloat64()
			rows, outcome.Y = append(rows, x), append(outcome.Y, y)
		}
		sizes, _ := screened(rows, indicator, outcome)
		if slices.Min(sizes[:5]) < 1 {
			t.Errorf("slope %g: a column that matters was shrunk: %v", faintSlope, sizes[:5])
		}
		leftOut := columns - len(slices.DeleteFunc(sizes, func(size float32) bool { return size == 0 }))
		if faintSlope == 0 && leftOut < columns/2 || faintSlope > 0 && leftOut > 0 {
			t.Errorf("with a slope of %g in every column, %d were left out", faintSlope, leftOut)
		}
	}
}

func uniformRows(seed uint64, rows, columns int, target func(x []float64, noise float64) float64) (table manyColumns, outcome Outcome) {
	rng := random.New(seed, "screen")
	for range rows {
		x := make([]float64, columns)
		for i := range x {
			x[i] = 2*rng.Float64() - 1
		}
		table, outcome.Y = append(table, x), append(outcome.Y, target(x, rng.NormFloat64()))
	}
	return table, outcome
}

func TestColumnsThatActOnlyTogetherAreFound(t *testing.T) {
	for _, c := range []struct {
		rule func(x []float64) float64
		want []int
	}{
		{func(x []float64) float64 { return x[70] * x[95] }, []int{70, 95}},
		{func(x []float64) float64 { return x[3] * x[50] * x[99] }, []int{3, 50, 99}},
		{func(x []float64) float64 { return math.Sin(2*math.Pi*x[80]) * math.Sin(2*math.Pi*x[81]) }, []int{80, 81}},
		{func([]float64) float64 { return 0 }, nil},
	} {
		rows, outcome := uniformRows(3, 800, 100, func(x []float64, noise float64) float64 { return max(math.Copysign(1, c.rule(x)+0.02*noise), 0) })
		outcome.Classes = 2
		if _, curved := screened(rows, make([]bool, 100), outcome); !slices.Equal(curved, c.want) {
			t.Errorf("columns %v have curves, want %v", curved, c.want)
		}
	}
}

func TestTheDifferenceOfTwoCloseColumnsGetsAnInput(t *testing.T) {
	idle := 0
	for seed := range uint64(21) {
		slope := float64(seed / 20)
		rows, outcome := uniformRows(seed, 600, 20, func(x []float64, noise float64) float64 {
			gap := x[1]
			x[1] = 1000 + 3*x[0] + 0.05*gap
			return slope*gap + x[5] + 0.1*noise
		})
		inputs := Curved(Standard(rows, 20), rows, rows, unnamed(make([]bool, 20)), outcome)
		at := slices.IndexFunc(inputs, func(in Input) bool { return in.Terms != nil })
		if err := inputs.Validate(20); err != nil || at < 0 && slope > 0 {
			t.Fatalf("slope %v: the contrast is input %d (%v)", slope, at, err)
		}
		if at < 0 {
			continue
		}
		// An idle one passes in a thousandth of tables, and so in 2 of 20 almost never.
		if idle += int(1 - slope); idle > 1 {
			t.Fatal("a difference that has no effect often gets an input")
		}
		var gaps, values []float64
		for _, x := range rows {
			row := applied(inputs, x...)
			gaps, values = append(gaps, x[1]-3*x[0]), append(values, float64(row[at]))
			row[at] = 0
			if inputs.NewContraster()(row); math.Abs(float64(row[at])-values[len(values)-1]) > 1e-3 {
				t.Fatalf("the other inputs give the contrast %v, and the features %v", row[at], values[len(values)-1])
			}
		}
		if r := stat.Correlation(gaps, values, nil); math.Abs(r) < 0.99 {
			t.Errorf("the contrast has a correlation of %v with the difference", r)
		}
	}
}

func TestALinearModelSufficesOnlyForManyStraightEffects(t *testing.T) {
	dense := func(x []float64) (y float64) {
		for i := range x {
			y += x[i] * math.Cos(float64(i)) / 4
		}
		return y
	}
	for name, c := range map[string]struct {
		target func(x []float64, noise float64) float64
		want   bool
	}{
		"dense":             {func(x []float64, noise float64) float64 { return dense(x) + noise/2 }, true},
		"sparse":            {func(x []float64, noise float64) float64 { return x[3] - x[9] + noise/2 }, false},
		"noise":             {func(_ []float64, noise float64) float64 { return noise }, false},
		"a bend":            {func(x []float64, noise float64) float64 { return dense(x) + math.Abs(x[7]) + noise/2 }, false},
		"an interaction":    {func(x []float64, noise float64) float64 { return dense(x) + x[7]*x[30] + noise/2 }, false},
		"a changing spread": {func(x []float64, noise float64) float64 { return dense(x) + math.Exp(x[7])*noise/2 }, false},
		"a curved link":     {func(x []float64, noise float64) float64 { return math.Exp(dense(x)) + noise/2 }, false},
	} {
		rows, outcome := uniformRows(4, 500, 60, c.target)
		if got := LinearSuffices(rows, unnamed(make([]bool, 60)), outcome); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
