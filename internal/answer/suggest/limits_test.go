package suggest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

var ruleNames = []string{"a", "b", "fly ash", "a-b", "2nd"}

func TestRulesAreReadAsWritten(t *testing.T) {
	for text, want := range map[string][]sum{
		"a+2*b<=500":             {{1, 2, 0, 0, 0, -500}},
		"A >= .5*(b + Fly Ash)":  {{-1, 0.5, 0.5, 0, 0, 0}},
		"1e2 <= a - b/4 <= 3*50": {{-1, 0.25, 0, 0, 0, 100}, {1, -0.25, 0, 0, 0, -150}},
		`a-b = -"a"- -2nd`:       {{1, 0, 0, 1, -1, 0}},
	} {
		rules, err := parseRules(text, ruleNames)
		if err != nil || !slices.EqualFunc(rules, want, func(r rule, s sum) bool { return floats.Equal(r.sum, s) }) {
			t.Errorf("%s gives %v, %v", text, rules, err)
		}
	}
	for text, phrase := range map[string]string{
		"a/b<=1": "not linear", "a*b<=1": "not linear", "a+ab<=1": `names "ab"`, "a+b": "needs <=", "(a<=1": "needs )", "a<=": "a column or a number",
		"a<=1/0": "divides by 0", "1<=2": "no column", strings.Repeat("(", 99): "nested", "a<=1 b": "needs <=",
	} {
		if _, err := parseRules(text, ruleNames); !fault.IsInput(err) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzLimits(f *testing.F) {
	f.Add("a=1:5:2", "1e2 <= a - b/4 <= 3*(`fly ash`+1)")
	f.Add("fly ash=x|y", `a-b = -"a"`)
	f.Fuzz(func(t *testing.T, text, where string) {
		l, err := Limits{[]string{text}, nil}.parse(ruleNames, func(at int, _ string) bool { return at != 2 })
		if err == nil && slices.ContainsFunc(l.spans, func(s *span) bool { return s != nil && !(s.low <= s.high) }) || err != nil && !fault.IsInput(err) {
			t.Errorf("%q gives %v", text, err)
		}
		rules, err := parseRules(where, ruleNames)
		if err == nil && slices.ContainsFunc(rules, func(r rule) bool { return r.isConstant() || floats.HasNaN(r.sum) }) || err != nil && !fault.IsInput(err) {
			t.Errorf("%q gives %v, %v", where, rules, err)
		}
	})
}

func requestFor(t *testing.T, m *model.Model, goal string, count int) *Request {
	t.Helper()
	r, err := NewRequest(predict.New(m), goal, "", count)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// randomLimits are built around a point that keeps them. The check does its own arithmetic.
func randomLimits(seed, columns int) (within Limits, keeps func(x []float64) bool) {
	rng, inside := random.New(uint64(seed), "limits"), make([]float64, columns)
	var checks []func(x []float64) bool
	for i := range inside {
		inside[i] = float64(1 + rng.IntN(9))
		low, high, text := inside[i]-float64(rng.IntN(4)), inside[i]+float64(rng.IntN(700))/100, ""
		whole := rng.IntN(4) == 0
		if whole {
			text = ":1"
		}
		if rng.IntN(5) == 0 {
			low, high, whole = 0, 10, false // as in training
		} else {
			within.Ranges = append(within.Ranges, fmt.Sprintf("x%d=%v:%v%s", i+1, low, high, text))
		}
		checks = append(checks, func(x []float64) bool { return x[i] >= low && x[i] <= high && (!whole || x[i] == math.Round(x[i])) })
	}
	for n := range 1 + rng.IntN(4) {
		slopes, text := make([]float64, columns), ""
		for i := range slopes {
			slopes[i] = []float64{0, 1, 1, -1, 0.3, -2.5}[rng.IntN(6)]
			if i == n {
				slopes[i] = 1
			}
			text += fmt.Sprintf("%+g*x%d", slopes[i], i+1)
		}
		bound, relation := floats.Dot(slopes, inside), []string{"=", "<=", ">=", "<"}[min(n, 1)+rng.IntN(3)]
		bound += map[string]float64{"<=": 0.5, "<": 0.5, ">=": -0.5}[relation]
		within.Where = append(within.Where, fmt.Sprint(text, relation, bound))
		checks = append(checks, func(x []float64) bool {
			var total float64
			for i, slope := range slopes {
				total += slope * x[i]
			}
			return map[string]bool{"=": math.Abs(total-bound) < 1e-9, "<=": total <= bound, "<": total < bound, ">=": total >= bound}[relation]
		})
	}
	return within, func(x []float64) bool {
		return !slices.ContainsFunc(checks, func(check func([]float64) bool) bool { return !check(x) })
	}
}

func TestEverySuggestionKeepsItsRangesAndRules(t *testing.T) {
	const columns = 5
	m := modeltest.Numeric(columns, []int{4}, 4)
	for seed := range 9 {
		within, keeps := randomLimits(seed, columns)
		batch, _, err := requestFor(t, m, []string{Max, Min, Learn}[seed%3], 40).Within(t.Context(), within, 1)
		if err != nil || len(batch) == 0 {
			t.Errorf("%v: %v", within, err)
		}
		for _, s := range batch {
			x := make([]float64, columns)
			for i := range x {
				x[i], _ = s.Values[fmt.Sprint("x", i+1)].(float64)
			}
			if !keeps(x) || !(s.Q5 < s.Mean && s.Mean < s.Q95) {
				t.Fatalf("%v gives %+v", within, s)
			}
		}
	}
}

// The search must do as well as trying every point of a grid.
func TestTheBestSettingIsFoundAndFlagged(t *testing.T) {
	m := modeltest.Regression()
	pool := "x,z,site,cost\n"
	for i := range 41 * 21 {
		pool += fmt.Sprintf("%v,%v,hill,%d\n", float64(i/21), float64(i%21)/2, i%2)
	}
	reader, err := table.NewReader("pool", strings.NewReader(pool), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, within := requestFor(t, m, Max, 3), Limits{[]string{"x=20:40", "site=hill"}, []string{"x+2*z<=45"}}
	encoded, err := r.ReadPool(t.Context(), predict.Table{Reader: reader}, Limits{within.Ranges, []string{within.Where[0], "cost<1"}}, true)
	if err != nil {
		t.Fatal(err)
	}
	var want []int
	for i := range 41 * 21 {
		if i/21 >= 20 && i/21+i%21 <= 45 && i%2 == 0 {
			want = append(want, i)
		}
	}
	rows, _, err := r.From(t.Context(), encoded, 1)
	if err != nil || !slices.Equal(encoded.Real, want) {
		t.Fatalf("the limits leave the rows %v: %v", encoded.Real, err)
	}
	settings, _, err := r.Within(t.Context(), within, 1)
	if err != nil || settings[0].Mean < rows[0].Mean-0.01*math.Abs(rows[0].Score) || settings[0].Flags != "out_of_range:x" || rows[0].Flags != "out_of_range:x" {
		t.Errorf("the settings are %+v, and the grid's best %+v: %v", settings, rows, err)
	}
}

func TestImpossibleLimitsAreRefused(t *testing.T) {
	r := requestFor(t, modeltest.Regression(), Max, 3)
	for phrase, within := range map[string]Limits{
		"cannot hold": {Where: []string{"x+z>=30"}}, "no setting": {Where: []string{"x+z<=5", "x+z>=6"}}, "not hold numbers": {Where: []string{"site<=1"}},
		"backwards": {Ranges: []string{"x=2:1"}}, "twice": {Ranges: []string{"x=1", "X=2"}}, "one of the columns": {Ranges: []string{"y=1:2"}},
		"must give numbers": {Ranges: []string{"x=NaN:2"}}, "step": {Ranges: []string{"x=1:2:0"}},
	} {
		if _, _, err := r.Within(t.Context(), within, 1); !fault.IsInput(err) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%v: %v", within, err)
		}
	}
}
