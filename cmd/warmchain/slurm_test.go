//go:build slurm

// These tests need the real Slurm that scripts/slurm-test.sh starts for them.

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/warmchain/warmchain"
)

// slow gives each chain some seconds of work, in which a test can reach it.
var slow = []string{"--sampler", "mclmc", "--thin", "60000", "--trials", "0", "--candidates", "2"}

func slurmSays(t *testing.T, name string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
	return string(output)
}

// onSlurm makes this binary the program in the jobs that a test submits, and gives it a folder.
func onSlurm(t *testing.T) (folder string) {
	t.Setenv(roleVariable, "warmchain")
	return filepath.Join(t.TempDir(), "run")
}

func logOf(folder, stage, job string) string {
	text, _ := os.ReadFile(filepath.Join(folder, "tasks", "logs", stage+"-"+job+".log"))
	return string(text)
}

// runningChain waits until the task of a chain has begun, and returns its job.
func runningChain(t *testing.T, folder string, chain int) (job string) {
	t.Helper()
	eventually(t, "a running chain", func() bool {
		var status warmchain.Status
		_ = json.Unmarshal([]byte(execute(t, "", "status", folder, "--json").stdout), &status)
		return slices.ContainsFunc(status.Queue, func(queued warmchain.QueuedTasks) bool {
			job = fmt.Sprintf("%s_%d", queued.Job, chain)
			return queued.Stage == "sampling" && queued.State == "RUNNING" && logOf(folder, "sampling", job) != ""
		})
	})
	return job
}

func TestSlurmFitEqualsLocalWithSplitArraysAndHostileText(t *testing.T) {
	const hostile = `it's "$(touch pwned)" ` + "`touch pwned`" + ` ;touch pwned; %A %j \n * é`
	parent := filepath.Dir(onSlurm(t))
	// With one model the trials serve as candidates, so the arrays do not start at task 0.
	job := newSmallJob(t, "--likelihood", "gaussian", "--prior", "normal", "--candidates", "9", "--chains", "4", "--target", strings.ReplaceAll(hostile, `"`, ""))
	table, err := os.ReadFile(job.data)
	check(t, err)
	check(t, os.WriteFile(job.data, []byte(strings.Replace(string(table), ",y\n", `,"`+job.flags[len(job.flags)-1]+"\"\n", 1)), 0o666))
	t.Chdir(parent)
	folder := "-" + hostile + "\n#SBATCH --hold"

	got := succeed(t, job.args(folder, "--executor", "slurm", "--partition", "other", "--account", "lab", "--time-limit", "1h", "--memory", "300M")...)
	folder = filepath.Join(parent, folder)
	job.wantSamePredictions(t, folder, job.fit(t))
	arrays := regexp.MustCompile(`candidates: 7 tasks queued as Slurm job (\d+), \d+, \d+\n`).FindStringSubmatch(got.stderr)
	if arrays == nil || strings.Contains(got.stderr, "again") {
		t.Fatalf("seven tasks should make three arrays, each run once:\n%s", got.stderr)
	}
	wantPhrases(t, slurmSays(t, "scontrol", "show", "job", arrays[1]+"_0"),
		"Partition=other", "Account=lab", "TimeLimit=01:00:00", "MinMemoryNode=300M", "CPUs/Task=1")
	wantPhrases(t, logOf(folder, "candidates", arrays[1]+"_0"), "candidates, task 2")
	check(t, filepath.WalkDir(parent, func(path string, _ os.DirEntry, err error) error {
		if filepath.Base(path) == "pwned" {
			t.Errorf("a shell read the text as code, and made %s", path)
		}
		return err
	}))

	// The run remembers its executor and its request.
	got = succeed(t, "resume", folder, "--draws", "20", "--threads", "2")
	job.wantSamePredictions(t, folder, job.fit(t, "--draws", "20"))
	arrays = regexp.MustCompile(`model: 1 tasks queued as Slurm job (\d+)`).FindStringSubmatch(got.stderr)
	if arrays == nil {
		t.Fatalf("resume left Slurm:\n%s", got.stderr)
	}
	wantPhrases(t, slurmSays(t, "scontrol", "show", "job", arrays[1]), "Partition=other", "CPUs/Task=2")
}

func TestSlurmSurvivesARequeueAKillAndALostLogin(t *testing.T) {
	folder, job := onSlurm(t), newSmallJob(t, slow...)
	login := startProgram(t, job.args(folder, "--executor", "slurm")...)
	requeued := runningChain(t, folder, 0)
	slurmSays(t, "scontrol", "requeuehold", requeued)
	slurmSays(t, "scancel", "--batch", "--signal=KILL", runningChain(t, folder, 1))
	check(t, login.Process.Signal(syscall.SIGTERM))
	login.wantExit(t, exitInterrupted, "jobs go on")

	wantPhrases(t, succeed(t, "status", folder).stdout, "partial", "Slurm job", "sampling tasks")
	refuse(t, []string{"resume", folder, "--executor", "local"}, "in Slurm's queue", "scancel --name=")
	refuse(t, job.args(folder, "--force"), "in Slurm's queue")
	resumed := startProgram(t, "resume", folder)
	eventually(t, "the requeued task", func() bool { return statusOf(t, folder).State == "queued" })
	slurmSays(t, "scontrol", "release", requeued)
	resumed.wantExit(t, exitDone, "already in Slurm's queue", "ended as FAILED", "sampling: 1 tasks queued")

	job.wantSamePredictions(t, folder, job.fit(t))
	if log := logOf(folder, "sampling", requeued); strings.Count(log, "% is saved") != 2 || !strings.Contains(log, "the task is saved") {
		t.Errorf("the requeued task should have saved, and begun again:\n%s", log)
	} else {
		t.Log(log)
	}
}

