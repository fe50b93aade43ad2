package study

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/problem"
)

// analyse turns the traces into results.
func (s study) analyse(ctx context.Context, threads int) (*Results, error) {
	e, err := s.experiment()
	if err != nil {
		return nil, err
	}
	manifest, settings := s.Manifest, s.Manifest.Settings
	results := &Results{Summary: Summary{
		Task: string(manifest.Schema.Task), Rows: s.problem.Rows.Counts, Hidden: s.problem.Network.Hidden,
		Sampler: string(settings.Sampling.Sampler), Kernel: manifest.Kernel, Seed: settings.Seed, Runs: s.runs(),
		Epochs: settings.Counts.Epochs, Warmup: settings.Counts.Warmup, Draws: e.traces[0].Draws, Thin: settings.Counts.Thin,
		Unhealthy: []diag.Health{}, Warnings: append([]string{}, manifest.Warnings...),
	}}
	s.describeRuns(e, results)
	for trial := range settings.Counts.Trials {
		network, err := s.Trial(trial)
		if err != nil {
			return nil, err
		}
		results.SearchCPUSeconds += network.Timing.CPUSeconds
	}
	if results.Table, results.Trials, err = e.cells(ctx, threads); err != nil {
		return nil, err
	}
	if results.Distances, err = s.distances(); err != nil {
		return nil, err
	}
	results.Wasserstein = results.Distances.diversity()
	return results, nil
}

func (s study) experiment() (*experiment, error) {
	validation, err := s.CandidateDensities()
	if err != nil {
		return nil, err
	}
	test := s.problem.Rows.Test()
	e := &experiment{
		validation: validation, final: s.scoring(test), running: s.scoring(test.AtMost(mostCurveRows)),
		orders: shuffles(s.Manifest.Settings.Seed, s.runs()),
	}
	for run := range s.runs() {
		t, err := s.trace(run)
		if err != nil {
			return nil, err
		}
		if t == nil {
			return nil, errUnreadable("trace", run)
		}
		e.traces = append(e.traces, t)
	}
	return e, nil
}

// describeRuns fills in all that is known of the runs without any trial.
func (s study) describeRuns(e *experiment, results *Results) {
	proxyOffset := s.scoring(s.problem.Rows.Scoring().AtMost(len(e.validation.Log[0]))).offset
	var proxies, finals []float64
	for run, health := range screen(e.traces, s.problem) {
		t := e.traces[run]
		proxy, final := e.validation.LPPD([]int{run})+proxyOffset, e.final.lppd(t.final)
		proxies, finals = append(proxies, proxy), append(finals, final)
		results.Each = append(results.Each, Run{proxy, t.StartLPPD, final, t.Seconds, health.Status, t.Curve})
		results.CPUSeconds.WarmStart += t.Seconds.WarmStart / float64(s.runs())
		results.CPUSeconds.Warmup += t.Seconds.Warmup / float64(s.runs())
		results.CPUSeconds.Sampling += t.Seconds.Sampling / float64(s.runs())
		if health.Status != diag.Healthy {
			results.Unhealthy = append(results.Unhealthy, health)
			results.Warnings = append(results.Warnings, fmt.Sprintf("run %d is %s, and counts as it is: %s", run, health.Status, health.Reason))
		}
	}
	results.RankCorrelation = rankCorrelation(proxies, finals)
}

// screen judges the chains as a fit does before it leaves one out.
func screen(traces []*trace, problem *problem.Problem) []diag.Health {
	input := diag.Input{ConstantLPPD: problem.Baseline.ConstantLPPD, Weight: problem.Rows.Check().Weight}
	for run, t := range traces {
		input.Chains = append(input.Chains, diag.Chain{Index: run, Steps: t.Steps, Moves: t.Moves, RowLPPD: t.check})
	}
	healths := diag.Screen(input)
	for run, t := range traces {
		if t.Failure != "" {
			healths[run].Status, healths[run].Reason = diag.Stuck, "it could not start: "+t.Failure
		}
	}
	return healths
}

// rankCorrelation takes its interval from Fisher's transformation, with the variance of Bonett and Wright (2000).
func rankCorrelation(x, y []float64) Correlation {
	const z95, nearlyOne = 1.959963984540054, 1 - 1e-12
	rho := max(-1, min(stat.Correlation(ranks(x), ranks(y), nil), 1))
	result := Correlation{Spearman: defined(rho)}
	if len(x) > 3 && math.Abs(rho) < nearlyOne {
		margin := z95 * math.Sqrt((1+rho*rho/2)/float64(len(x)-3))
		result.Low, result.High = new(math.Tanh(math.Atanh(rho)-margin)), new(math.Tanh(math.Atanh(rho)+margin))
	}
	return result
}

// ranks gives tied values the mean of their places.
func ranks(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	result := make([]float64, len(values))
	for i, value := range values {
		below, _ := slices.BinarySearch(sorted, value)
		upTo, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
		result[i] = float64(below+1+upTo) / 2
	}
	return result
}

func defined(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}
