package warmchain_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

// fitShrunk has a prior so tight that the network finds next to no effect, and all is left to the correction.
func fitShrunk(t *testing.T, table string, options warmchain.Options) *warmchain.Model {
	t.Helper()
	options.DataReader, options.Target, options.Treatment = strings.NewReader(table), "y", "t"
	options.Hidden, options.PriorSD, options.Trials, options.Candidates, options.Chains = []int{}, 0.01, new(0), 2, 2
	options.Epochs, options.Warmup, options.Draws, options.Thin, options.Threads = 20, new(100), 16, 4, 1
	if options.Task == "" && options.Event == "" {
		options.Likelihood = "gaussian"
	}
	m, _, err := warmchain.FitModel(t.Context(), options)
	noError(t, err)
	return m
}

func effectsOn(t *testing.T, m *warmchain.Model, table string, options warmchain.EffectOptions) *warmchain.Effects {
	t.Helper()
	effects, err := m.Effect(t.Context(), textTable(table), options)
	noError(t, err)
	return effects
}

func trialTable(header string, rows int, row func(i int, normal func() float64) []any) string {
	rng, text := random.New(1, header), header+"\n"
	for i := range rows {
		text += strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(row(i, rng.NormFloat64)...)), " ", ",") + "\n"
	}
	return text
}

