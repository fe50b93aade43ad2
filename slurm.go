package warmchain

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/pipeline"
)

const (
	executorLocal = "local"
	executorSlurm = "slurm"
)

// checkExecutor reports why these options cannot run on their Executor.
func (o *Options) checkExecutor() error {
	if o.Executor != executorSlurm {
		return o.checkLocal()
	}
	return errors.Join(
		require(o.Budget == 0, "--budget is a wall time, which a queue cannot keep to: with --executor slurm, give --effort or the counts"),
		require(o.Out != "", "--executor slurm needs --out, in a folder that every node sees"),
		executor.FindSlurm())
}

func (e *Execution) checkLocal() error {
	return errors.Join(
		oneOf("--executor", e.Executor, executorLocal, executorSlurm),
		require(e.Slurm == SlurmOptions{Program: e.Slurm.Program}, "--partition, --account, --time-limit and --memory need --executor slurm"))
}

// slurmRequest settles where a run's tasks go. It is nil if they stay here.
func (e *Execution) slurmRequest(run *pipeline.Run) (*executor.Request, error) {
	last, err := run.SlurmRequest()
	if err != nil {
		return nil, err
	}
	if followsLast := e.Executor == "" && last != nil && executor.FindSlurm() == nil; e.Executor != executorSlurm && !followsLast {
		if e.Executor == "" && last != nil {
			e.note("the run was on Slurm, which is not installed here, so it goes on locally")
		}
		return nil, e.checkLocal()
	}
	last = cmp.Or(last, new(executor.Request))
	return &executor.Request{
		Partition: cmp.Or(e.Slurm.Partition, last.Partition), Account: cmp.Or(e.Slurm.Account, last.Account),
		TimeLimit: cmp.Or(e.Slurm.TimeLimit, last.TimeLimit), Memory: cmp.Or(e.Slurm.Memory, last.Memory),
		Threads: cmp.Or(e.Threads, last.Threads, 1),
	}, executor.FindSlurm()
}

func (e *Execution) runOnSlurm(ctx context.Context, run *pipeline.Run, stages []executor.Stage, request executor.Request, watcher *watcher) error {
	program, err := exec.LookPath(cmp.Or(e.Slurm.Program, "warmchain"))
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return fault.Input("Slurm's jobs need the warmchain command: %w", err)
	}
	folder, err := filepath.Abs(run.Dir.Path())
	if err != nil {
		return err
	}
	slurm := executor.Slurm{
		Queue: pipeline.QueueOf(folder), Request: request, Note: e.note,
		Worker: []string{program, "worker", "--threads", strconv.Itoa(request.Threads), folder},
		Poll:   func() (float64, error) { return watcher.poll(run, stages) },
	}
	if err := slurm.Run(ctx, stages); err != nil {
		return err
	}
	run.Dir.RemoveHalfWritten()
	return run.WarnOfOtherKernels()
}

// RunTask does one task of a run whose earlier stages are finished, as each Slurm job does.
// It takes no lock, and does nothing if the task is done. [ReadStatus] lists the stages; tasks count from 0.
func RunTask(ctx context.Context, folder, stage string, task int, execution Execution) error {
	if err := execution.validate(); err != nil {
		return err
	}
	run, err := execution.open(folder)
	if err != nil {
		return err
	}
	stages := stagesOf(run)
	i := slices.IndexFunc(stages, func(s executor.Stage) bool { return s.Name == stage })
	if i < 0 || task < 0 || task >= stages[i].Tasks {
		return fault.Input("%s has no task %d in a stage named %q", folder, task, stage)
	}
	fraction, err := run.Fraction(stages[i], task)
	if err != nil {
		return err
	}
	execution.note("%s, task %d: %.1f%% is saved", stage, task, 100*fraction)
	if fraction == 1 {
		return nil
	}
	return stages[i].Run(ctx, task, executor.Fixed(execution.threads()))
}
