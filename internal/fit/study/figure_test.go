package study

import (
	"bytes"
	"encoding/xml"
	"math"
	"regexp"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

// zeroDensity is the log density that a mixture gives to a row on which all its members fail.
const zeroDensity = -1e9

// generatedResults have curves as long as any study's. clock scales every time, and lppd gives every score.
func generatedResults(t *testing.T, runs int, clock float64, lppd func(run int) float64) *Results {
	t.Helper()
	r := &Results{Summary: Summary{Runs: runs, CPUSeconds: PhaseSeconds{30 * clock, 30 * clock, 32 * clock}}}
	var err error
	if r.Table, r.Trials, err = generatedExperiment(runs, 4).cells(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	for run := range runs {
		one := Run{ProxyLPPD: lppd(run), StartLPPD: lppd(run), FinalLPPD: lppd(run), CPUSeconds: r.CPUSeconds}
		for step := range 92 {
			one.Curve = append(one.Curve, Point{Sampling, step, clock * float64(step+1), lppd(run)})
		}
		r.Each = append(r.Each, one)
	}
	d := &r.Distances
	for state := range min(runs, comparedRuns) * (comparedWarmup + comparedDraws) {
		d.States = append(d.States, State{state / (comparedWarmup + comparedDraws), Sampling, state})
	}
	for pair := range len(d.States) * len(d.States) {
		d.W2 = append(d.W2, float32(math.Abs(lppd(pair%runs))))
	}
	d.W2[1] = float32(math.NaN())
	return r
}

func TestFiguresAreSmallAndWellFormed(t *testing.T) {
	rng := random.New(1, "figures")
	embedded := regexp.MustCompile(`base64,[^"]*`)
	for name, results := range map[string]*Results{
		"100 runs":                 generatedResults(t, 100, 1, func(int) float64 { return rng.NormFloat64() }),
		"equal runs and no clock":  generatedResults(t, 2, 0, func(int) float64 { return 0 }),
		"a run with no density":    generatedResults(t, 5, 1, func(run int) float64 { return zeroDensity * float64(run/4) }),
		"no run with any density ": generatedResults(t, 3, 1, func(int) float64 { return zeroDensity }),
	} {
		size := 0
		for _, figure := range results.Figures() {
			svg := []byte(figure.SVG())
			if err := xml.Unmarshal(svg, new(struct{})); err != nil || !bytes.HasPrefix(svg, []byte("<svg")) {
				t.Fatalf("%s: %s is not an svg element: %v", name, figure.Name, err)
			}
			if bad := regexp.MustCompile(`NaN|Inf|>−0<`).Find(embedded.ReplaceAll(svg, nil)); bad != nil {
				t.Errorf("%s: %s holds %s", name, figure.Name, bad)
			}
			if bytes.Count(svg, []byte("<image")) != bytes.Count(svg, []byte(`preserveAspectRatio="none"`)) {
				t.Errorf("%s: %s has an image that a browser would not stretch to its axes", name, figure.Name)
			}
			size += len(svg)
		}
		if t.Logf("%s: %d bytes", name, size); size > 1_500_000 {
			t.Errorf("%s: the figures are too large for a page", name)
		}
	}
}

func TestOneDeadRunDoesNotSetTheScale(t *testing.T) {
	if low, high := bulk([]float64{0.5, zeroDensity, 0.4, 0.6}); low != 0.4 || high != 0.6 {
		t.Errorf("the scale is from %v to %v", low, high)
	}
}
