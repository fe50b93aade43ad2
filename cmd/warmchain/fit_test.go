package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/model"
)

func (f fitted) modelFile() string { return filepath.Join(f.folder, rundir.ModelName) }

func (f fitted) draws(t *testing.T) [][]float32 {
	t.Helper()
	saved, err := model.Load(f.modelFile())
	if err != nil {
		t.Fatal(err)
	}
	return saved.Draws
}

func TestFitPrintsThePromisedKeysAndBeatsTheBaseline(t *testing.T) {
	got := succeed(t, slices.Concat([]string{"fit", cleanTable(t), "--json", "--out", t.TempDir()}, briefly)...)
	var keys map[string]any
	decodeInto(t, got.stdout, &keys)
	for _, path := range strings.Fields(`rows.train rows.validation rows.test sampler candidates selected gradients
		seconds.search seconds.candidates seconds.sampling seconds.total warnings test.lppd test.lppd_standardized
		test.rmse test.rmse_standardized test.crps test.coverage90 ensemble.lppd linear.lppd`) {
		outer, inner, nested := strings.Cut(path, ".")
		value := keys[outer]
		if object, ok := value.(map[string]any); ok && nested {
			value = object[inner]
		}
		if value == nil {
			t.Errorf("the JSON lacks %s", path)
		}
	}
	var result warmchain.Result
	decodeInto(t, got.stdout, &result)
	if result.Test.RMSE > 0.2 || result.Test.LPPD < result.Linear.LPPD+1 {
		t.Errorf("the posterior scores %+v, and the baseline %+v", result.Test, result.Linear)
	}
	if want := 2 * 2 * (400 + 40*10); result.Gradients < want || result.Gradients > want+200 {
		t.Errorf("%d gradients, want two for each step: %d", result.Gradients, want)
	}
	if strings.ContainsFunc(got.stderr, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
		t.Errorf("progress to a file has control characters: %q", got.stderr)
	}
}

func TestEvaluateRepeatsTheTestScoresFromTheModelFileAlone(t *testing.T) {
	test := waveTable(t, "x,z,y", func(p point) string { p.x += 0.01; return cleanLine(p) })
	run := fitBriefly(t, cleanTable(t), "--test", test)
	moved := filepath.Join(t.TempDir(), "alone.wcm")
	if err := os.Rename(run.modelFile(), moved); err != nil {
		t.Fatal(err)
	}
	var scores warmchain.Scores
	decodeInto(t, succeed(t, "evaluate", moved, test, "--json").stdout, &scores)
	if math.Abs(scores.LPPD-run.Test.LPPD) > 1e-9 || math.Abs(scores.CRPS-run.Test.CRPS) > 1e-9 {
		t.Errorf("evaluate gives %+v, and fit gave %+v", scores, run.Test)
	}
}

func TestDrawsDependOnTheSeedAndNotOnThreads(t *testing.T) {
	table := cleanTable(t)
	for _, sampler := range []string{"nuts", "mclmc"} {
		flags := []string{"--sampler", sampler, "--chains", "3", "--warmup", "20", "--draws", "8", "--thin", "1"}
		want := fitBriefly(t, table, append(flags, "--threads", "1")...).draws(t)
		for _, threads := range []string{"2", "8"} {
			if got := fitBriefly(t, table, append(flags, "--threads", threads)...).draws(t); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %s threads give other draws than one", sampler, threads)
			}
		}
		for _, draw := range fitBriefly(t, table, append(flags, "--seed", "1")...).draws(t) {
			if slices.ContainsFunc(want, func(other []float32) bool { return slices.Equal(draw, other) }) {
				t.Fatalf("%s: the next seed shares a draw", sampler)
			}
		}
	}
}

func TestTestRowsInfluenceNothing(t *testing.T) {
	table := cleanTable(t)
	wild := waveTable(t, "x,z,y", func(p point) string { return cleanLine(point{x: 50 * p.z, z: -p.x, y: 9 - p.y}) })
	first, second := fitBriefly(t, table, "--test", table), fitBriefly(t, table, "--test", wild)
	if !slices.Equal(first.Selected, second.Selected) || !reflect.DeepEqual(first.predicted(t, table), second.predicted(t, table)) {
		t.Error("other test rows gave another model")
	}
	if first.Test.LPPD == second.Test.LPPD {
		t.Error("the test rows were not scored")
	}
}

