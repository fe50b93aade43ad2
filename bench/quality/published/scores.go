package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/bench/quality/suite"
)

// sample is one figure over the seeds.
type sample []float64

func (s sample) mean() float64 { return stat.Mean(s, nil) }

func (s sample) withError(format string) string {
	if len(s) < 2 {
		return fmt.Sprintf(format, s.mean())
	}
	return fmt.Sprintf(format+" ± %.3f", s.mean(), stat.StdErr(stat.StdDev(s, nil), float64(len(s))))
}

func collect(results []*warmchain.Result, figure func(*warmchain.Result) float64) sample {
	var values sample
	for _, result := range results {
		values = append(values, figure(result))
	}
	return values
}

func finalSeeds() []uint64 { return seeds[:min(*repeats, len(seeds))] }

// printScores runs each task for its budget, and so needs an idle machine.
func printScores(ctx context.Context) (firstRuns []*warmchain.Result, err error) {
	suite.PrintHeader("Data", "LPPD", "RMSE", "Gaussian NLL", "Coverage", "LPPD before sampling",
		"Search", "Candidates", "Sampling", "Longest total", "Verdicts")
	for _, t := range chosenTasks() {
		var results []*warmchain.Result
		verdicts := []string{}
		for _, seed := range finalSeeds() {
			result, err := fit(ctx, t.options(*data, seed))
			if err != nil {
				return nil, err
			}
			results, verdicts = append(results, result), append(verdicts, result.Verdict)
		}
		firstRuns = append(firstRuns, results[0])
		seconds := func(figure func(*warmchain.Result) float64) string {
			return fmt.Sprintf("%.1f s", collect(results, figure).mean())
		}
		suite.PrintRow(t.name,
			collect(results, lppd).withError("%.3f"),
			collect(results, func(r *warmchain.Result) float64 { return r.Test.RMSEStandardized }).withError("%.4f"),
			collect(results, func(r *warmchain.Result) float64 { return r.Test.GaussianNLLStandardized }).withError("%.3f"),
			fmt.Sprintf("%.3f", collect(results, func(r *warmchain.Result) float64 { return r.Test.Coverage90 }).mean()),
			fmt.Sprintf("%.3f", collect(results, func(r *warmchain.Result) float64 { return asPublished(r.Ensemble) }).mean()),
			seconds(func(r *warmchain.Result) float64 { return r.Seconds.Search }),
			seconds(func(r *warmchain.Result) float64 { return r.Seconds.Candidates }),
			seconds(func(r *warmchain.Result) float64 { return r.Seconds.Sampling }),
			fmt.Sprintf("%.1f s", slices.Max(collect(results, func(r *warmchain.Result) float64 { return r.Seconds.Total }))),
			strings.Join(verdicts, ", "))
	}
	return firstRuns, nil
}

func lppd(r *warmchain.Result) float64 { return asPublished(r.Test) }

// asPublished is the LPPD of a standardised target, with a count's probability read as a density over a cell of width 1.
func asPublished(s *warmchain.Scores) float64 { return s.LPPD + math.Log(s.RMSE/s.RMSEStandardized) }
