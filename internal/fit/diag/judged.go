package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/plain"
)

// JudgedRows names the held-out rows of the checks, which need not be the test rows of the scores.
func (r *Report) JudgedRows() string {
	p, effective := r.Predictions, r.Calibration.Rows
	rows := cmp.Or(p.Rows, effective) // a report of version 1 has only the second
	var details []string
	switch {
	case p.Rows == 0:
	case p.TestRows == rows:
		details = []string{"from the test rows"}
	case p.TestRows == 0:
		details = []string{"from the validation rows"}
	default:
		details = []string{fmt.Sprintf("%s test and %s validation", plain.Whole(p.TestRows), plain.Whole(rows-p.TestRows))}
	}
	if effective > 0 && effective < rows {
		details = append(details, "worth "+plain.Whole(effective)+" of equal weight")
	}
	if details == nil {
		return plain.Count(rows, "held-out row")
	}
	return plain.Count(rows, "held-out row") + " (" + strings.Join(details, ", ") + ")"
}

// splitCounts says, if some outcomes have a probability, why a coverage is less than a count of the rows would give.
func (in Input) splitCounts() string {
	if slices.ContainsFunc(in.PITWidth, func(width float64) bool { return width > 0 }) {
		return " (with a value at its ends counted in part)"
	}
	return ""
}
