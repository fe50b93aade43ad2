package plan

import (
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/outcome"
)

func TestASurveyOfALongTableKeepsItsOddRows(t *testing.T) {
	part := &dataset.Part{Outcomes: outcome.Outcomes{Y: make([]float64, 8*mostSurveyedRows)}}
	for row := range part.Y {
		part.Y[row] = float64(2 * (row % 4))
	}
	odd := []float64{-1, 2.5, 3, 1000}
	copy(part.Y[1_000_001:], odd)
	sample := tellingRows(part).Y
	for _, y := range odd {
		if !slices.Contains(sample, y) {
			t.Errorf("%v is missing", y)
		}
	}
	zeros := len(sample) - len(slices.DeleteFunc(slices.Clone(sample), func(y float64) bool { return y == 0 }))
	if share := float64(zeros) / mostSurveyedRows; share < 0.24 || share > 0.26 {
		t.Errorf("the sample has %.2f of a value that fills a quarter of a cycle", share)
	}
}
