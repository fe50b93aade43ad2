package export

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// rectangle is the same number of draws from each of some chains, which is all that ArviZ can hold.
type rectangle struct {
	chains []*chainlog.Chain
	draws  int
}

// usableDraws takes the chains that the model pools, and says what it leaves out.
func usableDraws(ctx context.Context, run *record.Run, threads int, note func(string)) (rectangle, error) {
	pooled, err := posterior.Of(ctx, run, threads)
	if err != nil {
		return rectangle{}, err
	}
	var healthy []*chainlog.Chain
	var others []string
	for i, chain := range pooled.Chains {
		if status := pooled.Diagnosis.Chains[i].Status; status == diag.Healthy && chain.Draws.Len() > 0 {
			healthy = append(healthy, chain)
		} else {
			others = append(others, fmt.Sprintf("%d (%s)", chain.Index, status))
		}
	}
	switch {
	case len(healthy) == 0 && pooled.Diagnosis.Partial:
		return rectangle{}, errors.New("the run is partial, and has no draws to export yet: wait, or resume it")
	case len(healthy) == 0:
		return rectangle{}, errors.New("no chain is fit to use, so there are no draws to export: diagnose says why")
	case pooled.Diagnosis.Partial:
		note("the run is partial: the export has the draws that are saved so far")
	}
	if len(others) > 0 {
		note("these chains are left out, as they are from the model: " + strings.Join(others, ", "))
	}
	kept := largestRectangle(healthy)
	if all := countDraws(healthy); kept.size() < all {
		note(fmt.Sprintf("the chains differ in length, which ArviZ cannot hold: the export has the first %d draws of %d chains, %d of the %d in all",
			kept.draws, len(kept.chains), kept.size(), all))
	}
	return kept, posterior.Relevel(ctx, run, healthy, threads)
}

func countDraws(chains []*chainlog.Chain) int {
	total := 0
	for _, chain := range chains {
		total += chain.Draws.Len()
	}
	return total
}

// largestRectangle keeps the most draws, so one very short chain is dropped and does not cut all the others.
// Between equals it takes the one with more chains.
func largestRectangle(chains []*chainlog.Chain) rectangle {
	var best rectangle
	for _, shortest := range chains {
		r := rectangle{draws: shortest.Draws.Len()}
		r.chains = slices.DeleteFunc(slices.Clone(chains), func(c *chainlog.Chain) bool { return c.Draws.Len() < r.draws })
		if r.size() > best.size() || r.size() == best.size() && len(r.chains) > len(best.chains) {
			best = r
		}
	}
	return best
}

func (r rectangle) size() int { return len(r.chains) * r.draws }
