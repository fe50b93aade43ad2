package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

func wantPartial(t *testing.T, job smallJob, folder, state string) {
	t.Helper()
	wantPhrases(t, succeed(t, "status", folder).stdout, "partial: "+state)
	predicted := succeed(t, "predict", folder, job.data)
	wantPhrases(t, predicted.stderr, "partial")
	if lines := strings.Count(predicted.stdout, "\n"); lines != 121 {
		t.Errorf("a partial run predicts %d lines, want 121", lines)
	}
	wantPhrases(t, succeed(t, "diagnose", folder).stdout, "not finished")
	wantPhrases(t, succeed(t, "diagnose", folder, "--json").stdout, `"partial": true`)
}

func TestALiveRunIsReadableAndExclusiveAndASignalSavesIt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send these signals to another process")
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			job, folder := newSmallJob(t), filepath.Join(t.TempDir(), "my run")
			endless := startProgram(t, job.args(folder, "--thin", "100000000", "--threads", "1")...)
			eventually(t, "the selection", func() bool {
				_, err := os.Stat(filepath.Join(folder, "tasks", "selection.wc"))
				return err == nil
			})
			wantPartial(t, job, folder, "running")
			if signal == os.Interrupt {
				refuse(t, []string{"resume", folder}, "another warmchain process")
			} else {
				refuse(t, job.args(folder, "--force"), "another warmchain process")
			}

			check(t, endless.Process.Signal(signal))
			endless.wantExit(t, exitInterrupted, "warmchain resume '"+folder+"'")
			wantPartial(t, job, folder, "stopped")
			run, err := record.Open(folder)
			check(t, err)
			if chain, err := run.Chain(0); chain == nil || chain.Gradients == 0 {
				t.Errorf("the signal saved no step of the chain: %v", err)
			}
		})
	}
}

func TestAStoppedRunGivesWhatItHas(t *testing.T) {
	job := newSmallJob(t)
	folder := unstarted(t, job.fit(t))
	if got := execute(t, "", "predict", folder, job.data); got.status != exitFailure || !strings.Contains(got.stderr, "partial") {
		t.Errorf("with nothing trained, predict gives %+v", got)
	}
	for _, doom := range []moment{{Stage: pipeline.StageCandidates}, {Stage: pipeline.StageSampling, Position: 1.8}} {
		new(work).runUntil(t, folder, doom)
		wantPartial(t, job, folder, "stopped, in the "+doom.Stage)
	}
	var diagnosis struct{ Chains []any }
	check(t, json.Unmarshal([]byte(succeed(t, "diagnose", folder, "--json").stdout), &diagnosis))
	if len(diagnosis.Chains) != 2 {
		t.Errorf("diagnose sees %d chains, want the finished one and the unfinished one", len(diagnosis.Chains))
	}
}

func TestExtendingEqualsALongerRunAndNeedsNoTable(t *testing.T) {
	for _, sampler := range []string{"mclmc", "nuts", "hmc", "mala", "metropolis"} {
		t.Run(sampler, func(t *testing.T) {
			job, folder := newSmallJob(t, "--sampler", sampler), filepath.Join(t.TempDir(), "run")
			table, err := os.ReadFile(job.data)
			check(t, err)
			if got := execute(t, string(table), smallJob{"-", job.flags}.args(folder)...); got.status != exitDone {
				t.Fatal(got.stderr)
			}
			succeed(t, "resume", folder, "--draws", "30")
			wantPhrases(t, succeed(t, "resume", folder, "--draws", "5").stderr, "never shortened")
			job.wantSamePredictions(t, folder, job.fit(t, "--draws", "30"))
		})
	}
}

func TestResumingWithAnotherKernelWarns(t *testing.T) {
	if kernel.Name() == "go" {
		t.Skip("there is no other kernel here")
	}
	folder := unstarted(t, newSmallJob(t).fit(t))
	if got := succeed(t, "resume", copyRun(t, folder)); strings.Contains(got.stderr, "kernel") {
		t.Errorf("the same kernel gives a warning:\n%s", got.stderr)
	}
	t.Setenv("WARMCHAIN_KERNEL", "go")
	startProgram(t, "resume", folder).wantExit(t, exitDone, "began on the "+kernel.Name()+" kernel", "will differ")
}

func TestForceReplacesARunAndNothingElse(t *testing.T) {
	job := newSmallJob(t)
	folder, notARun := job.fit(t, "--chains", "3"), filepath.Dir(job.data)
	notes := filepath.Join(folder, "notes.txt")
	check(t, os.WriteFile(notes, nil, 0o666))
	refuse(t, job.args(folder), "already holds a run", "--force")
	refuse(t, job.args(notARun, "--force"), "is not a run")
	refuse(t, job.args(folder, "--force", "--target", "absent"), "absent")
	if statusOf(t, folder).Partial {
		t.Error("a refused fit harmed the run that was there")
	}
	succeed(t, job.args(folder, "--force", "--seed", "5")...)
	job.wantSamePredictions(t, folder, job.fit(t, "--seed", "5"))
	_, err := os.Stat(notes)
	check(t, err)
}
