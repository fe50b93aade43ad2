package plan

import (
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

const (
	mostTasks = 100_000
	mostSteps = 1_000_000_000
)

// CheckDraws refuses a number of draws that no chain can have.
func CheckDraws(draws int) error { return fault.InRange("draws", draws, mostSteps) }

// mostDrawBytes bounds the draws that one process holds: a study's chain, or all the chains of a fit.
const mostDrawBytes = 4 << 30

// CheckSize refuses a run whose draws would not fit in memory.
func (s Settings) CheckSize(network mlp.Spec) error {
	chains := s.Counts.Chains
	if s.Study {
		chains = 1
	}
	if size := 4 * float64(network.Dim()) * float64(s.Counts.Draws) * float64(chains); size > mostDrawBytes {
		return fault.Input("%d chains of %d draws of %d parameters need %.1f GiB, and the limit is %d: lower {draws} and raise {thin}",
			chains, s.Counts.Draws, network.Dim(), size/(1<<30), mostDrawBytes>>30)
	}
	return nil
}
