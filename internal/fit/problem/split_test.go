package problem

import (
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

func TestEachPartHasItsOwnRows(t *testing.T) {
	s := &Split{Counts: plan.RowCounts{Train: 3, Validation: 2, Test: 1}}
	for row := range 6 {
		s.all.Append([]float32{float32(row), 0}, outcome.Of(float64(row)))
	}
	test, check := s.Holdout()
	for name, c := range map[string]struct {
		got  mlp.Rows
		want []float64
	}{
		"training": {s.Training(), []float64{0, 1, 2}}, "scoring": {s.Scoring(), []float64{3, 4}},
		"sampled": {s.Sampled(true), []float64{0, 1, 2, 3, 4}}, "sampled without validation": {s.Sampled(false), []float64{0, 1, 2}},
		"held-out test": {test, []float64{5}}, "held-out check": {check, []float64{3, 4}},
	} {
		if !slices.Equal(c.got.Y, c.want) || float64(c.got.Row(0)[0]) != c.want[0] {
			t.Errorf("%s rows are %v, want %v", name, c.got, c.want)
		}
	}
}
