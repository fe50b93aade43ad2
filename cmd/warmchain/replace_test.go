package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// replacing is a finished run with a user's file in it, and what it and a run of another seed predict.
type replacing struct {
	smallJob
	oldRun, newRun, old, new string
}

func newReplacing(t *testing.T, flags ...string) replacing {
	r := replacing{smallJob: newSmallJob(t, flags...)}
	r.oldRun, r.newRun = r.fit(t), r.fit(t, "--seed", "1")
	r.old, r.new = r.predicted(t, r.oldRun), r.predicted(t, r.newRun)
	check(t, os.WriteFile(filepath.Join(r.oldRun, "notes.txt"), []byte("mine"), 0o666))
	if r.old == r.new {
		t.Fatal("the two runs cannot be told apart")
	}
	return r
}

func (r replacing) predicted(t *testing.T, folder string) string {
	t.Helper()
	return succeed(t, "predict", folder, r.data).stdout
}

// wantResumable wants one whole model in the folder, and after resume the new one if that had saved anything.
func (r replacing) wantResumable(t *testing.T, folder string) (wasOld bool) {
	t.Helper()
	before := succeed(t, "predict", folder, r.data)
	wasOld = before.stdout == r.old
	if !wasOld && before.stdout != r.new {
		t.Fatalf("the model is neither the old one nor the new:\n%s", before.stderr)
	}
	pending := strings.Contains(before.stderr, "still holds the earlier run")
	if status := statusOf(t, folder); status.Partial != pending || pending && status.State != "stopped" {
		t.Errorf("predict says %q, and the status is %+v", before.stderr, status)
	}
	succeed(t, "resume", folder)
	want := r.new
	if wasOld && !pending {
		want = r.old
	}
	notes, _ := os.ReadFile(filepath.Join(folder, "notes.txt"))
	if left, _ := filepath.Glob(filepath.Join(folder, "*")); r.predicted(t, folder) != want || string(notes) != "mine" || len(left) != 5 {
		t.Errorf("after resume the model is wrong, or the files are: %v", left)
	}
	return wasOld
}

func TestAFailureOfAnyWriteOfAForcedFitLeavesTheOldModel(t *testing.T) {
	r := newReplacing(t, "--epochs", "2", "--warmup", "4", "--draws", "8", "--thin", "1", "--trials", "0", "--candidates", "2")
	like, err := record.Open(r.newRun)
	check(t, err)
	for writes, full := 0, true; full; writes++ {
		folder := copyRun(t, r.oldRun)
		// The last run is whole and not in place, as when Slurm's jobs finish alone.
		if err := fitOnFillingDisk(t, like, folder, writes); !errors.Is(err, syscall.ENOSPC) {
			check(t, err)
			full = false
		}
		if !r.wantResumable(t, folder) || (r.predicted(t, folder) == r.new) != (writes >= 2) { // the rows and the manifest
			t.Errorf("after a failure of write %d the old model went early, or the new one never came", writes)
		}
	}
}

func TestAForcedFitCanBeKilledAtAnyMoment(t *testing.T) {
	r := newReplacing(t)
	// Each kill comes later than the last, until one is too late.
	for delay, killed := time.Duration(0), true; killed; delay += delay/4 + 2*time.Millisecond {
		folder := copyRun(t, r.oldRun)
		program := startProgram(t, r.args(folder, "--seed", "1", "--force")...)
		timer := time.AfterFunc(delay, func() { _ = program.Process.Kill() })
		killed = program.Wait() != nil
		if timer.Stop() && killed {
			t.Fatalf("the fit failed by itself:\n%s", &program.stderr)
		}
		if r.wantResumable(t, folder) && !killed {
			t.Error("a finished fit left the old model")
		}
	}
}

func TestAnInterruptedReplacementIsResumedOrReplacedInTurn(t *testing.T) {
	job := newSmallJob(t)
	folder := job.fit(t)
	old := succeed(t, "predict", folder, job.data).stdout
	for range 2 {
		ctx, cancel := context.WithCancel(t.Context())
		options := warmchain.Options{Data: job.data, Target: "y", Out: folder, Force: true, Hidden: []int{}, Effort: 0.05}
		options.Progress = func(warmchain.Progress) { cancel() }
		_, err := warmchain.Fit(ctx, options)
		if stopped, ok := errors.AsType[*warmchain.StoppedError](err); !ok || stopped.Folder != folder || succeed(t, "predict", folder, job.data).stdout != old {
			t.Fatalf("the old model is gone, or the error does not name its folder: %v", err)
		}
	}
	refuse(t, job.args(folder), "already holds a run")
	wantPhrases(t, succeed(t, "report", folder, "--out", filepath.Join(t.TempDir(), "page.html")).stderr, "still holds the earlier run")
	check(t, os.Remove(filepath.Join(folder, "warmchain.next", "manifest.wc")))
	wantPhrases(t, succeed(t, "resume", folder).stderr, "start that fit again")
	if _, err := os.Stat(filepath.Join(folder, "warmchain.next")); err == nil {
		t.Error("what cannot be resumed was left")
	}
}
