package diag

import (
	"encoding/csv"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Leak is a column that all but gives the target away.
type Leak struct {
	Column string
	// ByGaps says that it does so by where it is missing.
	ByGaps bool
}

// checkLeaks doubts the scores of a model that may have been told the answer. No held-out row can clear it, since they all have the column.
func (r *review) checkLeaks() {
	if len(r.Setup.Leaks) == 0 {
		return
	}
	var names, quoted []string
	for _, leak := range r.Setup.Leaks {
		text := cell.Quote(leak.Column)
		if leak.ByGaps {
			text += " (by where it is missing)"
		}
		names, quoted = append(names, leak.Column), append(quoted, text)
	}
	subject := "Column " + quoted[0] + " all but gives"
	if len(quoted) > 1 {
		subject = "Columns " + strings.Join(quoted, ", ") + " all but give"
	}
	var list strings.Builder
	_ = csv.NewWriter(&list).WriteAll([][]string{names}) // as a flag takes a list; a Builder cannot fail
	remedy := Remedy{
		Advice: "Fit again with --ignore for whatever is not yet known when you predict.",
		Add:    []string{"--ignore", strings.TrimSuffix(list.String(), "\n")},
	}
	r.find(Warn, remedy, "%s the target away. If that is a leak, the scores say nothing of new rows.", subject)
}
