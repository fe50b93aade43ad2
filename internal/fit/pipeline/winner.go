package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/train"
)

// clearLead is the number of standard errors by which a variant must beat one that is preferred.
const clearLead = 1

// winnerDone also holds for an older folder, which has no winner, once nothing is left that would read it.
func (p *Pipeline) winnerDone(int) (bool, error) {
	if err := p.Dir.Load(record.WinnerName, new(train.Winner)); !errors.Is(err, fs.ErrNotExist) {
		winner, err := record.Find[train.Winner](p.Run, record.WinnerName)
		return winner != nil, err
	}
	done, err := p.selectionDone(0)
	for candidate := 0; done && candidate < p.Manifest.Settings.Counts.Candidates; candidate++ {
		done, err = p.candidateDone(candidate)
	}
	return done, err
}

// runWinner ends the search: it takes the best variant, and the hyperparameters of that variant's best trial.
func (p *Pipeline) runWinner(context.Context, int, executor.Threads) error {
	settings := p.Manifest.Settings
	var trials []*train.Network
	var scores ensemble.Densities
	for trial := range settings.Counts.Trials {
		network, err := p.Trial(trial)
		if err != nil {
			return err
		}
		trials = append(trials, network)
		scores.Log, scores.Weight = append(scores.Log, network.RowScores), network.RowWeights
	}
	winner := &train.Winner{Variant: bestVariant(settings, scores)}
	space, best := settings.Variant(winner.Variant).Search, math.Inf(-1)
	winner.Hyper = space.Middle()
	for _, network := range trials {
		if network.Variant == winner.Variant && network.Score() > best {
			winner.Hyper, best = network.Hyper, network.Score()
		}
	}
	winner.Hyper.KeepLast = space.KeepLast
	if err := p.Dir.Save(record.WinnerName, winner); err != nil {
		return err
	}
	p.OnAdvance(Advance{Stage: StageWinner, Fraction: 1})
	return nil
}

// bestVariant takes the best likelihood and the best configuration, given each trial's score of the same rows.
func bestVariant(s plan.Settings, trials ensemble.Densities) int {
	members := map[int][]int{}
	for trial := range trials.Log {
		members[s.VariantOf(trial)] = append(members[s.VariantOf(trial)], trial)
	}
	best := func(runs func(plan.Variant) bool) plan.Variant {
		leader := 0
		for i := range s.Variants {
			// An ensemble gains by its size alone, so both sides get the same.
			size := min(len(members[i]), len(members[leader]))
			if i > 0 && runs(s.Variant(i)) && size > 0 && trials.Leads(members[i][:size], members[leader][:size], clearLead) {
				leader = i
			}
		}
		return s.Variant(leader)
	}
	family := best(func(v plan.Variant) bool { return v.Configuration == 0 }).Likelihood
	configuration := best(func(v plan.Variant) bool { return v.Likelihood == 0 }).Configuration
	return max(slices.IndexFunc(s.Variants, func(v plan.Variant) bool { return v.Likelihood == family && v.Configuration == configuration }), 0)
}
