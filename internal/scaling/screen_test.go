package scaling

import (
	"math"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/random"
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
		var curved []int
		inputs := Curved(Standard(rows, columns), rows, make([]bool, columns), outcome)
		for _, in := range inputs[columns:] {
			curved = append(curved, in.Feature)
		}
		far := applied(inputs, slices.Repeat([]float64{1e6}, columns)...)[:columns]
		shrunk := slices.DeleteFunc(slices.Clone(far), func(z float32) bool { return z > idleGain*smoothBound })
		if far[7] < 1 || far[40] < 1 || len(shrunk) < columns*3/4 {
			t.Errorf("%s: only the idle columns should be shrunk, but far values become %v", name, far)
		}
		// An idle column passes with a chance of 2%, so more than five do so once in 2,000 tables.
		if !slices.Contains(curved, 7) || !slices.Contains(curved, 40) || slices.Contains(curved, 20) || len(curved) > 2+5 {
			t.Errorf("%s: columns %v have curves, and 7 and 40 have an effect", name, curved)
		}
	}
}
