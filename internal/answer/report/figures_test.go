package report

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/model/predictive"
)

func TestTheBestScoreOfEachColumnIsMarked(t *testing.T) {
	models := []*predictive.Scores{{MAE: 1, R2: 0.5, LPPD: -1, RMSE: 3, CRPS: math.NaN(), Coverage90: 1}, nil, {MAE: 2, R2: 0.6, LPPD: -2, RMSE: 2, CRPS: 1, Coverage90: 0.88}}
	rows := compare(regressionMeasures, []string{"a", "b", "c"}, models).Rows
	got := mapped(slices.Concat(rows...), func(c cell) string { return c.Class })
	if want := []string{"", "best", "", "", "", "", "best", "", "", "best", "best", "", "best", ""}; !slices.Equal(got, want) {
		t.Errorf("the marks are %q, want %q", got, want)
	}
}

func TestTiltedSharesHaveTheMean(t *testing.T) {
	values := []float64{1, 2, 3, 10, 50}
	for _, mean := range []float64{4, 13.2, 40} {
		if shares := tilted(values, []float64{1, 1, 2, 1, 1}, mean); math.Abs(floats.Dot(shares, values)-mean) > 1e-6 || math.Abs(floats.Sum(shares)-1) > 1e-12 {
			t.Errorf("for a mean of %v the shares are %v", mean, shares)
		}
	}
}
