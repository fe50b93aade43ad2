package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/bench/quality/suite"
)

// printStarts sets cold starts beside warm ones, on Bike with the paper's network and split sizes.
func printStarts(ctx context.Context) error {
	suite.PrintHeader("Sampler", "Chains × steps", "Start", "Chains left out", "LPPD", "Sampling gradients", "Training seconds", "Verdict")
	for _, length := range []struct {
		sampler                     string
		chains, warmup, draws, thin int
	}{{"mclmc", 8, 10, 10, 1}, {"mclmc", 8, 1000, 100, 10}, {"nuts", 2, 30, 20, 1}} {
		for _, start := range []string{"prior", "warm"} {
			options := tasks[0].options(*data, seeds[0])
			options.Budget, options.Preset, options.Init, options.Sampler = 0, "paper", start, length.sampler
			options.Trials, options.Candidates, options.Chains = new(4), length.chains, length.chains
			options.Warmup, options.Draws, options.Thin = &length.warmup, length.draws, length.thin
			steps := fmt.Sprintf("%d × (%d + %d)", length.chains, length.warmup, length.draws*length.thin)
			err := suite.InScratch(func(folder string) error {
				options.Out = folder
				cells, err := describeStart(ctx, options)
				suite.PrintRow(append([]string{length.sampler, steps, start}, cells...)...)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func describeStart(ctx context.Context, options warmchain.Options) ([]string, error) {
	result, err := warmchain.Fit(ctx, options)
	// A run in which every chain dies fails, and can still be diagnosed.
	if _, stopped := errors.AsType[*warmchain.StoppedError](err); err != nil && !stopped {
		return nil, err
	}
	diagnosis, err := warmchain.Diagnose(ctx, options.Out, warmchain.Execution{})
	if err != nil {
		return nil, err
	}
	leftOut := 0
	for _, chain := range diagnosis.Chains {
		if chain.Status != "healthy" {
			leftOut++
		}
	}
	cells := []string{fmt.Sprint(leftOut), "no model", "", "", string(diagnosis.Verdict)}
	if result != nil {
		cells[1], cells[2] = fmt.Sprintf("%.3f", lppd(result)), fmt.Sprint(result.Gradients)
		cells[3] = fmt.Sprintf("%.1f", result.Seconds.Search+result.Seconds.Candidates)
	}
	return cells, nil
}
