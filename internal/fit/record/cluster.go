package record

import (
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/rundir"
)

const requestName = "slurm"

type request struct{ executor.Request }

func (*request) Arrays() envelope.Arrays { return nil }

// Queue is the run's jobs in Slurm.
func (r *Run) Queue() executor.Queue { return QueueOf(r.Dir.Path()) }

// QueueOf is the jobs of the run at path.
func QueueOf(path string) executor.Queue { return executor.Queue{Folder: rundir.TasksFolder(path)} }

// SlurmRequest is what the run's tasks last asked of Slurm, or nil if they last ran locally.
func (r *Run) SlurmRequest() (*executor.Request, error) {
	saved, err := Find[request](r, requestName)
	if saved == nil {
		return nil, err
	}
	return &saved.Request, nil
}

// SetSlurmRequest saves what SlurmRequest returns.
func (r *Run) SetSlurmRequest(asked *executor.Request) error {
	if asked == nil {
		r.Dir.Discard(requestName)
		return nil
	}
	return r.Dir.Save(requestName, &request{*asked})
}

// WarnOfOtherKernels gives the warning that tasks on other machines could only write to their logs.
func (r *Run) WarnOfOtherKernels() error {
	timings, err := r.SavedTimings()
	for _, timing := range timings {
		r.WarnIfOtherKernel(timing.Kernel)
	}
	return err
}

// WarnIfOtherKernel warns unless the run began on the named kernel.
func (r *Run) WarnIfOtherKernel(name string) {
	if began := r.Manifest.Kernel; began != name {
		r.Warn("this run began on the %s kernel and goes on with %s, which rounds differently: "+
			"its draws are as valid, but will differ from those of an unbroken run", began, name)
	}
}
