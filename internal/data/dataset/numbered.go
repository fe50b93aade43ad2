package dataset

import (
	"regexp"
	"slices"
)

// unitName is that of a column whose numbers name things.
var unitName = regexp.MustCompile(`(?i)^(subject|patient|person|participant|customer|user|site|centre|center|clinic|hospital|school|class|` +
	`store|shop|branch|dept|department|firm|company|plant|machine|unit|device|sensor|station|meter|item|product|sku|state|county|region|district|` +
	`cluster|group|batch|plot|farm|series|nr)[ _.]?(id|no|nr|nbr|num|number|code)?$`)

// withNumbersAsLabels lets groups and series that are numbered be found as others are. It relabels the columns whose names suggest that,
// and the function that it returns gives their numbers back to those that got no role.
func (f *Frame) withNumbersAsLabels(rows []int32) (restore func()) {
	originals := map[int]*store{}
	for _, at := range f.open(kindNumber) {
		s := f.data.columns[at]
		if !unitName.MatchString(s.name) && !idName.MatchString(s.name) {
			continue
		}
		if values := distinctValues(s, rows, len(rows)); !allWhole(values) || 3*len(values) > 2*len(rows) {
			continue
		}
		labelled := *s
		labelled.values = chunked[float64]{}
		for i := range s.values.len {
			labelled.values.push(*s.values.at(i))
		}
		labelled.relabel()
		labelled.asLabels, labelled.unlimited, labelled.mayDrop = true, true, false
		originals[at], f.data.columns[at] = s, &labelled
	}
	return func() {
		for at, s := range originals {
			if at != f.roles.group && !slices.Contains(f.roles.series, at) {
				f.data.columns[at] = s
			}
		}
	}
}
