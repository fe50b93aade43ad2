package predict

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const mostGroups = 10_000

// groups tallies rows by the value of one column, if it has a name.
type groups struct {
	name    string
	column  int
	byValue map[string]*group
	ofRow   []*group // for the part that is being read
	// power is set once a number has so many values that they are rounded up to that power of ten.
	power *int
	spellings
}

type group struct {
	predictive.Tally
	rows float64
}

func (g *groups) open(reader *table.Reader, name string, schema *dataset.Schema) (err error) {
	if g.column, err = dataset.FindColumn(reader, name, "by"); err != nil {
		return err
	}
	g.name, g.byValue, g.spellings = name, map[string]*group{}, newSpellings(schema, name)
	return nil
}

// spellings decide which cells of a column have the same value.
type spellings struct {
	levels  map[string]bool   // those that the model has for the column
	spelled map[string]string // by its folded form, a level or else the first spelling in the table
}

func newSpellings(schema *dataset.Schema, name string) spellings {
	g := spellings{map[string]bool{}, map[string]string{}}
	for _, column := range schema.Columns {
		if !sameName(column.Name, name) {
			continue
		}
		levels := slices.Concat(column.Levels, column.Rare)
		if column.Name == schema.Target {
			levels = schema.Classes
		}
		for _, key := range schema.Keys() {
			if at := slices.Index(key.Columns, column.Name); at >= 0 {
				for _, labels := range key.Names {
					levels = append(levels, labels[at])
				}
			}
		}
		for _, level := range levels {
			g.levels[level] = true
			g.spelled[folded(level)] = cmp.Or(g.spelled[folded(level)], level)
		}
	}
	return g
}

func folded(text string) string { return strings.ToLower(strings.ToUpper(text)) }

// valueOf ignores letter case, unless the model tells two levels apart by it.
func (g spellings) valueOf(text string) string {
	value := cell.Clean(text)
	if g.levels[value] {
		return value
	}
	key := folded(value)
	if _, seen := g.spelled[key]; !seen {
		g.spelled[strings.Clone(key)] = strings.Clone(value)
	}
	return g.spelled[key]
}

func (g *groups) startPart() {
	g.ofRow = g.ofRow[:0]
	g.coarsen()
}

func (g *groups) place(record table.Record) error {
	if g.name == "" {
		return nil
	}
	var value string
	if parsed := cell.Parse(record.Fields[g.column]); g.power != nil && parsed.Kind == cell.Number {
		value = g.rounded(parsed.Number)
	} else {
		value = g.valueOf(record.Fields[g.column])
	}
	if g.byValue[value] == nil {
		g.byValue[strings.Clone(value)] = new(group)
	}
	g.byValue[value].rows++
	g.ofRow = append(g.ofRow, g.byValue[value])
	return fault.Unless(len(g.byValue) <= mostGroups, "{by} %s has more than %d values: name a column with fewer", cell.Quote(g.name), mostGroups)
}

func (g *groups) add(place int, m *predictive.Mixture, row *predictive.Scored, weight float64) {
	if g.name != "" {
		g.ofRow[place].Add(m, row, weight)
	}
}

func (g *groups) scores(m predictive.Mixture) (list []Group) {
	add := func(names []string, among map[string]*group) {
		for _, name := range names {
			if among[name] == nil {
				continue
			}
			if scores := among[name].Scores(m); scores.Rows > 0 {
				list = append(list, Group{name, scores})
			}
		}
	}
	add(g.band())
	add(inOrder(slices.Collect(maps.Keys(g.byValue))), g.byValue)
	return list
}

// inOrder sorts numbers and dates in their own order, and labels in the alphabet's.
func inOrder(values []string) []string {
	parsed := map[string]cell.Value{}
	for _, value := range values {
		parsed[value] = cell.Parse(value)
	}
	slices.SortFunc(values, func(a, b string) int {
		first, second := parsed[a], parsed[b]
		return cmp.Or(cmp.Compare(first.Kind, second.Kind), cmp.Compare(first.Number, second.Number), cmp.Compare(a, b))
	})
	return values
}
