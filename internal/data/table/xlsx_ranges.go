package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The size of a sheet in Excel.
const (
	sheetLines   = 1 << 20
	sheetColumns = 1 << 14
)

// cellRange is a rectangle of cells, edges included. Lines count from 1 and columns from 0.
type cellRange struct{ top, bottom, left, right int }

// parseCell reads a reference such as B7 or $B$7.
func parseCell(reference string) (line, column int, ok bool) {
	reference = strings.TrimPrefix(reference, "$")
	for reference != "" && reference[0]|' ' >= 'a' && reference[0]|' ' <= 'z' && column <= sheetColumns {
		column, reference = 26*column+int(reference[0]|' '-'a')+1, reference[1:]
	}
	line, err := strconv.Atoi(strings.TrimPrefix(reference, "$"))
	return line, column - 1, err == nil && line > 0 && column > 0 && column <= sheetColumns
}

func parseRange(reference string) (r cellRange, ok bool) {
	from, to, _ := strings.Cut(reference, ":")
	var fromOK, toOK bool
	r.top, r.left, fromOK = parseCell(from)
	r.bottom, r.right, toOK = parseCell(to)
	return r, fromOK && toOK && r.top <= r.bottom && r.left <= r.right
}

func cellName(line, column int) string {
	name := strconv.Itoa(line)
	for column++; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}

var mergeTag = regexp.MustCompile(`<(?:[\w.-]+:)?mergeCell\s[^<>]*?\bref\s*=\s*["']([^"'<>]*)["']`)

// readMerges finds a sheet's merged cells, which are listed after all its rows. Searching the bytes for them is far
// quicker than parsing the sheet twice.
func readMerges(sheet *zip.File) ([]cellRange, error) {
	part, err := sheet.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = part.Close() }()
	var merges []cellRange
	for input := bufio.NewReaderSize(part, 64<<10); err == nil; {
		var chunk []byte
		chunk, err = input.Peek(input.Size())
		if last := bytes.LastIndexByte(chunk, '<'); last > 0 && err == nil {
			chunk = chunk[:last] // whole tags only
		}
		if bytes.Contains(chunk, []byte("mergeCell")) {
			for _, match := range mergeTag.FindAllSubmatch(chunk, -1) {
				if merged, ok := parseRange(string(match[1])); ok {
					merges = append(merges, merged)
				}
			}
		}
		if len(merges) > maxMerges {
			return nil, limitError(fmt.Sprintf("%d merged ranges", maxMerges))
		}
		_, _ = input.Discard(len(chunk))
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.SortFunc(merges, func(a, b cellRange) int { return cmp.Compare(a.top, b.top) })
	return merges, nil
}

// readTotals finds the cells that a sheet's own tables (Insert > Table) mark as their totals.
func (b *book) readTotals(sheet string) ([]cellRange, error) {
	links, err := b.links(sheet)
	if err != nil {
		return nil, err
	}
	var totals []cellRange
	seen := map[string]bool{}
	for _, l := range links {
		if l.kind != "table" || seen[l.target] {
			continue
		}
		seen[l.target] = true
		err := eachTag(b.parts[l.target], func(p *xmlPart, tag xml.StartElement) error {
			if table, ok := parseRange(attribute(tag, "ref")); ok && p.depth == 1 && numberAttribute(tag, "totalsRowCount") > 0 {
				table.top = table.bottom
				totals = append(totals, table)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(totals, func(a, b cellRange) int { return cmp.Compare(a.top, b.top) })
	return totals, nil
}

// sweep follows ranges, sorted by their tops, down a sheet.
type sweep struct {
	below []cellRange
	open  []heldRange
}

// heldRange is a range with room for the value of its first cell.
type heldRange struct {
	cellRange
	value string
}

// at returns the ranges that cross a line. Lines must come in order.
func (s *sweep) at(line int) []heldRange {
	s.open = slices.DeleteFunc(s.open, func(r heldRange) bool { return r.bottom < line })
	for ; len(s.below) > 0 && s.below[0].top <= line; s.below = s.below[1:] {
		if s.below[0].bottom >= line && len(s.open) < sheetColumns { // only overlapping ranges could be more
			s.open = append(s.open, heldRange{cellRange: s.below[0]})
		}
	}
	return s.open
}
