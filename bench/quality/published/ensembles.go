package main

import (
	"context"
	"fmt"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/bench/quality/suite"
)

// plainEnsemble spends the time of a finished run on its networks alone, all of which then predict together.
func plainEnsemble(ctx context.Context, options warmchain.Options, like *warmchain.Result) (*warmchain.Result, error) {
	perNetwork := (like.Seconds.Search + like.Seconds.Candidates) / float64(like.Candidates)
	options.Budget, options.Trials, options.Epochs = 0, &like.Trials, like.Epochs
	options.Candidates = max(int(like.Seconds.Total/perNetwork), like.Trials)
	options.Chains = options.Candidates
	// A run cannot go without sampling, so it gets a token amount, which the ensemble's scores do not see.
	options.Warmup, options.Draws, options.Thin = new(0), 2, 1
	return fit(ctx, options)
}

func printComparison(t task, bestEpoch string, posterior, ensemble *warmchain.Result) {
	pair := func(format string, score func(*warmchain.Scores) float64) string {
		return fmt.Sprintf(format+" / "+format, score(posterior.Test), score(ensemble.Ensemble))
	}
	suite.PrintRow(t.name, bestEpoch, fmt.Sprint(ensemble.Candidates),
		fmt.Sprintf("%.0f / %.0f", posterior.Seconds.Total, ensemble.Seconds.Search+ensemble.Seconds.Candidates),
		pair("%.3f", asPublished),
		pair("%.4f", func(s *warmchain.Scores) float64 { return s.RMSEStandardized }),
		pair("%.3f", func(s *warmchain.Scores) float64 { return s.GaussianNLLStandardized }),
		pair("%.3f", func(s *warmchain.Scores) float64 { return s.Coverage90 }))
}

// printEnsembles sets each task's first run beside plain ensembles of the same cost, one for each way to pick the weights.
func printEnsembles(ctx context.Context, firstRuns []*warmchain.Result) error {
	fmt.Println("\nPosterior / plain ensemble, for the first seed:")
	suite.PrintHeader("Data", "Best epoch", "Networks", "Seconds", "LPPD", "RMSE", "Gaussian NLL", "Coverage")
	for i, t := range chosenTasks() {
		for _, bestEpoch := range []string{"lppd", "rmse"} {
			options := t.options(*data, seeds[0])
			options.BestEpoch = bestEpoch
			ensemble, err := plainEnsemble(ctx, options, firstRuns[i])
			if err != nil {
				return err
			}
			printComparison(t, bestEpoch, firstRuns[i], ensemble)
		}
	}
	return nil
}