func TestBadInputLeavesAnExistingRunUntouched(t *testing.T) {
	table := cleanTable(t)
	run := fitBriefly(t, table)
	before := run.draws(t)
	spoiled := func(line string) string {
		return waveTable(t, "x,z,y", func(p point) string {
			if p.row == 57 {
				return line
			}
			return cleanLine(p)
		})
	}
	for _, bad := range []struct {
		table, flags string
		phrases      []string
	}{
		{filepath.Join(t.TempDir(), "absent.csv"), "", []string{"absent.csv"}},
		{table, "--target price", []string{"price"}},
		{spoiled("1,2"), "", []string{"line 59"}},
		{spoiled("2.9 kg,2,0.5"), "", []string{"line 59", `"x"`, "2.9 kg"}},
		{textFile(t, "five.csv", "x,y\n1,2\n2,3\n3,5\n4,4\n5,7\n"), "", []string{"5 rows"}},
		{waveTable(t, "x,y", func(p point) string { return fmt.Sprint(p.x, ",3") }), "", []string{`"y"`}},
		{waveTable(t, "x,y", func(p point) string { return fmt.Sprint(p.x, ",yes") }), "", []string{`"y"`}},
		{table, "--candidates 2 --chains 3", []string{"--candidates 2", "--chains 3"}},
		{table, "--transform log", []string{"line", "log"}},
		{waveTable(t, "x,y", func(p point) string { return fmt.Sprint(p.x, ",", p.row%2 == 0) }), "--best-epoch rmse", []string{"classes", "--best-epoch"}},
		{table, "--sampler gibbs", []string{"gibbs", "nuts"}},
		{table, "--hidden 8,0", []string{"hidden"}},
		{table, "--draws 0", []string{"--draws"}},
		{table, "--draws 999999999", []string{"GiB"}},
		{table, "--cuts 2:10:10", []string{"--cuts", "0 to 1"}},
		{table, "--val-size NaN", []string{"--val-size"}},
	} {
		refuse(t, lastOfEach(slices.Concat([]string{"fit", bad.table, "--force", "--out", run.folder}, briefly, strings.Fields(bad.flags))), bad.phrases...)
	}
	refuse(t, slices.Concat([]string{"fit", table, "--out", run.folder}, briefly), "--force")
	if !reflect.DeepEqual(run.draws(t), before) {
		t.Error("a refused fit changed the run")
	}
}

func TestThePaperPresetYieldsToTheConfigFileAndThatToFlags(t *testing.T) {
	for name, text := range map[string]string{
		"fit.toml": "\ufefftarget = \"y\"\r\npreset = \"paper\"\r\ntrials = 1\r\nchains = 3\r\ncandidates = 3\r\nval_size = 0.25\r\nignore = [\"z\"]\r\n",
		"fit.json": `{"target": "y", "preset": "paper", "trials": 1.0, "chains": 3, "candidates": 3, "val-size": 40, "ignore": "z"}`,
	} {
		run := fitWith(t, cleanTable(t), "--config", textFile(t, name, text), "--chains", "1", "--warmup", "10", "--draws", "5")
		want := warmchain.Counts{Trials: 1, Candidates: 3, Chains: 1, Epochs: 4096, Warmup: 10, Draws: 5, Thin: 1, Cuts: []warmchain.Cut{}}
		if !reflect.DeepEqual(run.Counts, want) || run.Sampler != "nuts" || run.Rows.Validation != 40 {
			t.Errorf("%s gave %+v", name, run.Result)
		}
		wantPhrases(t, run.notices, "relu network with hidden layers [16 16] (338 parameters)")
	}
	for text, phrase := range map[string]string{"chain = 2": `"chain"`, "chains = -1": `"chains"`, "[fit]\nseed = 1": `"fit"`, "seed = ": "line 1", "{\n\"seed\" 1}": "line 2"} {
		refuse(t, []string{"fit", "table.csv", "--config", textFile(t, "bad.toml", text)}, "bad.toml", phrase)
	}
}

