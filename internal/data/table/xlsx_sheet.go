package table

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// These stand for a formula's result until its column is known, with a character that XML cannot hold.
const (
	unsavedResult = "\x00"
	doubtfulZero  = "\x000" // XlsxWriter saves 0 for every formula, and asks Excel to recalculate
)

// sheet streams the rows of a worksheet.
type sheet struct {
	*book
	part                 *xmlPart
	reader               *Reader // for notes
	down, across, totals sweep
	line, skip           int

	fields         []string
	size           int
	value, formula []byte
	row            rowFormulas
	hasResults     bool // some formula has a saved result other than 0
}

// rowFormulas is the evidence that a row holds totals.
type rowFormulas struct{ sumsColumn, hasTypedNumber bool }

func (b *book) openSheet(name string, reader *Reader, skip int) (*sheet, error) {
	file := b.parts[name]
	if file == nil {
		return nil, damaged(formatXLSX, "a sheet is missing")
	}
	totals, err := b.readTotals(name)
	if err != nil {
		return nil, err
	}
	merges, err := readMerges(file)
	if err != nil {
		return nil, workbookError(err)
	}
	part, err := openPart(file)
	if err != nil {
		return nil, workbookError(err)
	}
	return &sheet{book: b, part: part, reader: reader, skip: skip,
		down: sweep{below: merges}, across: sweep{below: merges}, totals: sweep{below: totals}}, nil
}

func (s *sheet) next() (Record, error) {
	for {
		above := s.line
		if err := s.readRow(); errors.Is(err, io.EOF) || errors.As(err, new(lineError)) {
			return Record{}, err
		} else if err != nil {
			return Record{}, workbookError(err)
		}
		s.passOver(above+1, s.line-1)
		isTotals := s.clearTotals()
		record := Record{Line: s.line, Fields: s.fields}
		switch {
		case extent(record) > 0:
			s.fillDown()
			if record.Fields = s.fields; s.line > s.skip {
				s.reader.empty.confirm()
				return Record{Line: s.line, Fields: s.fields[:extent(record)]}, nil
			}
		case isTotals:
			s.reader.note("skipped the totals on line %d", s.line)
		default:
			s.passOver(s.line, s.line)
		}
	}
}

// passOver records empty lines, but for those that merged cells join to the row above.
func (s *sheet) passOver(first, last int) {
	for _, merged := range s.down.open {
		first = max(first, min(merged.bottom, last)+1)
	}
	if first = max(first, s.skip+1); first <= last {
		s.reader.empty.add(first, last-first+1)
	}
}

// clearTotals empties the cells that hold totals, and reports whether there were any.
func (s *sheet) clearTotals() bool {
	if s.row.sumsColumn && !s.row.hasTypedNumber {
		clear(s.fields)
		return true
	}
	totals := s.totals.at(s.line)
	for _, r := range totals {
		clear(s.fields[min(r.left, len(s.fields)):min(r.right+1, len(s.fields))])
	}
	return len(totals) > 0
}

// fillDown gives the lower rows of a merged cell its value.
func (s *sheet) fillDown() {
	merges := s.down.at(s.line)
	for i, merged := range merges {
		if merged.top == s.line && merged.left < len(s.fields) {
			merges[i].value = s.fields[merged.left]
		} else if merged.value != "" {
			s.set(merged.left, merged.value)
		}
	}
}

// fillAcross gives a merged cell's value to its other columns. It waits for the header, to tell a value of several
// columns from a heading across the table, and from one wide column, which has one name.
func (s *sheet) fillAcross(record Record, named []bool) {
	for _, merged := range s.across.at(record.Line) {
		end := min(merged.right+1, len(named))
		if merged.left >= end || !slices.Contains(named[:merged.left], true) && !slices.Contains(named[end:], true) {
			continue
		}
		for i := merged.left + 1; i < end; i++ {
			if named[i] {
				record.Fields[i] = record.Fields[merged.left]
			}
		}
	}
}

func (s *sheet) set(column int, field string) {
	s.fields = padded(Record{Fields: s.fields}, column+1).Fields
	s.fields[column] = field
}

