package dataset

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// This file finds the structure that the options leave unsaid. It reads no outcome.

// None stands in place of a column's name, and says that there is no time, series or group.
const None = "none"

const (
	// With fewer groups or times, holding some out says little, and an ordinary column serves as well.
	fewestGroups, fewestMoments = 10, 12
	// A pattern holds if all but this share of the rows follow it, which allows for slips in typing.
	slips = 0.02
	// inspectedRows are enough to tell a trait or a series.
	inspectedRows = 200_000
)

var (
	timeName  = regexp.MustCompile(`(?i)(^|[^a-z])(year|yr|date|day|week|month|quarter|period|time|timestamp|t)([^a-z]|$)`)
	birthName = regexp.MustCompile(`(?i)birth|born|(^|[^a-z])dob([^a-z]|$)`)
)

// assume fills the roles that are open.
func (f *Frame) assume(o Options, names index) {
	r, unsaid := &f.roles, func(option string) bool { return o.Assume && option == "" }
	rows := f.data.rows
	if len(rows) > inspectedRows { // the ends, since a sample would part the rows of a group
		rows = slices.Concat(rows[:inspectedRows/2], rows[len(rows)-inspectedRows/2:])
	}
	if o.Share {
		defer f.withNumbersAsLabels(rows)()
	}
	if unsaid(o.Group) && r.time < 0 {
		f.assumeGroup(rows)
	}
	if unsaid(o.Time) {
		f.assumeTime(rows)
	}
	if r.time >= 0 && len(o.Series) == 0 && o.Share {
		if r.series = f.seriesAlong(r.time, rows); r.series != nil {
			var named []string
			for _, at := range r.series {
				named = append(named, names.names[at])
			}
			f.assumed = append(f.assumed, fmt.Sprintf("took %s to name series that drift on their own, since each has one row at a time: "+
				"name others with --series, or give --series none", list(named, mostKeyColumns)))
		}
	}
	f.shares.time = o.Share && r.time >= 0 && !r.ignored[r.time]
	f.shares.group = o.Share && r.group >= 0 && !r.ignored[r.group]
}

// open lists the columns that have no role, no gaps and one of some kinds.
func (f *Frame) open(kinds ...Kind) (columns []int) {
	for at, s := range f.data.columns {
		if s != nil && f.roles.isFeature(at) && at != f.roles.time && at != f.roles.treatment && slices.Contains(kinds, s.kind) && f.checkComplete(at, "") == nil {
			columns = append(columns, at)
		}
	}
	return columns
}

// assumeGroup takes the column with the most labels among those whose labels have traits.
func (f *Frame) assumeGroup(rows []int32) {
	var traits []string
	for _, at := range f.open(kindCategory) {
		s := f.data.columns[at]
		if f.roles.group >= 0 && len(s.labels) <= len(f.data.columns[f.roles.group].labels) || slices.Contains(f.roles.series, at) {
			continue
		}
		if found, areUnits := f.traitsOf(at, rows); areUnits {
			f.roles.group, traits = at, found
		}
	}
	if traits != nil {
		f.assumed = append(f.assumed, fmt.Sprintf("took column %s for groups, since the rows of each share their %s. Whole groups are held out, "+
			"and a new group gets wider intervals: name another column with --group, or give --group none", cell.Quote(f.data.columns[f.roles.group].name), list(traits, 3)))
	}
}

