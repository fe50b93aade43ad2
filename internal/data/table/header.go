package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const maxHeaderRows = 4

// takeHeader removes the header, and any row of units, from the rows read ahead and returns the names.
func (r *Reader) takeHeader(shape shape, above []Record) []string {
	header := r.headerRows(shape, above)
	names := joinNames(header)
	r.top = header[0].Line
	if len(header) > 1 {
		r.note("took the names of the columns from lines %d to %d", r.top, header[len(header)-1].Line)
	}
	if len(r.ahead) > 0 && shape.isUnits(r.ahead[0]) {
		r.note("skipped line %d, which holds units or a rule", r.ahead[0].Line)
		r.joined.units, r.ahead = r.ahead[0].Fields, r.ahead[1:]
	} else if len(r.ahead) > 0 && len(header) > 1 && r.sheet != nil && r.ahead[0].Line == header[len(header)-1].Line+2 {
		r.top = r.ahead[0].Line // pandas leaves a row for the name of the index
	}
	width := extent(Record{Fields: names})
	for _, row := range r.ahead {
		width = max(width, min(extent(row), len(names)))
	}
	return names[:width]
}

// headerRows takes the first row read ahead, and those next to it that fill its gaps or tell its repeated names apart.
func (r *Reader) headerRows(shape shape, above []Record) []Record {
	r.header = [][]string{r.ahead[0].Fields}
	header := []Record{uncommented(r.ahead[0], shape.width)}
	r.ahead = r.ahead[1:]
	for len(r.ahead) > 0 && len(header) < maxHeaderRows && shape.continues(header, r.ahead[0], r.sheet != nil) {
		header, r.header, r.ahead = append(header, r.ahead[0]), append(r.header, r.ahead[0].Fields), r.ahead[1:]
	}
	for _, row := range slices.Backward(above) {
		if len(header) == maxHeaderRows || !namesGroups(row, header) {
			break
		}
		header, r.header = slices.Insert(header, 0, row), append(r.header, row.Fields)
	}
	return header
}

// continues reports whether a row is one more of the header.
func (s shape) continues(header []Record, row Record, merged bool) bool {
	last := header[len(header)-1]
	if row.Line != last.Line+1 || !fits(row, len(last.Fields)) || s.isUnits(row) || !improves(header, append(slices.Clip(header), row)) {
		return false
	}
	names := joinNames(header)
	shared, renamed := false, false
	for i, name := range names {
		shared = shared || name != "" && row.Fields[i] == name
		renamed = renamed || name != "" && row.Fields[i] != ""
	}
	values, words := s.tally(row)
	switch {
	case merged && shared: // a name merged over both rows
		return true
	case len(header) > 1 && !renamed: // pandas puts the name of the index on a row of its own
		return values == 0
	}
	return values == 0 && words > 0
}

// namesGroups reports whether a row above the header is part of it, and not a title.
func namesGroups(row Record, header []Record) bool {
	if row.Line+1 != header[0].Line || len(row.Fields) != len(header[0].Fields) || isComment(row) || extent(row) < 2 {
		return false
	}
	// "Exported,2024-01-31," is no name for an index, but years may well name groups.
	if names := joinNames(header); !slices.Contains(names[1:], "") && distinct(Record{Fields: names[1:]}) == len(names)-1 &&
		slices.ContainsFunc(row.Fields, func(field string) bool { return field != "" && kindOf(field) != cell.Text }) {
		return false
	}
	return improves(header, slices.Concat([]Record{row}, header))
}

func improves(header, taller []Record) bool {
	return distinct(Record{Fields: joinNames(taller)}) > distinct(Record{Fields: joinNames(header)})
}

// joinNames gives each column its lowest name, and puts those of its groups before a name that is not unique.
func joinNames(header []Record) []string {
	names := make([]string, len(header[0].Fields))
	for _, row := range slices.Backward(header) {
		uses := map[string]int{}
		for _, name := range names {
			uses[name]++
		}
		group := ""
		for i, name := range names {
			own := ""
			if i < len(row.Fields) {
				own = row.Fields[i]
			}
			group = cmp.Or(own, group) // a group's name stands over its first column only
			switch {
			case name == "":
				names[i] = own
			case uses[name] > 1 && group != "" && group != name:
				names[i] = group + " " + name
			}
		}
	}
	return names
}

func isComment(row Record) bool {
	return row.Fields[0] == "#" || strings.HasPrefix(row.Fields[0], "# ")
}

// uncommented removes the "# " that NumPy writes before a header.
func uncommented(row Record, width int) Record {
	switch {
	case row.Fields[0] == "#" && len(row.Fields) == width+1:
		row.Fields = row.Fields[1:]
	case row.Fields[0] != "#" && isComment(row) && !strings.HasPrefix(row.Fields[0], "# of "):
		row.Fields = append([]string{row.Fields[0][2:]}, row.Fields[1:]...)
	}
	return row
}

// rowNamesHeader finds a header that is one name short because each row starts with its own name, as R's write.table
// has it. It returns -1 if there is none. quoted says that lines start with a quote.
func (s shape) rowNamesHeader(rows []Record, separator string, quoted bool) int {
	at := slices.IndexFunc(rows, func(row Record) bool {
		return extent(row) == s.width-1 && len(row.Fields) == s.width-1 && !isComment(row)
	})
	if at < 0 || at >= maxTitleRows || at == len(rows)-1 || s.firstData(rows[:at]) < at || !quoted && !looksLikeNames(rows[at]) {
		return -1
	}
	data := rows[at+1:]
	if _, words := s.tally(data[0]); words > 0 || data[0].Line != rows[at].Line+1 ||
		!slices.ContainsFunc(data, func(row Record) bool { return extent(row) == s.width }) {
		return -1
	}
	seen, counts := map[string]bool{}, len(data) >= 5
	for i, row := range data {
		name := row.Fields[0]
		if !fits(row, s.width) || name == "" || seen[name] || kindOf(name) == cell.Number && !isWhole(name) {
			return -1
		}
		seen[name], counts = true, counts && name == strconv.Itoa(i+1)
	}
	if !counts && (!quoted || s.width == 2) && s.maySplitAValue(data, separator) {
		return -1
	}
	return at
}

// maySplitAValue reports whether the field too many could come from a separator inside a value: 1,5 or Port east.
func (s shape) maySplitAValue(rows []Record, separator string) bool {
	if separator != "," && separator != " " {
		return false
	}
	for i := 1; i < s.width; i++ {
		isDecimal := separator == "," && !slices.ContainsFunc(rows, func(row Record) bool {
			return !isWhole(strings.TrimPrefix(row.Fields[i-1], "-")) || !isWhole(row.Fields[i])
		})
		if isDecimal || !s.valued[i-1] && !s.valued[i] {
			return true
		}
	}
	return false
}

func isWhole(field string) bool { return field != "" && strings.Trim(field, "0123456789") == "" }
