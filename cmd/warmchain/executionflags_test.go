package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/record"
	runs "github.com/warmchain/warmchain/internal/fit/run"
)

func TestAnExecutorThatCannotWorkIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	job, folder, config := newSmallJob(t), filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "config.toml")
	check(t, os.WriteFile(config, []byte("executor = 'slurm'\nbudget = '1m'"), 0o666))
	refuse(t, job.args(folder, "--executor", "slurm"), "needs sbatch")
	refuse(t, job.args(folder, "--executor", "slurm", "--budget", "1m"), "--budget")
	refuse(t, job.args(folder, "--config", config), "--budget", "needs sbatch")
	refuse(t, job.args(folder, "--executor", "pbs"), "local, slurm")
	refuse(t, job.args(folder, "--slurm-mem", "2G"), "need --executor slurm")
	refuse(t, []string{"cv", job.data, "--target", "y", "--executor", "slurm"}, "needs --out")
	if _, err := os.Stat(folder); err == nil {
		t.Error("a refused run made its folder")
	}
}

func TestARunFromAClusterGoesOnWhereThereIsNone(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	job := newSmallJob(t)
	unbroken := job.fit(t)
	folder := unstarted(t, unbroken)
	saved, err := record.Open(folder)
	check(t, err)
	check(t, runs.SaveSlurmRequest(saved, &executor.Request{Partition: "short", Threads: 1}))
	refuse(t, []string{"resume", folder, "--executor", "slurm"}, "needs sbatch")
	wantPhrases(t, succeed(t, "resume", folder).stderr, "goes on locally")
	job.wantSamePredictions(t, folder, unbroken)
}

func TestWorkersInAnyOrderAndTwiceOverMakeTheSameRun(t *testing.T) {
	job := newSmallJob(t)
	unbroken := job.fit(t)
	folder := unstarted(t, unbroken)
	refuse(t, []string{"worker", folder, "sampling", "2"}, "no task 2")
	if got := execute(t, "", "worker", folder, "sampling", "0"); got.status == exitDone {
		t.Error("a chain ran before its selection")
	}
	for _, stage := range statusOf(t, folder).Stages {
		for task := stage.Tasks - 1; task >= 0; task-- {
			args := []string{"worker", folder, stage.Stage, strconv.Itoa(task)}
			twin := startProgram(t, args...)
			succeed(t, args...)
			twin.wantExit(t, exitDone)
		}
	}
	job.wantSamePredictions(t, folder, unbroken)
}
