package executor

import (
	"context"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestATaskIsLentTheThreadsOfThoseThatHaveEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := make([][2]int, 3)
		stage := Stage{
			Tasks: len(got),
			Done:  func(int) (bool, error) { return false, nil },
			Run: func(_ context.Context, task int, threads Threads) error {
				got[task][0] = threads()
				time.Sleep(time.Duration(1+task) * time.Hour)
				got[task][1] = threads()
				return nil
			},
		}
		if err := Local(t.Context(), []Stage{stage}, 6); err != nil {
			t.Fatal(err)
		}
		if want := [][2]int{{2, 2}, {2, 3}, {2, 6}}; !slices.Equal(got, want) {
			t.Errorf("the tasks began and ended with %v threads, want %v", got, want)
		}
	})
}

func TestArraysKeepTheirIndicesUnderTheLimit(t *testing.T) {
	var groups [][]int
	var got []string
	for left := []int{2, 3, 4, 6, 7, 9, 10, 2000}; len(left) > 0; {
		tasks := window(left, 5, len(left))
		groups, got, left = append(groups, tasks), append(got, indexRanges(tasks)), left[len(tasks):]
	}
	if want := []string{"0-2,4", "0,2-3", "0"}; !slices.Equal(got, want) || groups[1][0] != 7 || groups[2][0] != 2000 {
		t.Errorf("got %v as %q, want %q", groups, got, want)
	}
}

func TestArraySizeIsTheLowerOfSlurmsTwoLimits(t *testing.T) {
	for config, want := range map[string]int{
		"MaxArraySize            = 3\nMaxJobCount = 2\n":                         3,
		"MaxArraySize = 4001\nSchedulerParameters = defer,max_array_tasks=500\n": 500,
		"MaxArraySize = 0\n": 0,
		"":                   1001,
	} {
		if got := arrayLimit(config); got != want {
			t.Errorf("%q gives %d, want %d", config, got, want)
		}
	}
}

func TestTimeLimitsTakeGoDurationsAndSlurmsForms(t *testing.T) {
	for limit, want := range map[string]string{"2h": "--time=120", "61s": "--time=2", "30": "--time=30", "0": "--time=0", "1-12:00": "--time=1-12:00", "": "--nodes=1"} {
		if got := (Request{TimeLimit: limit}).flags()[0]; got != want {
			t.Errorf("%q gives %q, want %q", limit, got, want)
		}
	}
}

func TestARoundBlamesOnlyItsFirstBrokenStage(t *testing.T) {
	job := func(array, index, state, stage string) Job {
		return Job{array + "_" + index, array, state, "None", stage}
	}
	round, quiet := newRound(), func(string, ...any) {}
	round.arrays = map[string]bool{"9": true, "10": true}
	old, failed := job("5", "0", "CANCELLED", "sampling"), job("9", "1", "FAILED", "sampling")
	if round.observe([]Job{old, failed, job("9", "0", "PREEMPTED", "sampling"), job("10", "0", "PENDING", "model")}, quiet) == nil {
		t.Error("a pending job is not live")
	}
	// Slurm has forgotten the failure by the time that the requeued job ends.
	if round.observe([]Job{job("9", "0", "COMPLETED", "sampling"), job("10", "0", "CANCELLED", "model")}, quiet) != nil {
		t.Error("ended jobs are live")
	}
	if got := round.broken("sampling"); !reflect.DeepEqual(got, []Job{failed}) {
		t.Errorf("got %v, want only %v", got, failed)
	}
}
