package main

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func fitStructured(t *testing.T, table string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "run")
	const brief = "--target y --likelihood gaussian --hidden 4 --trials 0 --candidates 2 --chains 2 --epochs 60 --warmup 400 --draws 32 --thin 10 --threads 1"
	succeed(t, slices.Concat([]string{"fit", tableFile(t, table), "--out", out}, strings.Fields(brief), flags)...)
	return out
}

// shopsByMonth has a random walk for each of two items in two shops, up to December 2023.
func shopsByMonth() string {
	rng, table := random.New(1, "shops"), "month,shop,item,price,y\n"
	for series := range 4 {
		level := 20 * float64(series+1)
		for month := range 48 {
			level += rng.NormFloat64()
			price := rng.Float64()
			table += fmt.Sprintf("%d-%02d,s%d,i%d,%.2f,%.2f\n", 2020+month/12, 1+month%12, series/2, series%2, price, level-price+0.3*rng.NormFloat64())
		}
	}
	return table
}

func reportOf(t *testing.T, run string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.html")
	succeed(t, "report", run, "--out", path)
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestForecastIsPredictOnTheNextSteps(t *testing.T) {
	run := fitStructured(t, shopsByMonth(), "--time", "month", "--series", "shop,item", "--ignore", "price")
	ahead := sheetOf(t, "forecast", run, "--horizon", "13")
	if len(ahead) != 1+4*13 || !slices.Equal(ahead[0][:4], []string{"month", "shop", "item", "mean"}) || !slices.Equal(ahead[26][:3], []string{"2025-01", "s0", "i1"}) {
		t.Fatalf("the forecast is %v", ahead)
	}
	if sd := ahead.numbers("sd"); !(sd[12] > 1.5*sd[0]) {
		t.Errorf("a random walk's sd is %v a step ahead, and %v at 13", sd[0], sd[12])
	}
	again := sheetOf(t, "predict", run, tableFile(t, succeed(t, "forecast", run, "--horizon", "13").stdout))
	if !slices.Equal(again.texts("q95"), ahead.texts("q95")) {
		t.Errorf("predict gives %v, and forecast %v", again.texts("q95"), ahead.texts("q95"))
	}
	refuse(t, []string{"forecast", run}, "--horizon is needed")
	refuse(t, []string{"forecast", run, "--horizon", "2000000000"}, "from 1 to 2350 steps")
	if page := reportOf(t, run); !strings.Contains(page, "<h2>Forecast</h2>") || !strings.Contains(page, "<h3>s1, i1</h3>") {
		t.Error("the report has no fan for the largest series")
	}

	model, err := warmchain.Open(run)
	if err != nil {
		t.Fatal(err)
	}
	inGo, err := model.Forecast(t.Context(), 13, warmchain.PredictOptions{})
	if err != nil || inGo[25].Time != "2025-01" || !slices.Equal(inGo[25].Series, []string{"s0", "i1"}) || inGo[25].Mean != ahead.numbers("mean")[25] {
		t.Fatalf("Go gives %+v, %v", inGo, err)
	}
	get := func(target string, answer any) {
		response := httptest.NewRecorder()
		model.Handler(warmchain.HandlerOptions{}).ServeHTTP(response, httptest.NewRequest("GET", target, nil))
		if err := json.Unmarshal(response.Body.Bytes(), answer); err != nil || response.Code != 200 {
			t.Fatalf("%s: %d %s", target, response.Code, response.Body)
		}
	}
	var served struct {
		Predictions []map[string]any
		Paths       map[string]any
	}
	get("/v1/forecast?horizon=13", &served)
	get("/openapi.json", &served)
	if row := served.Predictions[25]; row["month"] != "2025-01" || row["item"] != "i1" || row["mean"] != inGo[25].Mean || served.Paths["/v1/forecast"] == nil {
		t.Errorf("the server gives %v, and describes %v", row, served.Paths)
	}
}

func TestAModelWithOtherInputsPointsToPredictAndIsExplained(t *testing.T) {
	refuse(t, []string{"forecast", modeltest.Save(t, modeltest.Regression()), "--horizon", "1"}, "no time", "predict")
	run := fitStructured(t, shopsByMonth(), "--time", "month", "--series", "shop,item")
	refuse(t, []string{"forecast", run, "--horizon", "1"}, `"price"`, "predict")
	rows := tableFile(t, "month,shop,item,price\n2023-12,s1,i1,0.5\n2026-01,s9,i0,0.5\n")
	explained := sheetOf(t, "explain", run, rows, "--effort", "0.2")
	if !slices.Equal(explained[0], []string{"baseline", "effect_month", "effect_shop+item", "effect_price", "mean"}) || !(explained.numbers("effect_shop+item")[0] > 15) {
		t.Errorf("the largest series, 30 above the average, is explained as %v", explained)
	}
	succeed(t, "explain", filepath.Join(run, "model.wcm"), rows, "--effort", "0.2")
	succeed(t, "suggest", run, rows)
	if page := reportOf(t, run); !strings.Contains(page, "<h2>Through time</h2>") || !strings.Contains(page, "<h3>shop&#43;item</h3>") {
		t.Error("the report lacks the held-out rows through time, or the effect of the series")
	}
}

func TestRowsOfOneNewGroupMoveTogetherInAnyOrder(t *testing.T) {
	rng, table := random.New(1, "sites"), "site,x,y\n"
	for site := range 30 {
		effect := 3 * rng.NormFloat64()
		for range 8 {
			x := rng.Float64()
			table += fmt.Sprintf("s%d,%.3f,%.3f\n", site, x, effect+x+rng.NormFloat64())
		}
	}
	run := fitStructured(t, table, "--group", "site")
	rows := tableFile(t, "site,x\nnew,0.2\n"+strings.Repeat("s1,0.5\n", 200)+"other,0.5\nnew,0.8\n")
	simulated := sheetOf(t, "predict", run, rows, "--simulate", "256")
	outcomes := func(row int) (values []float64) {
		for i := range 256 {
			values = append(values, simulated.numbers(fmt.Sprint("outcome_", i+1))[row])
		}
		return values
	}
	// The truths are 0.9 and about 0, and 64 draws leave the second a standard error of 0.12.
	if same, other := stat.Correlation(outcomes(0), outcomes(202), nil), stat.Correlation(outcomes(0), outcomes(201), nil); !(same > 0.75 && math.Abs(other) < 0.4) {
		t.Errorf("rows of one new site have a correlation of %.2f, and rows of two %.2f", same, other)
	}
	// A new site's effect counts once for each row, so twenty rows have an sd of about 60, and not 14.
	if sd := sheetOf(t, "predict", run, tableFile(t, "site,x\n"+strings.Repeat("new,0.5\n", 20)), "--total").numbers("sd")[0]; !(sd > 40 && sd < 90) {
		t.Errorf("a new site's total has an sd of %v", sd)
	}
	model, err := warmchain.Open(run)
	if err != nil {
		t.Fatal(err)
	}
	if about := model.Describe(); about.Group != "site" || !about.Columns[0].Optional || about.Columns[0].Levels != nil {
		t.Errorf("the model is described as %+v", about)
	}
	if page := reportOf(t, run); !strings.Contains(page, "10 of the 30") {
		t.Error("the report does not show the sites' effects")
	}
}
