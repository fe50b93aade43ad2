package table

import (
	"io"
	"regexp"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	sampleRows   = 1000
	sampleFields = 200_000
	maxTitleRows = 100
)

// readAhead copies up to n rows, and fewer if they are large.
func readAhead(rows source, n int) ([]Record, error) {
	var records []Record
	for fields, size := 0, 0; len(records) < n && fields < sampleFields && size < 2*maxRowBytes; {
		record, err := rows.next()
		if err != nil {
			return records, err
		}
		records = append(records, record.clone())
		fields += len(record.Fields)
		for _, field := range record.Fields {
			size += len(field)
		}
	}
	return records, nil
}

// findLayout reads up to n rows to find the header, what stands above it, and where the data starts.
func (r *Reader) findLayout(n int, options Options) error {
	rows, err := readAhead(r.source, n)
	if len(rows) == 0 {
		return err
	}
	if err != nil {
		r.err = r.explain(err)
	}
	if r.dialect.Format == formatXLSX {
		width := len(slices.MaxFunc(rows, func(a, b Record) int { return len(a.Fields) - len(b.Fields) }).Fields)
		for i := range rows {
			rows[i] = padded(rows[i], width)
		}
	}
	all := rows
	rows = firstPart(all)
	shape := newShape(rows)
	start, named := -1, true
	if r.sheet == nil && options.Header != "no" {
		start = shape.rowNamesHeader(rows, r.dialect.Separator, r.quoted)
	}
	switch r.rowNames = start == 0 || start > 0 && options.SkipLines == 0; {
	case r.rowNames:
		r.note("left out the first field of each row, which has no name in the header and is taken for R's row names")
	case options.SkipLines == 0 || options.Header == "":
		start, named = shape.findStart(rows, options)
	default:
		start, named = 0, options.Header == "yes"
	}
	r.ahead, r.top, r.dialect.NoHeader = rows[start:], rows[start].Line, !named
	names := make([]string, shape.width)
	if named {
		names = r.takeHeader(shape, rows[:start])
	}
	if first := min(r.top, rows[start].Line); rows[0].Line < first {
		r.note("skipped what stands above line %d, where the table starts (--skip-lines sets this)", first)
	}
	if len(names) == 0 {
		return io.EOF
	}
	r.setColumns(names)
	r.dialect.Seen = shape.spellings(r.ahead)
	r.dialect.HalfConverted = r.halfConverted(r.ahead)
	if named {
		r.expectParts(shape, names, rows[:start], r.ahead)
	}
	r.ahead = slices.Concat(r.ahead, all[len(rows):])
	return nil
}

func (r *Reader) setColumns(names []string) {
	r.columns, r.named = make([]string, len(names)), make([]bool, len(names))
	for i, name := range names {
		r.columns[i] = cell.Clean(name)
		r.named[i] = r.columns[i] != "" || r.dialect.NoHeader
		if r.columns[i] == "" {
			r.columns[i] = "c" + strconv.Itoa(i+1)
		}
	}
}

// shape is what the later rows of the sample, which are surely data, look like.
type shape struct {
	width  int
	valued []bool // whether each column is mostly numbers or dates
}

func newShape(rows []Record) shape {
	s := shape{width: usualWidth(rows)}
	balance := make([]int, s.width)
	for _, row := range rows[len(rows)/2:] {
		for i, field := range row.Fields[:min(s.width, len(row.Fields))] {
			if kind := kindOf(field); kind == cell.Text && !isLimit(field) {
				balance[i]--
			} else if kind != cell.Missing {
				balance[i] += 2
			}
		}
	}
	for _, b := range balance {
		s.valued = append(s.valued, b > 0)
	}
	return s
}

// tally counts a row's values and words in the columns that should hold values.
// A text such as 1.2kg is a faulty value among values, but a name, as "2019 sales" is, where there are none.
func (s shape) tally(row Record) (values, words int) {
	doubtful := 0
	for i, field := range row.Fields[:min(s.width, len(row.Fields))] {
		if !s.valued[i] {
			continue
		}
		first, _ := utf8.DecodeRuneInString(field)
		switch kind := kindOf(field); {
		case kind == cell.Text && (unicode.IsDigit(first) || isLimit(field)):
			doubtful++
		case kind == cell.Text:
			words++
		case kind != cell.Missing:
			values++
		}
	}
	if values == 0 {
		return 0, words + doubtful
	}
	return values + doubtful, words
}

func isLimit(field string) bool {
	_, side := cell.Limit(field)
	return side != cell.Exact
}

// distinct counts the different texts in a row: a header has more than a title or a row of group names.
func distinct(row Record) int {
	fields := slices.DeleteFunc(slices.Sorted(slices.Values(row.Fields)), func(field string) bool { return field == "" })
	return len(slices.Compact(fields))
}

// findStart returns the first row of the table, and whether it names the columns.
func (s shape) findStart(rows []Record, options Options) (start int, named bool) {
	last := min(len(rows), maxTitleRows)
	if options.SkipLines > 0 {
		last = 1
	}
	data, header := s.firstData(rows[:last]), -1
	if options.Header != "no" {
		header = s.bestHeader(rows[:data])
	}
	switch {
	case header >= 0 && (options.Header == "yes" || data < last || !recurs(rows[header:])):
		return header, true
	case header >= 0:
		return header, false
	case data == last:
		data = 0
	}
	// Only rows of another width, or of words alone, can be a title: nothing else may be lost.
	for start < data && s.isTitle(rows[start]) {
		start++
	}
	if options.Header != "" {
		return start, options.Header == "yes"
	}
	if above := start - 1; above >= 0 && rows[above].Line+1 == rows[start].Line && looksLikeNames(rows[above]) {
		return above, true // a header of the wrong width, which the first row will report
	}
	return start, countsFromZero(rows[start])
}

