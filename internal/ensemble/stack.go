package ensemble

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// priorRows is how many validation rows the Dirichlet prior credits to each member.
	priorRows       = 4
	stackIterations = 2000
	stackTolerance  = 1e-8
)

// Stack returns the members' stacking weights (Yao, Vehtari, Simpson and Gelman 2018), which sum to 1.
// They maximise the mixture's log density over the rows plus priorRows·Σ log w, so few rows leave them near equal.
func (d Densities) Stack(members []int) []float64 {
	t := d.subset(members).exponentiate()
	count := float64(len(members))
	weights := slices.Repeat([]float64{1 / count}, len(members))
	pull := make([]float64, len(t.share))
	// The objective is concave, so expectation-maximisation reaches its only maximum.
	for range stackIterations {
		clear(pull)
		for k, weight := range weights {
			floats.AddScaled(pull, weight, t.ratio[k])
		}
		floats.DivTo(pull, t.share, pull)
		var change float64
		for k, weight := range weights {
			credited := t.effectiveRows * weight * floats.Dot(pull, t.ratio[k])
			weights[k] = (credited + priorRows) / (t.effectiveRows + count*priorRows)
			change = max(change, math.Abs(weights[k]-weight))
		}
		if change < stackTolerance {
			break
		}
	}
	return weights
}
