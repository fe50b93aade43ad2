package report

import (
	"math"
	"strconv"
)

const worstListed = 10

func (s *subject) worst() (section, error) {
	if s.model == nil {
		return section{}, nil
	}
	rows, lines := s.worstRows(worstListed), s.problem.Rows.TestLines
	list := table{Head: []string{"Line of the file"}}
	if s.rowsKind != "test" || len(lines) != s.rows.Len() {
		list.Head, lines = []string{"Place among them"}, nil
	}
	for _, row := range rows {
		place := row + 1
		if lines != nil {
			place = int(lines[row])
		}
		list.Rows = append(list.Rows, cells(strconv.Itoa(place)))
	}
	if s.classification() {
		name := func(class int) string { return shorten(s.manifest.Schema.Classes[class], labelRunes) }
		list.Head = append(list.Head, "Observed", "Its probability", "Predicted")
		for i, row := range rows {
			a := s.answers[row]
			list.Rows[i] = append(list.Rows[i], cells(name(int(s.rows.Y[row])), percent(math.Exp(a.logDensity)), name(a.label))...)
		}
	} else {
		intervals, err := s.intervalsOf(rows)
		if err != nil {
			return section{}, err
		}
		list.Head = append(list.Head, "Observed", "Predicted", "Off by", "90% interval")
		for i, row := range rows {
			a, within := s.answers[row], number(intervals[i].low)+" to "+number(intervals[i].high)
			list.Rows[i] = append(list.Rows[i], cells(number(a.observed), number(a.predicted), number(a.predicted-a.observed), within)...)
		}
	}
	list.Reading = "Look these rows up: they may be mistakes in the table, or have something that no column records. " +
		"warmchain evaluate --worst lists more, and warmchain explain says what led to each prediction."
	return section{ID: "worst", Title: "Worst rows", Lead: "Where the model was furthest off, among " + s.describeRows(s.rows.Len()) + ".", Tables: []table{list}}, nil
}