func is(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// checkEstimate takes the standard error that theory gives: the estimate is within 3 of them, and its interval about as wide as they say.
func checkEstimate(t *testing.T, e warmchain.Estimate, want, se float64) {
	t.Helper()
	if width := (e.High - e.Low) / (2 * 1.645 * se); math.Abs(e.Value-want) > 3*se || width < 0.7 || width > 1.5 {
		t.Errorf("got %+v, and not %.3f with a standard error of %.3f", e, want, se)
	}
}

// With whole groups treated and nothing else to go by, the answer is the t interval of the groups' means.
func TestEffectOfTreatingWholeGroupsIsTheTTestOfTheirMeans(t *testing.T) {
	const groups, size = 16, 25
	means, level := [2][]float64{make([]float64, groups/2), make([]float64, groups/2)}, 0.0
	table := trialTable("site,t,y", groups*size, func(i int, normal func() float64) []any {
		if i%size == 0 {
			level = normal()
		}
		group := i / size
		y := level + float64(group%2) + 0.3*normal()
		means[group%2][group/2] += y / size
		return []any{fmt.Sprint("s", group), group % 2, y}
	})
	effects := effectsOn(t, fitShrunk(t, table, warmchain.Options{Group: "site"}), table, warmchain.EffectOptions{})
	want := stat.Mean(means[1], nil) - stat.Mean(means[0], nil)
	reach := distuv.StudentsT{Sigma: 1, Nu: groups - 2}.Quantile(0.95) * math.Sqrt((stat.Variance(means[0], nil)+stat.Variance(means[1], nil))/(groups/2))
	if e := effects.Effects[0]; math.Abs(e.Value-want) > 1e-3 || math.Abs((e.High-e.Value)/reach-1) > 0.06 || !strings.Contains(effects.Assumes[3], "Whole groups") {
		t.Errorf("got %+v, and not %.4f ± %.4f", effects, want, reach)
	}
}

func TestEffectAllowsForGroupsAndDriftThatGoWithTheTreatment(t *testing.T) {
	within := trialTable("site,t,y", 600, func(i int, normal func() float64) []any {
		level := math.Sin(float64(i / 20))
		treated := is(level+2*normal() > 0)
		return []any{fmt.Sprint("s", i/20), treated, 5*level + treated + 0.2*normal()}
	})
	staggered := trialTable("shop,day,t,y", 600, func(i int, normal func() float64) []any {
		shop, day := i/30, i%30
		treated := is(day > 5+2*shop)
		return []any{fmt.Sprint("s", shop), day, treated, float64(day-shop)/3 + treated + 0.2*normal()}
	})
	checkEstimate(t, effectsOn(t, fitShrunk(t, within, warmchain.Options{Group: "site"}), within, warmchain.EffectOptions{}).Effects[0], 1, 0.2/math.Sqrt(600*0.22))
	m := fitShrunk(t, staggered, warmchain.Options{Time: "day", Series: []string{"shop"}})
	checkEstimate(t, effectsOn(t, m, staggered, warmchain.EffectOptions{}).Effects[0], 1, 0.2/math.Sqrt(600*0.06))
}

func TestEffectWarnsOfOneSeriesBeforeAndAfter(t *testing.T) {
	table := trialTable("day,t,y", 200, func(i int, normal func() float64) []any { return []any{i, is(i > 110), float64(i)/50 + normal()} })
	effects := effectsOn(t, fitShrunk(t, table, warmchain.Options{Time: "day"}), table, warmchain.EffectOptions{})
	if len(effects.Warnings) == 0 || !strings.Contains(effects.Warnings[0], "drift") {
		t.Errorf("got %+v", effects)
	}
}

func TestEffectOfADoseThatIsConfoundedThroughASquare(t *testing.T) {
	table := trialTable("x,t,y", 800, func(_ int, normal func() float64) []any {
		x := normal()
		dose := 10 + x*x + normal()
		return []any{x, dose, 3*x*x + 0.5*dose + 0.3*normal()}
	})
	m := fitShrunk(t, table, warmchain.Options{})
	checkEstimate(t, effectsOn(t, m, table, warmchain.EffectOptions{}).Effects[0], 0.5, 0.3/math.Sqrt(800))
	at := effectsOn(t, m, "x\n0\n", warmchain.EffectOptions{At: []float64{9, 11, 17}}).Effects
	if math.Abs(at[0].Value-1) > 0.15 || at[0].NoOverlap != 0 || at[1].NoOverlap != 1 {
		t.Errorf("got %+v", at)
	}
}

func TestEffectOnAClassSaysWhereNobodyWasTreated(t *testing.T) {
	table := trialTable("age,z,t,y", 1500, func(_ int, normal func() float64) []any {
		age := math.Round(50 + 10*normal())
		treated := is(age <= 58 && normal() > 0)
		return []any{age, normal(), treated, is(distuv.UnitNormal.CDF(normal()) < 0.6+0.2*treated)}
	})
	effects := effectsOn(t, fitShrunk(t, table, warmchain.Options{Task: "classification"}), table, warmchain.EffectOptions{})
	e := effects.Effects[0]
	checkEstimate(t, e, 0.2, 0.028)
	if e.Class != "1" || e.NoOverlap < 220 || e.NoOverlap > 360 || !strings.Contains(effects.Overlap[0], `"age" above 5`) || len(effects.Warnings) != 1 {
		t.Errorf("got %+v", effects)
	}
}

// An exponential lifetime of mean m has the mean m(1 − exp(−h/m)) up to h. The treated last longer, and are cut short sooner.
func TestEffectOnALifetimeThatIsOftenCutShort(t *testing.T) {
	table := trialTable("x,t,seen,y", 800, func(i int, normal func() float64) []any {
		treated := float64(i % 2)
		life, watched := -(10+10*treated)*math.Log(distuv.UnitNormal.CDF(normal())), (40-20*treated)*distuv.UnitNormal.CDF(normal())
		return []any{normal(), treated, is(life < watched), min(life, watched)}
	})
	effects := effectsOn(t, fitShrunk(t, table, warmchain.Options{Event: "seen"}), table, warmchain.EffectOptions{})
	upTo := func(mean float64) float64 { return mean * (1 - math.Exp(-effects.Horizon/mean)) }
	if checkEstimate(t, effects.Effects[0], upTo(20)-upTo(10), 0.44); effects.Horizon < 12 || effects.Horizon > 15 {
		t.Errorf("the horizon is %v, and 30%% of the treated are watched until 14", effects.Horizon)
	}
}

func TestEffectOfSeveralLevelsByGroupIsTheSameEveryWay(t *testing.T) {
	table := trialTable("x,sex,t,y", 900, func(i int, normal func() float64) []any {
		x, female := normal(), i%2
		arm := int(min(max(x/2+normal()+1.5, 0), 2))
		return []any{x, []string{"m", "f"}[female], []string{"none", "pill", "shot"}[arm], 2*x + float64(arm*(1+female)) + 0.2*normal()}
	})
	m, options := fitShrunk(t, table, warmchain.Options{}), warmchain.EffectOptions{By: "sex", Against: "Pill", Threads: 1}
	effects := effectsOn(t, m, table, options)
	for i, want := range []float64{-1.5, 1.5, -2, 2, -1, 1} {
		if e := effects.Effects[i]; math.Abs(e.Value-want) > 0.1 || e.High-e.Low > 0.2 || e.Against != "pill" || (e.By == nil) != (i < 2) {
			t.Errorf("estimate %d is %+v, and not %v", i, e, want)
		}
	}
	var mean float64
	for _, own := range effectsOn(t, m, table, warmchain.EffectOptions{Against: "pill", Each: true}).Each {
		mean += own[1].Value / 900
	}
	if math.Abs(mean-effects.Effects[1].Value) > 1e-9 {
		t.Errorf("the rows' own effects average %v, and the mean effect is %v", mean, effects.Effects[1].Value)
	}

	path := filepath.Join(t.TempDir(), "model.wcm")
	noError(t, m.Save(path))
	saved, err := warmchain.Open(path)
	noError(t, err)
	var bare string // without the treatment and the target
	for line := range strings.Lines(table) {
		bare += strings.Join(strings.Split(line, ",")[:2], ",") + "\n"
	}
	if options.Threads = 3; !reflect.DeepEqual(effectsOn(t, saved, bare, options), effects) {
		t.Error("the saved model answers otherwise")
	}
	served := func(query, contentType, body string) (answer *warmchain.Effects, status int) {
		request, response := httptest.NewRequest(http.MethodPost, "/v1/effect?"+query, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", contentType)
		m.Handler(warmchain.HandlerOptions{}).ServeHTTP(response, request)
		noError(t, json.Unmarshal(response.Body.Bytes(), &answer))
		return answer, response.Code
	}
	if answer, _ := served("by=sex&against=pill", "text/csv", bare); !reflect.DeepEqual(answer, effects) {
		t.Errorf("the server answers %+v", answer)
	}
	one := effectsOn(t, m, "x,sex\n0.125000,f\n", warmchain.EffectOptions{Each: true})
	if answer, _ := served("each=true", "application/json", `{"rows": [{"x": 0.125, "sex": "f"}]}`); !reflect.DeepEqual(answer, one) {
		t.Errorf("the server answers %+v, and not %+v", answer, one)
	}
	for _, query := range []string{"at=1,2", "against=other", "by=region", "class=a", "quantiles=0.5", "each=maybe"} {
		if _, status := served(query, "text/csv", bare); status != http.StatusBadRequest {
			t.Errorf("%s gives status %d", query, status)
		}
	}
}

func TestATreatmentThatCannotBeOneIsRefused(t *testing.T) {
	table := trialTable("x,same,day,y", 40, func(i int, normal func() float64) []any {
		return []any{normal(), 1, fmt.Sprintf("2024-01-%02d", 1+i%9), normal()}
	})
	for _, c := range [][2]string{{"y", "both name"}, {"z", "has no column"}, {"same", "at least two treatments"}, {"day", "holds dates"}} {
		_, _, err := warmchain.FitModel(t.Context(), warmchain.Options{DataReader: strings.NewReader(table), Target: "y", Treatment: c[0]})
		if err == nil || !slices.ContainsFunc(strings.Split(err.Error(), "\n"), func(line string) bool { return strings.Contains(line, c[1]) }) {
			t.Errorf("%s: %v", c[0], err)
		}
	}
}