func TestABudgetedRunRepeatsFromItsCounts(t *testing.T) {
	table := cleanTable(t)
	// The second budget has run out before sampling starts, so every chain is cut short.
	for _, budget := range [][]string{{"--budget", "1s"}, {"--budget", "1ms", "--epochs", "300"}} {
		common := []string{"--target", "y", "--hidden", "8,8"}
		run := fitWith(t, table, slices.Concat(common, budget)...)
		flags := repeatFlags(run.Counts, func(flag string) bool { return slices.Contains(budget, "--"+flag) })
		wantPhrases(t, run.notices, flags)
		if again := fitWith(t, table, slices.Concat(common, budget[2:], strings.Fields(flags))...); !reflect.DeepEqual(again.draws(t), run.draws(t)) {
			t.Errorf("%s does not repeat %v", flags, budget)
		}
		if budget[1] == "1ms" && len(run.Cuts) != run.Chains {
			t.Errorf("an exhausted budget cut %d of %d chains", len(run.Cuts), run.Chains)
		}
	}
}

func TestFitReadsStandardInputAndIsQuietOnRequest(t *testing.T) {
	text, err := os.ReadFile(cleanTable(t))
	if err != nil {
		t.Fatal(err)
	}
	got := execute(t, string(text), slices.Concat([]string{"fit", "-", "--quiet", "--out", t.TempDir()}, briefly)...)
	if got.status != exitDone || got.stderr != "" {
		t.Errorf("exit %d, with %q", got.status, got.stderr)
	}
	wantPhrases(t, got.stdout, "linear baseline", "ensemble, before sampling", "posterior", "Verdict: ")
}

func TestAnInterruptEndsAWaitForStandardInput(t *testing.T) {
	silent, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(writer, "x,y\n") // returns once fit is reading
		interrupt()
	}()
	if status := run(ctx, []string{"fit", "-", "--target", "y", "--out", t.TempDir()}, silent, io.Discard, io.Discard); status != exitInterrupted {
		t.Errorf("exit %d, want %d", status, exitInterrupted)
	}
}

func TestARunWithNoHealthyChainFailsAndSaysWhy(t *testing.T) {
	table := waveTable(t, "x,z,y", func(p point) string { p.y += 100; return cleanLine(p) })
	got := execute(t, "", slices.Concat([]string{"fit", table, "--out", t.TempDir(), "--standardize=false", "--prior-sd", "1e-4"}, briefly)...)
	if got.status != exitFailure || strings.Contains(got.stderr, "resume") {
		t.Errorf("exit %d:\n%s", got.status, got.stderr)
	}
	wantPhrases(t, got.stderr, "raise --prior-sd", "no chain is fit to use", "chain 1 is", "warmchain diagnose")
}

func TestCrossValidationTestsEachRowOnce(t *testing.T) {
	var cv warmchain.CrossValidation
	decodeInto(t, succeed(t, slices.Concat([]string{"cv", cleanTable(t), "--folds", "2", "--json"}, briefly)...).stdout, &cv)
	first, second := cv.Folds[0], cv.Folds[1]
	if first.Rows.Test+second.Rows.Test != 160 {
		t.Errorf("the folds test %d and %d of 160 rows", first.Rows.Test, second.Rows.Test)
	}
	// With two values, the standard error is half their distance.
	mean, se := (first.Test.RMSE+second.Test.RMSE)/2, math.Abs(first.Test.RMSE-second.Test.RMSE)/2
	if math.Abs(cv.Test["rmse"]-mean) > 1e-12 || math.Abs(cv.TestSE["rmse"]-se) > 1e-12 {
		t.Errorf("RMSE %v ± %v, want %v ± %v", cv.Test["rmse"], cv.TestSE["rmse"], mean, se)
	}
	refuse(t, slices.Concat([]string{"cv", cleanTable(t), "--folds", "1"}, briefly), "--folds")
}

func TestDemoRecoversItsTruth(t *testing.T) {
	run := fitted{folder: t.TempDir()}
	wantPhrases(t, succeed(t, "demo", "--out", run.folder).stdout, "posterior", "predicted")
	got := run.predicted(t, textFile(t, "noon.csv", "hour,cloud,panel\n12,0.2,fixed\n12,0.8,fixed\n"))
	for row, cloud := range []float64{0.2, 0.8} {
		mean, sd := solarOutput(12, cloud, "fixed")
		gotMean, gotSD := finiteNumbers(t, got["mean"])[row], finiteNumbers(t, got["sd"])[row]
		if math.Abs(gotMean-mean) > sd || gotSD < sd/1.6 || gotSD > sd*1.6 {
			t.Errorf("cloud %v: %.1f ± %.1f, want about %.1f ± %.1f", cloud, gotMean, gotSD, mean, sd)
		}
	}
}
