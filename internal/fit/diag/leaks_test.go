package diag

import (
	"slices"
	"strings"
	"testing"
)

func TestALeakIsAFindingThatNamesItsColumns(t *testing.T) {
	r := review{Input: Input{Setup: Setup{Leaks: []Leak{{"cause", true}, {"paid, net", false}}}}, report: &Report{}}
	r.checkLeaks()
	r.conclude()
	if got := r.report; got.Verdict != Warn || !strings.Contains(got.Summary, `"cause" (by where it is missing), "paid, net" all but give`) ||
		!slices.Equal(got.Remedies[0].Add, []string{"--ignore", `cause,"paid, net"`}) {
		t.Errorf("got %+v", got)
	}
}
