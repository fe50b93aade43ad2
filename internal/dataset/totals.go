package dataset

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/table"
)

// WithoutTotals reads a table, but for a row that starts with "Total" and is both the last and the only such row.
type WithoutTotals struct {
	Reader *table.Reader

	seen    bool
	ahead   *table.Record // the row after the first total, read to see whether there is one
	dropped []string
}

// Borrow is as in [table.Reader].
func (w *WithoutTotals) Borrow() (table.Record, error) {
	if ahead := w.ahead; ahead != nil {
		w.ahead = nil
		return *ahead, nil
	}
	record, err := w.Reader.Borrow()
	if err != nil || w.seen || !isTotal(record) {
		return record, err
	}
	w.seen = true
	total := table.Record{Line: record.Line}
	for _, field := range record.Fields {
		total.Fields = append(total.Fields, strings.Clone(field))
	}
	next, err := w.Reader.Borrow()
	if errors.Is(err, io.EOF) && !fault.IsInput(err) {
		w.dropped = []string{fmt.Sprintf("%s: dropped line %d, a row of totals", w.Reader.Name(), total.Line)}
	}
	if err != nil {
		return table.Record{}, err
	}
	w.ahead = &next
	return total, nil
}

// Notes are the reader's, and one for a dropped row.
func (w *WithoutTotals) Notes() []string { return append(w.Reader.Notes(), w.dropped...) }

var totalLabel = regexp.MustCompile(`^(?i:(grand )?totals?|sum|summe|gesamt):?$`)

func isTotal(record table.Record) bool {
	for _, field := range record.Fields {
		if field != "" && field[0] > '9' {
			return totalLabel.MatchString(field)
		}
	}
	return false
}
