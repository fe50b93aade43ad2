package record

import (
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/timing"
)

// SavedTimings are those of every trial, candidate and chain, finished or not.
func (r *Run) SavedTimings() ([]timing.Timing, error) {
	var timings []timing.Timing
	counts := r.Manifest.Settings.Counts
	for kind, tasks := range map[string]int{TrialKind: counts.Trials, CandidateKind: counts.Candidates, ChainKind: counts.Chains} {
		for task := range tasks {
			for _, name := range []string{TaskName(kind, task), CheckpointName(TaskName(kind, task))} {
				record, err := Find[timed](r, name)
				if err != nil {
					return nil, err
				}
				if record != nil {
					timings = append(timings, record.Timing)
				}
			}
		}
	}
	return timings, nil
}

// timed reads the timing of any task's record.
type timed struct {
	Timing timing.Timing `json:"timing"`
}

func (*timed) Arrays() envelope.Arrays { return nil }

// WarnOfOtherKernels gives the warning that tasks on other machines could only write to their logs.
func (r *Run) WarnOfOtherKernels() error {
	timings, err := r.SavedTimings()
	for _, saved := range timings {
		r.WarnIfOtherKernel(saved.Kernel)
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
