package pipeline_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/run/runtest"
)

// Each task is stopped every 37 steps, in training, the holdout phases, warm-up and sampling, and taken up from its checkpoint.
func TestInterruptedTasksMakeTheSameDraws(t *testing.T) {
	for i, sampler := range []string{"mclmc", "sghmc", "mclmc", "sghmc"} {
		straight, broken := runtest.Job(t, 600), runtest.Job(t, 600)
		if i >= 2 { // with effects
			straight, broken = runtest.Panel(t, 30, 20), runtest.Panel(t, 30, 20)
		}
		straight.Sampler, broken.Sampler, straight.Threads = sampler, sampler, 2
		planned := runtest.Planned(t, broken)
		problem, err := planned.Problem()
		if err != nil {
			t.Fatal(err)
		}
		tasks := pipeline.New(record.InMemory(planned.Manifest, problem.Rows))
		tasks.SaveEvery = 0 // so that every step is reported
		stops := 0
		for err = context.Canceled; errors.Is(err, context.Canceled); stops++ {
			ctx, stop := context.WithCancel(t.Context())
			steps := 0
			tasks.OnAdvance = func(pipeline.Advance) {
				if steps++; steps == 37 {
					stop()
				}
			}
			err = executor.Local(ctx, tasks.Stages(), 1)
			stop()
		}
		if err != nil || stops < 20 || !slices.Equal(runtest.Draws(t, tasks.Run), runtest.Draws(t, runtest.Finished(t, straight))) {
			t.Errorf("%s: other draws after %d stops, or an error: %v", sampler, stops, err)
		}
	}
}

func TestATaskIsDoneOnceItHasRun(t *testing.T) {
	tasks := pipeline.New(runtest.Planned(t, runtest.Job(t, 100)))
	for _, stage := range tasks.Stages() {
		last := stage.Tasks - 1
		if done, err := stage.Done(last); done || err != nil {
			t.Fatalf("%s is done before it has run: %v", stage.Name, err)
		}
		for task := range stage.Tasks {
			if err := stage.Run(t.Context(), task, executor.Fixed(1)); err != nil {
				t.Fatal(err)
			}
		}
		if done, err := stage.Done(last); !done || err != nil {
			t.Fatalf("%s is not done after it has run: %v", stage.Name, err)
		}
	}
}
