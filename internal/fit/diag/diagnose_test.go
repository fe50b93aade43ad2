package diag

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// expect checks the verdict and its reason, and that the report survives both of its outputs.
func expect(t *testing.T, in Input, verdict Verdict, reason string) Report {
	t.Helper()
	report := Diagnose(in)
	var text strings.Builder
	if err := report.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	if report.Verdict != verdict || !strings.Contains(report.Summary, reason) || (verdict == OK) != (len(report.Findings) == 0) {
		t.Errorf("want %s because of %q, got\n%s", verdict, reason, &text)
	}
	if s := text.String(); strings.Contains(s, "NaN") || strings.Contains(s, "%!") || !strings.Contains(s, "Verdict: "+string(verdict)) {
		t.Errorf("text:\n%s", s)
	}
	encoded, err := json.Marshal(report)
	if err != nil {
		t.Fatal(err)
	}
	var decoded Report
	if err := json.Unmarshal(encoded, &decoded); err != nil || !reflect.DeepEqual(decoded, report) {
		t.Errorf("JSON does not round-trip (%v): %s", err, encoded)
	}
	if decoded.Findings == nil || decoded.Chains == nil || report.Advice == "" || len(report.Remedies) != len(report.Findings) {
		t.Errorf("findings, chains or advice missing: %s", encoded)
	}
	return report
}

func TestSlowChainsInDifferentModesAreOK(t *testing.T) {
	report := expect(t, usualRun().input(), OK, "settled")
	if !above(report.Chains[0].RHat, 1.2) || !above(report.Between.RHat, 1.2) || len(report.Notes) != 2 {
		t.Errorf("the high R-hats should be reported and explained: %+v", report)
	}
}

func TestShortDeepNUTSRunIsOK(t *testing.T) {
	s := usualRun()
	s.chains = 2
	in := s.input()
	eachChain(&in, func(c *Chain) {
		c.Sampler, c.Warmup, c.Steps, c.Moves, c.MaxDepthHits, c.Divergent = "nuts", 100, 100, 100, 100, 1
		c.TreeDepth, c.Energy = slices.Repeat([]int{10}, 100), ramp(100, 1)
	})
	notes := strings.Join(expect(t, in, OK, "").Notes, " ")
	for _, topic := range []string{"tree depth", "E-BFMI", "diverged"} {
		if !strings.Contains(notes, topic) {
			t.Errorf("no note on %s in %q", topic, notes)
		}
	}
}

func TestVerdictsOnSimulatedFaults(t *testing.T) {
	for _, c := range []struct {
		verdict Verdict
		reason  string
		change  func(*simulation)
	}{
		{Warn, "too narrow", func(s *simulation) { s.sigma = 0.16 }},
		{Fail, "too narrow", func(s *simulation) { s.sigma = 0.1 }},
		{Warn, "too wide", func(s *simulation) { s.sigma = 0.3 }},
		{Warn, "only 16 draws", func(s *simulation) { s.draws = 2 }},
		{Warn, "Monte Carlo error", func(s *simulation) { s.chains, s.within = 1, 1 }},
		{Warn, "hardly left", func(s *simulation) { s.within, s.rows = 0.001, clearingRows-1 }},
		{OK, "", func(s *simulation) { s.within = 0.001 }},
		{Fail, "No chain is healthy", func(s *simulation) { s.within = 0 }},
		{Fail, "No chain is healthy", func(s *simulation) { s.chains = 0 }},
		{OK, "", func(s *simulation) { s.chains, s.rows, s.sigma = 2, 150_000, 0.187 }}, // covers 87.6%
		{OK, "", func(s *simulation) { s.chains, s.rows, s.sigma = 2, 150_000, 0.235 }}, // covers 94.7%
		{OK, "", func(s *simulation) { s.rows = 1 }},
	} {
		s := usualRun()
		c.change(&s)
		expect(t, s.input(), c.verdict, c.reason)
	}
}