func TestSlurmStopsAtACancelOrAnInterruptAndResumes(t *testing.T) {
	folder, job := onSlurm(t), newSmallJob(t, slow...)
	wantStopped := func() {
		t.Helper()
		if status := statusOf(t, folder); status.State != "stopped" || len(status.Queue) > 0 || slurmSays(t, "squeue", "--noheader") != "" {
			t.Fatalf("jobs are left: %+v", status)
		}
	}
	fit := startProgram(t, job.args(folder, "--executor", "slurm")...)
	runningChain(t, folder, 0)
	check(t, fit.Process.Signal(os.Interrupt))
	fit.wantExit(t, exitInterrupted, "warmchain resume "+folder)
	wantStopped()

	resumed := startProgram(t, "resume", folder)
	cancelled := runningChain(t, folder, 0)
	slurmSays(t, "scancel", cancelled)
	resumed.wantExit(t, exitFailure, "job "+cancelled+", of the sampling stage, was cancelled", "warmchain resume")
	wantStopped()

	succeed(t, "resume", folder)
	job.wantSamePredictions(t, folder, job.fit(t))
}

func TestSlurmReportsARefusalAndATaskThatKeepsFailing(t *testing.T) {
	folder, job := onSlurm(t), newSmallJob(t)
	startProgram(t, job.args(folder, "--executor", "slurm", "--partition", "absent")...).wantExit(t, exitFailure, "invalid partition", "warmchain resume")

	broken := filepath.Join(t.TempDir(), "broken")
	check(t, os.WriteFile(broken, []byte("#!/bin/sh\necho this node is broken\nexit 1\n"), 0o777))
	_, err := warmchain.Resume(t.Context(), folder, warmchain.ResumeOptions{
		Execution: warmchain.Execution{Slurm: warmchain.SlurmOptions{Partition: "main", Program: broken}},
	})
	wantPhrases(t, fmt.Sprint(err), "search stage, ended as FAILED", "this node is broken")

	succeed(t, "resume", folder)
	job.wantSamePredictions(t, folder, job.fit(t))
}

func TestSlurmStudyEqualsLocalAfterARequeue(t *testing.T) {
	folder, job := onSlurm(t), newSmallJob(t)
	study := func(folder string, flags ...string) []string {
		const counts = "--target y --hidden 4 --runs 4 --trials 2 --epochs 16 --sampler mclmc --warmup 40 --draws 12 --thin 30000"
		return slices.Concat([]string{"study", job.data, "--out", folder}, strings.Fields(counts), flags)
	}
	onCluster := startProgram(t, study(folder, "--executor", "slurm")...)
	requeued := runningChain(t, folder, 0)
	slurmSays(t, "scontrol", "requeue", requeued)
	onCluster.wantExit(t, exitDone, "traces: 4 tasks queued")
	t.Log(&onCluster.stderr)
	wantPhrases(t, logOf(folder, "sampling", requeued), "the task is saved")

	local := filepath.Join(t.TempDir(), "study")
	succeed(t, study(local)...)
	for _, name := range []string{"table.csv", "trials.csv"} {
		got, err := os.ReadFile(filepath.Join(folder, "study-results", name))
		check(t, err)
		want, err := os.ReadFile(filepath.Join(local, "study-results", name))
		check(t, err)
		if string(got) != string(want) || strings.Count(string(got), "\n") < 3 {
			t.Errorf("%s on Slurm:\n%.500s\nlocally:\n%.500s", name, got, want)
		}
	}
}

func TestSlurmReplacesARunOnlyWhenTheNewOneIsWhole(t *testing.T) {
	folder, job := onSlurm(t), newSmallJob(t)
	succeed(t, job.args(folder)...)
	old := copyRun(t, folder)
	login := startProgram(t, job.args(folder, "--force", "--seed", "1", "--executor", "slurm")...)
	eventually(t, "the last job", func() bool { return strings.Contains(slurmSays(t, "squeue", "--format=%k"), "model") })
	check(t, login.Process.Kill())
	_ = login.Wait()
	refuse(t, job.args(folder, "--force"), "in Slurm's queue")
	eventually(t, "the jobs to end", func() bool { return statusOf(t, folder).State == "stopped" })
	job.wantSamePredictions(t, folder, old)
	succeed(t, "resume", folder)
	job.wantSamePredictions(t, folder, job.fit(t, "--seed", "1"))

	succeed(t, job.args(folder, "--force", "--executor", "slurm")...)
	job.wantSamePredictions(t, folder, old)
}
