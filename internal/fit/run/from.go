package run

import (
	"cmp"
	"context"
	"time"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/refit"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// prepareFrom plans a run whose chains start where those of j.From ended. It only reads that run,
// and the new one needs it no more.
func (j *Job) prepareFrom(ctx context.Context, started time.Time) (*dataset.Dataset, *prepared, error) {
	earlier, problem, err := j.openOrigin()
	if err != nil {
		return nil, nil, err
	}
	chains, err := earlier.HealthyChains()
	if err != nil {
		return nil, nil, err
	}
	manifest := earlier.Manifest
	j.Origin = &plan.Origin{Design: problem.Design, Schema: manifest.Schema, Settings: manifest.Settings, Rows: problem.Rows.Counts, Chains: len(chains)}
	if j.Origin.Spent, err = earlier.Spent(chains); err != nil {
		return nil, nil, err
	}
	j.Columns.Time = cmp.Or(j.Columns.Time, manifest.Time)
	if err := j.CheckAgainst(j.Origin); err != nil {
		return nil, nil, err
	}
	continued, err := readTables(j, func(data, test *table.Reader) (*refit.Table, error) {
		return refit.Read(ctx, manifest.Schema, data, test, j.ColumnOptions(), j.Origin.Growth())
	})
	if err != nil {
		return nil, nil, err
	}
	if j.Origin.Tally, err = continued.Recall(problem.History()); err != nil {
		return nil, nil, err
	}
	data, err := continued.Split(j.SplitAfter(j.Origin))
	if err != nil {
		return nil, nil, err
	}
	ready, err := j.prepare(data, started)
	if err != nil {
		return nil, nil, err
	}
	settings := ready.manifest.Settings
	starts, err := earlier.LastDraws(chains, settings.Counts.Candidates)
	for _, start := range starts {
		grown := settings.Network.Grow(problem.Network, start)
		if settings.Network.EffectsDim() > 0 { // a start is scored as a whole model
			mlp.Settle(ready.problem.Network, grown, ready.problem.BeforeTest())
		}
		ready.manifest.Starts = append(ready.manifest.Starts, grown...)
	}
	return data, ready, err
}

func (j *Job) openOrigin() (*record.Run, *problem.Problem, error) {
	earlier, _, err := j.Execution.Read(j.From)
	if err != nil {
		return nil, nil, err
	}
	if earlier.Manifest.Settings.Study {
		return nil, nil, fault.Input("{from} %s is a study, which has no model: name the folder that fit wrote", j.From)
	}
	if summary, err := earlier.Summary(); summary == nil {
		return nil, nil, cmp.Or(err, fault.Input("{from} %s has not finished: resume it first", j.From))
	}
	problem, err := earlier.Problem()
	return earlier, problem, err
}