func TestVerdictsOnRecordedFaults(t *testing.T) {
	for _, c := range []struct {
		verdict Verdict
		reason  string
		change  func(*Chain)
	}{
		{OK, "", func(c *Chain) { c.RunningLPPD = ramp(20, 0.02) }},
		{Warn, "levelled off", func(c *Chain) { c.RunningLPPD = ramp(20, 0.1) }},
		{Warn, "levelled off", func(c *Chain) { c.RunningLPPD = ramp(20, -0.02) }},
		{Fail, "levelled off", func(c *Chain) { c.RunningLPPD = ramp(20, -0.1) }},
		{Fail, "diverged", func(c *Chain) { c.NonFinite = c.Steps * 3 / 4 }},
		{OK, "", func(c *Chain) { c.Energy = ramp(ebfmiDraws, 1) }},
		{Fail, "only 20 steps", func(c *Chain) { c.ColdStart, c.Warmup = true, 20 }},
		{OK, "", func(c *Chain) { c.ColdStart = true }},
		{Warn, "climbing", func(c *Chain) { c.ColdStart, c.LogDensity = true, ramp(100, 3) }},
		{Fail, "climbing", func(c *Chain) { c.ColdStart, c.LogDensity, c.RunningLPPD = true, ramp(100, 3), ramp(20, 0.02) }},
		{Warn, "linear model", func(c *Chain) { c.RowLPPD = plus(c.RowLPPD, -1.4) }},
		{Fail, "No chain is healthy", func(c *Chain) { c.RowLPPD = plus(c.RowLPPD, -3) }},
		{OK, "", func(c *Chain) { c.RunningLPPD[0] = math.Inf(-1) }},
		{OK, "", func(c *Chain) { c.RunningLPPD, c.RowLPPD, c.LogDensity, c.Energy = nil, nil, nil, nil }},
	} {
		in := usualRun().input()
		eachChain(&in, c.change)
		expect(t, in, c.verdict, c.reason)
	}
}

func TestSamplerFiguresWarnOnlyIfHeldOutRowsCannotClearThem(t *testing.T) {
	for reason, change := range map[string]func(*Chain){
		"diverged": func(c *Chain) { c.Divergent = c.Steps / 10 },
		"E-BFMI":   func(c *Chain) { c.Sampler, c.Energy = "hmc", ramp(ebfmiDraws, 1) },
	} {
		in := usualRun().input()
		eachChain(&in, change)
		if notes := strings.Join(expect(t, in, OK, "").Notes, " "); !strings.Contains(notes, reason) {
			t.Errorf("no note on %s in %q", reason, notes)
		}
		in.HeldOut = false
		expect(t, in, Warn, reason)
	}
}

func TestShortColdStartPassesOnlyIfItHasMixed(t *testing.T) {
	for draws, verdict := range map[int]Verdict{36: Fail, 400: OK} {
		s := usualRun()
		s.phi, s.between, s.draws = 0, 0, draws
		in := s.input()
		eachChain(&in, func(c *Chain) { c.ColdStart, c.Warmup = true, 20 })
		expect(t, in, verdict, "")
	}
}

// Swapping hidden units leaves every prediction as it was; raising the output bias moves them all.
func TestCopyOfAChain(t *testing.T) {
	in := usualRun().input()
	in.Chains = []Chain{in.Chains[0], in.Chains[0]}
	in.Chains[1].Index = 1
	expect(t, in, OK, "")
	in.Chains[1].Predictions = shifted(in.Chains[1].Predictions, 5)
	expect(t, in, Warn, "contradict")
	in.Chains[1].RowLPPD = plus(in.Chains[1].RowLPPD, -25/(2*0.04))
	expect(t, in, Warn, "Chain 1 is dying")
}

