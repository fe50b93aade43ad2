package diag

import (
	"math"
	"strings"

	"github.com/warmchain/warmchain/internal/base/plain"
)

// These checks are about the rows that a user will predict: later ones, and those of new groups.

// Checked says which of the held-out rows were of those kinds.
type Checked struct {
	// Ahead is how far the last of the later rows lies past those that its draws had seen, in words.
	Ahead     string `json:"ahead,omitempty"`
	LaterRows int    `json:"later_rows,omitempty"`
	NewGroups int    `json:"new_groups,omitempty"`
	// These are the shares of those rows in their 90% intervals.
	LaterCoverage    *float64 `json:"later_coverage90,omitempty"`
	NewGroupCoverage *float64 `json:"new_group_coverage90,omitempty"`
}

func isLater(r Row) bool      { return r.Period != 0 }
func isOfNewGroup(r Row) bool { return r.NewGroup != 0 }

func describeChecked(in Input) (c Checked) {
	groups := map[int]bool{}
	for _, row := range in.Holdout {
		if c.LaterRows += int(indicator(isLater(row))); isOfNewGroup(row) {
			groups[row.NewGroup] = true
		}
	}
	coverage := func(of func(Row) bool) *float64 {
		rows, covered := in.coveredAmong(of)
		return defined(weightsOf(rows).mean(covered))
	}
	c.Ahead, c.NewGroups, c.LaterCoverage, c.NewGroupCoverage = in.Ahead, len(groups), coverage(isLater), coverage(isOfNewGroup)
	return c
}

// coveredAmong picks some of the held-out rows, with the chance that each lies in its 90% interval.
func (in Input) coveredAmong(picks func(Row) bool) (rows []Row, covered []float64) {
	if len(in.PIT) != len(in.Holdout) {
		return nil, nil
	}
	for i, chance := range in.covered(0.9) {
		if picks(in.Holdout[i]) && finite(in.PIT[i]) {
			rows, covered = append(rows, in.Holdout[i]), append(covered, chance)
		}
	}
	return rows, covered
}

// checkNovelRows turns the burden of proof round. Rows that err together seldom prove a fault, however many they are,
// so low coverage warns unless they rule one out.
func (r *review) checkNovelRows() {
	for _, kind := range []struct {
		picks  func(Row) bool
		name   string
		remedy Remedy
	}{{isLater, "later rows", distrustTheFuture}, {isOfNewGroup, "rows of new groups", distrustNewGroups}} {
		rows, covered := r.coveredAmong(kind.picks)
		if len(rows) < fewestCompared {
			continue
		}
		observed, worth := weightsOf(rows).mean(covered), max(weightsOf(rows).effective()/square(widening(rows, covered)), 1)
		inDoubt := observed-novelErrors*math.Sqrt(novelCoverage*(1-novelCoverage)/worth) < novelCoverage
		text := "The 90%% interval" + r.splitCounts() + " holds %.1f%% of %d %s, which are worth about %d independent ones"
		switch n := wholeRows(worth); {
		case surelyBelow(observed, novelCoverage, n):
			r.find(severity(surelyBelow(observed, coverage90Fail, n)), kind.remedy, text+": it is too narrow for such rows.", 100*observed, len(rows), kind.name, n)
		case inDoubt && observed < novelWarn:
			r.find(Warn, kind.remedy, text+": it may be too narrow for such rows.", 100*observed, len(rows), kind.name, n)
		case inDoubt:
			r.note(text+": too few to rule out a coverage under %.0f%%.", 100*observed, len(rows), kind.name, n, 100*novelCoverage)
		}
	}
}

// sentence starts with a space, or is empty.
func (c Checked) sentence() string {
	var parts []string
	if c.Ahead != "" {
		parts = append(parts, "up to "+c.Ahead+" ahead")
	}
	if c.NewGroups > 0 {
		parts = append(parts, "on "+plain.Count(c.NewGroups, "new group"))
	}
	if parts == nil {
		return ""
	}
	return " It was checked " + strings.Join(parts, ", and ") + "."
}
