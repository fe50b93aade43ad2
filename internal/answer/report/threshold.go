package report

import (
	"fmt"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

var listedThresholds = []float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}

// A choice is a threshold, with the weight of the rows that it flags: those of the class, and the others.
type choice struct {
	Threshold float64 `json:"threshold"`
	Caught    float64 `json:"caught"`
	Alarms    float64 `json:"alarms"`
}

// costs is the form in which a reader prices the two kinds of error. Its JSON is what costs.js reads.
type costs struct {
	Class   string   `json:"-"`
	Choices []choice `json:"choices"`
	// Usual is what a threshold of a half does, and All flags every row.
	Usual choice `json:"usual"`
	All   choice `json:"all"`
	amounts
}

// choiceAt flags as predict's --threshold does.
func choiceAt(ranks []predictive.Rank, threshold float64) choice {
	c := choice{Threshold: threshold}
	for _, rank := range ranks {
		if rank.Score >= threshold {
			c.Caught, c.Alarms = c.Caught+rank.Hits, c.Alarms+rank.Misses
		}
	}
	return c
}

// cheapestChoices has, from the highest threshold down, all that are best at some costs: the convex hull of the ROC curve
// (Provost and Fawcett 2001). Each is the roundest number that flags its rows.
func cheapestChoices(ranks []predictive.Rank) (hull []choice) {
	if ranks[0].Score < 1 {
		hull = []choice{{Threshold: 1}}
	}
	var next choice
	for i, rank := range ranks {
		next = choice{0, next.Caught + rank.Hits, next.Alarms + rank.Misses}
		if i+1 < len(ranks) {
			next.Threshold = 0 - plain.Roundest(-rank.Score, -ranks[i+1].Score)
		}
		for n := len(hull); n > 1; n-- {
			a, b := hull[n-2], hull[n-1]
			if (b.Caught-a.Caught)*(next.Alarms-a.Alarms) > (next.Caught-a.Caught)*(b.Alarms-a.Alarms) {
				break
			}
			hull = hull[:n-1]
		}
		hull = append(hull, next)
	}
	return hull
}

// hasThreshold holds for two classes, if the rows have both.
func (s *subject) hasThreshold() bool {
	return s.model != nil && s.spec.Classes == 2 && len(s.rankings()) > 0
}

func (s *subject) threshold() (section, error) {
	if !s.hasThreshold() {
		return section{}, nil
	}
	ranks, class := s.labels.ranks[0].Ranks(), s.className(s.labels.ranked[0])
	all := choiceAt(ranks, 0)
	list := table{
		Head: []string{"Threshold", "Flagged", "Caught", "Missed", "False alarms", "Share caught", "Flags right"},
		Reading: fmt.Sprintf("A flagged row is caught if it is %q, and otherwise a false alarm. The missed are %q and not flagged. "+
			"Without --threshold, the labels are those of 0.5.", class, class) + s.amounts.reading(),
	}
	for _, threshold := range listedThresholds {
		c, spell := choiceAt(ranks, threshold), s.amounts.spell
		list.Rows = append(list.Rows, cells(plain.Exact(threshold), spell(c.Caught+c.Alarms), spell(c.Caught), spell(all.Caught-c.Caught), spell(c.Alarms),
			percent(c.Caught/all.Caught), percent(c.Caught/(c.Caught+c.Alarms))))
	}
	return section{
		ID: "threshold", Title: "Threshold", Tables: []table{list},
		Lead:  fmt.Sprintf("A row is flagged if its probability of %q is at least the threshold. This is what that does to %s.", class, s.describeRows(s.rows.Len())),
		Costs: &costs{class, cheapestChoices(ranks), choiceAt(ranks, 0.5), all, s.amounts},
	}, nil
}