func TestScreenNamesChains(t *testing.T) {
	in := usualRun().input()
	chains := in.Chains
	chains[1].Predictions = slices.Repeat(chains[1].Predictions[:1], 100)
	chains[2].Moves = 3
	chains[3].RowLPPD = plus(chains[3].RowLPPD, -0.9)
	chains[4].RowLPPD = plus(chains[4].RowLPPD, -0.3) // surely worse, but not by much
	chains[5].RowLPPD[0] = float32(math.NaN())
	chains[6].RowLPPD[0] = -5000 // much worse, but only on one row
	want := []Status{Healthy, Stuck, Stuck, Dying, Healthy, Dying, Healthy, Healthy}
	for i, health := range Screen(in) {
		if health.Index != i || health.Status != want[i] || (health.Reason == "") != (want[i] == Healthy) {
			t.Errorf("chain %d: %+v, want %s", i, health, want[i])
		}
	}
	if stuck := expect(t, in, Warn, "Chain 1 is stuck").Chains[1]; stuck.RHat != nil || stuck.BulkESS != nil || stuck.MCSE != nil {
		t.Errorf("a chain that never moves has figures: %+v", stuck)
	}
}

func TestOneChainOfManyLeftOutIsANote(t *testing.T) {
	in := usualRun().input()
	in.Chains[2].Moves = 3
	if notes := strings.Join(expect(t, in, OK, "").Notes, " "); !strings.Contains(notes, "Chain 2 is stuck") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestCalibratedModelsSeldomWarn(t *testing.T) {
	var alarms, runs int
	for _, rows := range []int{5, 20, 100} {
		for seed := range uint64(50) {
			s := usualRun()
			s.seed, s.rows, s.chains, s.draws = seed, rows, 2, 40
			for _, in := range []Input{s.input(), classified(s.input(), seed, func(p float64) float64 { return p })} {
				if runs++; Diagnose(in).Verdict != OK {
					alarms++
				}
			}
		}
	}
	if alarms > runs/100 {
		t.Errorf("%d false alarms in %d runs", alarms, runs)
	}
}

func TestOverconfidentClassifier(t *testing.T) {
	for excess, verdict := range map[float64]Verdict{0.15: Warn, 0.4: Fail} {
		in := classified(usualRun().input(), 1, func(p float64) float64 { return p - excess })
		if ece := *expect(t, in, verdict, "miscalibrated").Calibration.ECE; math.Abs(ece-excess) > 0.05 {
			t.Errorf("ECE %g, want %g", ece, excess)
		}
	}
}

func TestCoverageAndHistogram(t *testing.T) {
	c := calibrate(Input{PIT: []float64{0, 0.03, 0.3, 0.55, 0.85, 1, math.NaN()}})
	if c.Rows != 6 || c.observed(0.5) != 2.0/6 || c.observed(0.9) != 3.0/6 || c.observed(0.95) != 4.0/6 ||
		!slices.Equal(c.PITHistogram, []int{2, 0, 0, 1, 0, 1, 0, 0, 1, 1}) {
		t.Errorf("%+v", c)
	}
}

func TestADiscreteOutcomeIsSpreadOverItsPITs(t *testing.T) {
	// Three zeros and a one, each given just the probability that it has here.
	c := calibrate(Input{PIT: slices.Repeat([]float64{0, 0, 0, 0.75}, 5), PITWidth: slices.Repeat([]float64{0.75, 0.75, 0.75, 0.25}, 5)})
	if math.Abs(c.observed(0.9)-0.9) > 1e-12 || *c.PITDistance > 1e-12 || !slices.Equal(c.PITHistogram, slices.Repeat([]int{2}, 10)) {
		t.Errorf("%+v", c)
	}
}

func TestUnfinishedRunAndTrainingRows(t *testing.T) {
	expect(t, Input{Partial: true}, Fail, "not finished")
	s := usualRun()
	s.sigma = 0.3
	in := s.input()
	in.HeldOut = false
	expect(t, in, OK, "")
	in.Partial = true
	expect(t, in, Warn, "not finished")
}
