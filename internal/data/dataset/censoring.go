package dataset

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Event is the column that says which lifetimes were seen to end, or empty.
func (s *Schema) Event() string {
	if at := s.position(kindEvent); at >= 0 {
		return s.Columns[at].Name
	}
	return ""
}

// These match the words of a name.
var (
	lifetimeName = regexp.MustCompile(`time( |$)|(^| )(t|tte|os|pfs|rfs|dfs|duration|tenure|lifespan|life|follow ?up|surv\w*|spell|hours|days?|weeks?|months?|years|cycles)( |$)`)
	// The first says that rows were cut short, whatever the target's name. The last often means something else.
	censoredName = regexp.MustCompile(`(^| )(un)?cens(or|ored|oring)?( |$)`)
	eventName    = regexp.MustCompile(`(^| )(event|observed|death|died|dead|deceased|alive|churn(ed)?|fail(ed|ure)?|relapsed?|recur\w*|arrest(ed)?|attrition|exited|left|cancell?ed|ended)( |$)`)
	statusName   = regexp.MustCompile(`^(e|d|delta)$|stat(us)?$`)
	lastingName  = regexp.MustCompile(`(^| )(cens(or|ored|oring)?|alive|active|survived)( |$)`)
	wordBreak    = regexp.MustCompile(`(\p{Ll})(\p{Lu})|[^\pL]+`)
)

func wordsOf(name string) string {
	return strings.TrimSpace(strings.ToLower(wordBreak.ReplaceAllString(name, "$1 $2")))
}

// markPossibleEvent finds a column that seems to say which of the target's values were cut short, in a table that names none.
// Times alone cannot show that, unless they were all cut at one limit, so it goes by the names too.
func (f *Frame) markPossibleEvent(s *Schema, rows []int32) {
	s.PossibleEvent = ""
	if s.Task != Regression || s.Event() != "" || s.HasExposure() {
		return
	}
	least, most, _ := f.data.target.extremes(rows)
	if least < 0 {
		return
	}
	target := wordsOf(s.Target)
	isTime := lifetimeName.MatchString(target) || f.data.target.kind == kindDuration
	best := 0
	for i, c := range s.Columns {
		if c.Kind != kindIgnored && c.width() == 0 {
			continue
		}
		name, column, evidence := wordsOf(c.Name), f.data.columns[i], 0
		if column != nil && len(distinctValues(column, rows, 2)) != 2 {
			continue
		}
		switch {
		case censoredName.MatchString(name), (isTime || target == "y" || target == "target") && eventName.MatchString(name):
			evidence = 3
		case isTime && statusName.MatchString(name) && (c.Kind != kindCategory || slices.ContainsFunc(c.Levels, namesAnEvent)):
			evidence = 2
		case column != nil && f.data.marksTheLimit(column, rows, most):
			evidence = 1
		}
		if evidence > best {
			best, s.PossibleEvent = evidence, c.Name
		}
	}
}

// noteReversedEvent asks about a name that usually marks the rows that have not ended. No values could show that mistake.
func (d *Dataset) noteReversedEvent() {
	if name := d.Schema.Event(); lastingName.MatchString(wordsOf(name)) {
		d.warn("a 1 in column %s is read as a lifetime that was seen to end: if it marks those that were cut short, swap its values", cell.Quote(name))
	}
}

func namesAnEvent(label string) bool {
	return eventName.MatchString(wordsOf(label)) || censoredName.MatchString(wordsOf(label))
}

// marksTheLimit reports whether many rows share the largest target, nearly all have one of a column's two values, and the other rows vary.
func (b *body) marksTheLimit(column *store, rows []int32, limit float64) bool {
	const fewest, leastShare, exceptions = 10, 0.3, 0.02
	var all, atLimit [2]float64
	for _, row := range rows {
		side := 0
		if column.at(row) != column.at(rows[0]) {
			side = 1
		}
		if all[side]++; b.target.at(row) == limit {
			atLimit[side]++
		}
	}
	for side := range all {
		if atLimit[side] >= max(fewest, leastShare*all[side]) && all[1-side] >= 3*fewest && atLimit[1-side] <= exceptions*all[1-side] {
			return len(distinctValues(b.target, rows, 2*fewValues)) > 2*fewValues
		}
	}
	return false
}

// warnOfEventLeaks tells of columns that give away whether the event was seen, such as its date or its cause.
func (d *Dataset) warnOfEventLeaks(rows []int) {
	if d.Train.Censored == nil {
		return
	}
	for _, in := range d.Train.inputs {
		pairs := make([]pair, len(rows))
		for i, row := range rows {
			pairs[i] = pair{in.at(d.Train.rows[row]), d.Train.Censored[row]}
		}
		slices.SortFunc(pairs, byX)
		gaps := countFunc(pairs, func(p pair) bool { return math.IsNaN(p.x) })
		switch c := &d.Schema.Columns[in.position]; {
		case gapsDecide(pairs[:gaps], pairs[gaps:]):
			c.GivesAway = LeakByGaps
		case (c.Kind == kindCategory || c.Binary || c.Kind == kindBoolean) && nearlyClassifies(pairs, 2, false):
			c.GivesAway = LeakByValues
		default:
			continue
		}
		d.warn("column %s gives away whether the event was seen. Unless it is known when a lifetime starts, leave it out with --ignore", cell.Quote(in.Name))
	}
}
