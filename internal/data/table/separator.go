package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// guessSeparator picks the separator that gives rows of one width with the most numbers and dates in them.
func guessSeparator(sample []byte, skip int) string {
	const rowsToJudge = 100
	best, bestScore, bestAgreement := noSeparator, 0.0, 0.0
	// On a tie the earlier wins: commas and spaces are the likeliest to be inside values.
	for _, separator := range []string{"\t", ";", "|", ",", " "} {
		if !bytes.Contains(sample, []byte(separator)) {
			continue
		}
		rows, err := readAhead(newScanner(bytes.NewReader(sample), separator, skip), rowsToJudge)
		score := separatorScore(rows, separator)
		if err != nil && !errors.Is(err, io.EOF) {
			// A separator that meets a fault is a last resort, but one that will report that fault.
			score /= 2
			if len(rows) == 0 && separator != " " {
				score = 0.01
			}
		}
		oftenInValues := separator == " " || separator == ","
		if score > bestScore && (!oftenInValues || agreement(rows) > bestAgreement || !insideWords(rows, best)) {
			best, bestScore, bestAgreement = separator, score, agreement(rows)
		}
	}
	if (best == "," || best == " ") && isOneColumn(sample, skip, best) {
		return noSeparator
	}
	return best
}

// insideWords reports whether most rows are left with a text that holds another separator,
// as when the only space is that between a date and its time, or the only comma a decimal one.
func insideWords(rows []Record, other string) bool {
	count := 0
	for _, row := range rows {
		if slices.ContainsFunc(row.Fields, func(field string) bool { return strings.Contains(field, other) && kindOf(field) == cell.Text }) {
			count++
		}
	}
	return 2*count > len(rows)
}

// agreement is the share of rows that have the usual width. A header that may lack a name for row names counts half.
func agreement(rows []Record) float64 {
	width, agree := usualWidth(rows), 0.0
	for i, row := range rows {
		if fits(row, width) {
			agree++
		} else if i == 0 && width > 2 && len(row.Fields) == width-1 {
			agree += 0.5
		}
	}
	return agree / float64(max(len(rows), 1))
}

func separatorScore(rows []Record, separator string) float64 {
	width := usualWidth(rows)
	if width < 2 {
		return 0
	}
	var values, filled float64
	for _, row := range rows {
		if !fits(row, width) {
			continue
		}
		for _, field := range row.Fields {
			if kind := kindOf(field); kind != cell.Missing {
				filled++
				if kind != cell.Text {
					values++
				}
			}
		}
	}
	agreement := agreement(rows)
	if separator != " " {
		return agreement + values/max(filled, 1)/2
	}
	// Prose has spaces too, so they need more to speak for them.
	if agreement <= 0.5 || values == 0 && agreement < 1 {
		return 0
	}
	return 0.9*agreement + values/max(filled, 1)/2
}

// usualWidth is the commonest number of fields; of equals, the greatest.
func usualWidth(rows []Record) int {
	counts, best := map[int]int{}, 0
	for _, row := range rows {
		width := len(row.Fields)
		counts[width]++
		if counts[width] > counts[best] || counts[width] == counts[best] && width > best {
			best = width
		}
	}
	return best
}

// isOneColumn knows a name above values that hold the separator themselves, such as 1,5 or 31 Jan 2024.
func isOneColumn(sample []byte, skip int, separator string) bool {
	lines, err := readAhead(newScanner(bytes.NewReader(sample), noSeparator, skip), sampleRows)
	if len(lines) < 2 || err != nil && !errors.Is(err, io.EOF) {
		return false
	}
	// If the name holds the separator too, only dates are evidence enough.
	splitName := strings.Contains(lines[0].Fields[0], separator)
	// A comma in a name, or after a whole date, parts two columns, though 2025-04-03 20:00:00,20 is a time too.
	before, _, _ := strings.Cut(lines[0].Fields[0], separator)
	if splitName && separator == "," && (kindOf(lines[0].Fields[0]) != cell.Date || kindOf(before) == cell.Date) {
		return false
	}
	for _, line := range lines[1:] {
		if kind := kindOf(line.Fields[0]); kind == cell.Text || splitName && kind != cell.Date {
			return false
		}
	}
	return true
}

// kindOf is a field's kind, with placeholders such as "-" counted as missing.
func kindOf(field string) cell.Kind {
	value := cell.Parse(field)
	if value.Kind == cell.Text && cell.IsPlaceholder(value.Text) {
		return cell.Missing
	}
	return value.Kind
}
