package report

import (
	"math"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/model/predictive"
)

func TestConfusionHasObservedRowsAndPredictedColumns(t *testing.T) {
	answers := mapped([]int{0, 1, 1, 1}, func(label int) answer { return answer{label: label} })
	rows := confusion([]string{"a", "b"}, []float64{0, 0, 0, 1}, answers).Table.Rows
	got := mapped(slices.Concat(rows...), func(c cell) string { return c.Text })
	if want := []string{"a", "1", "2", "b", "0", "1"}; !slices.Equal(got, want) {
		t.Errorf("the matrix is %v, want %v", got, want)
	}
}

func TestTheBestScoreOfEachColumnIsMarked(t *testing.T) {
	models := []*predictive.Scores{{MAE: 1, R2: 0.5, LPPD: -1, RMSE: 3, CRPS: math.NaN(), Coverage90: 1}, nil, {MAE: 2, R2: 0.6, LPPD: -2, RMSE: 2, CRPS: 1, Coverage90: 0.88}}
	rows := compare(regressionMeasures, []string{"a", "b", "c"}, models).Rows
	got := mapped(slices.Concat(rows...), func(c cell) string { return c.Class })
	if want := []string{"", "best", "", "", "", "", "best", "", "", "best", "best", "best", "best", ""}; !slices.Equal(got, want) {
		t.Errorf("the marks are %q, want %q", got, want)
	}
}
