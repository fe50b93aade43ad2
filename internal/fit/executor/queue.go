package executor

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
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

// dropped is a job that can never start, since one that it depends on did not complete.
func (j Job) dropped() bool { return j.Reason == "DependencyNeverSatisfied" }

// Queue is the jobs of the run whose tasks are in Folder.
type Queue struct{ Folder string }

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
		return fault.Input("the run has %d tasks in Slurm's queue: wait for them with resume, or end them with: %s", len(live), q.cancelCommand())
	}
	if err == nil {
		q.forget()
	}
	return err
}

// forget is for a queue that is known to be empty.
func (q Queue) forget() {
	_ = os.Remove(q.script())
	_ = os.Remove(q.scopePath())
}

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

// filter picks out the run's jobs, for squeue and scancel.
func (q Queue) filter() []string { return append([]string{"--name=" + q.name()}, q.scope().flags()...) }

func (q Queue) cancelCommand() string { return "scancel " + strings.Join(q.filter(), " ") }

// jobs includes those that ended within Slurm's MinJobAge, so no accounting database is needed.
func (q Queue) jobs(ctx context.Context) ([]Job, error) {
	return squeue(ctx, append(q.filter(), "--states=all")...)
}

func squeue(ctx context.Context, filter ...string) ([]Job, error) {
	output, err := call(ctx, "squeue", append(filter, "--all", "--array", "--noheader", "--sort=i", "--format=%i|%F|%T|%r|%k")...)
	var jobs []Job
	for line := range strings.Lines(output) {
		if fields := strings.SplitN(strings.TrimSpace(line), "|", 5); len(fields) == 5 {
			jobs = append(jobs, Job{fields[0], fields[1], fields[2], fields[3], fields[4]})
		}
	}
	return jobs, err
}
