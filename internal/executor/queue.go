package executor

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/fault"
)

// scriptName is the job script. It is in the folder only while Slurm may hold jobs, so other runs never ask.
const scriptName = "job.sh"

// Job is one task in Slurm's queue.
type Job struct {
	// ID is as squeue shows it, and Array is that of the job array which it is part of.
	ID, Array     string
	State, Reason string
	Stage         string
}

var endStates = []string{
	"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT",
}

func (j Job) ended() bool { return slices.Contains(endStates, j.State) }

// Queue is the jobs of the run whose tasks are in Folder.
type Queue struct{ Folder string }

// FindSlurm reports a Slurm command that is needed and not installed.
func FindSlurm() error {
	for _, name := range []string{"sbatch", "squeue", "scancel", "scontrol"} {
		if _, err := exec.LookPath(name); err != nil {
			return fault.Input("--executor slurm needs %s, which is not on the PATH: run this on a login node of the cluster, or use --executor local", name)
		}
	}
	return nil
}

// Live lists the jobs that wait or run. A machine without Slurm has none.
func (q Queue) Live(ctx context.Context) ([]Job, error) {
	if _, err := os.Stat(q.script()); err == nil && FindSlurm() == nil {
		jobs, err := q.jobs(ctx)
		if err != nil {
			return nil, fmt.Errorf("cannot tell whether the run has jobs in Slurm (if you know that it has none, delete %s): %w", q.script(), err)
		}
		return slices.DeleteFunc(jobs, Job.ended), nil
	}
	return nil, nil
}

// CheckIdle refuses a run that has live jobs.
func (q Queue) CheckIdle(ctx context.Context) error {
	live, err := q.Live(ctx)
	if len(live) > 0 {
		return fault.Input("the run has %d tasks in Slurm's queue: wait for them with resume, or end them with: scancel --name=%s", len(live), q.name())
	}
	if err == nil {
		q.forget()
	}
	return err
}

// forget is for a queue that is known to be empty.
func (q Queue) forget() { _ = os.Remove(q.script()) }

func (q Queue) script() string { return filepath.Join(q.Folder, scriptName) }

// name is shared by all the run's jobs. It follows from the folder's place, so no job is lost by a
// crash just after sbatch, and a copy of the folder has a queue of its own.
func (q Queue) name() string {
	path, _ := filepath.Abs(q.Folder)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	digest := sha256.Sum256([]byte(path))
	return fmt.Sprintf("warmchain-%x", digest[:6])
}

// jobs includes those that ended in the last few minutes, so no accounting database is needed.
func (q Queue) jobs(ctx context.Context) ([]Job, error) {
	output, err := call(ctx, "squeue", "--name="+q.name(), "--all", "--states=all", "--array", "--noheader", "--sort=i", "--format=%i|%F|%T|%r|%k")
	var jobs []Job
	for line := range strings.Lines(output) {
		if fields := strings.SplitN(strings.TrimSpace(line), "|", 5); len(fields) == 5 {
			jobs = append(jobs, Job{fields[0], fields[1], fields[2], fields[3], fields[4]})
		}
	}
	return jobs, err
}

// call runs a Slurm command, with no shell.
func call(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	// A user's own filters would hide jobs, and an enclosing array's index would pick the wrong task.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SCANCEL_") || strings.HasPrefix(variable, "SLURM_ARRAY_")
	})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", name, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(output), nil
}
