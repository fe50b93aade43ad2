package predict

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// csvFormat writes the rows of one table's predictions.
type csvFormat struct {
	layout *Layout
	kept   []int
	header []byte
}

func newCSVFormat(layout *Layout, reader *table.Reader, keep []string, hasTarget bool) (*csvFormat, error) {
	kept, keptNames, err := keptColumns(reader, keep)
	return &csvFormat{layout, kept, Header(keptNames, layout.columns(hasTarget))}, err
}

// columns names all that is written of a row's prediction.
func (l *Layout) columns(hasTarget bool) (names []string) {
	if len(l.Classes) > 0 {
		names = append(names, LabelColumn)
	}
	names = slices.Concat(names, l.Names, l.LabelNames)
	if hasTarget {
		names = append(names, LogDensityColumn)
	}
	return append(names, FlagsColumn)
}

// Header is the first line of a CSV that has some of the input's columns, and then its own.
func Header(kept, own []string) (header []byte) {
	return EndLine(AppendTexts(AppendTexts(nil, distinctFrom(kept, own)...), own...))
}

// distinctFrom renames the kept columns that a reader of the output could not tell from its own.
func distinctFrom(kept, own []string) (names []string) {
	for _, name := range kept {
		for slices.Contains(own, name) || slices.Contains(names, name) {
			name = "input_" + name
		}
		names = append(names, name)
	}
	return names
}

// AppendTexts writes each text as a field and a comma.
func AppendTexts(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = append(appendText(out, text), ',')
	}
	return out
}

// AppendNumbers writes each number as a field and a comma.
func AppendNumbers(out []byte, numbers ...float64) []byte {
	for _, number := range numbers {
		out = append(AppendNumber(out, number, ""), ',')
	}
	return out
}

// EndLine turns the last comma into the end of the line.
func EndLine(out []byte) []byte { return append(out[:len(out)-1], '\n') }

// keptColumns finds each wanted column once.
func keptColumns(reader *table.Reader, wanted []string) (places []int, names []string, err error) {
	for _, name := range wanted {
		at, err := dataset.FindColumn(reader, name, "keep")
		if err != nil {
			return nil, nil, err
		}
		if !slices.Contains(places, at) {
			places, names = append(places, at), append(names, reader.Columns()[at])
		}
	}
	return places, names, nil
}

// findName prefers exactly that name, and then ignores case and outer spaces. It gives -1 for none.
func findName(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 {
		return at
	}
	return slices.IndexFunc(names, func(other string) bool { return sameName(other, name) })
}

func listed(names []string) string {
	const shown = 20
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, cell.Quote(name))
	}
	if len(names) > shown {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

// appendRow takes the result's numbers from the caller, who can reuse their slice.
func (f *csvFormat) appendRow(out []byte, record table.Record, result *Result, numbers []float64) []byte {
	for _, at := range f.kept {
		out = append(appendText(out, record.Fields[at]), ',')
	}
	if len(f.layout.Classes) > 0 {
		out = append(appendText(out, f.layout.Classes[result.Label]), ',')
	}
	out = AppendTexts(AppendNumbers(out, numbers...), result.OutcomeLabels...)
	if result.HasTarget {
		out = AppendNumbers(out, result.LogDensity)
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
