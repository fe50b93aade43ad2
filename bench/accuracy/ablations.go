package main

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/bench/suite"
)

// ablation takes one choice of the default back. usual is what the default run did.
type ablation struct {
	name   string
	change func(o *warmchain.Options, usual *warmchain.Result)
}

var ablations = []ablation{
	{"relu", func(o *warmchain.Options, _ *warmchain.Result) { o.Activation = "relu" }},
	{"standard-inputs", func(o *warmchain.Options, _ *warmchain.Result) { o.Inputs = "standard" }},
	{"ramped-inputs", func(o *warmchain.Options, _ *warmchain.Result) { o.Inputs = "ramped" }},
	{"three-layers-of-32", func(o *warmchain.Options, _ *warmchain.Result) { o.Hidden = []int{32, 32, 32} }},
	{"constant-rate", func(o *warmchain.Options, _ *warmchain.Result) { o.Schedule = "constant" }},
	{"best-epoch-by-rmse", func(o *warmchain.Options, _ *warmchain.Result) { o.BestEpoch = "rmse" }},
	{"no-search", func(o *warmchain.Options, _ *warmchain.Result) { o.Trials = new(0) }},
	{"no-preconditioner", func(o *warmchain.Options, _ *warmchain.Result) { o.Preconditioner = "none" }},
	{"decoherence-length-30", func(o *warmchain.Options, _ *warmchain.Result) { o.DecoherenceLength = 30 }},
	{"training-rows-only", func(o *warmchain.Options, _ *warmchain.Result) { o.SampleOn = "train" }},
	{"prior-sd-2", func(o *warmchain.Options, _ *warmchain.Result) { o.PriorSD = 2 }},
	{"half-the-chains", func(o *warmchain.Options, usual *warmchain.Result) { o.Chains = max(usual.Chains/2, 1) }},
	{"twice-the-chains", func(o *warmchain.Options, usual *warmchain.Result) { o.Chains = 2 * usual.Chains }},
	{"all-draws", func(o *warmchain.Options, _ *warmchain.Result) { o.KeepDraws = warmchain.KeepAllDraws }},
}

func tuningTasks() (chosen []task, names []string) {
	chosen = slices.DeleteFunc(chosenTasks(), func(t task) bool { return t.tuningEffort == 0 })
	for _, t := range chosen {
		names = append(names, t.name)
	}
	return chosen, names
}

// printAblations gives each change's effect on the LPPD, paired by seed. No run reads the clock,
// and all are planned for the same work.
func printAblations(ctx context.Context, folder string) error {
	chosen, names := tuningTasks()
	suite.PrintHeader(append([]string{"Change"}, names...)...)
	usual, row := make([][]*warmchain.Result, len(chosen)), []string{"none (LPPD)"}
	for i, t := range chosen {
		var err error
		if usual[i], err = repeatFits(ctx, t, folder, func(*warmchain.Options, int) {}); err != nil {
			return err
		}
		row = append(row, collect(usual[i], lppd).withError("%.3f"))
	}
	suite.PrintRow(row...)
	for _, a := range ablations {
		if !listed(*variants, a.name) {
			continue
		}
		row = []string{a.name}
		for i, t := range chosen {
			changed, err := repeatFits(ctx, t, folder, func(o *warmchain.Options, repeat int) { a.change(o, usual[i][repeat]) })
			if err != nil {
				return err
			}
			gains := collect(changed, lppd)
			floats.Sub(gains, collect(usual[i], lppd))
			row = append(row, gains.withError("%+.3f"))
		}
		suite.PrintRow(row...)
	}
	return nil
}

func repeatFits(ctx context.Context, t task, folder string, change func(o *warmchain.Options, repeat int)) ([]*warmchain.Result, error) {
	results := make([]*warmchain.Result, *repeats)
	var group errgroup.Group
	for repeat := range results {
		group.Go(func() (err error) {
			options := t.tuningOptions(folder, repeat)
			options.Threads = 1
			change(&options, repeat)
			results[repeat], err = fit(ctx, options)
			return err
		})
	}
	return results, group.Wait()
}
