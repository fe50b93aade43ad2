package posterior

import (
	"math"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// Whole numbers are grades if they span at most gradedSpan, and counts if they reach at most largestCount.
const gradedSpan, largestCount = 10, 1000

func (s subject) describeSetup(chains []*chainlog.Chain) diag.Setup {
	setup := diag.Setup{
		Likelihood: s.Network.Likelihood, Chosen: s.manifest.Settings.Reasons != nil,
		Transformed: s.Target.Transform != "", Exposed: s.Network.Exposure > 0,
		Linear: len(s.Network.Hidden) == 0, LearnedPrior: s.Network.Scales != nil, PossibleEvent: s.manifest.Schema.PossibleEvent,
	}
	for _, chain := range chains {
		setup.Draws = max(setup.Draws, chain.Draws.Len())
	}
	for _, column := range s.manifest.Schema.Columns {
		if column.GivesAway != "" {
			setup.Leaks = append(setup.Leaks, diag.Leak{Column: column.Name, ByGaps: column.GivesAway == dataset.LeakByGaps})
		}
	}
	return setup
}

// describeTarget takes the range from the test rows too, since a model may rightly follow a trend to them.
func (s subject) describeTarget() diag.Target {
	t := diag.Target{
		Name: s.manifest.Schema.Target, Classes: s.manifest.Schema.Classes, SD: s.Target.SD, Longest: s.Network.FollowUp.Longest,
		Least: math.Inf(1), Most: math.Inf(-1), Floor: math.Inf(-1), Ceiling: math.Inf(1),
	}
	whole := true
	for _, part := range []mlp.Rows{s.Rows.Sampled(true), s.Rows.Test()} {
		for _, y := range part.Y {
			t.Least, t.Most, whole = min(t.Least, y), max(t.Most, y), whole && y == math.Round(y)
		}
	}
	t.Graded, t.Counted = whole && t.Most-t.Least <= gradedSpan, whole && t.Most <= largestCount
	switch {
	case t.Graded:
		t.Floor, t.Ceiling = t.Least, t.Most
	case t.Least < 0:
	case t.Most <= 1: // a share
		t.Floor, t.Ceiling = 0, 1
	case t.Most <= 100: // a percentage
		t.Floor, t.Ceiling = 0, 100
	default:
		t.Floor = 0
	}
	return t
}
