package predict

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/table"
	"github.com/warmchain/warmchain/internal/table/cell"
)

// csvFormat writes the rows of one table's predictions.
type csvFormat struct {
	layout *Layout
	kept   []int
	header []byte
}

func newCSVFormat(layout *Layout, reader *table.Reader, keep []string, hasTarget bool) (*csvFormat, error) {
	var names []string
	if len(layout.Classes) > 0 {
		names = append(names, LabelColumn)
	}
	names = append(names, layout.Names...)
	if hasTarget {
		names = append(names, LogDensityColumn)
	}
	names = append(names, FlagsColumn)

	f := &csvFormat{layout: layout}
	for _, wanted := range keep {
		at, err := findColumn(reader, wanted)
		if err != nil {
			return nil, err
		}
		if slices.Contains(f.kept, at) {
			continue
		}
		name := reader.Columns()[at]
		for slices.Contains(names, name) { // a reader of the output could not tell the two apart
			name = "input_" + name
		}
		names, f.kept = slices.Insert(names, len(f.kept), name), append(f.kept, at)
	}
	for _, name := range names {
		f.header = append(appendText(f.header, name), ',')
	}
	f.header[len(f.header)-1] = '\n'
	return f, nil
}

// findColumn prefers a column of exactly that name, and then ignores case and outer spaces.
func findColumn(reader *table.Reader, name string) (int, error) {
	const shown = 20
	columns := reader.Columns()
	at := slices.Index(columns, name)
	if at < 0 {
		at = slices.IndexFunc(columns, func(column string) bool { return sameName(column, name) })
	}
	if at >= 0 {
		return at, nil
	}
	var listed []string
	for _, column := range columns[:min(len(columns), shown)] {
		listed = append(listed, cell.Quote(column))
	}
	if len(columns) > shown {
		listed = append(listed, "…")
	}
	return 0, fault.Input("%s has no column %s to keep. Its columns are %s", reader.Name(), cell.Quote(name), strings.Join(listed, ", "))
}

// appendRow takes the result's numbers from the caller, who can reuse their slice.
func (f *csvFormat) appendRow(out []byte, record table.Record, result *Result, numbers []float64) []byte {
	for _, at := range f.kept {
		out = append(appendText(out, record.Fields[at]), ',')
	}
	if len(f.layout.Classes) > 0 {
		out = append(appendText(out, f.layout.Classes[result.Label]), ',')
	}
	for _, number := range numbers {
		out = append(AppendNumber(out, number, ""), ',')
	}
	if result.HasTarget {
		out = append(AppendNumber(out, result.LogDensity, ""), ',')
	}
	return append(appendText(out, strings.Join(result.Flags, ";")), '\n')
}

// appendText writes a user's text as one CSV field that a spreadsheet will not run: text that
// starts like a formula gets a leading apostrophe. Semicolons and tabs are quoted too, since
// some spreadsheets split at them.
func appendText(out []byte, text string) []byte {
	if looksLikeFormula(text) {
		text = "'" + text
	}
	if !strings.ContainsAny(text, ",;\"\t\r\n") {
		return append(out, text...)
	}
	return append(append(append(out, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func looksLikeFormula(text string) bool {
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	first, _ := utf8.DecodeRuneInString(visible)
	starts := strings.ContainsRune("=+-@＝＋－＠", first) || strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r")
	if !starts || text == "+" || text == "-" { // a lone sign is a common label, and no formula
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err != nil && cell.Parse(text).Kind != cell.Number
}
