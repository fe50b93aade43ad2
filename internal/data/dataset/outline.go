package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// mostListed columns each get a line of an outline.
const mostListed = 20

// Outline says how the columns were read, a line for each. Many columns are summed up by their kind,
// but for those that were read in some way that the user may not expect.
func (s *Schema) Outline() []string {
	const shown, mostApart = 4, 8
	readings := s.Describe()
	if len(readings) <= mostListed {
		return aligned(readings)
	}
	var kinds []Kind
	var apart []ColumnReading
	names, remarked := map[Kind][]string{}, 0
	for i, c := range s.Columns {
		role := c.Kind == kindTarget || c.Kind == kindGroup || quantityOf(c.Kind) != nil
		if c.Remark != "" && !role {
			remarked++
		}
		if role || c.Remark != "" && remarked <= mostApart {
			apart = append(apart, readings[i])
			continue
		}
		if names[c.Kind] == nil {
			kinds = append(kinds, c.Kind)
		}
		names[c.Kind] = append(names[c.Kind], c.Name)
	}
	slices.SortStableFunc(kinds, func(a, b Kind) int { return cmp.Compare(len(names[b]), len(names[a])) })
	var together []ColumnReading
	for _, kind := range kinds {
		together = append(together, ColumnReading{count(len(names[kind]), "column"), string(kind), list(names[kind], shown)})
	}
	return append(aligned(append(together, apart...)), "  The report says more of each column, under Set-up.")
}

func aligned(readings []ColumnReading) (lines []string) {
	width := 0
	for _, r := range readings {
		width = max(width, min(len(r.Name), 24))
	}
	for _, r := range readings {
		lines = append(lines, strings.TrimRight(fmt.Sprintf("  %-*s  %-11s %s", width, r.Name, r.Kind, r.Detail), " "))
	}
	return lines
}

// alike gathers one kind of note about columns.
type alike struct {
	columns, notes []string
	values         int
}

func (a *alike) add(column string, values int, note string) {
	if values > 0 {
		a.columns, a.notes, a.values = append(a.columns, column), append(a.notes, note), a.values+values
	}
}

// summedUp gives a few notes as they are, and for more a format's one, with the count of values and the columns.
func (a *alike) summedUp(format, noun string) []string {
	if len(a.notes) <= 4 {
		return a.notes
	}
	return []string{fmt.Sprintf(format, count(a.values, noun), count(len(a.columns), "column"), list(a.columns, 4))}
}
