package warmchain_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func textTable(text string) warmchain.Table { return warmchain.Table{Reader: strings.NewReader(text)} }

func TestFriedmansFiveRealColumnsRankFirst(t *testing.T) {
	rng := random.New(1, "friedman")
	rows := warmchain.NewFrame("idle1", "a", "idle2", "b", "idle3", "c", "idle4", "d", "idle5", "e", "y")
	var size float64 // of the effect of d, which is 10(d − ½), on average over these rows
	for range 300 {
		u := rng.Float64
		a, b, c, d, e := u(), u(), u(), u(), u()
		size += 10 * math.Abs(d-0.5) / 300
		y := 10*math.Sin(math.Pi*a*b) + 20*(c-0.5)*(c-0.5) + 10*d + 5*e + rng.NormFloat64()
		noError(t, rows.AddRow(u(), a, u(), b, u(), c, u(), d, u(), e, y))
	}
	m, _, err := warmchain.FitModel(t.Context(), warmchain.Options{
		Frame: rows, Target: "y", Likelihood: "gaussian", Hidden: []int{16}, Trials: new(0), Candidates: 2, Chains: 2,
		Epochs: 300, Warmup: new(500), Draws: 32, Thin: 20,
	})
	noError(t, err)
	ranking, err := m.Importance(t.Context(), warmchain.Table{Frame: rows}, warmchain.ExplainOptions{})
	noError(t, err)
	for rank, column := range ranking.Importance {
		if strings.HasPrefix(column.Column, "idle") != (rank >= 5) || !(column.Low < column.Value && column.Value < column.High) {
			t.Errorf("rank %d is %+v", rank+1, column)
		}
		if column.Column == "d" && math.Abs(column.Value-size) > 0.3 { // about four posterior sds
			t.Errorf("d has %+v, want %.2f", column, size)
		}
	}
	if fifth, sixth := ranking.Importance[4], ranking.Importance[5]; fifth.Low <= sixth.High || ranking.Background != "training" {
		t.Errorf("the intervals of %+v and %+v overlap, against %s rows", fifth, sixth, ranking.Background)
	}
}

// Shapley's formula over all subsets of three columns, through Predict alone, for one background row.
func TestEffectsAreTheShapleyValuesOfPredict(t *testing.T) {
	m, columns := openSaved(t, modeltest.Regression()), []string{"x", "z", "site"}
	row, other := warmchain.Row{"x": 9, "z": 0.5, "site": "hill"}, warmchain.Row{"x": nil, "z": 8, "site": "Port, east"}
	var mixed []warmchain.Row
	for subset := range 8 {
		mixed = append(mixed, warmchain.Row{})
		for i, column := range columns {
			mixed[subset][column] = []warmchain.Row{other, row}[subset>>i&1][column]
		}
	}
	values, err := m.Predict(t.Context(), mixed, warmchain.PredictOptions{})
	noError(t, err)
	got, err := m.Explain(t.Context(), []warmchain.Row{row}, warmchain.ExplainOptions{Background: new(textTable("x,z,site\n,8,\"Port, east\"\n")), Effort: 4})
	noError(t, err)
	var want []float64
	var size float64
	for i := range columns {
		var sum float64
		for subset, weight := range []float64{2, 1, 1, 2} {
			without := subset&1<<((i+1)%3) | subset>>1<<((i+2)%3)
			sum += weight / 6 * (values[without|1<<i].Mean - values[without].Mean)
		}
		want, size = append(want, sum), size+math.Abs(sum)
	}
	for i, column := range columns {
		if math.Abs(got[0].Effects[column]-want[i]) > 0.01*size {
			t.Errorf("%s has the effect %v, want %v", column, got[0].Effects[column], want[i])
		}
	}
}

func TestEffectsAddUpToThePredictionForEveryLikelihood(t *testing.T) {
	for name, m := range everyLikelihood(t) {
		rows := []warmchain.Row{{"x": 0.1, "site": "hill", "hours": 1}, {"x": nil, "site": "new", "hours": 3}}
		predictions, err := m.Predict(t.Context(), rows, warmchain.PredictOptions{})
		noError(t, err)
		explanations, err := m.Explain(t.Context(), rows, warmchain.ExplainOptions{Effort: 0.1, Threads: 3})
		noError(t, err)
		for i, x := range explanations {
			want, sum := predictions[i].Mean, x.Baseline
			if x.Class != "" {
				want = predictions[i].Probabilities[slices.Index(m.Describe().Classes, x.Class)]
			}
			for _, effect := range x.Effects {
				sum += effect
			}
			if !(math.Abs(sum-want) < 1e-9 && math.Abs(x.Mean-want) < 1e-9) || len(x.Effects) != 3 {
				t.Errorf("%s: %+v adds up to %v, and predict gives %v", name, x, sum, want)
			}
		}
		alone, err := m.Explain(t.Context(), rows[1:], warmchain.ExplainOptions{Effort: 0.1, Threads: 1})
		if err != nil || !reflect.DeepEqual(alone[0], explanations[1]) {
			t.Errorf("%s: alone and on one thread the row has %+v, %v; want %+v", name, alone, err, explanations[1])
		}
	}
}

func TestExplainRefusesInTheLibrarysWords(t *testing.T) {
	m := openSaved(t, modeltest.Classifier("no", "yes"))
	for phrase, options := range map[string]warmchain.ExplainOptions{
		`Class "maybe" is not a class`: {Class: "maybe"},
		"Effort is -1":                 {Effort: -1},
		"Background has no row":        {Background: new(textTable("x,z,site\n"))},
	} {
		if _, err := m.Importance(t.Context(), textTable(modeltest.Table(3)), options); !errors.Is(err, warmchain.ErrBadInput) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}
