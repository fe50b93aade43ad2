package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

// drawOutcome draws the target of a row, given its first column.
type drawOutcome func(row int, x float64, rng *rand.Rand) float64

// drawnTable has standard normal columns, of which only the first matters, and groups of 25 rows in g.
func drawnTable(t *testing.T, rows, columns int, draw drawOutcome) string {
	t.Helper()
	var text strings.Builder
	for column := range columns {
		fmt.Fprintf(&text, "x%d,", column)
	}
	text.WriteString("g,y\n")
	rng := random.New(1, "verdict")
	for row := range rows {
		x := rng.NormFloat64()
		fmt.Fprintf(&text, "%.3f,", x)
		for range columns - 1 {
			fmt.Fprintf(&text, "%.3f,", rng.NormFloat64())
		}
		fmt.Fprintf(&text, "%d,%.6g\n", row/25, draw(row, x, rng))
	}
	return textFile(t, "table.csv", text.String())
}

func line(_ int, x float64, rng *rand.Rand) float64 { return x + 0.5*rng.NormFloat64() }

func visits(_ int, x float64, rng *rand.Rand) float64 {
	return distuv.Poisson{Lambda: math.Exp(1+0.5*x) * rng.ExpFloat64(), Src: rng}.Rand()
}

func costs(_ int, x float64, rng *rand.Rand) float64 { return 100 * math.Exp(0.3*x) * rng.ExpFloat64() }

func claims(row int, x float64, rng *rand.Rand) float64 {
	return costs(row, x, rng) * 20 * math.Floor(rng.Float64()+0.6)
}

func spending(_ int, x float64, rng *rand.Rand) float64 {
	return math.Floor(rng.Float64()+0.75) * 100 * math.Exp(0.5*x+1.2*rng.NormFloat64())
}

// smallFit's flags come first, so any other beats them.
var smallFit = strings.Fields("--target y --task regression --ignore g --hidden 4 --trials 0 --candidates 2 --chains 2 --epochs 60 --warmup 150 --draws 40 --thin 3")

func diagnosed(t *testing.T, table string, flags []string) (diagnosis warmchain.Diagnosis) {
	t.Helper()
	folder := t.TempDir()
	// A run can be diagnosed even if no chain survives to make a model.
	if got := execute(t, "", lastOfEach(slices.Concat([]string{"fit", table, "--out", folder}, smallFit, flags))...); got.status == exitBadInput {
		t.Fatal(got.stderr)
	}
	decodeInto(t, succeed(t, "diagnose", folder, "--json").stdout, &diagnosis)
	return diagnosis
}

// followed are the flags after a remedy. Each of the test's flags has one value.
func followed(flags, drop, add []string) (kept []string) {
	for pair := range slices.Chunk(flags, 2) {
		if !slices.Contains(drop, pair[0]) {
			kept = append(kept, pair...)
		}
	}
	return append(kept, add...)
}

func TestFollowingTheAdviceOnAFindingMakesTheVerdictOK(t *testing.T) {
	twoPeaks := func(_ int, x float64, rng *rand.Rand) float64 {
		return 0.3*x + 4*math.Floor(rng.Float64()+0.3) + 0.3*rng.NormFloat64()
	}
	surprises := func(row int, x float64, rng *rand.Rand) float64 {
		if row > 390 && x < -0.5 {
			return float64(row%2*2 - 1)
		}
		return min(0.01*math.Exp(4*max(x, 0)), 1) * rng.NormFloat64()
	}
	for _, c := range []struct {
		name           string
		rows, columns  int
		draw           drawOutcome
		flags          string
		reason, advice string
	}{
		{"a Gaussian on counts", 300, 1, visits, "--likelihood gaussian", "never below 0", "without --likelihood"},
		{"heavy tails on amounts", 600, 1, costs, "--likelihood student-t", "mean is biased", "without --likelihood"},
		{"a logarithm of zeros", 600, 1, claims, "--transform log1p --test-size 0", "is dying", "--transform"},
		{"a logarithm of a long tail", 400, 1, spending, "--transform log1p --test-size 0", "Undoing the transform|explode|biased", "--transform"},
		{"too little noise", 300, 1, line, "--noise 0.2", "too narrow", "--noise"},
		{"too much noise", 300, 1, line, "--noise 2", "too wide", "--noise"},
		{"two peaks", 800, 1, twoPeaks, "", "wrong shape", "--likelihood mixture"},
		{"a loose network", 80, 30, line, "--prior normal --hidden 16,16 --test-size 0 --warmup 400", "disagree|predicts better", "without --prior"},
		{"a tight line", 300, 1, line, "--hidden none --prior-sd 0.01", "predicts better", "--prior learned"},
		{"few draws", 300, 1, line, "--draws 5", "only 10 draws", "--draws 100"},
		{"no warm-up", 300, 1, line, "--sampler metropolis --warmup 5 --thin 1", "5 warm-up steps", "--warmup 1000"},
		{"a cold start", 300, 1, line, "--init prior --warmup 90 --draws 25 --thin 1 --hidden none", "from the prior", "without --init"},
		{"rare surprises", 400, 1, surprises, "--time g --epochs 200", "almost no chance", "--likelihood student-t"},
		{"tiny steps", 300, 1, line, "--energy-variance 1e-30", "is stuck", "--energy-variance"},
		{"too small a network", 300, 1, line, "--hidden 1,1,1,1,1,1 --epochs 20 --test-size 0.15", "predicts better", "--hidden none"},
	} {
		t.Run(c.name, func(t *testing.T) {
			table, flags := drawnTable(t, c.rows, c.columns, c.draw), strings.Fields(c.flags)
			before := diagnosed(t, table, flags)
			at := slices.IndexFunc(before.Findings, regexp.MustCompile(c.reason).MatchString)
			if at < 0 || !strings.Contains(before.Remedies[at].Advice, c.advice) {
				t.Fatalf("want a finding on %q with the advice %q, got %q and %+v", c.reason, c.advice, before.Findings, before.Remedies)
			}
			if after := diagnosed(t, table, followed(flags, before.Remedies[at].Drop, before.Remedies[at].Add)); after.Verdict != "ok" {
				t.Errorf("after %q: %q", before.Remedies[at].Advice, after.Findings)
			}
		})
	}
}