// traitsOf names the columns that are the same within each label of column at, and differ between labels.
// It also reports whether the labels look like units from a population, and not like the few kinds that there are.
func (f *Frame) traitsOf(at int, rows []int32) (traits []string, areUnits bool) {
	group := f.data.columns[at]
	first, sizes := slices.Repeat([]int32{-1}, len(group.labels)), make([]int, len(group.labels))
	var groups int
	for _, row := range rows {
		code := int(group.at(row))
		if sizes[code]++; first[code] < 0 {
			first[code], groups = row, groups+1
		}
	}
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	recoded := 0
	for i, s := range f.data.columns {
		if s == nil || i == at || !f.roles.isFeature(i) {
			continue
		}
		var within, between int
		for place, row := range rows {
			if !same(s.at(row), s.at(first[int(group.at(row))])) {
				within++
			}
			_, other := math.Modf(float64(place*place) * math.Phi) // no cycle in the table can follow it
			if !same(s.at(row), s.at(rows[int(other*float64(len(rows)))])) {
				between++
			}
		}
		// Few slips beside the differences that chance would give.
		if float64(within) < slips*float64(between)*float64(len(rows)-groups)/float64(len(rows)) && 5*between > len(rows) {
			traits = append(traits, s.name)
			if values := distinctValues(s, rows, groups); len(values) == groups && (s.kind == kindCategory || allWhole(values)) {
				recoded++
			}
		}
	}
	// A trait that only names the labels again is no sign.
	return traits, recoded < len(traits) && groups >= fewestGroups && 3*groups <= 2*len(rows) && 5*slices.Max(sizes) <= len(rows)
}

func allWhole(values map[float64]bool) bool {
	for value := range values {
		if value != math.Trunc(value) {
			return false
		}
	}
	return true
}

// assumeTime takes a column of dates: one that orders the rows, or else the first that is no date of birth.
// Numbers serve if their name speaks of time, and they order the rows or give each series one row at a time.
func (f *Frame) assumeTime(rows []int32) {
	best, bestRank := -1, [2]int{}
	for _, at := range f.open(kindDate, kindNumber) {
		s := f.data.columns[at]
		if birthName.MatchString(s.name) || s.kind == kindNumber && (f.roles.group >= 0 || !timeName.MatchString(s.name)) {
			continue
		}
		rank := [2]int{0, len(distinctValues(s, rows, len(rows)))}
		if rank[1] < fewestMoments {
			continue
		}
		ordered := slices.IsSortedFunc(rows, func(a, b int32) int { return cmp.Compare(s.at(a), s.at(b)) })
		switch {
		case s.kind == kindDate && ordered:
			rank[0] = 3
		case s.kind == kindDate:
			rank = [2]int{2, -at}
		case ordered || f.seriesAlong(at, rows) != nil:
			rank[0] = 1
		default:
			continue
		}
		if slices.Compare(rank[:], bestRank[:]) > 0 {
			best, bestRank = at, rank
		}
	}
	if f.roles.time = best; best >= 0 {
		f.assumed = append(f.assumed, fmt.Sprintf("took column %s for the time. The outcome may drift with it, and the latest rows are held out: "+
			"name another column with --time, or give --time none", cell.Quote(f.data.columns[best].name)))
	}
}

// seriesAlong finds one column of labels, or else two, that tell apart the rows of each time.
func (f *Frame) seriesAlong(time int, rows []int32) []int {
	const fewestRows, mostPaired = 4, 12 // of a series on average; and the columns that are tried in pairs
	type cellOf struct {
		codes
		time float64
	}
	times := f.data.columns[time]
	moments := len(distinctValues(times, rows, len(rows)))
	if 4*moments > 3*len(rows) {
		return nil
	}
	tellApart := func(columns ...int) bool {
		series, cells := map[codes]bool{}, map[cellOf]bool{}
		for i, row := range rows {
			c := f.data.codesAt(columns, row)
			if series[c], cells[cellOf{c, times.at(row)}] = true, true; float64(i+1-len(cells)) > slips*float64(len(rows)) {
				return false
			}
		}
		// Among very many cells, rows would fall apart by chance.
		return len(series)*fewestRows <= len(rows) && len(series)*moments <= 10*len(rows)
	}
	labelled := f.open(kindCategory)
	if f.roles.group >= 0 {
		labelled = append([]int{f.roles.group}, labelled...)
	}
	if i := slices.IndexFunc(labelled, func(at int) bool { return tellApart(at) }); i >= 0 {
		return labelled[i : i+1]
	}
	for i, a := range labelled[:min(len(labelled), mostPaired)] {
		for _, b := range labelled[:i] {
			if tellApart(b, a) {
				return []int{b, a}
			}
		}
	}
	return nil
}
