package table

import (
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// joined follows the headers of files that were put end to end, as cat does.
type joined struct {
	shape  shape
	places map[string]int // of the columns, by nameKey; nil if a header can be known only as an exact repeat
	starts [256]bool      // the bytes with which a name may start
	titles [][]string     // the rows above the first header
	units  []string       // the row below it, if that was skipped

	order       []int // for each field of the current part its column, or -1; nil if they are as in the first part
	afterHeader bool
	fields      []string
	warnings    []string
}

func nameKey(name string) string { return strings.ToLower(cell.Clean(name)) }

// expectParts prepares for later headers, once the first is known. sample is the rows below it.
func (r *Reader) expectParts(shape shape, names []string, above, sample []Record) {
	j := &r.joined
	j.shape = shape
	for _, row := range above {
		j.titles = append(j.titles, row.Fields)
	}
	places := map[string]int{}
	for i, name := range names {
		key := nameKey(name)
		if _, repeated := places[key]; repeated || len(r.header) > 1 {
			return
		}
		if places[key] = i; key != "" && kindOf(key) == cell.Text {
			j.starts[key[0]], j.starts[strings.ToUpper(key)[0]], j.starts[name[0]] = true, true, true
		}
	}
	j.places = places
	// In a table of rankings, the names of the columns may well be its labels too.
	headers := 0
	for _, row := range sample {
		if j.isHeader(row) {
			headers++
		}
	}
	if !slices.Contains(shape.valued, true) && headers > 1 && 4*headers > len(sample) {
		j.places = nil
	}
}

// isHeader knows a row of the columns' names in any order, of which some may be absent or new.
func (j *joined) isHeader(row Record) bool {
	fields := row.Fields[:extent(row)]
	mayBeName := func(field string) bool { return field != "" && j.starts[field[0]] }
	if j.places == nil || !slices.ContainsFunc(fields[:min(len(fields), 3)], mayBeName) || slices.ContainsFunc(fields, isValue) {
		return false
	}
	var known []int
	others := 0
	for _, field := range fields {
		at, ok := j.places[nameKey(field)]
		switch {
		case !ok:
			others++
		case slices.Contains(known, at):
			return false
		case field != "":
			known = append(known, at)
		}
	}
	if len(known) < 2 || len(known) <= others {
		return false
	}
	_, words := j.shape.tally(row)
	return words > 0 || others == 0 && len(fields) == len(j.places) || len(row.Fields) != j.width(len(j.places))
}

func isValue(field string) bool {
	kind := kindOf(field)
	return kind != cell.Text && kind != cell.Missing
}

// width counts the fields in a row of the current part.
func (j *joined) width(columns int) int {
	if j.order != nil {
		return len(j.order)
	}
	return columns
}

// passOver reports whether a row belongs to the head of a later part, and takes that part's order from it.
func (r *Reader) passOver(row Record) (bool, error) {
	j := &r.joined
	same := func(fields []string) bool { return slices.Equal(row.Fields, fields) }
	afterHeader := j.afterHeader
	j.afterHeader = true
	switch {
	case len(row.Fields) > 1 && slices.ContainsFunc(r.header, same):
		j.order = nil
		r.note("skipped repeats of the header")
	case j.isHeader(row):
		return true, r.follow(row)
	case afterHeader && (same(j.units) || j.shape.isUnits(j.arranged(row, len(r.columns)))):
		if j.units != nil && !slices.EqualFunc(j.arranged(row, len(r.columns)).Fields, j.units, sameUnit) {
			return true, fault.Input("%s, line %d: the units are not those below the first header: convert the parts to the same units", r.name, row.Line)
		}
		r.note("skipped the units below a later header")
	case !fits(row, j.width(len(r.columns))) && slices.ContainsFunc(j.titles, same),
		extent(row) == 1 && len(r.columns) > 1 && slices.ContainsFunc(j.titles, same):
		r.note("skipped repeats of what stands above the header")
	default:
		j.afterHeader = false
	}
	return j.afterHeader, nil
}

// startsTitle reports whether a row that is too short for the table has a header below it, as the first part's title had.
// Looking ahead overwrites a borrowed row, so this returns one to use in its place.
func (r *Reader) startsTitle(row Record) (Record, bool) {
	j := &r.joined
	if len(j.titles) == 0 || len(row.Fields) >= j.width(len(r.columns)) || r.sheet != nil || extent(row) == 0 || isValue(row.Fields[0]) {
		return row, false
	}
	row = row.clone()
	var below []Record
	defer func() { r.ahead = append(below, r.ahead...) }()
	for range j.titles {
		next, err := r.pull()
		if err != nil { // which the next pull gives again
			break
		}
		if below = append(below, next.clone()); j.isHeader(next) {
			below = below[len(below)-1:]
			r.note("skipped what stands above a later header")
			return row, true
		}
		if fits(next, j.width(len(r.columns))) {
			break
		}
	}
	return row, false
}

// endsInHeader knows the row that cat makes of a file with no line break at its end, and the next file's header.
func (j *joined) endsInHeader(row Record, width int) bool {
	return len(row.Fields) > width && !slices.ContainsFunc(row.Fields[width:], func(field string) bool {
		_, named := j.places[nameKey(field)]
		return !named
	})
}

func sameUnit(a, b string) bool { return a == b || a == "" || b == "" }

// follow matches a later header to the columns.
func (r *Reader) follow(header Record) error {
	j := &r.joined
	j.order = nil
	var added, lacking []string
	for _, name := range header.Fields[:extent(header)] {
		at, ok := j.places[nameKey(name)]
		if !ok {
			at, added = -1, append(added, cell.Quote(name))
		}
		j.order = append(j.order, at)
	}
	for at, name := range r.columns {
		if !slices.Contains(j.order, at) {
			lacking = append(lacking, cell.Quote(name))
		}
	}
	warn := func(problem string) {
		if warning := r.name + ": " + problem; !slices.Contains(j.warnings, warning) {
			j.warnings = append(j.warnings, warning)
		}
	}
	switch added, lacking := strings.Join(added, ", "), strings.Join(lacking, ", "); {
	case added != "" && lacking != "":
		return fault.Input("%s, line %d: this header has %s, where the first has %s: name the columns alike in all the parts", r.name, header.Line, added, lacking)
	case added != "":
		warn("left out " + added + ", which only a later header has")
	case lacking != "":
		warn("a later header lacks " + lacking + ", so the rows below it have gaps there")
	}
	r.note("matched the columns below each later header by their names")
	return nil
}

// arranged puts a row of the current part in the order of the first.
func (j *joined) arranged(row Record, columns int) Record {
	if j.order == nil {
		return row
	}
	j.fields = append(j.fields[:0], make([]string, columns)...)
	for i, at := range j.order[:min(len(j.order), len(row.Fields))] {
		if at >= 0 {
			j.fields[at] = row.Fields[i]
		}
	}
	return Record{Line: row.Line, Fields: j.fields}
}

// firstPart cuts a sample short at a second header, since the rows below it may have another shape.
func firstPart(rows []Record) []Record {
	var header []string
	names, values := map[string]bool{}, false
	for i, row := range rows {
		if slices.ContainsFunc(row.Fields, isValue) {
			values = values || header != nil && fits(row, len(header))
			continue
		}
		shared := map[string]bool{}
		for _, field := range row.Fields {
			if key := nameKey(field); key != "" && names[key] {
				shared[key] = true
			}
		}
		switch {
		case values && len(shared) >= 2 && 2*len(shared) > extent(row):
			return rows[:i]
		case !values && distinct(row) > len(names):
			header, names = row.Fields, map[string]bool{}
			for _, field := range header {
				names[nameKey(field)] = true
			}
		}
	}
	return rows
}
