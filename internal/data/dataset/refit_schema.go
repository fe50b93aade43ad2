package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Growth says how an earlier network can take in new levels.
type Growth struct {
	// Room, for a network with embeddings, is how many entries it can add to one that has so many.
	// It is nil if each level has an input of its own.
	Room func(entries int) int
}

// inherit makes the schema from the earlier one. What it adds leaves each earlier feature's meaning as it was.
func (q *Refit) inherit(d *Dataset, rows []int32) error {
	d.Schema = new(*q.earlier)
	d.Schema.Columns = slices.Clone(d.Schema.Columns)
	for i, s := range q.frame.data.columns {
		column := &d.Schema.Columns[i]
		if column.Kind == kindDropped {
			d.note("column %s stays dropped, as in the run of --from", cell.Quote(column.Name))
		}
		if s == nil {
			continue
		}
		low, high, present := s.extremes(rows)
		column.HasGaps = column.HasGaps || column.width() > 0 && present < len(rows)
		if column.Kind == kindCategory {
			q.addLevels(d, column, s, rows)
		} else if s.like != nil && column.Kind != kindWeight {
			d.warnOfDrift(s, rows)
			column.Min, column.Max = min(column.Min, low), max(column.Max, high)
		}
	}
	return d.Schema.Validate()
}

// warnOfDrift tells of values that the earlier scaling would squeeze together.
func (d *Dataset) warnOfDrift(s *store, rows []int32) {
	far := countFunc(rows, func(row int32) bool { return s.like.Min < s.like.Max && s.like.farOutside(s.at(row)) })
	if far >= max(len(rows)/100, rareBelow) {
		d.warn("column %s: %s far outside the range of the run of --from, whose scaling is kept: a fit without --from may do better",
			cell.Quote(s.name), count(far, "training row"))
	}
}

// addLevels puts the commonest new labels after the earlier ones, as far as the network has room.
func (q *Refit) addLevels(d *Dataset, column *Column, s *store, rows []int32) {
	known, counts := newLevels(column.Levels, column.Rare, column.Numbered).ofLabels(s.labels), map[string]int{}
	for _, row := range rows {
		if code := s.at(row); !math.IsNaN(code) && known[int(code)] == unseenLevel {
			counts[s.labels[int(code)]]++
		}
	}
	labels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	grown, room := &column.Levels, maxLevels-len(column.Levels)
	switch {
	case q.growth.Room == nil:
		room = min(room, countFunc(labels, func(text string) bool { return counts[text] >= rareBelow }))
	case column.Numbered:
		grown, room = &column.Rare, q.growth.Room(2+len(column.Levels)+len(column.Rare))
	case len(column.Rare) > 0:
		room = 0 // a column of ids, whose rare levels are not told apart
	}
	room = min(max(room, 0), len(labels))
	*grown = slices.Concat(*grown, labels[:room])
	if room > 0 {
		d.note("column %s: added %s: %s", cell.Quote(column.Name), count(room, "new level"), list(labels[:room], 5))
	}
	if left := labels[room:]; len(left) > 0 {
		d.warn("column %s: the model treats %s as unseen, being too rare or too many to add: %s",
			cell.Quote(column.Name), count(len(left), "new level"), list(left, 5))
	}
}

// Places gives, for each feature of the schema that s was inherited from, its place among the features of s.
func (s *Schema) Places(earlier *Schema) []int {
	var places []int
	start := 0
	for i, was := range earlier.Columns {
		added := len(s.Columns[i].Levels) - len(was.Levels)
		for feature := range was.width() {
			if feature >= len(was.Levels) {
				feature += added
			}
			places = append(places, start+feature)
		}
		start += s.Columns[i].width()
	}
	return places
}