// Half the rows crowd against a limit. The others keep the sample from looking skewed, so auto takes a Gaussian.
func TestTheAdviceOnAChosenGaussianKeepsItsIntervalsWithinTheLimits(t *testing.T) {
	crowded := func(_ int, x float64, rng *rand.Rand) float64 {
		if x < 0 {
			return 8 * rng.ExpFloat64()
		}
		return 45 + 4*rng.NormFloat64()
	}
	flipped := func(row int, x float64, rng *rand.Rand) float64 { return 100 - crowded(row, x, rng) }
	if got := diagnosed(t, drawnTable(t, 400, 1, flipped), nil); !strings.Contains(got.Summary, "never above 100") || !strings.Contains(got.Advice, "100 − y") {
		t.Errorf("%s %s", got.Summary, got.Advice)
	}
	table := drawnTable(t, 400, 1, crowded)
	before := diagnosed(t, table, nil)
	if !strings.Contains(before.Summary, "never below 0") || !strings.Contains(before.Advice, "--likelihood gamma") {
		t.Fatalf("%s %s", before.Summary, before.Advice)
	}
	if after := diagnosed(t, table, before.Remedies[0].Add); strings.Contains(strings.Join(after.Findings, " "), "impossible") {
		t.Error(after.Findings)
	}
}

func TestWithoutTestRowsTheVerdictRestsOnUnseenValidationRows(t *testing.T) {
	table := drawnTable(t, 200, 1, line)
	got := diagnosed(t, table, []string{"--test-size", "0"})
	if p := got.Predictions; got.Verdict != "ok" || !got.HeldOut || p.Rows != 30 || p.TestRows != 0 || p.Linear.RMSE == nil {
		t.Errorf("%s: %+v", got.Summary, p)
	}
	if got := diagnosed(t, table, strings.Fields("--test-size 0 --val-size 0")); got.HeldOut || !strings.Contains(got.Summary, "no held-out rows") {
		t.Error(got.Summary)
	}
}

func TestLaterRowsThatDifferAreBlamedUntilTheyAreTrainedOn(t *testing.T) {
	table := drawnTable(t, 500, 1, func(row int, x float64, rng *rand.Rand) float64 { return line(row, x, rng) + 0.6*float64(row/425) })
	if got := diagnosed(t, table, []string{"--time", "g"}); !strings.Contains(got.Summary, "biased") || !strings.Contains(got.Advice, "train on rows like") {
		t.Errorf("%s %s", got.Summary, got.Advice)
	}
	if got := diagnosed(t, table, nil); got.Verdict != "ok" {
		t.Error(got.Findings)
	}
}

func TestHeldOutGroupsDoNotWarnForTheirOwnLevels(t *testing.T) {
	table := drawnTable(t, 1500, 1, func(row int, x float64, rng *rand.Rand) float64 {
		return line(row, x, rng) + random.New(1, "level", row/25).NormFloat64()
	})
	got := diagnosed(t, table, []string{"--group", "g"})
	// Were the 450 rows independent, a bias of this size would be 3.5 standard errors.
	if got.Verdict != "ok" || math.Abs(*got.Predictions.Bias) < 0.19 {
		t.Errorf("with a bias of %.2f: %q", *got.Predictions.Bias, got.Findings)
	}
}

func TestStrictFailsAFitOrAFoldThatIsNotOK(t *testing.T) {
	table := drawnTable(t, 200, 1, visits)
	run := func(command string, flags ...string) outcome {
		return execute(t, "", slices.Concat([]string{command, table, "--strict", "--out", t.TempDir()}, smallFit, flags)...)
	}
	bad, good := run("cv", "--folds", "2", "--likelihood", "gaussian"), run("cv", "--folds", "2", "--json")
	wantPhrases(t, bad.stdout, "Verdict: warn. By fold: warn, warn.", "Fold 2: The intervals cover impossible values", "Fit again without --likelihood")
	var cv warmchain.CrossValidation
	if decodeInto(t, good.stdout, &cv); bad.status != exitStrict || good.status != exitDone || cv.Verdict != "ok" {
		t.Errorf("cv exits with %d and %d, and the second verdict is %q", bad.status, good.status, cv.Verdict)
	}
	if bad, good := run("fit", "--likelihood", "gaussian"), run("fit"); bad.status != exitStrict || good.status != exitDone {
		t.Errorf("fit exits with %d and %d", bad.status, good.status)
	}
}