func (s *sheet) readRow() error {
	tag, err := s.part.nextTag()
	for err == nil && (tag.Name.Local != "row" || s.part.depth != 3) {
		tag, err = s.part.nextTag()
	}
	if err != nil {
		return err
	}
	line := numberAttribute(tag, "r")
	if line == 0 {
		line = s.line + 1
	}
	if line <= s.line {
		return fmt.Errorf("row %d comes after row %d", line, s.line)
	} else if line > sheetLines {
		return limitError(fmt.Sprintf("%d rows, which is Excel's", sheetLines))
	}
	s.line, s.fields, s.size, s.row = line, s.fields[:0], 0, rowFormulas{}
	column := -1
	return s.part.children(func(tag xml.StartElement) error {
		if tag.Name.Local != "c" {
			return nil
		}
		column++
		if _, given, ok := parseCell(attribute(tag, "r")); ok {
			column = given
		}
		field, err := s.readCell(tag, column)
		if field = strings.TrimSpace(field); err != nil || field == "" {
			return err
		}
		s.size += len(field)
		if err := checkSize(s.line, column+1, len(field), s.size); err != nil {
			return err
		}
		s.set(column, field)
		return nil
	})
}

func (s *sheet) readCell(tag xml.StartElement, column int) (string, error) {
	s.value, s.formula = s.value[:0], s.formula[:0]
	var hasValue, hasFormula bool
	err := s.part.children(func(tag xml.StartElement) (err error) {
		switch tag.Name.Local {
		case "v":
			hasValue = true
			s.value, err = s.part.appendText(s.value)
		case "is":
			hasValue = true
			s.value, err = s.part.appendString(s.value)
		case "f":
			hasFormula = true
			s.formula, err = s.part.appendText(s.formula)
		}
		return err
	})
	kind, value := attribute(tag, "t"), string(s.value)
	if hasFormula {
		s.noteFormula(column, value)
	}
	switch {
	case err != nil:
		return "", err
	case hasFormula && value == "" && (!hasValue || kind != "str"): // a result of "" is saved as an empty string
		return unsavedResult, nil
	case hasFormula && value == "0" && kind != "b" && s.recalculate:
		return doubtfulZero, nil
	case value == "":
		return "", nil
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || i < 0 || i >= len(s.texts) {
			return "", fmt.Errorf("the text of cell %s is missing", cellName(s.line, column))
		}
		return s.texts[i], nil
	case kind == "b":
		return strconv.FormatBool(value == "1" || value == "true"), nil
	case kind == "" || kind == "n":
		s.row.hasTypedNumber = s.row.hasTypedNumber || !hasFormula
		return s.spellNumber(value, numberAttribute(tag, "s")), nil
	}
	return unescapeCell(value), nil
}

var aggregate = regexp.MustCompile(`^=?(?i:SUM|SUBTOTAL|AVERAGE|MEDIAN|MIN|MAX|COUNTA?|STDEV(?:\.?[SP])?)\((?:\d+, ?)?([$\w]+:[$\w]+)\)$`)

func (s *sheet) noteFormula(column int, result string) {
	s.hasResults = s.hasResults || result != "" && result != "0"
	if s.row.hasTypedNumber {
		return
	}
	if match := aggregate.FindSubmatch(s.formula); match != nil {
		over, ok := parseRange(string(match[1]))
		s.row.sumsColumn = s.row.sumsColumn || ok && over.left == column && over.right == column && over.bottom < s.line
	}
}

// checkResults refuses a formula with no saved result in a column that is needed, and makes any other a gap.
func (s *sheet) checkResults(record Record, needed func(column int) bool) error {
	for i, field := range record.Fields {
		switch {
		case field != unsavedResult && field != doubtfulZero:
		case field == doubtfulZero && s.hasResults:
			record.Fields[i] = "0"
		case needed == nil || needed(i):
			return errorAt(record.Line, "cell %s holds a formula with no saved result: "+
				"open the workbook in Excel or LibreOffice, recalculate it and save it", cellName(record.Line, i))
		default:
			record.Fields[i] = ""
		}
	}
	return nil
}
