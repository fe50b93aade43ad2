package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

const usualJobAge = 5 * time.Minute

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(err), phrase) {
			t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
}

// stopAfter runs a command, and ends its context with the given cause.
func (f *fakeSlurm) stopAfter(wait time.Duration, cause error) {
	f.t.Helper()
	ctx, stop := context.WithCancelCause(f.t.Context())
	time.AfterFunc(wait, func() { stop(cause) })
	if err := f.run(ctx); !errors.Is(err, context.Canceled) {
		f.t.Fatalf("a stopped command gives %v", err)
	}
}

func TestJobsDroppedAfterAForgottenFailureAreNotCalledCancelled(t *testing.T) {
	for _, reason := range []string{"DependencyNeverSatisfied", "Dependency"} {
		simulate(t, fakeSlurm{minJobAge: usualJobAge, taskTime: time.Minute, failures: map[string]int{"train 3": 1}}, func(_ *testing.T, f *fakeSlurm) {
			outputOf = f.purging("train", reason)
			f.wantFinished(1)
		})
	}
}

func TestAForgottenTaskThatKeepsFailingIsQuoted(t *testing.T) {
	simulate(t, fakeSlurm{minJobAge: 2 * time.Second, taskTime: 100 * time.Second, failures: map[string]int{"sample 1": 99}}, func(t *testing.T, f *fakeSlurm) {
		wantError(t, f.run(t.Context()), "sample stage", "the node is broken")
	})
}

func TestJobsThatCanNeverStartAreReplaced(t *testing.T) {
	stuck := fakeSlurm{minJobAge: usualJobAge, taskTime: time.Minute, keepsInvalid: true, failures: map[string]int{"train 3": 1}}
	simulate(t, stuck, func(_ *testing.T, f *fakeSlurm) { f.wantFinished(1) })
}

func TestACancelledJobStopsTheRun(t *testing.T) {
	for _, job := range []int{0, fakeTasks["train"]} {
		simulate(t, fakeSlurm{minJobAge: usualJobAge, taskTime: 10 * time.Minute}, func(t *testing.T, f *fakeSlurm) {
			var id string
			outputOf = f.after(time.Minute, func() { id = f.jobs[job].ID; f.set(f.jobs[job], "CANCELLED", "None") })
			err := f.run(t.Context())
			wantError(t, err, "job "+id+",", "was cancelled")
		})
	}
}

func TestArraysKeepToALimitOnSubmittedJobs(t *testing.T) {
	for _, limit := range []int{1, 5, 13} {
		simulate(t, fakeSlurm{minJobAge: usualJobAge, taskTime: time.Minute, maxSubmitJobs: limit}, func(t *testing.T, f *fakeSlurm) {
			outputOf = f.after(time.Second, func() {
				if f.live() != limit {
					t.Errorf("%d jobs are queued, where %d may be", f.live(), limit)
				}
			})
			f.wantFinished(0)
		})
	}
}

func TestAQueueThatOtherJobsFillIsWaitedFor(t *testing.T) {
	simulate(t, fakeSlurm{minJobAge: usualJobAge, taskTime: time.Hour, maxSubmitJobs: 1}, func(_ *testing.T, f *fakeSlurm) {
		f.jobs = []*fakeJob{{Job: Job{ID: "0", Array: "0", State: "RUNNING"}, name: "other", task: "model 0", since: time.Now()}}
		f.failures = map[string]int{"model 0": 1}
		f.wantFinished(0)
	})
	simulate(t, fakeSlurm{maxSubmitJobs: -1}, func(t *testing.T, f *fakeSlurm) {
		wantError(t, f.run(t.Context()), "AssocMaxSubmitJobLimit")
	})
}

func TestJobsOnAnotherClusterAreFollowed(t *testing.T) {
	for _, setting := range []string{"SBATCH_CLUSTERS=east", "SBATCH_CLUSTERS=east,west", "SLURM_CLUSTERS=east,west"} {
		simulate(t, fakeSlurm{minJobAge: usualJobAge, taskTime: time.Minute}, func(t *testing.T, f *fakeSlurm) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
			if f.stopAfter(10*time.Second, nil); f.live() > 0 {
				t.Errorf("with %s, an interrupt leaves %d jobs", setting, f.live())
			}
			clear(f.runs)
			f.stopAfter(10*time.Second, ErrLeaveJobs)

			t.Setenv(name, "") // as in a later login
			wantError(t, Queue{f.folder}.CheckIdle(t.Context()), "16 tasks", "scancel --name=", "--clusters=")
			f.wantFinished(0)
		})
	}
}

func TestALogoutLeavesTheJobsForResume(t *testing.T) {
	simulate(t, fakeSlurm{minJobAge: usualJobAge, taskTime: time.Minute}, func(t *testing.T, f *fakeSlurm) {
		if f.stopAfter(10*time.Second, ErrLeaveJobs); f.live() != 16 {
			t.Errorf("%d jobs are left", f.live())
		}
		if f.wantFinished(0); len(f.calls["sbatch"]) != len(fakeTasks) {
			t.Errorf("sbatch was called %d times", len(f.calls["sbatch"]))
		}
	})
}

func TestTheQueueIsAskedSeldomAndOnlyForOneUser(t *testing.T) {
	simulate(t, fakeSlurm{minJobAge: usualJobAge, taskTime: 200 * time.Second}, func(t *testing.T, f *fakeSlurm) {
		started := time.Now()
		f.wantFinished(0)
		calls, took := f.calls["squeue"], time.Since(started)
		if t.Logf("%d calls in %v", len(calls), took); len(calls) > 20 || took > 10*time.Minute+15*time.Second {
			t.Error("ten minutes of work should need few calls, and be seen to end at once")
		}
		for _, flags := range calls {
			if flags["--user"] != strconv.Itoa(os.Getuid()) {
				t.Fatalf("squeue was asked %v", flags)
			}
		}
	})
}
