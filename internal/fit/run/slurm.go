package run

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/warmchain/warmchain/internal/base/envelope"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/record"
)

const (
	executorLocal = "local"
	executorSlurm = "slurm"
)

// checkExecutor reports why a job cannot run on its Executor.
func (j *Job) checkExecutor() error {
	if j.Executor != executorSlurm {
		return j.checkLocal()
	}
	return errors.Join(
		fault.Unless(j.Budget == 0, "{budget} is a wall time, which a queue cannot keep to: with {executor} slurm, give {effort} or the counts"),
		fault.Unless(j.Out != "", "{executor} slurm needs {out}, in a folder that every node sees"),
		j.checkSlurm())
}

func (e Execution) checkLocal() error {
	return errors.Join(
		fault.OneOf("executor", e.Executor, executorLocal, executorSlurm),
		fault.Unless(e.Slurm == SlurmOptions{Program: e.Slurm.Program}, "{partition}, {account}, {time-limit} and {memory} need {executor} slurm"))
}

// slurmRequest settles where a run's tasks go. It is nil if they stay here.
func (e Execution) slurmRequest(run *record.Run) (*executor.Request, error) {
	last, err := lastRequest(run)
	if err != nil {
		return nil, err
	}
	if followsLast := e.Executor == "" && last != nil && executor.FindSlurm() == nil; e.Executor != executorSlurm && !followsLast {
		if e.Executor == "" && last != nil {
			e.Note("the run was on Slurm, which is not installed here, so it goes on locally")
		}
		return nil, e.checkLocal()
	}
	last = cmp.Or(last, new(executor.Request))
	return &executor.Request{
		Partition: cmp.Or(e.Slurm.Partition, last.Partition), Account: cmp.Or(e.Slurm.Account, last.Account),
		TimeLimit: cmp.Or(e.Slurm.TimeLimit, last.TimeLimit), Memory: cmp.Or(e.Slurm.Memory, last.Memory),
		Threads: cmp.Or(e.Threads, last.Threads, 1),
	}, e.checkSlurm()
}

func (e Execution) checkSlurm() error {
	_, err := e.findProgram()
	return cmp.Or(executor.FindSlurm(), err)
}

func (e Execution) findProgram() (string, error) {
	program, err := exec.LookPath(cmp.Or(e.Slurm.Program, "warmchain"))
	if err != nil {
		return "", fault.Input("Slurm's jobs need the warmchain command: %w", err)
	}
	return filepath.Abs(program)
}

// place finds whatever would refuse to run the tasks, and changes nothing. The request is nil if they stay here.
func (e Execution) place(ctx context.Context, run *record.Run) (*executor.Request, error) {
	request, err := e.slurmRequest(run)
	if err == nil && request == nil {
		err = run.Queue().CheckIdle(context.WithoutCancel(ctx))
	}
	return request, err
}

func (e Execution) runOnSlurm(ctx context.Context, run *pipeline.Pipeline, stages []executor.Stage, request executor.Request, watcher *watcher) error {
	program, err := e.findProgram()
	if err != nil {
		return err
	}
	folder, err := filepath.Abs(run.Dir.Path())
	if err != nil {
		return err
	}
	slurm := executor.Slurm{
		Queue: record.QueueOf(folder), Request: request, Note: e.Note,
		Worker: []string{program, "worker", "--threads", strconv.Itoa(request.Threads), folder},
		Poll:   func() (float64, error) { return watcher.poll(run, stages) },
	}
	if err := slurm.Run(ctx, stages); err != nil {
		return err
	}
	run.Dir.RemoveHalfWritten()
	return run.WarnOfOtherKernels()
}

const requestName = "slurm"

type savedRequest struct{ executor.Request }

func (*savedRequest) Arrays() envelope.Arrays { return nil }

// lastRequest is what the run's tasks last asked of Slurm, or nil if they last ran locally.
func lastRequest(r *record.Run) (*executor.Request, error) {
	saved, err := record.Find[savedRequest](r, requestName)
	if saved == nil {
		return nil, err
	}
	return &saved.Request, nil
}

// SaveSlurmRequest keeps what a run asks of Slurm, for the next resume. With nil, the run is a local one.
func SaveSlurmRequest(r *record.Run, asked *executor.Request) error {
	if asked == nil {
		r.Dir.Discard(requestName)
		return nil
	}
	return r.Dir.Save(requestName, &savedRequest{*asked})
}
