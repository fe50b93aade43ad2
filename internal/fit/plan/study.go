package plan

import (
	"errors"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// mostRuns bounds the memory of the trials, which hold every run's densities at once.
const mostRuns = 1000

func (o Options) checkStudy() error {
	if o.Runs == nil {
		return nil
	}
	runs := *o.Runs
	return errors.Join(
		fault.Unless(runs >= 2 && runs <= mostRuns, "{runs} is %d, but must be from 2 to %d", runs, mostRuns),
		fault.Unless(o.Chains == 0 && o.Candidates == 0, "a study has one candidate and one chain for each run: give {runs}, not {chains} or {candidates}"),
		fault.Unless(o.Budget == 0 && len(o.Cuts) == 0,
			"a study's runs are all of one length, so it takes no {budget} or {cuts}: set {effort}, or {warmup}, {draws} and {thin}"),
		fault.Unless(o.Init != initPrior, "a study compares warm starts, so it cannot go with {init} prior"),
		fault.Unless(o.SampleOn != onTrainAndValidation, "a study's chains see the training rows only, as in the paper: drop {sample-on}"),
		fault.Unless(o.KeepDraws == 0, "a study makes no model file: drop {keep-draws}"),
	)
}

func (o Options) checkStudyRows(rows RowCounts) error {
	return errors.Join(
		fault.Unless(o.Runs == nil || rows.Validation > 0, "a study selects on validation rows, and there are none: raise {val-size}"),
		fault.Unless(o.Runs == nil || rows.Test > 0, "a study scores on test rows, and there are none: raise {test-size}, or give {test}"),
	)
}

// studyCounts give each run a network and a chain as long as those of a fit with the same options.
func (o Options) studyCounts(network mlp.Spec, families []likelihood.Choice, rows RowCounts) Counts {
	fit := o
	fit.Runs = nil
	one := fit.countsByEffort(fit.withDefaults(rows).settings(network, families, rows), rows)
	return Counts{Trials: one.Trials, Candidates: *o.Runs, Chains: *o.Runs, Epochs: one.Epochs, Length: one.Length}
}
