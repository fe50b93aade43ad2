package posterior

import (
	"context"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"golang.org/x/sync/errgroup"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// These bound the cost of diagnosing one chain.
const (
	probeRows        = 64
	mostProbedDraws  = 2048
	mostDensityDraws = 256
	runningPoints    = 16
)

// evidence turns chains into what the diagnostics read. It leaves the holdout to the caller,
// since that needs the model, and the model needs to know which chains are healthy.
func (s subject) evidence(ctx context.Context, chains []*chainlog.Chain, threads int) (diag.Input, error) {
	check := s.Rows.Check()
	checkData, probes := check.Pack(s.Network), check.Typical(probeRows).Pack(s.Network)
	input := diag.Input{
		Chains:       make([]diag.Chain, len(chains)),
		ConstantLPPD: s.Baseline.ConstantLPPD,
		LinearLPPD:   s.Baseline.LinearLPPD,
		Weight:       check.Weight,
	}
	if s.Network.Family().HasAtoms() {
		// The baselines' densities do not compare with probabilities. A network of zeros is a constant predictor that does.
		constant := NewMeanDensity(s.Network, checkData)
		constant.Add(make([]float32, s.Network.Dim()))
		input.ConstantLPPD, input.LinearLPPD = constant.RowLPPD(), nil
	}
	settings := s.manifest.Settings
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for i, chain := range chains {
		group.Go(func() error {
			draws := &chain.Draws
			seen := diag.Chain{
				Index: chain.Index, Sampler: string(settings.Sampling.Sampler), ColdStart: settings.ColdStart,
				LogDensity: draws.LogDensity, Energy: draws.Energy, Accept: draws.Accept,
				TreeDepth: pick.Convert[int](draws.TreeDepth),
				Warmup:    chain.Warmup, Steps: chain.Steps, Moves: chain.Moves,
				Divergent: chain.Divergent, NonFinite: chain.NonFinite, MaxDepthHits: chain.MaxDepthHits,
			}
			if draws.Len() > 0 {
				seen.Predictions, seen.Noise = probe(s.Network, draws.Spread(mostProbedDraws), probes)
				seen.RowLPPD, seen.RunningLPPD = runningLPPD(s.Network, draws.Spread(mostDensityDraws), checkData, check.Weight)
			}
			input.Chains[i] = seen
			return ctx.Err()
		})
	}
	return input, group.Wait()
}

// probe gives each draw's prediction for each row, and for regression each row's mean noise scale.
func probe(spec mlp.Spec, draws [][]float32, rows *mlp.Data) (predictions [][]float32, noise []float32) {
	evaluator, n := mlp.NewEvaluator(spec), rows.Len()
	heads := make([]float32, spec.Heads()*n)
	if spec.Classes == 0 {
		noise = make([]float32, n)
	}
	for _, weights := range draws {
		if noise == nil {
			evaluator.LogDensities(weights, rows, heads[:n])
		} else {
			evaluator.Heads(weights, rows, heads)
		}
		predictions = append(predictions, slices.Clone(heads[:n]))
		for row := range noise {
			noise[row] += heads[n+row] / float32(len(draws))
		}
	}
	return predictions, noise
}

func runningLPPD(spec mlp.Spec, draws [][]float32, rows *mlp.Data, weight []float64) (rowLPPD []float32, running []float64) {
	mean := NewMeanDensity(spec, rows)
	for _, last := range pick.Spread(len(draws), runningPoints) {
		mean.Add(draws[mean.Count() : last+1]...)
		running = append(running, mean.LPPD(weight))
	}
	return mean.RowLPPD(), running
}
