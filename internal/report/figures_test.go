package report

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/warmchain/warmchain/internal/predictive"
)

func TestTickLabelsReadAsTheirValuesAtAnyScale(t *testing.T) {
	for _, r := range [][2]float64{{0, 1}, {-3.2, 7}, {1e9 - 2, 1e9 + 3}, {-4e9, 9e9}, {1e-9, 4e-9}, {-4.6135, -4.6125}, {1e100, 3e100}} {
		ticks := roundTicks(r[0], r[1])
		labels := mapped(ticks, func(tick plot.Tick) string { return tick.Label })
		if len(ticks) < 2 || len(ticks) > 8 {
			t.Errorf("%v has the ticks %q", r, labels)
		}
		for _, tick := range ticks {
			read, err := strconv.ParseFloat(strings.ReplaceAll(tick.Label, "−", "-"), 64)
			if err != nil || math.Abs(read-tick.Value) > 1e-6*(r[1]-r[0]) || len(tick.Label) > 12 {
				t.Errorf("%v labels %v as %s", r, tick.Value, tick.Label)
			}
		}
	}
}

func TestAChartSurvivesValuesThatCannotBeDrawn(t *testing.T) {
	for _, values := range [][]float64{nil, {1}, {2, 2}, {math.NaN(), math.Inf(1)}, {0, math.MaxFloat64, 1}, {1e200, 1e200}} {
		c := newChart("x", "y")
		c.line(values, values, blue, 1)
		c.dots(values, values, blue, 1)
		c.band(values, values, values, blue)
		if svg := string(c.svg()); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") || !strings.HasPrefix(svg, "<svg") {
			t.Errorf("%v gives %s", values, svg)
		}
	}
}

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
