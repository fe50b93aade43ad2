package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/record"
)

var rewriteRuns = flag.Bool("rewrite-runs", false, "write the runs in testdata again; never do so for a format that has been released")

const firstRuns, secondRuns, latestRuns = "testdata/runs-v1", "testdata/runs-v2", "testdata/runs-v3"

// meansFrom predicts three rows.
func meansFrom(t *testing.T, folder string) (means []float64) {
	t.Helper()
	got := execute(t, "a,b\n-1,0\n0,1\n1,-1\n", "predict", folder, "-")
	if got.status != exitDone || strings.Contains(got.stderr, "partial") {
		t.Fatal(got.stderr)
	}
	for _, line := range strings.Fields(got.stdout)[1:] {
		mean, err := strconv.ParseFloat(strings.Split(line, ",")[0], 64)
		check(t, err)
		means = append(means, mean)
	}
	return means
}

// writeLatestRuns fits a curve and the effects of groups, and lets the search choose the likelihood.
func writeLatestRuns(t *testing.T) {
	rng, table := random.New(1, "old runs"), "a,b,y\n"
	for range 150 {
		a, b := rng.NormFloat64(), rng.IntN(3)-1
		table += fmt.Sprintf("%.3f,%d,%.3f\n", a, b, 4+math.Sin(a)+float64(b)/2+0.3*rng.NormFloat64())
	}
	flags := strings.Fields("--target y --group b --hidden 4 --trials 3 --candidates 4 --chains 2 --epochs 48 --warmup 300 --draws 12 --thin 20")
	finished := filepath.Join(t.TempDir(), "run")
	if got := execute(t, table, smallJob{"-", flags}.args(finished)...); got.status != exitDone {
		t.Fatal(got.stderr)
	}
	training, sampling := unstarted(t, finished), unstarted(t, finished)
	new(work).runUntil(t, training, moment{Stage: pipeline.StageCandidates, Position: 2.5})
	new(work).runUntil(t, sampling, moment{Stage: pipeline.StageSampling, Position: 1.75})
	check(t, os.RemoveAll(latestRuns))
	for name, folder := range map[string]string{"finished": finished, "training": training, "sampling": sampling} {
		run, err := record.Open(folder)
		check(t, err)
		run.Dir.RemoveHalfWritten()
		check(t, os.Remove(run.Dir.Path("warmchain.lock")))
		check(t, os.CopyFS(filepath.Join(latestRuns, name), os.DirFS(folder)))
	}
	means, err := json.Marshal(meansFrom(t, finished))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(latestRuns, "means.json"), append(means, '\n'), 0o666))
}

func TestRunsOfEachVersionStillResumeAndPredict(t *testing.T) {
	if *rewriteRuns {
		writeLatestRuns(t)
	}
	for _, runs := range []string{firstRuns, secondRuns, latestRuns} {
		t.Run(filepath.Base(runs), func(t *testing.T) { wantResumed(t, runs) })
	}
}

func wantResumed(t *testing.T, oldRuns string) {
	var want []float64
	text, err := os.ReadFile(filepath.Join(oldRuns, "means.json"))
	check(t, errors.Join(err, json.Unmarshal(text, &want)))

	// Another kernel makes other draws, so an unfinished run agrees only to within the noise, whose sd is 0.3.
	for name, tolerance := range map[string]float64{"finished": 1e-4, "sampling": 0.3, "training": 0.3} {
		folder := copyRun(t, filepath.Join(oldRuns, name))
		if status := statusOf(t, folder); status.Partial == (name == "finished") || len(status.Warnings) > 0 {
			t.Errorf("%s: the status is %+v", name, status)
		}
		run, err := record.Open(folder)
		check(t, err)
		before, err := run.Chain(1)
		check(t, err)
		succeed(t, "resume", folder)
		near := func(a, b float64) bool { return math.Abs(a-b) <= tolerance }
		if got := meansFrom(t, folder); !slices.EqualFunc(got, want, near) {
			t.Errorf("%s: the means are %v, want %v", name, got, want)
		}
		if name == "sampling" {
			after, err := run.Chain(1)
			check(t, err)
			if kept := before.Draws.Weights; len(kept) == 0 || !slices.Equal(after.Draws.Weights[:len(kept)], kept) || len(after.Timing.Spans) != 2 {
				t.Error("the unfinished chain did not go on from its saved draws")
			}
		}
	}
}

// A renamed setting would be read as zero, and an old run would go on differently without a word.
func TestEveryKeyInTheManifestOfEachVersionIsStillKnown(t *testing.T) {
	for version, runs := range map[int]string{1: firstRuns, 2: secondRuns, 3: latestRuns} {
		var header struct{ Record json.RawMessage }
		check(t, envelope.Format{Kind: "run", Version: version}.ReadFile(filepath.Join(runs, "finished", "manifest.wc"), &header, nil))
		decoder := json.NewDecoder(bytes.NewReader(header.Record))
		decoder.DisallowUnknownFields()
		check(t, decoder.Decode(new(record.Manifest)))
	}
}