// firstData finds the first row that is plainly data. Lines such as "Exported,2024-01-31,," are too empty to be.
func (s shape) firstData(rows []Record) int {
	sparse := len(rows)
	for i, row := range rows {
		values, words := s.tally(row)
		if !fits(row, s.width) || values == 0 || words > 0 || s.isYearsOverNames(rows[i:]) {
			continue
		}
		if extent(row) > min(2, s.width-1) {
			return i
		}
		sparse = min(sparse, i)
	}
	return sparse
}

var yearName = regexp.MustCompile(`^((19|20)\d\d)?$`)

// isYearsOverNames knows a header whose groups are years: 2023,,2024, above q1,q2,q1,q2.
func (s shape) isYearsOverNames(rows []Record) bool {
	if len(rows) < 2 || distinct(rows[0]) == s.width {
		return false
	}
	values, words := s.tally(rows[1])
	return values == 0 && words > 1 && !slices.ContainsFunc(rows[0].Fields, func(field string) bool {
		return !yearName.MatchString(field) && kindOf(field) != cell.Text
	})
}

// bestHeader picks the fullest row of names: the first of equals, unless it is a comment or stands apart.
func (s shape) bestHeader(rows []Record) int {
	best, most := -1, 0
	hasValues := slices.Contains(s.valued, true)
	for i, row := range rows {
		row = uncommented(row, s.width)
		_, words := s.tally(row)
		names := distinct(row)
		if !fits(row, s.width) || hasValues && words == 0 || names < 2 && extent(row) < s.width {
			continue
		}
		if !hasValues {
			return i
		}
		displaces := best >= 0 && names == most && (isComment(rows[best]) || rows[i-1].Line+1 < row.Line)
		if names > most || displaces && !s.isUnits(row) {
			best, most = i, names
		}
	}
	return best
}

func (s shape) isTitle(row Record) bool {
	if isComment(row) {
		return true
	}
	values, words := s.tally(row)
	if fits(row, s.width) {
		return values == 0 && words > 0 && extent(row) < s.width
	}
	return kindOf(row.Fields[0]) == cell.Text
}

func looksLikeNames(row Record) bool {
	return len(row.Fields) > 1 && extent(row) > 1 && !isComment(row) && !slices.ContainsFunc(row.Fields, func(field string) bool {
		return kindOf(field) == cell.Number
	})
}

// recurs reports whether most of the first row's texts come again in their columns, as labels do and names do not.
func recurs(rows []Record) bool {
	again := 0
	for i, field := range rows[0].Fields {
		if slices.ContainsFunc(rows[1:], func(row Record) bool {
			return i < len(row.Fields) && row.Fields[i] == field && field != "" && !slices.Equal(row.Fields, rows[0].Fields)
		}) {
			again++
		}
	}
	return 2*again > len(rows[0].Fields)
}

// countsFromZero knows the header that pandas writes for columns without names: 0,1,2,…
func countsFromZero(row Record) bool {
	names := row.Fields
	if names[0] == "" {
		names = names[1:]
	}
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return len(names) > 3
}

var unitText = regexp.MustCompile(`^(\[.*\]|\(.*\)|:?-{3,}:?|[%$€£°].?|(?i:units?|count|deg|days?|years?|min|eur|usd|gbp|ppm|rpm|bar|psi|lbs?|ft|in)|` +
	`[kMGcmµunh]?(m|g|s|h|l|L|N|J|W|Wh|V|A|K|Pa|Hz|mol|dB)[23²³]?(/\pL{1,3}[23²³]?)?)$`)

// isUnits knows a row such as "kg,m/s,[-]" below the header. Any other words there are reported as bad values.
func (s shape) isUnits(row Record) bool {
	values, _ := s.tally(row)
	units, filled := 0, 0
	for i, field := range row.Fields[:min(s.width, len(row.Fields))] {
		if s.valued[i] && field != "" && field != "-" {
			filled++
			if unitText.MatchString(field) {
				units++
			}
		}
	}
	return values == 0 && 2*units > filled
}

// halfConverted lists the columns in which a spreadsheet has surely swapped the day and month of some dates.
func (r *Reader) halfConverted(rows []Record) (columns []int) {
	if !r.dialect.Seen.Has(cell.DayFirst) && !r.dialect.Seen.Has(cell.MonthFirst) || r.rowNames {
		return nil
	}
	for i := range r.columns {
		var dates cell.Conversion
		for _, row := range rows {
			if i < len(row.Fields) {
				dates.Add(cell.Parse(row.Fields[i]))
			}
		}
		if _, sure := dates.Half(); sure {
			columns = append(columns, i)
		}
	}
	return columns
}

// spellings gathers the forms of the values in the columns that hold nothing else.
func (s shape) spellings(rows []Record) cell.FormSet {
	var all cell.FormSet
	for i := range s.width {
		var seen cell.FormSet
		for _, row := range rows {
			if i >= len(row.Fields) {
				continue
			}
			value := cell.Parse(row.Fields[i])
			if value.Kind == cell.Text && !cell.IsPlaceholder(value.Text) {
				seen = 0
				break
			}
			seen.Add(value.Form)
		}
		all |= seen
	}
	return all
}
