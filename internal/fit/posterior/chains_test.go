package posterior_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/run/runtest"
)

// judgeAfter changes the saved draws of some chains of a finished run, and judges the run again.
func judgeAfter(t *testing.T, change func(*chainlog.Draws), chains ...int) *posterior.Posterior {
	t.Helper()
	finished := runtest.Finished(t, runtest.Job(t, 200))
	problem, err := finished.Problem()
	if err != nil {
		t.Fatal(err)
	}
	saved, err := finished.Chains()
	if err != nil {
		t.Fatal(err)
	}
	changed := record.InMemory(finished.Manifest, problem.Rows)
	for _, chain := range saved {
		if slices.Contains(chains, chain.Index) {
			change(&chain.Draws)
		}
		if err := changed.Dir.Save(record.TaskName(record.ChainKind, chain.Index), chain); err != nil {
			t.Fatal(err)
		}
	}
	judged, err := posterior.Of(t.Context(), changed, 1)
	if err != nil {
		t.Fatal(err)
	}
	return judged
}

func freeze(d *chainlog.Draws) { d.Weights = slices.Repeat(d.At(0), d.Len()) }

func TestHealthyChainsAreAllInTheModel(t *testing.T) {
	judged := judgeAfter(t, nil)
	if m := judged.Model; m == nil || m.Info.Partial || !slices.Contains(m.Chains, 0) || !slices.Contains(m.Chains, 1) {
		t.Errorf("got %+v", judged)
	}
}

func TestAStuckChainIsLeftOutAndNamed(t *testing.T) {
	judged := judgeAfter(t, freeze, 1)
	if judged.Model == nil || slices.Contains(judged.Model.Chains, 1) || !strings.Contains(strings.Join(judged.Warnings, ""), "chain 1 is stuck") {
		t.Errorf("got %+v", judged)
	}
}

func TestWithoutAHealthyChainThereIsNoModel(t *testing.T) {
	if judged := judgeAfter(t, freeze, 0, 1); judged.Model != nil || !errors.Is(judged.WhyNoModel(), posterior.ErrNoHealthyChain) {
		t.Errorf("got %+v", judged)
	}
}

func TestAnUnfinishedChainMakesTheModelPartial(t *testing.T) {
	halve := func(d *chainlog.Draws) {
		d.Weights, d.LogDensity = d.Weights[:len(d.Weights)/2], d.LogDensity[:d.Len()/2]
	}
	if judged := judgeAfter(t, halve, 0); judged.Model == nil || !judged.Model.Info.Partial || !judged.Diagnosis.Partial {
		t.Errorf("got %+v", judged)
	}
}
