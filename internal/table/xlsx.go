package table

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/warmchain/warmchain/internal/table/cell"
)

// sheet reads a worksheet twice in step, since excelize streams either a cell's exact value or its
// formatted text, and only the format tells a date from a number.
type sheet struct {
	exact, shown *excelize.Rows
	from1904     bool
	line, skip   int
}

func (r *Reader) startWorkbook(file *io.SectionReader, options Options) (err error) {
	defer survive(formatXLSX, &err)
	if err := checkArchive(file); err != nil {
		return err
	}
	book, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: maxUnpacked})
	if err != nil {
		return damaged(formatXLSX, err)
	}
	r.closers = append(r.closers, book.Close)
	simplifyFormats(book)
	names, err := sheetsToTry(book, options.Sheet)
	if err != nil {
		return err
	}
	for _, name := range names {
		r.dialect.Sheet = name
		if r.source, err = r.openSheet(book, name, options.SkipLines); err != nil {
			return damaged(formatXLSX, err)
		}
		if err := r.findLayout(sampleRows, options); !errors.Is(err, io.EOF) {
			if len(names) > 1 {
				r.note("read sheet %s, one of %d (--sheet chooses another)", cell.Quote(name), len(names))
			}
			return err
		}
	}
	return io.EOF
}

// checkArchive refuses a zip file that is no workbook or would swell too far. archive/zip holds it to its stated sizes.
func checkArchive(file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return damaged(formatXLSX, err)
	}
	var size int64
	isWorkbook := false
	for _, part := range archive.File {
		size += int64(min(part.UncompressedSize64, maxUnpacked+1))
		isWorkbook = isWorkbook || strings.HasPrefix(part.Name, "xl") && strings.HasSuffix(part.Name, "workbook.xml")
	}
	switch {
	case !isWorkbook:
		return errors.New("this zip file is not an xlsx workbook: unpack it, or save the table as CSV or xlsx")
	case max(size, file.Size()) > maxUnpacked:
		return fmt.Errorf("the workbook unpacks to over the limit of %d GiB: save the table as CSV or Parquet", maxUnpacked>>30)
	}
	return checkExpansion(file.Size(), size)
}

// sheetsToTry returns the sheet asked for, or else all that are visible.
func sheetsToTry(book *excelize.File, wanted string) ([]string, error) {
	names := book.GetSheetList()
	if wanted == "" {
		return slices.DeleteFunc(names, func(name string) bool {
			visible, err := book.GetSheetVisible(name)
			return err == nil && !visible
		}), nil
	}
	for _, name := range names {
		if strings.EqualFold(cell.Clean(name), cell.Clean(wanted)) {
			return []string{name}, nil
		}
	}
	if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(names) {
		return names[n-1 : n], nil
	}
	return nil, fmt.Errorf("there is no sheet %s: give --sheet one of %q", cell.Quote(wanted), names)
}

func (r *Reader) openSheet(book *excelize.File, name string, skip int) (*sheet, error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	s := &sheet{skip: skip, from1904: properties.Date1904 != nil && *properties.Date1904}
	for _, rows := range []**excelize.Rows{&s.exact, &s.shown} {
		if *rows, err = book.Rows(name); err != nil {
			return nil, err
		}
		r.closers = append(r.closers, (*rows).Close)
	}
	return s, nil
}

// Built-in number formats (ECMA-376, 18.8.30).
const (
	generalFormat = 0
	dateFormat    = 22 // m/d/yy h:mm
	clockFormat   = 21 // h:mm:ss
)

// simplifyFormats leaves three number formats in memory, so that a cell's text shows which it has.
func simplifyFormats(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	custom := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = format.FormatCode
		}
		book.Styles.NumFmts = nil
	}
	for i, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID != nil {
			book.Styles.CellXfs.Xf[i].NumFmtID = new(simpleFormat(*style.NumFmtID, custom[*style.NumFmtID]))
		}
	}
}

var formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general`)

func simpleFormat(id int, code string) int {
	if code != "" {
		switch code = formatLiterals.ReplaceAllString(strings.ToLower(code), ""); {
		case strings.ContainsAny(code, "yd"):
			return dateFormat
		case strings.ContainsAny(code, "hs"):
			return clockFormat
		case strings.Contains(code, "m"):
			return dateFormat
		}
		return generalFormat
	}
	switch {
	case id >= 18 && id <= 21, id >= 45 && id <= 47, id == 32, id == 33:
		return clockFormat
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return dateFormat
	}
	return generalFormat
}

func (s *sheet) next() (_ Record, err error) {
	defer survive(formatXLSX, &err)
	for s.exact.Next() && s.shown.Next() {
		s.line++
		fields, exactErr := s.exact.Columns(excelize.Options{RawCellValue: true})
		shown, shownErr := s.shown.Columns()
		if err := cmp.Or(exactErr, shownErr); err != nil {
			return Record{}, damaged(formatXLSX, err)
		}
		size := 0
		for i, field := range fields {
			if i < len(shown) && shown[i] != field {
				field = s.typed(field, shown[i])
			}
			fields[i], size = strings.TrimSpace(field), size+len(field)
			if err := checkSize(s.line, i+1, len(field), size); err != nil {
				return Record{}, err
			}
		}
		record := Record{Line: s.line, Fields: fields}
		if record.Fields = fields[:extent(record)]; len(record.Fields) > 0 && s.line > s.skip {
			return record, nil
		}
	}
	if err := s.exact.Error(); err != nil {
		return Record{}, damaged(formatXLSX, err)
	}
	return Record{}, io.EOF
}

// typed spells out a cell whose format makes it a boolean, a date or a time.
func (s *sheet) typed(exact, shown string) string {
	if shown == "TRUE" || shown == "FALSE" {
		return strings.ToLower(shown)
	}
	days, err := strconv.ParseFloat(exact, 64)
	if err != nil || !strings.Contains(shown, ":") || days < 0 || days > 3e6 {
		return exact
	}
	// A serial number holds about a microsecond, so round to the millisecond that Excel itself keeps.
	milliseconds := int64(math.Round(days * 86400e3))
	if isDate := strings.Contains(shown, "/"); days < 1 && !s.from1904 || !isDate && days < 1000.0/24 {
		return cell.FormatClock(time.Duration(milliseconds) * time.Millisecond)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if s.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 {
		epoch = epoch.AddDate(0, 0, 1) // Excel counts a 29 February 1900
	}
	return cell.FormatTime(time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC())
}
