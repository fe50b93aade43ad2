package refit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Growth says how an earlier network can take in new levels.
type Growth struct {
	// Room, for a network with embeddings, is how many entries it can add to one that has so many.
	// It is nil if each level has an input of its own.
	Room func(entries int) int
}

// inherit makes the schema from the earlier one. What it adds leaves each earlier feature's meaning as it was.
func (t *Table) inherit(d *dataset.Dataset, rows []int32) error {
	d.Schema = new(*t.earlier)
	d.Schema.Columns = slices.Clone(d.Schema.Columns)
	for i := range d.Schema.Columns {
		column, found := &d.Schema.Columns[i], t.frame.Novelty(t.earlier, i, rows)
		if found.Dropped {
			d.Notes = append(d.Notes, fmt.Sprintf("column %s stays dropped, as in the run of --from", cell.Quote(column.Name)))
		}
		drifts := t.earlier.Time != nil && t.earlier.Time.Column == column.Name  // its paths are laid out anew
		if !drifts && found.Far >= max(len(rows)/100, dataset.FewestLevelRows) { // the earlier scaling would squeeze them together
			d.Warnings = append(d.Warnings, fmt.Sprintf("column %s: %s far outside the range of the run of --from, whose scaling is kept: a fit without --from may do better",
				cell.Quote(found.Name), plain.Count(found.Far, "training row")))
		}
		column.Min, column.Max, column.HasGaps = found.Low, found.High, column.HasGaps || found.Gaps
		if len(found.Unseen) > 0 {
			t.addLevels(d, column, found.Unseen)
		}
	}
	return d.Schema.Validate()
}

// addLevels puts the commonest new labels after the earlier ones, as far as the network has room.
func (t *Table) addLevels(d *dataset.Dataset, column *dataset.Column, counts map[string]int) {
	labels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	grown, room := &column.Levels, dataset.MostLevels-len(column.Levels)
	switch {
	case t.growth.Room == nil:
		if rare := slices.IndexFunc(labels, func(text string) bool { return counts[text] < dataset.FewestLevelRows }); rare >= 0 {
			room = min(room, rare)
		}
	case column.Numbered:
		grown, room = &column.Rare, t.growth.Room(2+len(column.Levels)+len(column.Rare))
	case len(column.Rare) > 0:
		room = 0 // a column of ids, whose rare levels are not told apart
	}
	room = min(max(room, 0), len(labels))
	*grown = slices.Concat(*grown, labels[:room])
	if room > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("column %s: added %s: %s", cell.Quote(column.Name), plain.Count(room, "new level"), dataset.List(labels[:room], 5)))
	}
	if left := labels[room:]; len(left) > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("column %s: the model treats %s as unseen, being too rare or too many to add: %s",
			cell.Quote(column.Name), plain.Count(len(left), "new level"), dataset.List(left, 5)))
	}
}

// Places gives, for each feature of the schema that s was inherited from, its place among the features of s.
func Places(s, earlier *dataset.Schema) []int {
	var places []int
	start, had, has := 0, earlier.Widths(), s.Widths()
	for i, was := range earlier.Columns {
		added := len(s.Columns[i].Levels) - len(was.Levels)
		for feature := range had[i] {
			if feature >= len(was.Levels) {
				feature += added
			}
			places = append(places, start+feature)
		}
		start += has[i]
	}
	return places
}
