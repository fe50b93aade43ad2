package report

import (
	"path/filepath"
	"strconv"

	"github.com/warmchain/warmchain/internal/answer/predict"
)

const worstListed = 10

func (s *subject) worst() (section, error) {
	if len(s.misses) == 0 {
		return section{}, nil
	}
	built := section{ID: "worst", Title: "Worst rows", Lead: "Where the model was furthest off, among " + s.describeRows(s.rows.Len()) + "."}
	list := table{
		Head: []string{"Place among them", "Observed", "Predicted", "Off by", "90% interval"},
		Reading: "Look these rows up: they may be mistakes in the table, or have something that no column records. " +
			"warmchain evaluate --worst lists more, and warmchain explain says what led to each prediction.",
	}
	if s.classification() {
		list.Head = append(list.Head[:2], "Its probability", "Predicted")
	}
	if s.lifetimes() {
		built.Lead += " A row that was cut short counts only if it had already outlasted its prediction."
	}
	if s.lines != nil {
		list.Head[0] = "Line"
		built.Lead += " The lines are those of " + s.testFile() + "."
	}
	for _, miss := range s.misses {
		place := miss.Line + 1
		if s.lines != nil {
			place = int(s.lines[miss.Line])
		}
		list.Rows = append(list.Rows, append(cells(strconv.Itoa(place)), s.describeMiss(miss)...))
	}
	built.Tables = []table{list}
	return built, nil
}

func (s *subject) describeMiss(miss predict.Miss) []cell {
	if s.classification() {
		return cells(shorten(miss.Class, labelRunes), percent(miss.Probability), shorten(miss.Label, labelRunes))
	}
	observed, off := predict.SpellMiss(miss)
	return cells(withMinus(observed), number(miss.Predicted), off, asWritten(miss.Low)+" to "+asWritten(miss.High))
}

// testFile names the table that the test rows are from, which is the last that the run read.
func (s *subject) testFile() string {
	name := s.manifest.Source
	if tables := s.manifest.Tables; len(tables) > 0 {
		name = tables[len(tables)-1]
	}
	return shorten(filepath.Base(name), nameRunes)
}
