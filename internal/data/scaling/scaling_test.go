package scaling

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
)

type matrix [][]float64

func (m matrix) Len() int                        { return len(m) }
func (m matrix) Features(row int, out []float64) { copy(out, m[row]) }

func generate(rows int, row func(u, z float64) []float64) matrix {
	rng := random.New(1, "scaling")
	m := make(matrix, rows)
	for i := range m {
		m[i] = row(rng.Float64(), rng.NormFloat64())
	}
	return m
}

func (m matrix) input(inputs Inputs, i int) []float64 {
	var values []float64
	out := make([]float32, inputs.Width())
	for _, row := range m {
		inputs.Apply(row, out)
		values = append(values, float64(out[i]))
	}
	return values
}

func TestStandardWorksAtAnyMagnitude(t *testing.T) {
	rows := generate(500, func(_, z float64) []float64 { return []float64{z, 1.7e9 + z, 1e200 * z, 1e-200 * z} })
	inputs := Standard(rows, 4)
	if err := inputs.Validate(4); err != nil {
		t.Fatal(err)
	}
	for i := range inputs {
		if mean, sd := stat.PopMeanStdDev(rows.input(inputs, i), nil); math.Abs(mean) > 1e-4 || math.Abs(sd-1) > 1e-4 {
			t.Errorf("input %d has mean %v and sd %v", i, mean, sd)
		}
	}
	if wild := (matrix{{math.MaxFloat64, 0, 0, 0}}).input(inputs, 0)[0]; wild != farthest {
		t.Errorf("a wild value becomes %v", wild)
	}
}

func TestShapedDrawsInOnlyALongTail(t *testing.T) {
	rows := generate(2000, func(u, z float64) []float64 { return []float64{u, math.Exp(2 * z)} })
	standard := Standard(rows, 2)
	shaped := Shaped(standard, rows, Shaping{Indicator: []bool{false, false}})
	if !reflect.DeepEqual(shaped[0], standard[0]) {
		t.Errorf("a uniform feature became %+v", shaped[0])
	}
	before, after := rows.input(standard, 1), rows.input(shaped, 1)
	if stat.Skew(after, nil) > stat.Skew(before, nil)/3 || slices.Max(after) > 12 {
		t.Errorf("skewness went from %.1f to %.1f", stat.Skew(before, nil), stat.Skew(after, nil))
	}
}

func TestRampsGoWhereTheTargetJumpsAndNowhereElse(t *testing.T) {
	rng := random.New(2, "noise")
	rows := generate(fewestRampRows, func(u, z float64) []float64 { return []float64{z, math.Floor(10 * u)} })
	for _, jump := range []float64{0, 2} {
		shaping := Shaping{Indicator: []bool{false, false}}
		for _, row := range rows {
			shaping.Target = append(shaping.Target, row[0]+jump*min(math.Floor(row[1]/7), 1)+0.3*rng.NormFloat64())
		}
		ramps := Shaped(Identity(2), rows, shaping)[2:]
		if jump == 0 && len(ramps) > 0 || jump > 0 && (len(ramps) != 1 || ramps[0].Feature != 1 || ramps[0].Centre != 6.5) {
			t.Errorf("a jump of %v between 6 and 7 gets the ramps %+v", jump, ramps)
		}
	}
}

func TestValidateRefusesWhatApplyCannotUse(t *testing.T) {
	for _, in := range []Input{{Feature: 1, Scale: 1}, {Scale: 0}, {Scale: 1, Low: 1}, {Scale: 1, High: 1e300}, {Scale: 1, Knee: -1}} {
		if (Inputs{in}).Validate(1) == nil {
			t.Errorf("%+v passes", in)
		}
	}
}
