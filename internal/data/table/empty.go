package table

import (
	"fmt"
	"strings"
)

// emptyRows remembers the empty rows that a source has passed over, in flat memory.
type emptyRows struct {
	pending lineRun   // not yet known to have anything below it
	runs    []lineRun // the first few: enough to reach past any title
	count   int
}

type lineRun struct{ first, count int }

func (e *emptyRows) add(first, count int) {
	if e.pending.count == 0 {
		e.pending.first = first
	}
	e.pending.count += count
}

// confirm tells that the rows added so far are not just the blank end of the file.
func (e *emptyRows) confirm() {
	if e.pending.count > 0 && len(e.runs) < 2*maxTitleRows {
		e.runs = append(e.runs, e.pending)
	}
	e.count += e.pending.count
	e.pending.count = 0
}

// warning names the empty rows below a line, and is "" if there are none.
func (e *emptyRows) warning(below int) string {
	const mostNamed = 10
	var lines []string
	count := e.count
	for _, run := range e.runs {
		if run.first < below {
			count -= run.count
			continue
		}
		for i := 0; i < run.count && len(lines) < mostNamed; i++ {
			lines = append(lines, fmt.Sprint("line ", run.first+i))
		}
	}
	const advice = "for a row of gaps, write NA in one of its cells"
	switch {
	case count == 0:
		return ""
	case count == 1:
		return fmt.Sprintf("passed over %s, which is empty: %s", lines[0], advice)
	case count > len(lines):
		lines = append(lines, "…")
	}
	return fmt.Sprintf("passed over %d empty rows (%s): %s", count, strings.Join(lines, ", "), advice)
}
