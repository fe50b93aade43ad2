package posterior

import (
	"context"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/parallel"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	// choiceLoss is the divergence from the whole pool at which enough draws have been chosen.
	choiceLoss = 0.002
	// mostKeptDraws are kept of a posterior so wide that none can be spared.
	mostKeptDraws = 2 * plan.DrawsInAll
	// probeSources draws simulate the probes' outcomes.
	probeSources = 48
	// largestRatio keeps one probe that few draws explain from steering the choice.
	largestRatio = 10
)

// chooseDraws returns, in order, few draws whose mixture predicts as all do. It reads no observed outcome, which
// the chains have seen and a choice would overfit, but simulates outcomes from the pool. It halves the draws
// on two thirds of those, for as long as the rest put the Kullback–Leibler divergence below choiceLoss.
func chooseDraws(spec mlp.Spec, draws [][]float32, rows mlp.Rows, seed uint64, threads int) []int {
	size := plan.FewestChosenDraws
	for 2*size <= min(len(draws), plan.DrawsInAll) {
		size *= 2
	}
	pool := pick.Spread(len(draws), size)
	ratios := densityRatios(spec, pick.At(draws, pool), rows, seed, threads)
	split := len(ratios[0]) * 2 / 3
	kept, h := pick.Spread(size, size), newHalver(ratios, split)
	for len(kept) > plan.FewestChosen(spec) {
		half := h.halve(kept)
		if !(divergence(pick.At(ratios, half), split) <= choiceLoss) {
			break
		}
		kept = half
	}
	if len(kept) == size {
		return pick.Spread(len(draws), mostKeptDraws)
	}
	return pick.At(pool, kept)
}

// divergence is the mean of R − 1 − ln R over the probes from first on, for R these draws' density over the pool's.
// As R averages 1, that estimates −E ln R, and with far less noise.
func divergence(ratios [][]float32, first int) (mean float64) {
	sums := make([]float32, len(ratios[0])-first)
	for _, own := range ratios {
		kernel.Add.Apply(sums, sums, own[first:])
	}
	for _, sum := range sums {
		ratio := float64(sum) / float64(len(ratios))
		mean += (ratio - 1 - math.Log(ratio)) / float64(len(sums))
	}
	return mean
}

// densityRatios gives each draw's density of each probe, over the pool's. A probe is a row with a simulated outcome.
func densityRatios(spec mlp.Spec, draws [][]float32, rows mlp.Rows, seed uint64, threads int) [][]float32 {
	probes, sources := simulateProbes(spec, draws, rows, seed)
	data, ratios := probes.Pack(spec), make([][]float32, len(draws))
	_ = parallel.Each(context.Background(), len(draws), threads, func() func(int) { // only a context can fail it
		evaluator := mlp.NewEvaluator(spec)
		return func(draw int) {
			ratios[draw] = make([]float32, probes.Len())
			evaluator.LogDensities(draws[draw], data, ratios[draw])
		}
	})
	tops := slices.Repeat([]float32{-math.MaxFloat32}, probes.Len())
	for draw := range draws {
		for i, log := range ratios[draw] {
			if math.IsNaN(float64(log)) || sources[i] == draw { // a draw is no judge of its own outcomes
				ratios[draw][i] = -math.MaxFloat32
			}
		}
		kernel.Max.Apply(tops, tops, ratios[draw])
	}
	defer kernel.FlushDenormals().Restore()
	means := make([]float32, probes.Len())
	for _, own := range ratios {
		kernel.Sub.Apply(own, own, tops)
		kernel.ExpInPlace(own)
		kernel.Add.Apply(means, means, own)
	}
	for i := range means {
		means[i] /= float32(len(draws) - 1)
	}
	for _, own := range ratios {
		kernel.Div.Apply(own, own, means)
	}
	for i, source := range sources {
		ratios[source][i] = 1
	}
	return ratios
}

// simulateProbes also returns the draw from which each outcome came.
func simulateProbes(spec mlp.Spec, draws [][]float32, rows mlp.Rows, seed uint64) (probes mlp.Rows, sources []int) {
	rng, evaluator := random.New(seed, "probes"), mlp.NewEvaluator(spec)
	mixture := spec.Family().Predictive([]float64{1})
	summarizer, each := predictive.NewSummarizer(mixture, nil), plan.ChoiceProbes(rows.Len())/probeSources/kernel.Lanes*kernel.Lanes
	rows = rows.Typical(each * probeSources)
	order := rng.Perm(rows.Len())
	heads, ofRow := make([]float32, spec.Heads()*each), make([]float32, spec.Heads())
	spread := pick.Spread(len(draws), probeSources)
	for _, source := range rng.Perm(probeSources) {
		first := probes.Len()
		for i := range each {
			row := order[(first+i)%len(order)]
			probes.Append(rows.Row(row), outcome.Unknown(rows.At(row).Conditions))
			sources = append(sources, spread[source])
		}
		evaluator.Heads(draws[spread[source]], mlp.NewData(spec.Inputs, mlp.Table{X: probes.X[first*spec.Inputs:]}), heads)
		for i := range each {
			for head := range ofRow {
				ofRow[head] = heads[head*each+i]
			}
			summarizer.Load(ofRow, probes.At(first+i).Conditions)
			probes.Y[first+i] = summarizer.Simulate(0, rng)
		}
	}
	return probes, sources
}

// A halver keeps one of each two neighbouring draws, so that the mean of their vectors stays that of the pool,
// much as in kernel halving (Dwivedi and Mackey 2021). Either of a pair moves the mean equally far. A greedy
// choice would instead favour typical draws, and so understate the uncertainty.
type halver struct {
	vectors [][]float32
	excess  []float32 // the sum of the kept vectors, less as many of the pool's mean
}

// newHalver takes the first n ratios of each draw, and caps them in place.
func newHalver(ratios [][]float32, n int) *halver {
	h, ceiling := &halver{excess: make([]float32, n)}, slices.Repeat([]float32{largestRatio}, n)
	for _, own := range ratios {
		kernel.Min.Apply(own[:n], own, ceiling)
		h.vectors = append(h.vectors, own[:n])
	}
	return h
}

func (h *halver) halve(kept []int) []int {
	const sweeps = 4
	kept = slices.Clone(kept)
	gap, half := make([]float32, len(h.excess)), make([]int, len(kept)/2)
	// Until the end excess is doubled, so that a pair adds its whole gap, or takes it away.
	for sweep := range sweeps {
		for i := range half {
			pair := kept[2*i:][:2] // the one to keep comes first
			kernel.Sub.Apply(gap, h.vectors[pair[0]], h.vectors[pair[1]])
			if sweep > 0 {
				kernel.Sub.Apply(h.excess, h.excess, gap)
			}
			move := kernel.Add
			if kernel.Dot(h.excess, gap) > 0 {
				move, pair[0], pair[1] = kernel.Sub, pair[1], pair[0]
			}
			move.Apply(h.excess, h.excess, gap)
			half[i] = pair[0]
		}
	}
	for i := range h.excess {
		h.excess[i] /= 2
	}
	return half
}
