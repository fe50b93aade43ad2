package record

import (
	"github.com/warmchain/warmchain/internal/fit/chainlog"
)

// ChainKind is the kind of task that samples, for TaskName.
const ChainKind = "chain"

// Chain loads the furthest saved state of a chain, or nil if there is none.
func (r *Run) Chain(index int) (*chainlog.Chain, error) {
	name := TaskName(ChainKind, index)
	// In this order, a live task that publishes its result between the two reads is still found.
	checkpoint, err := Find[chainlog.Chain](r, CheckpointName(name))
	if err != nil {
		return nil, err
	}
	result, err := Find[chainlog.Chain](r, name)
	if result == nil || checkpoint != nil && checkpoint.Steps > result.Steps {
		return checkpoint, err
	}
	return result, nil
}

// Chains loads every chain that has saved anything.
func (r *Run) Chains() ([]*chainlog.Chain, error) {
	var chains []*chainlog.Chain
	for index := range r.Manifest.Settings.Counts.Chains {
		chain, err := r.Chain(index)
		if err != nil {
			return nil, err
		}
		if chain != nil {
			chains = append(chains, chain)
		}
	}
	return chains, nil
}
