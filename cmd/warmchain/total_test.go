package main

import (
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/model/modeltest"
)

// sheet is a command's CSV, with its header first.
type sheet [][]string

func sheetOf(t *testing.T, args ...string) sheet {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(succeed(t, args...).stdout)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func (s sheet) texts(name string) (texts []string) {
	for _, row := range s[1:] {
		texts = append(texts, row[slices.Index(s[0], name)])
	}
	return texts
}

func (s sheet) numbers(name string) (numbers []float64) {
	for _, text := range s.texts(name) {
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			number = math.NaN()
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// simulatedTotals sums each column of outcomes.
func (s sheet) simulatedTotals() (totals []float64) {
	for _, name := range s[0] {
		if strings.HasPrefix(name, "outcome_") {
			totals = append(totals, floats.Sum(s.numbers(name)))
		}
	}
	return totals
}

func TestATotalAgreesWithTheRowsAndTheirSimulations(t *testing.T) {
	model, data := modeltest.Save(t, modeltest.Regression()), tableFile(t, modeltest.Table(400))
	rows, total := sheetOf(t, "predict", model, data, "--simulate", "1000"), sheetOf(t, "predict", model, data, "--total", "--threads", "1")
	if !slices.Equal(total[0], []string{"mean", "sd", "q5", "q95", "rows"}) || len(total) != 2 {
		t.Fatalf("the total is %v", total)
	}
	simulated, sd := slices.Sorted(slices.Values(rows.simulatedTotals())), total.numbers("sd")[0]
	for name, want := range map[string][2]float64{ // with three standard errors, in sds
		"mean": {floats.Sum(rows.numbers("mean")), 1e-6}, "sd": {stat.StdDev(simulated, nil), 0.07}, "q5": {simulated[49], 0.23}, "q95": {simulated[949], 0.23},
	} {
		if got := total.numbers(name)[0]; !(math.Abs(got-want[0]) < want[1]*sd) {
			t.Errorf("%s is %v, and from the rows %v", name, got, want[0])
		}
	}
	if other := sheetOf(t, "predict", model, data, "--total", "--threads", "3"); !slices.Equal(other[1], total[1]) {
		t.Errorf("three threads give %v, and one %v", other[1], total[1])
	}
	bySite := sheetOf(t, "predict", model, data, "--total", "--by", "site", "--above", "0,1e6")
	if !slices.Equal(bySite.texts("site"), []string{"Port, east", "hill"}) || math.Abs(floats.Sum(bySite.numbers("mean"))-total.numbers("mean")[0]) > 1e-6 ||
		bySite.numbers("p_above_0")[0] != 1 || bySite.numbers("p_above_1000000")[0] != 0 {
		t.Errorf("the totals by site are %v, and in all %v", bySite, total)
	}
}

func TestATotalCountsEachClassAndLeavesOutARowOfTotals(t *testing.T) {
	model := modeltest.Save(t, modeltest.Classifier("a", "b", "c"))
	total := sheetOf(t, "predict", model, tableFile(t, "x,z,site\n1,2,hill\n3,4,hill\nTotal,6,\n"), "--total")
	if !slices.Equal(total.texts("class"), []string{"a", "b", "c"}) || math.Abs(floats.Sum(total.numbers("mean"))-2) > 1e-5 {
		t.Errorf("the counts of two rows are %v", total)
	}
}

func TestATotalRefusesWhatIsAboutSingleRows(t *testing.T) {
	model, data := modeltest.Save(t, modeltest.Regression()), tableFile(t, modeltest.Table(3))
	refuse(t, []string{"predict", model, data, "--by", "site"}, "--by goes with --total")
	refuse(t, []string{"predict", model, data, "--total", "--keep", "id"}, "--keep is about single rows")
	refuse(t, []string{"predict", model, data, "--total", "--by", "region"}, "region")
	refuse(t, []string{"predict", model, data, "--total", "--quantiles", "0.00001"}, "0.001 to 0.999")
	refuse(t, []string{"predict", model, tableFile(t, modeltest.Table(0)), "--total"}, "no rows")
}
