package scaling

import (
	"math"
	"slices"
	"testing"
)

type oneColumn []float64

func (c oneColumn) Len() int                        { return len(c) }
func (c oneColumn) Features(row int, out []float64) { out[0] = c[row] }

func applied(inputs Inputs, features ...float64) []float32 {
	out := make([]float32, len(inputs))
	inputs.Apply(features, out)
	return out
}

func TestACurveCountsKnotsAndANumberLevelsOff(t *testing.T) {
	rows := oneColumn{0, 0, 1, 1, 3, 3, 7, 7}
	inputs := Curved(Standard(rows, 1), rows, rows, unnamed([]bool{false}), Outcome{Y: make([]float64, len(rows))})
	for x, want := range map[float64]float32{-5: 0, 0: 0, 0.5: 0.5, 3: 2, 4: 2.25, 7: 3, 1e300: 3} {
		if got := applied(inputs, x); got[1] != want || math.Abs(float64(got[0])) > smoothBound {
			t.Errorf("%g gives %v, want a bounded number and position %g", x, got, want)
		}
	}
}

func TestAColumnOfMostlyZerosKeepsKnotsForTheRest(t *testing.T) {
	column := make([]float64, 2000)
	for i := range 100 {
		column[i] = float64(i + 1)
	}
	if knots := knotsOf(column); len(knots) <= CurveSegments/2 || len(knots) > CurveSegments+2 {
		t.Errorf("the knots are %v", knots)
	}
}

func TestEachLevelHasItsOwnEntry(t *testing.T) {
	inputs := WithCategories(Identity(3), Inputs{{Levels: 2, Rare: 4}})
	var got []float32
	for _, features := range [][]float64{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 4}, {0, 0, 99}} {
		got = append(got, applied(inputs, features...)[1])
	}
	if want := []float32{0, 1, 2, 3, 6, 6}; len(inputs) != 2 || inputs[1].Entries() != 7 || !slices.Equal(got, want) {
		t.Errorf("%+v gives the positions %v, want %v", inputs, got, want)
	}
}

func TestPositionsThatCouldLeaveTheirTableAreRefused(t *testing.T) {
	plain := Identity(1)[0]
	for name, inputs := range map[string]Inputs{
		"knots that fall":           {plain, {Knots: []float64{0, 2, 1}}},
		"knots too far apart":       {plain, {Knots: []float64{-1e308, 1e308}}},
		"levels past the features":  {plain, {Feature: 1, Levels: 2, Rare: 1}},
		"a curve before a number":   {{Knots: []float64{0, 1}}, plain},
		"a category before a curve": {plain, {Levels: 2}, {Knots: []float64{0, 1}}},
	} {
		if inputs.Validate(3) == nil {
			t.Errorf("%s pass", name)
		}
	}
}
