package report

import (
	"math"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/predictive"
)

func TestConfusionHasObservedRowsAndPredictedColumns(t *testing.T) {
	summaries := mapped([]int{0, 1, 1, 1}, func(label int) predictive.Summary { return predictive.Summary{Label: label} })
	rows := confusion([]string{"a", "b"}, []float64{0, 0, 0, 1}, summaries).Table.Rows
	got := mapped(slices.Concat(rows...), func(c cell) string { return c.Text })
	if want := []string{"a", "1", "2", "b", "0", "1"}; !slices.Equal(got, want) {
		t.Errorf("the matrix is %v, want %v", got, want)
	}
}

func TestTheBestScoreOfEachColumnIsMarked(t *testing.T) {
	models := []*predictive.Scores{{LPPD: -1, RMSE: 3, CRPS: math.NaN(), Coverage90: 1}, nil, {LPPD: -2, RMSE: 2, CRPS: 1, Coverage90: 0.88}}
	rows := compare(regressionMeasures, []string{"a", "b", "c"}, models).Rows
	got := mapped(slices.Concat(rows...), func(c cell) string { return c.Class })
	if want := []string{"", "best", "", "", "", "", "", "best", "best", "best"}; !slices.Equal(got, want) {
		t.Errorf("the marks are %q, want %q", got, want)
	}
}
