package plan

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/model/mlp"
)

// The network that goes with the learned prior.
const (
	usualWidth, usualDepth = 16, 4
	deepRows               = 900
	curveRank, levelRank   = 2, 4
	// So few curves carry much of the signal each, and get a longer code.
	fewCurves = 12
	// Beyond usualRows a network widens with a root of the rows, up to widestGrowth times.
	usualRows    = 4000
	widestGrowth = 4
	widthStep    = 8
)

// learnedPriorHidden loses a layer for each third of the rows below deepRows: a short table cannot pin down a deep network,
// whose chains then mix slowly. On minibatches time is the limit, and a smaller network gets further in it.
func learnedPriorHidden(rows int) []int {
	power, depth := 0.25, clamp(usualDepth+math.Log(float64(rows)/deepRows)/math.Log(3), 2, usualDepth)
	if rows >= minibatchFrom {
		power, depth = 0.2, usualDepth-1
	}
	growth := min(max(math.Pow(float64(rows)/usualRows, power), 1), widestGrowth)
	return slices.Repeat([]int{widthStep * int(math.Round(growth*usualWidth/widthStep))}, depth)
}

// learnedScales leave an input free to be idle or to dominate, and hold a layer near the size that keeps its units' variance.
func learnedScales() *mlp.Scales {
	input, output := mlp.InverseGamma{A: 0.5, B: 0.05}, mlp.InverseGamma{A: 1, B: 0.2}
	return &mlp.Scales{Input: input, Curve: input, Hidden: mlp.InverseGamma{A: 2, B: 2}, Location: output, Shape: output}
}

// completed gives a network the ranks of its embeddings, and the learned prior if the options have it.
func (o Options) completed(network mlp.Spec, rows RowCounts) mlp.Spec {
	rank := curveRank
	if len(network.Curves) <= fewCurves {
		rank++
	}
	network.CurveRank, network.LevelRank = min(len(network.Curves), 1)*valueOr(o.CurveRank, rank), min(len(network.Levels), 1)*levelRank
	if !o.learned() {
		return network
	}
	if network.Scales = learnedScales(); o.Hidden == nil {
		network.Hidden = learnedPriorHidden(rows.Train)
	}
	if s := network.Scales; o.linear() && o.Inputs == inputsStandard {
		// Many columns would fit the noise's scale to chance, so that starts out as one constant.
		s.ByOutput, s.Hidden, s.Location, s.Shape = true, s.Input, s.Input, mlp.InverseGamma{A: 1, B: 0.002}
	}
	return network
}
