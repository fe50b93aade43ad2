package warmchain_test

import (
	"math"
	"strings"
	"testing"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

// cutShort has log-normal lifetimes with a median of 100·eˣ, of which over half are cut short.
func cutShort(t *testing.T, columns ...string) *warmchain.Frame {
	rng, rows := random.New(1, "lifetimes"), warmchain.NewFrame(columns...)
	for range 1000 {
		x, watched := rng.NormFloat64()/2, 200*rng.Float64()
		lifetime := 100 * math.Exp(x+0.7*rng.NormFloat64())
		noError(t, rows.AddRow(x, min(lifetime, watched), lifetime <= watched))
	}
	return rows
}

func TestLifetimesThatWereCutShortGetTheirTrueChances(t *testing.T) {
	rows := cutShort(t, "x", "days", "ended")
	m, result, err := warmchain.FitModel(t.Context(), warmchain.Options{Frame: rows, Target: "days", Event: "ended", Hidden: []int{}, Effort: 0.3})
	noError(t, err)
	if s := result.Test; result.Verdict != "ok" || !(s.Concordance > 0.6 && s.IntegratedBrier < result.Constant.IntegratedBrier) || !math.IsNaN(s.RMSE) {
		t.Errorf("%s, with %+v", result.Summary, s)
	}
	got, err := m.Predict(t.Context(), []warmchain.Row{{"x": 0}, {"x": 0, "days": 100}, {"x": 0, "days": 100, "ended": false}}, warmchain.PredictOptions{Above: []float64{100, 150}})
	noError(t, err)
	// The standard errors are about 0.02.
	if p := got[0].Above; math.Abs(p[0]-0.5) > 0.06 || math.Abs(p[1]-0.281) > 0.06 {
		t.Errorf("the chances are %.3f, want 0.5 and 0.281", p)
	}
	if got[1].LogDensity != nil || math.Abs(*got[2].LogDensity-math.Log(got[0].Above[0])) > 1e-6 {
		t.Errorf("a time without its event scores %v, and one that was cut short %g", got[1].LogDensity, *got[2].LogDensity)
	}
	if _, err := m.Evaluate(t.Context(), warmchain.Table{Frame: cutShort(t, "x", "days", "other")}, warmchain.EvaluateOptions{}); err == nil || !strings.Contains(err.Error(), `"ended"`) {
		t.Errorf("scores without the events gave %v", err)
	}
}

func TestLifetimesThatAreTakenForWholeOnesGetAFinding(t *testing.T) {
	options := brief(warmchain.Options{Frame: cutShort(t, "x", "days", "ended")})
	options.Target = "days"
	_, result, err := warmchain.FitModel(t.Context(), options)
	noError(t, err)
	if result.Verdict == "ok" || !strings.Contains(strings.Join(result.Findings, " "), "cut short") {
		t.Errorf("%s: %q", result.Verdict, result.Findings)
	}
}
