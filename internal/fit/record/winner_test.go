package record

import (
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/chainlog"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/fit/train"
)

func holding(t *testing.T, records map[string]rundir.Record) *Run {
	settings := plan.Settings{Variants: make([]plan.Variant, 3), Counts: plan.Counts{Candidates: 2, Chains: 1}}
	r := &Run{Dir: rundir.InMemory(), Manifest: &Manifest{Settings: settings}}
	for name, saved := range records {
		if err := r.Dir.Save(name, saved); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func TestTheWinnerIsReadFromWhateverResultNamesIt(t *testing.T) {
	for name, saved := range map[string]rundir.Record{
		WinnerName: &train.Winner{Variant: 2}, SelectionName: &ensemble.Selection{Variant: 2}, TaskName(CandidateKind, 1): &train.Network{Variant: 2},
	} {
		if winner, err := holding(t, map[string]rundir.Record{name: saved}).Winner(); winner != 2 || err != nil {
			t.Errorf("with only %s, variant %d wins: %v", name, winner, err)
		}
	}
}

func TestTheFurtherOfAChainAndItsCheckpointIsLoaded(t *testing.T) {
	name := TaskName(ChainKind, 0)
	for _, checkpoint := range []int{5, 15} {
		r := holding(t, map[string]rundir.Record{name: &chainlog.Chain{Steps: 10}, CheckpointName(name): &chainlog.Chain{Steps: checkpoint}})
		if chain, err := r.Chain(0); err != nil || chain.Steps != max(checkpoint, 10) {
			t.Errorf("with a checkpoint at step %d: %+v, %v", checkpoint, chain, err)
		}
	}
}

func TestAMissingResultSaysHowToGetIt(t *testing.T) {
	if _, err := holding(t, nil).Candidate(0); err == nil || !strings.Contains(err.Error(), "resume") {
		t.Errorf("the error is %v", err)
	}
}
