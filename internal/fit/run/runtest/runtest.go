// Package runtest makes tiny runs, for the tests of the packages that plan, do and judge them.
package runtest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// Job fits y = 3x + noise of sd 0.3 in some hundredths of a second, into a new folder.
func Job(t testing.TB, rows int) run.Job {
	t.Helper()
	rng, memory := random.New(0, "runtest"), table.NewMemory([]string{"x", "y"})
	for range rows {
		x := rng.NormFloat64()
		if err := memory.AddRow([]any{x, 3*x + 0.3*rng.NormFloat64()}); err != nil {
			t.Fatal(err)
		}
	}
	job := run.Job{Out: filepath.Join(t.TempDir(), "run"), OpenData: func() (*table.Reader, error) { return memory.Open("rows") }}
	job.Columns.Target, job.Likelihood, job.Hidden, job.Threads = "y", "gaussian", []int{4}, 1
	job.Trials, job.Candidates, job.Chains, job.Epochs = new(2), 3, 2, 40
	job.Warmup, job.Draws, job.Thin = new(200), 40, 5
	return job
}

// Finished does a job, and opens its folder.
func Finished(t testing.TB, job run.Job) *record.Run {
	t.Helper()
	if _, err := run.Create(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	return open(t, job.Out)
}

// Planned stops a job at its first step, and opens its folder.
func Planned(t testing.TB, job run.Job) *record.Run {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	job.Progress = func(run.Progress) { stop() }
	if _, err := run.Create(ctx, job); !errors.Is(err, context.Canceled) {
		t.Fatalf("the job was not stopped: %v", err)
	}
	return open(t, job.Out)
}

func open(t testing.TB, folder string) *record.Run {
	t.Helper()
	opened, err := record.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

// Draws returns the weights of all a run's draws, one chain after another.
func Draws(t testing.TB, r *record.Run) (weights []float32) {
	t.Helper()
	chains, err := r.Chains()
	if err != nil || len(chains) == 0 {
		t.Fatalf("the run has %d chains: %v", len(chains), err)
	}
	for _, chain := range chains {
		weights = append(weights, chain.Draws.Weights...)
	}
	return weights
}

// Panel is a Job on sites that are each seen every day. A site has a level of about ±3, and all rise by 0.2 a day.
// A row is the same in every panel that has it.
func Panel(t testing.TB, sites, days int) run.Job {
	t.Helper()
	memory := table.NewMemory([]string{"site", "day", "x", "y"})
	for site := range sites {
		rng := random.New(0, "panel", site)
		level := math.Copysign(3, rng.NormFloat64()) + 0.5*rng.NormFloat64()
		for day := range days {
			x := rng.NormFloat64()
			if err := memory.AddRow([]any{fmt.Sprint("s", site), float64(day), x, level + 0.2*float64(day) + x + 0.3*rng.NormFloat64()}); err != nil {
				t.Fatal(err)
			}
		}
	}
	job := Job(t, 0)
	job.OpenData = func() (*table.Reader, error) { return memory.Open("panel") }
	job.Columns.Group, job.Columns.Time = "site", "day"
	return job
}
