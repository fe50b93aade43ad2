package run_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/run"
	"github.com/warmchain/warmchain/internal/fit/run/runtest"
)

// rmses are those of a run's test rows: as it reported them, and by its saved model.
func rmses(t *testing.T, r *record.Run) (reported, saved float64) {
	t.Helper()
	summary, err := r.Summary()
	if err != nil {
		t.Fatal(err)
	}
	problem, err := r.Problem()
	if err != nil {
		t.Fatal(err)
	}
	fitted, err := r.Model()
	if err != nil {
		t.Fatal(err)
	}
	scores, err := fitted.Score(t.Context(), problem.Rows.Test(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return summary.Test.RMSE, scores.RMSE
}

// Test rows have sites of their own, so a model misses them by about 3 before it has seen them, and by the noise of 0.3 after.
func TestTheSavedModelLearnsFromTestRowsThatItsScoresHaveNotSeen(t *testing.T) {
	for name, change := range map[string]func(*run.Job){
		"by default":     func(*run.Job) {},
		"on minibatches": func(j *run.Job) { j.Sampler = "sghmc" },
		"on a budget":    func(j *run.Job) { j.Budget = time.Minute },
	} {
		job := runtest.Panel(t, 40, 20)
		change(&job)
		finished := runtest.Finished(t, job)
		schema := finished.Manifest.Schema
		if reported, saved := rmses(t, finished); reported < 0.8 || saved > 0.5 || len(schema.Group.Names) != 40 || schema.Time.Last != 19 {
			t.Errorf("%s: the RMSE is %.2f as reported and %.2f as saved, with %d groups to day %v", name, reported, saved, len(schema.Group.Names), schema.Time.Last)
		}
	}
}

func TestRowsThatWereAskedForStayOut(t *testing.T) {
	job := runtest.Panel(t, 40, 20)
	job.TestSize = new(0.15)
	finished := runtest.Finished(t, job)
	if reported, saved := rmses(t, finished); reported < 0.8 || math.Abs(saved-reported) > 1e-3 || finished.Manifest.Schema.Time.Last != 17 {
		t.Errorf("the RMSE is %.3f as reported and %.3f as saved, to day %v", reported, saved, finished.Manifest.Schema.Time.Last)
	}
}

func TestTheVerdictSaysHowFarItHasChecked(t *testing.T) {
	outcome, err := run.Create(t.Context(), runtest.Panel(t, 40, 20))
	if err != nil {
		t.Fatal(err)
	}
	if summary := outcome.Summary.Diagnosis.Summary; !strings.HasSuffix(summary, `It was checked up to 2 in "day" ahead, and on 4 new groups.`) {
		t.Error(summary)
	}
}

func TestARefitLearnsNewGroupsAndLaterTimes(t *testing.T) {
	earlier := runtest.Panel(t, 30, 14)
	runtest.Finished(t, earlier)
	job := runtest.Panel(t, 40, 20)
	job.From, job.Columns.Group, job.Columns.Time = earlier.Out, "", ""
	finished := runtest.Finished(t, job)
	schema := finished.Manifest.Schema
	if reported, saved := rmses(t, finished); reported < 0.8 || saved > 0.5 || len(schema.Group.Names) != 40 || len(schema.Series.Names) != 40 || schema.Time.Last != 19 {
		t.Errorf("the RMSE is %.2f as reported and %.2f as saved, with %d groups to day %v", reported, saved, len(schema.Group.Names), schema.Time.Last)
	}
	for _, warning := range finished.Manifest.Warnings {
		if !strings.Contains(warning, "no effect") {
			t.Error(warning)
		}
	}
	problem, err := finished.Problem()
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range problem.Rows.TestLines {
		if row := int(line) - 1; row/20 < 30 && row%20 < 14 {
			t.Errorf("line %d is a test row, and the earlier run was fitted to it", line)
		}
	}
}
