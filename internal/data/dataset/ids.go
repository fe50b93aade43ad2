package dataset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

var (
	idName = regexp.MustCompile(`(?i:(^|[^a-z])(id|key|uid|serial)\.?$|^id[^a-z]|^(row|record|case|customer|user|patient|order)id$)|[a-z]I[dD]$`)
	// numberName may also be that of a measurement, such as a price index.
	numberName = regexp.MustCompile(`(?i)(^|[^a-z])(index|no|nr|num|number)\.?$`)
	// rowName is what pandas, R and spreadsheets call the numbers of their rows.
	rowName = regexp.MustCompile(`^(?i:unnamed: ?0(\.\d)?|index|idx|level_0|row[ _.]?(names?|num|number|no|nr|index)?|#|\.\.\.1|__index_level_0__)$`)
	// stepName is that of a count which is meant as an input.
	stepName = regexp.MustCompile(`^([tT]|[tx]\d+)$|(?i:(^|[^a-z])(time|date|year|yr|quarter|month|week|day|hour|minute|second|period|step|trend|age|cycle|epoch|dose)s?($|[^a-z]))`)
)

const whyID = "it looks like an id or a row number"

// identity judges whether a column of whole numbers only names its rows. A suspect may be a measurement too.
func (b *body) identity(s *store, rows []int32) (sure, suspect bool) {
	low, high, rises, present := math.Inf(1), math.Inf(-1), 0, 0
	last := math.Inf(-1)
	for _, row := range rows {
		value := s.at(row)
		if math.IsNaN(value) {
			continue
		}
		if !isWhole(value) {
			return false, false
		}
		low, high, present = min(low, value), max(high, value), present+1
		rises, last = rises+int(indicator(value > last)), value
	}
	named, dense := idName.MatchString(s.name), high-low < 1.1*float64(b.lines.len)
	years := low >= 1700 && high <= 2200 && !named
	ofRows := rowName.MatchString(s.name) || s.name == "c1" && !b.dialect.NoHeader && b.dialect.Separator != ""
	switch {
	case present < manyLevels, years:
		return false, false
	case ofRows && 20*rises >= 19*present: // in joined files it starts again
		return true, true
	case !named && !ofRows && !numberName.MatchString(s.name) && (!dense || high-low+1 < float64(present)):
		return false, false
	}
	different := countDifferent(s, rows)
	if named || ofRows {
		return 10*different > 9*present, 10*different > 9*present
	}
	if different < present || stepName.MatchString(s.name) {
		return false, false
	}
	counts := rises == present && dense || numberName.MatchString(s.name) && (dense || rises == present)
	return counts && s.name != "x", true // as the axis of a curve, x often counts the rows
}

func countDifferent(s *store, rows []int32) int {
	values := make([]float64, 0, len(rows))
	for _, row := range rows {
		if value := s.at(row); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return len(slices.Compact(values))
}

// dropIDs leaves out the columns of numbers that only name their rows, unless nothing else could be an input.
func (f *Frame) dropIDs(d *Dataset, rows []int32) {
	for i, column := range d.Schema.Columns {
		if column.Kind != kindNumber || i == f.roles.time {
			continue
		}
		switch sure, suspect := f.data.identity(f.data.columns[i], rows); {
		case sure && d.Schema.width() > column.width():
			d.Schema.Columns[i] = dropped(column.Name, whyID)
			d.warn("column %s looks like an id or a row number, and is left out: confirm that with --ignore, "+
				"or keep it with --time if it counts time, or with --categorical", cell.Quote(column.Name))
		case suspect:
			d.warn("column %s looks like an id or a row number, with a different whole number in every row: "+
				"unless it is a measurement, leave it out with --ignore", cell.Quote(column.Name))
		}
	}
}

// isFreeText knows many different labels of several words each.
func isFreeText(labels []string) bool {
	const leastWords = 4
	return len(labels) >= minTrainRows && 2*countFunc(labels, func(text string) bool { return strings.Count(text, " ")+1 >= leastWords }) > len(labels)
}

// tellOfTexts says what became of ids or free text, of whose different values so many are levels.
func (d *Dataset) tellOfTexts(name string, labels []string, present, levels int) {
	what := "looks like an id"
	if isFreeText(labels) {
		what = "looks like free text, whose words are not read"
	}
	done := "it is left out. Confirm that with --ignore, or keep its values as labels with --categorical"
	if levels > 0 {
		done = "it is used as a category with " + count(levels, "level") + ", each a whole text. To leave it out, give --ignore"
	}
	d.warn("column %s %s, with %d different values in %d training rows: %s", cell.Quote(name), what, len(labels), present, done)
}

// dropEndlessTexts stops reading an input whose texts nearly all differ, once it has as many as a column may keep.
func (b *body) dropEndlessTexts(i int) bool {
	s := b.columns[i]
	if !s.mayDrop || len(s.labels) < maxLabels || 10*maxLabels <= 9*s.values.len || withUnits.MatchString(s.labels[0]) {
		return false
	}
	b.warnings = append(b.warnings, fmt.Sprintf("column %s looks like an id or free text, with over %d different values: "+
		"it is left out. Confirm that with --ignore", cell.Quote(s.name), maxLabels))
	for _, text := range s.labels {
		b.textBytes -= len(text) + labelOverhead
	}
	b.columns[i] = nil
	return true
}
