package main

// The rules that a fit does not use, for tables without row weights.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
)

const (
	// priorRows is how many validation rows the Dirichlet prior credits to each member.
	priorRows       = 4
	stackIterations = 2000
	stackTolerance  = 1e-8
)

// stack returns the members' stacking weights (Yao, Vehtari, Simpson and Gelman 2018), which sum to 1.
// They maximise the mixture's log density over the rows plus priorRows·Σ log w, so few rows leave them near equal.
func stack(d ensemble.Densities, members []int) []float64 {
	// Only each row's ratios matter, and those to the equal mixture cannot all underflow.
	mixed, ratios := rowLPPD(d, members), make([][]float64, len(members))
	for k, member := range members {
		for row, log := range d.Log[member] {
			ratios[k] = append(ratios[k], math.Exp(float64(log)-mixed[row]))
		}
	}
	count := float64(len(members))
	weights := slices.Repeat([]float64{1 / count}, len(members))
	pull := make([]float64, len(mixed))
	// The objective is concave, so expectation-maximisation reaches its only maximum.
	for range stackIterations {
		clear(pull)
		for k, weight := range weights {
			floats.AddScaled(pull, weight, ratios[k])
		}
		for row, density := range pull {
			pull[row] = 1 / density
		}
		var change float64
		for k, weight := range weights {
			credited := weight * floats.Dot(pull, ratios[k])
			weights[k] = (credited + priorRows) / (float64(len(mixed)) + count*priorRows)
			change = max(change, math.Abs(weights[k]-weight))
		}
		if change < stackTolerance {
			break
		}
	}
	return weights
}

// swap exchanges members for unused candidates until no exchange raises the proxy LPPD by more than
// its paired standard error. Smaller gains are mostly the validation rows' noise.
func swap(d ensemble.Densities, members []int) []int {
	const minGain = 1e-6 // keeps rounding from exchanging equal candidates for ever
	for improved := len(members) < len(d.Log); improved; {
		improved = false
		for slot := range members {
			var challenger []int
			for candidate := range d.Log {
				exchanged := slices.Replace(slices.Clone(members), slot, slot+1, candidate)
				if !slices.Contains(members, candidate) && (challenger == nil || d.LPPD(exchanged) > d.LPPD(challenger)) {
					challenger = exchanged
				}
			}
			gains := rowLPPD(d, challenger)
			floats.Sub(gains, rowLPPD(d, members))
			if gain, sd := stat.MeanStdDev(gains, nil); gain > stat.StdErr(sd, float64(len(gains)))+minGain {
				members, improved = challenger, true
			}
		}
	}
	return members
}

func rowLPPD(d ensemble.Densities, members []int) []float64 {
	var mixture ensemble.Mixture
	for _, member := range members {
		mixture.Add(d.Log[member], 1)
	}
	return pick.Convert[float64](mixture.RowLPPD())
}
