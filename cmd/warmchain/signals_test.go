//go:build unix

package main

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
)

// pendingSlurm puts a Slurm on the PATH whose jobs wait until they are cancelled, and says whether it has any.
func pendingSlurm(t *testing.T) (hasJobs func() bool) {
	folder := t.TempDir()
	for name, script := range map[string]string{
		"scontrol": "",
		"sbatch":   `echo '7_0|7|PENDING|Priority|search' >"$queue.new"; mv "$queue.new" "$queue"; echo 7`, // a kill must not empty the queue
		"squeue":   `cat "$queue"`,
		"scancel":  `: >"$queue"`,
	} {
		check(t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\nqueue=${0%/*}/queue\n"+script+"\n"), 0o777))
	}
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	return func() bool {
		queue, _ := os.ReadFile(filepath.Join(folder, "queue"))
		return len(queue) > 0
	}
}

func TestOnlyCtrlCCancelsSlurmsJobs(t *testing.T) {
	nohup, err := exec.LookPath("nohup")
	check(t, err)
	for name, c := range map[string]struct {
		signals     []os.Signal
		nohup, left bool
	}{
		"Ctrl-C":             {signals: []os.Signal{os.Interrupt}},
		"SIGTERM":            {signals: []os.Signal{syscall.SIGTERM}, left: true},
		"SIGHUP":             {signals: []os.Signal{syscall.SIGHUP}, left: true},
		"nohup, then Ctrl-C": {signals: []os.Signal{syscall.SIGHUP, os.Interrupt}, nohup: true},
	} {
		t.Run(name, func(t *testing.T) {
			hasJobs, folder := pendingSlurm(t), filepath.Join(t.TempDir(), "run")
			fit := &background{Cmd: subprocess(t, "warmchain", newSmallJob(t).args(folder, "--executor", "slurm")...)}
			if fit.Stderr = &fit.stderr; c.nohup {
				fit.Path, fit.Args = nohup, append([]string{nohup}, fit.Args...)
			} else if signal.Ignored(syscall.SIGHUP) && c.signals[0] == syscall.SIGHUP {
				t.Skip("the tests themselves run under nohup")
			}
			check(t, fit.Start())
			eventually(t, "a job", hasJobs)
			for _, sent := range c.signals {
				check(t, fit.Process.Signal(sent))
			}
			fit.wantExit(t, exitInterrupted, "warmchain resume")
			if state := statusOf(t, folder).State; hasJobs() != c.left || (state == "queued") != c.left {
				t.Errorf("the run is %s:\n%s", state, &fit.stderr)
			}
		})
	}
}
