package warmchain_test

import (
	"encoding/csv"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func openSaved(t *testing.T, m *model.Model) *warmchain.Model {
	t.Helper()
	opened, err := warmchain.Open(modeltest.Save(t, m))
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func predictedCSV(t *testing.T, m *warmchain.Model, data warmchain.Table) [][]string {
	t.Helper()
	var out strings.Builder
	if err := m.PredictCSV(t.Context(), &out, data, warmchain.PredictOptions{}); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestPredictGivesTheNumbersOfPredictCSV(t *testing.T) {
	m := openSaved(t, modeltest.Regression())
	var rows []warmchain.Row
	table := "x,z,site,y\n"
	for i := range 300 {
		rows = append(rows, warmchain.Row{"x": float64(i) / 1000, "Z": i % 10, "site": "hill", "y": uint8(20), "note": []int{i}})
		table += strconv.FormatFloat(float64(i)/1000, 'f', -1, 64) + "," + strconv.Itoa(i%10) + ",hill,20\n"
	}
	got, err := m.Predict(t.Context(), rows, warmchain.PredictOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range predictedCSV(t, m, warmchain.Table{Reader: strings.NewReader(table)})[1:] {
		p := got[i]
		for j, value := range slices.Concat([]float64{p.Mean, p.SD, p.SDAleatoric, p.SDEpistemic}, p.Quantiles, []float64{*p.LogDensity}) {
			if parsed, _ := strconv.ParseFloat(want[j], 64); parsed != value {
				t.Fatalf("row %d is %+v, and in CSV %v", i+1, p, want)
			}
		}
	}
}

func TestEvaluateDropsOnlyALastRowOfTotals(t *testing.T) {
	m := openSaved(t, modeltest.Regression())
	const header, row, total = "site,x,z,y\n", "hill,0.1,2,20\n", "Total,0.2,4,40\n"
	for table, want := range map[string]int{header + row + row + total: 2, header + row + total + row: 3} {
		var notes string
		data := warmchain.Table{Reader: strings.NewReader(table), Note: func(text string) { notes += text }}
		scores, err := m.Evaluate(t.Context(), data, warmchain.EvaluateOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if told := strings.Contains(notes, "dropped line 4"); scores.Rows != want || told != (want == 2) {
			t.Errorf("%q has %d rows scored, with the notes %q; want %d", table, scores.Rows, notes, want)
		}
	}
}

func TestPredictTakesGoValues(t *testing.T) {
	classifier := modeltest.Classifier("no", "yes")
	classifier.Schema.Columns[2] = dataset.Column{Name: "day", Kind: "date", Max: 864000}
	m := openSaved(t, classifier)
	day := time.Date(1970, 1, 5, 2, 0, 0, 0, time.FixedZone("east", 7200))
	got, err := m.Predict(t.Context(), []warmchain.Row{
		{"x": nil, "day": "1970-01-05", "site": "hill"},
		{"x": math.NaN(), "day": day, "site": new("Hill")},
		{"x": (*float32)(nil), "day": &day, "site": "hill", "y": nil},
	}, warmchain.PredictOptions{Samples: 2})
	if err != nil {
		t.Fatal(err)
	}
	p := got[0]
	if !reflect.DeepEqual(p, got[1]) || !reflect.DeepEqual(p, got[2]) || !slices.Equal(p.Flags, []string{"imputed:x"}) ||
		p.LogDensity != nil || len(p.Samples) != 4 || (p.Label == "yes") != (p.Probabilities[1] > 0.5) {
		t.Errorf("got %+v", got)
	}
}

func TestPredictNamesTheFirstBadRow(t *testing.T) {
	rows := slices.Repeat([]warmchain.Row{{"x": 1, "z": 1, "site": "hill"}}, 400)
	rows[150], rows[399] = warmchain.Row{"x": 1, "zz": 1, "site": "hill"}, warmchain.Row{}
	_, err := openSaved(t, modeltest.Regression()).Predict(t.Context(), rows, warmchain.PredictOptions{Threads: 4})
	if !errors.Is(err, warmchain.ErrBadInput) || !strings.Contains(err.Error(), `row 151 has no column "z"`) {
		t.Errorf("got %v", err)
	}
}

// The files are never rewritten: a model of each version must predict the same for good.
func TestModelFilesOfEachVersionPredictAsTheyDid(t *testing.T) {
	folder := filepath.Join("internal", "model", "testdata")
	for _, name := range []string{
		"v1-regression", "v1-classification", "v2-mixture", "v2-hurdle", "v2-ordinal", "v2-negative-binomial", "v2-classification",
		"v3-series", "v3-groups", "v3-lifetimes", "v3-constrained",
	} {
		m, err := warmchain.Open(filepath.Join(folder, name+".wcm"))
		if err != nil {
			t.Fatal(err)
		}
		expected, err := os.ReadFile(filepath.Join(folder, name+".csv"))
		if err != nil {
			t.Fatal(err)
		}
		want, _ := csv.NewReader(strings.NewReader(string(expected))).ReadAll()
		got := predictedCSV(t, m, warmchain.Table{Path: filepath.Join(folder, "v1-rows.csv")})
		alike := func(a, b string) bool { // kernels round differently
			x, errX := strconv.ParseFloat(a, 64)
			y, errY := strconv.ParseFloat(b, 64)
			return a == b || errX == nil && errY == nil && math.Abs(x-y) <= 1e-4*(1+math.Abs(y))
		}
		if !slices.EqualFunc(got, want, func(a, b []string) bool { return slices.EqualFunc(a, b, alike) }) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
}
