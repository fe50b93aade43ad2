package run_test

import (
	"os"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/fit/run"
	"github.com/warmchain/warmchain/internal/fit/run/runtest"
)

func TestARefusedJobWritesNothing(t *testing.T) {
	for name, spoil := range map[string]func(*run.Job){
		"before the table is read": func(j *run.Job) { j.Sampler, j.Preconditioner = "metropolis", "gradient" },
		"once it is read":          func(j *run.Job) { j.Columns.Target = "z" },
		"once it is planned":       func(j *run.Job) { j.Draws = 900_000_000 },
	} {
		job := runtest.Job(t, 100)
		spoil(&job)
		_, err := run.Create(t.Context(), job)
		if _, absent := os.Stat(job.Out); !fault.IsInput(err) || absent == nil {
			t.Errorf("%s: got %v, and the folder exists: %v", name, err, absent == nil)
		}
	}
}

func TestAnExtendedRunIsTheLongerRun(t *testing.T) {
	for _, sampler := range []string{"mclmc", "sghmc"} {
		short, long := runtest.Job(t, 100), runtest.Job(t, 100)
		short.Sampler, long.Sampler, long.Draws = sampler, sampler, 60
		extended := runtest.Finished(t, short)
		if _, err := run.Resume(t.Context(), short.Out, 60, run.Execution{Threads: 2}); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(runtest.Draws(t, extended), runtest.Draws(t, runtest.Finished(t, long))) {
			t.Errorf("%s: the draws differ", sampler)
		}
	}
}

func TestARefusedResumeLeavesARunFinished(t *testing.T) {
	job := runtest.Job(t, 100)
	runtest.Finished(t, job)
	if _, err := run.Resume(t.Context(), job.Out, 80, run.Execution{Executor: "bogus"}); !fault.IsInput(err) {
		t.Errorf("got %v", err)
	}
	if status, err := run.ReadStatus(t.Context(), job.Out); err != nil || status.Partial {
		t.Errorf("got %+v, %v", status, err)
	}
}

func TestAStudysBaselineSeesOnlyTheTrainingRows(t *testing.T) {
	lppd := func(change func(*run.Job)) float64 {
		job := runtest.Job(t, 100)
		change(&job)
		return runtest.Planned(t, job).Manifest.Baseline.Linear.LPPD
	}
	study := lppd(func(j *run.Job) { j.Runs, j.Chains, j.Candidates = new(2), 0, 0 })
	onTraining, onBoth := lppd(func(j *run.Job) { j.SampleOn = "train" }), lppd(func(*run.Job) {})
	if study != onTraining || study == onBoth {
		t.Errorf("its LPPD is %v: training rows give %v, and with the validation rows %v", study, onTraining, onBoth)
	}
}

// The table is freed while it is scaled, so a slip would show as a panic, or as rows that do not match their targets.
func TestALongTableIsFittedOnMinibatches(t *testing.T) {
	job := runtest.Job(t, 400_000)
	job.Trials, job.Candidates, job.Chains, job.Epochs, job.KeepDraws, job.TestSize = new(0), 1, 1, 1, 8, new(4000.0)
	job.InMemory, job.Out = true, ""
	outcome, err := run.Create(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	sampler, test := outcome.Manifest.Settings.Sampling.Sampler, outcome.Summary.Test
	if sampler != "sghmc" || outcome.Rows.Validation != 50_000 || test.LPPD < outcome.Linear.LPPD-0.1 {
		t.Errorf("%s on %+v: the LPPD is %.3f, and the true model's %.3f", sampler, outcome.Rows, test.LPPD, outcome.Linear.LPPD)
	}
}

// The excess temperature that suits a clean table would cost this one far more than its columns tell.
func TestMinibatchesKeepAWeakSignal(t *testing.T) {
	const slope = 0.25
	rng, memory := random.New(0, "weak"), table.NewMemory([]string{"a", "b", "c", "y"})
	for range 30_000 {
		a := rng.NormFloat64()
		if err := memory.AddRow([]any{a, rng.NormFloat64(), rng.NormFloat64(), slope*a + rng.NormFloat64()}); err != nil {
			t.Fatal(err)
		}
	}
	job := runtest.Job(t, 0)
	job.OpenData = func() (*table.Reader, error) { return memory.Open("rows") }
	job.Sampler, job.Hidden, job.Trials, job.Candidates, job.Chains, job.Epochs = "sghmc", []int{16, 16}, new(0), 1, 1, 5
	job.Warmup, job.Thin = new(6000), 50
	outcome, err := run.Create(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	if got, truth := outcome.Summary.Test.LPPD, outcome.Linear.LPPD; got < truth-slope*slope/8 {
		t.Errorf("the LPPD is %.4f, and the true model's %.4f: a quarter of the signal is lost", got, truth)
	}
}
