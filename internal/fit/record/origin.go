package record

import (
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/fit/train"
)

// HealthyChains lists the chains that are in a finished run's model.
func (r *Run) HealthyChains() ([]int, error) {
	fitted, err := r.Model()
	if err != nil {
		return nil, err
	}
	return slices.Compact(slices.Sorted(slices.Values(fitted.Chains))), nil
}

// Spent is the share of their planned steps that some chains took before they stopped.
func (r *Run) Spent(chains []int) (share float64, err error) {
	length, _, err := r.Length()
	if err != nil {
		return 0, err
	}
	for _, index := range chains {
		var chain chainlog.Chain
		if err := r.Need(TaskName(ChainKind, index), &chain); err != nil {
			return 0, err
		}
		share += chain.Spent(length) / float64(len(chains))
	}
	return share, nil
}

// LastDraws returns n draws of some chains: the last of each, and then earlier ones, as far apart as they can be.
func (r *Run) LastDraws(chains []int, n int) ([][]float32, error) {
	draws, each := make([][]float32, n), (n+len(chains)-1)/len(chains)
	for i, index := range chains[:min(n, len(chains))] {
		var chain chainlog.Chain
		if err := r.Need(TaskName(ChainKind, index), &chain); err != nil {
			return nil, err
		}
		spread := chain.Draws.Spread(each)
		slices.Reverse(spread)
		for turn := 0; i+turn*len(chains) < n; turn++ {
			draws[i+turn*len(chains)] = slices.Clone(spread[turn%len(spread)])
		}
	}
	return draws, nil
}

// Inherited is a candidate of a run that continues another: a draw of that run, with no training.
func (m *Manifest) Inherited(candidate int) *train.Network {
	dim := len(m.Starts) / m.Settings.Counts.Candidates
	return &train.Network{State: train.State{Best: m.Starts[candidate*dim:][:dim]}}
}
