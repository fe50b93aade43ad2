package explain

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func randomRows(m *model.Model, n int) (rows model.Rows) {
	rng, x := random.New(1, "rows"), make([]float32, m.Spec.Inputs)
	for range n {
		for i := range x {
			x[i] = float32(rng.NormFloat64())
		}
		rows.Append(x, outcome.Of(math.NaN()))
	}
	return rows
}

func meanAt(t *testing.T, m *model.Model, x ...float32) float64 {
	t.Helper()
	var row model.Rows
	row.Append(x, outcome.Of(math.NaN()))
	summaries, err := m.Summarize(t.Context(), row, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	return summaries[0].Mean
}

// With two columns and one background row, the Shapley values follow from four predictions.
func TestEffectsAreTheShapleyValues(t *testing.T) {
	m := modeltest.Numeric(2, []int{6}, 1)
	rows := randomRows(m, 6)
	e, err := New(t.Context(), m, rows.Slice(0, 1), Options{})
	if err != nil {
		t.Fatal(err)
	}
	from, explained := rows.Row(0), 0
	err = e.Each(t.Context(), rows, func(row int, got Explanation) error {
		to := rows.Row(row)
		none, first, second, both := meanAt(t, m, from...), meanAt(t, m, to[0], from[1]), meanAt(t, m, from[0], to[1]), meanAt(t, m, to...)
		want := []float64{none, both, (first - none + both - second) / 2, (second - none + both - first) / 2}
		if !floats.EqualApprox(append([]float64{got.Baseline, got.Mean}, got.Effects...), want, 1e-5) {
			t.Errorf("row %d: %+v, want %v", row, got, want)
		}
		explained++
		return nil
	})
	if err != nil || explained != rows.Len() {
		t.Errorf("%d rows were explained: %v", explained, err)
	}
}

func TestARepresentativeSampleFollowsTheWeights(t *testing.T) {
	m := modeltest.Numeric(2, nil, 1)
	rows := randomRows(m, 2000)
	var want, got float64
	for row := range rows.Len() {
		rows.Weight[row] = math.Exp(float64(rows.Row(row)[0]))
		want += rows.Weight[row] * float64(rows.Row(row)[0])
	}
	want /= rows.TotalWeight()
	sample := representative(m, rows, 64)
	for row := range sample.Len() {
		got += float64(sample.Row(row)[0]) / 64
	}
	// A random sample's mean would have a standard error of 1/8.
	if sample.Weight != nil || math.Abs(got-want) > 0.06 {
		t.Errorf("the mean is %g, want %g, with weights %v", got, want, sample.Weight)
	}
}
