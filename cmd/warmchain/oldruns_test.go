package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/frame"
	"github.com/warmchain/warmchain/internal/pipeline"
	"github.com/warmchain/warmchain/internal/record"
)

var rewriteRuns = flag.Bool("rewrite-runs", false, "write the runs in testdata again; never do so for a format that has been released")

const oldRuns = "testdata/runs-v1"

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

func writeOldRuns(t *testing.T) {
	job, finished := newSmallJob(t, "--sampler", "mclmc", "--warmup", "300", "--thin", "20"), filepath.Join(t.TempDir(), "run")
	table, err := os.ReadFile(job.data)
	check(t, err)
	if got := execute(t, string(table), smallJob{"-", job.flags}.args(finished)...); got.status != exitDone {
		t.Fatal(got.stderr)
	}
	training, sampling := unstarted(t, finished), unstarted(t, finished)
	new(work).runUntil(t, training, moment{Stage: pipeline.StageCandidates, Position: 2.5})
	new(work).runUntil(t, sampling, moment{Stage: pipeline.StageSampling, Position: 1.75})
	check(t, os.RemoveAll(oldRuns))
	for name, folder := range map[string]string{"finished": finished, "training": training, "sampling": sampling} {
		run, err := record.Open(folder)
		check(t, err)
		run.Dir.RemoveHalfWritten()
		check(t, os.Remove(run.Dir.Path("warmchain.lock")))
		check(t, os.CopyFS(filepath.Join(oldRuns, name), os.DirFS(folder)))
	}
	means, err := json.Marshal(meansFrom(t, finished))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(oldRuns, "means.json"), append(means, '\n'), 0o666))
}

func TestRunsOfFormatVersion1StillResumeAndPredict(t *testing.T) {
	if *rewriteRuns {
		writeOldRuns(t)
	}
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
func TestEveryKeyOfAVersion1ManifestIsStillKnown(t *testing.T) {
	var header struct{ Record json.RawMessage }
	check(t, frame.Format{Kind: "run", Version: 1}.ReadFile(filepath.Join(oldRuns, "finished", "manifest.wc"), &header, nil))
	decoder := json.NewDecoder(bytes.NewReader(header.Record))
	decoder.DisallowUnknownFields()
	check(t, decoder.Decode(new(record.Manifest)))
}
