package plan

import (
	"cmp"
	"errors"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/train"
)

// TrainingOptions say how the networks that start the chains are found.
type TrainingOptions struct {
	Trials                     *int
	Candidates, Chains, Epochs int
	Schedule, BestEpoch, Init  string
}

const (
	scheduleAnnealed = "annealed"
	scheduleConstant = "constant"
	byLPPD           = "lppd"
	byRMSE           = "rmse"
	byLast           = "last"
	initWarm         = "warm"
	initPrior        = "prior"
)

func (o Options) checkTraining() error {
	return errors.Join(
		fault.OneOf("schedule", o.Schedule, scheduleAnnealed, scheduleConstant),
		fault.OneOf("best-epoch", o.BestEpoch, byLPPD, byRMSE, byLast),
		fault.OneOf("init", o.Init, initWarm, initPrior),
		fault.InRange("trials", valueOr(o.Trials, 0), mostTasks),
		fault.InRange("candidates", o.Candidates, mostTasks),
		fault.InRange("chains", o.Chains, mostTasks),
		fault.InRange("epochs", o.Epochs, mostSteps),
		fault.Unless(o.Candidates == 0 || o.Candidates >= o.Chains || o.Init == initPrior,
			"{candidates} %d is fewer than {chains} %d: each chain starts from a candidate of its own", o.Candidates, o.Chains),
	)
}

func (o *Options) defaultTraining() {
	if !o.paper() {
		return
	}
	o.Trials = cmp.Or(o.Trials, new(16))
	o.Schedule = cmp.Or(o.Schedule, scheduleConstant)
	o.Epochs = cmp.Or(o.Epochs, 4096)
	// The best cell of the paper's Table 1: four chains, and sixteen candidates for each.
	o.Chains = cmp.Or(o.Chains, min(4, cmp.Or(o.Candidates, 4)))
	o.Candidates = cmp.Or(o.Candidates, 16*o.Chains)
}

func (o Options) setTraining(s *Settings, rows RowCounts) {
	s.Counts.Trials, s.Counts.Epochs = valueOr(o.Trials, Open), cmp.Or(o.Epochs, Open)
	s.Counts.Candidates, s.Counts.Chains = cmp.Or(o.Candidates, Open), cmp.Or(o.Chains, Open)
	s.ColdStart = o.Init == initPrior
	switch {
	case o.Schedule == scheduleConstant:
		s.Search = train.PaperSpace()
	case o.learned():
		s.Search = train.BriefSpace(rows.Train)
	default:
		s.Search = train.AnnealedSpace(rows.Train)
	}
	s.Search.ByRMSE, s.Search.KeepLast = o.BestEpoch == byRMSE, cmp.Or(o.BestEpoch, o.usualBestEpoch()) == byLast
}

// usualBestEpoch lets a network with the learned prior train to its end: a chain sheds an overfit far sooner than it finds a fit.
func (o Options) usualBestEpoch() string {
	if o.learned() && o.Schedule != scheduleConstant {
		return byLast
	}
	return byLPPD
}
