package predict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const mostGroups = 10_000

// groups tallies rows by the value of one column, if it has a name.
type groups struct {
	name    string
	column  int
	byValue map[string]*predictive.Tally
	ofRow   []*predictive.Tally // for the part that is being read
}

func (g *groups) place(record table.Record) error {
	if g.name == "" {
		return nil
	}
	if g.byValue == nil {
		g.byValue = map[string]*predictive.Tally{}
	}
	value := cell.Clean(record.Fields[g.column])
	if g.byValue[value] == nil {
		g.byValue[strings.Clone(value)] = new(predictive.Tally)
	}
	g.ofRow = append(g.ofRow, g.byValue[value])
	return fault.Unless(len(g.byValue) <= mostGroups, "{by} %s has more than %d values: name a column with fewer", cell.Quote(g.name), mostGroups)
}

func (g *groups) add(place int, m *predictive.Mixture, row *predictive.Scored, weight float64) {
	if g.name != "" {
		g.ofRow[place].Add(m, row, weight)
	}
}

// scores has numbers and dates in their own order, and labels in the alphabet's.
func (g *groups) scores(m predictive.Mixture) (list []Group) {
	parsed := map[string]cell.Value{}
	for value, tally := range g.byValue {
		if scores := tally.Scores(m); scores.Rows > 0 {
			list, parsed[value] = append(list, Group{value, scores}), cell.Parse(value)
		}
	}
	slices.SortFunc(list, func(a, b Group) int {
		first, second := parsed[a.Value], parsed[b.Value]
		return cmp.Or(cmp.Compare(first.Kind, second.Kind), cmp.Compare(first.Number, second.Number), cmp.Compare(a.Value, b.Value))
	})
	return list
}
