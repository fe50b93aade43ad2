package posterior

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/kernel"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/plan"
	"github.com/warmchain/warmchain/internal/predictive"
	"github.com/warmchain/warmchain/internal/random"
	"github.com/warmchain/warmchain/internal/record"
)

const (
	// choiceLoss is the divergence from the whole pool at which enough draws have been chosen.
	choiceLoss = 0.001
	// probeSources draws simulate the probes' outcomes.
	probeSources = 48
	// largestRatio keeps one probe that few draws explain from steering the choice.
	largestRatio = 10
)

// chooseDraws returns, in order, few draws whose mixture predicts as all do. It reads no observed outcome,
// which the chains have seen and a choice would overfit. It simulates outcomes from the pool instead, picks the draws on
// two thirds of them by herding (Welling 2009), and stops when the rest put the Kullback–Leibler divergence below choiceLoss.
func chooseDraws(spec mlp.Spec, draws [][]float32, rows record.Part, seed uint64) []int {
	ratios := densityRatios(spec, draws, rows, seed)
	split := len(ratios[0]) * 2 / 3
	h := newHerd(ratios, split)
	var chosen []int
	sums := make([]float64, len(ratios[0])-split)
	for len(chosen) < len(draws) && (len(chosen) < plan.FewestChosenDraws || len(chosen)%kernel.Lanes != 0 || !(divergence(sums, len(chosen)) <= choiceLoss)) {
		next := h.next()
		chosen = append(chosen, next)
		for i, ratio := range ratios[next][split:] {
			sums[i] += float64(ratio)
		}
	}
	slices.Sort(chosen)
	return chosen
}

// divergence is the mean of R − 1 − ln R, for R the chosen draws' density over the pool's. As R averages 1,
// that estimates −E ln R, and with far less noise.
func divergence(sums []float64, draws int) (mean float64) {
	for _, sum := range sums {
		ratio := sum / float64(draws)
		mean += (ratio - 1 - math.Log(ratio)) / float64(len(sums))
	}
	return mean
}

// densityRatios gives each draw's density of each probe, over the pool's. A probe is a row with a simulated outcome.
func densityRatios(spec mlp.Spec, draws [][]float32, rows record.Part, seed uint64) [][]float32 {
	probes, sources := simulateProbes(spec, draws, rows, seed)
	data, evaluator := probes.Pack(spec), mlp.NewEvaluator(spec)
	ratios := make([][]float32, len(draws))
	tops := slices.Repeat([]float32{-math.MaxFloat32}, probes.Len())
	for draw, weights := range draws {
		ratios[draw] = make([]float32, probes.Len())
		evaluator.LogDensities(weights, data, ratios[draw])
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
func simulateProbes(spec mlp.Spec, draws [][]float32, rows record.Part, seed uint64) (probes record.Part, sources []int) {
	rng, evaluator := random.New(seed, "probes"), mlp.NewEvaluator(spec)
	mixture := spec.Family().Predictive([]float64{1})
	summarizer, each := predictive.NewSummarizer(mixture, nil), plan.ChoiceProbes(rows.Len())/probeSources/kernel.Lanes*kernel.Lanes
	rows = rows.Typical(each * probeSources)
	order := rng.Perm(rows.Len())
	heads, ofRow := make([]float32, spec.Heads()*each), make([]float32, spec.Heads())
	spread := record.Spread(len(draws), probeSources)
	for _, source := range rng.Perm(probeSources) {
		first := probes.Len()
		for i := range each {
			row := order[(first+i)%len(order)]
			probes.X, probes.Exposure = append(probes.X, rows.Row(row)...), append(probes.Exposure, rows.ExposureOf(row))
			sources = append(sources, spread[source])
		}
		evaluator.Heads(draws[spread[source]], mlp.NewData(spec.Inputs, mlp.Rows{X: probes.X[first*spec.Inputs:]}), heads)
		for i := range each {
			for head := range ofRow {
				ofRow[head] = heads[head*each+i]
			}
			if mixture.Classes > 0 {
				probes.Y = append(probes.Y, float64(mixture.SimulateClass(ofRow, 0, rng)))
			} else {
				summarizer.Load(ofRow, probes.Exposure[first+i])
				probes.Y = append(probes.Y, summarizer.Simulate(0, rng))
			}
		}
	}
	return probes, sources
}

// A herd picks, one at a time, the unused vector that brings the sum of those picked nearest to zero.
type herd struct {
	vectors [][]float32
	costs   []float64 // what each would add to the sum's squared length; infinite once it is picked
}

// newHerd takes the first n ratios of each draw, capped and centred. It overwrites them.
func newHerd(ratios [][]float32, n int) *herd {
	h, means, ceiling := &herd{}, make([]float32, n), slices.Repeat([]float32{largestRatio}, n)
	for _, own := range ratios {
		h.vectors = append(h.vectors, own[:n])
		kernel.Min.Apply(own[:n], own, ceiling)
		kernel.Add.Apply(means, means, own)
	}
	for i := range means {
		means[i] /= float32(len(ratios))
	}
	for _, vector := range h.vectors {
		kernel.Sub.Apply(vector, vector, means)
		h.costs = append(h.costs, kernel.Dot(vector, vector))
	}
	return h
}

func (h *herd) next() int {
	best := slices.Index(h.costs, slices.Min(h.costs))
	h.costs[best] = math.Inf(1)
	for i, vector := range h.vectors {
		if !math.IsInf(h.costs[i], 1) {
			h.costs[i] += 2 * kernel.Dot(vector, h.vectors[best])
		}
	}
	return best
}
