package main

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/bench/quality/suite"
	"github.com/warmchain/warmchain/internal/fit/plan"
)

// An ablation takes one choice of the default back.
type ablation struct {
	name   string
	change func(*plan.Options)
}

var ablations = []ablation{
	{"normal-prior", func(o *plan.Options) { o.Prior = "normal" }},
	{"no-curves", func(o *plan.Options) { o.CurveRank = new(0) }},
	{"no-curves-or-bounds", func(o *plan.Options) { o.Inputs = "shaped" }},
	{"best-epoch", func(o *plan.Options) { o.BestEpoch = "lppd" }},
	{"silu", func(o *plan.Options) { o.Activation = "silu" }},
	{"no-preconditioner", func(o *plan.Options) { o.Preconditioner = "none" }},
	{"training-rows-only", func(o *plan.Options) { o.SampleOn = "train" }},
	{"gaussian", func(o *plan.Options) { o.Likelihood = "gaussian" }},
	{"normal-prior-same-network", normalPriorInUsualNetwork},
}

// normalPriorInUsualNetwork holds what would otherwise change with the prior, for a table of up to 4,000 rows.
// Categories still lose their codes, which only the learned prior has.
func normalPriorInUsualNetwork(o *plan.Options) {
	usual := plan.UsualNetwork(4000, 1)
	o.Prior, o.Hidden, o.Activation, o.Inputs, o.BestEpoch = "normal", usual.Hidden, string(usual.Activation), "curved", "last"
}

// printAblations pairs each change with the default on folds of each training file, at equal planned work.
func printAblations(ctx context.Context, tables []suite.Table) error {
	journal, err := suite.OpenJournal(*journalPath)
	if err != nil {
		return err
	}
	losses := func(change func(*plan.Options)) ([]float64, error) {
		means := make([]float64, len(tables))
		for fold := range *folds {
			one, err := journal.Losses(ctx, tables, func(suite.Table) (options plan.Options) {
				options.Effort, options.Seed = *effort, *seed+fold
				change(&options)
				return options
			})
			if err != nil {
				return nil, err
			}
			floats.AddScaled(means, 1/float64(*folds), one)
		}
		return means, nil
	}
	usual, err := losses(func(*plan.Options) {})
	if err != nil {
		return err
	}
	suite.PrintHeader(append([]string{"Change"}, suite.ChangeColumns...)...)
	for _, a := range ablations {
		if *variants != "" && !slices.Contains(strings.Split(*variants, ","), a.name) {
			continue
		}
		changed, err := losses(a.change)
		if err != nil {
			return err
		}
		suite.PrintRow(append([]string{a.name}, suite.Change(tables, changed, usual)...)...)
	}
	return nil
}
