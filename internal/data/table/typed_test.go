package table

import (
	"archive/zip"
	"bytes"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// workbook has an empty first sheet, and then a table under a title, with formats that hide digits.
func workbook(t testing.TB, from1904 bool) []byte {
	book := excelize.NewFile()
	must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	for _, name := range []string{"Data", "More"} {
		_, err := book.NewSheet(name)
		must(t, err)
	}
	when := time.Date(2024, 2, 1, 13, 45, 10, 0, time.UTC)
	must(t, book.SetCellValue("Data", "A1", "Survey"),
		book.SetSheetRow("Data", "A3", &[]any{"x", "when", "at", "ok", "site"}),
		book.SetSheetRow("Data", "A4", &[]any{nil, when, 0.75, true, "007"}),
		book.SetCellDefault("Data", "A4", "0.12345678901234566"),
		book.SetSheetRow("Data", "A6", &[]any{1234.5, when.AddDate(0, 0, 1).Truncate(24 * time.Hour), nil, false}),
		book.SetSheetRow("More", "A1", &[]any{1, 2}))
	for column, style := range map[string]*excelize.Style{
		"A": {CustomNumFmt: new(`[Red]#,##0.0 "days"`)}, "B": {CustomNumFmt: new("dd/mm/yy")}, "C": {NumFmt: 20},
	} {
		id, err := book.NewStyle(style)
		must(t, err, book.SetCellStyle("Data", column+"4", column+"6", id))
	}
	data, err := book.WriteToBuffer()
	must(t, err)
	return data.Bytes()
}

type parquetRow struct {
	X     float64   `parquet:"x"`
	Small float32   `parquet:"small"`
	Tags  []string  `parquet:"tags,list"`
	Big   uint64    `parquet:"big"`
	Price int64     `parquet:"price,decimal(2:10)"`
	Day   int32     `parquet:"day,date"`
	When  time.Time `parquet:"when,timestamp(microsecond)"`
	OK    bool      `parquet:"ok"`
	Site  *string   `parquet:"site,optional,dict,snappy"`
}

func parquetFile(t testing.TB) []byte {
	var out bytes.Buffer
	when := time.Date(1969, 12, 31, 23, 59, 59, 500e6, time.UTC)
	must(t, parquet.Write(&out, []parquetRow{
		{0.12345678901234566, 0.1, []string{"a", "b"}, 1 << 63, -1205, 19754, when, true, new("hill")},
		{1e-30, 3, nil, 0, 5, 0, when.Add(time.Hour), false, nil},
	}, parquet.MaxRowsPerRowGroup(1)))
	return out.Bytes()
}

func TestTypedFormatsLoseNothing(t *testing.T) {
	const sheetPicture = "x|when|at|ok|site / 0.12345678901234566|2024-02-01 13:45:10|18:00:00|true|007 / 1234.5|2024-02-02||false|"
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"xlsx":      {workbook(t, false), sheetPicture},
		"xlsx 1904": {workbook(t, true), sheetPicture},
		"parquet": {parquetFile(t), "x|small|big|price|day|when|ok|site / " +
			"0.12345678901234566|0.1|9223372036854775808|-12.05|2024-02-01|1969-12-31 23:59:59.5Z|true|hill / " +
			"1e-30|3|0|0.05|1970-01-01|1970-01-01 00:59:59.5Z|false|"},
	} {
		for _, input := range []io.Reader{bytes.NewReader(c.data), bytes.NewBuffer(c.data), strings.NewReader(gzipped(string(c.data)))} {
			if got := picture(input, Options{}); got != c.want {
				t.Errorf("%s from %T:\n got %s\nwant %s", name, input, got, c.want)
			}
		}
		refused(t, bytes.NewReader(c.data[:len(c.data)/2]), Options{}, "damaged or cut short")
	}
}

func TestChoosingASheet(t *testing.T) {
	data := workbook(t, false)
	r, records, err := readAll(bytes.NewReader(data), Options{})
	must(t, err)
	if notes := strings.Join(r.Notes(), "\n"); records[1].Line != 6 || !strings.Contains(notes, `sheet "Data", one of 3`) {
		t.Errorf("line %d, notes %s", records[1].Line, notes)
	}
	for _, sheet := range []string{"more", "3"} {
		if got := picture(bytes.NewReader(data), Options{Sheet: sheet}); got != "c1|c2 / 1|2" {
			t.Errorf("sheet %s: %s", sheet, got)
		}
	}
	refused(t, bytes.NewReader(data), Options{Sheet: "Less"}, `one of ["Sheet1" "Data" "More"]`)
}

func TestArchivesAreJudgedBeforeUnpacking(t *testing.T) {
	for want, header := range map[string]zip.FileHeader{
		"not an xlsx workbook":      {Name: "data.csv"},
		"over the limit of 1 GiB":   {Name: "xl/workbook.xml", UncompressedSize64: 1 << 40},
		"unpacks to over 250 times": {Name: "xl/workbook.xml", UncompressedSize64: 100 << 20},
	} {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		_, err := archive.CreateRaw(&header)
		must(t, err, archive.Close())
		refused(t, &out, Options{}, want)
	}
}

func TestHugeParquetPageIsRefused(t *testing.T) {
	// A page header in Thrift's compact form: a data page of 1 GiB, packed into no bytes.
	header := []byte("\x15\x00\x15\x80\x80\x80\x80\x08\x15\x00\x00")
	err := checkChunk(io.NewSectionReader(bytes.NewReader(header), 0, int64(len(header))))
	if err == nil || !strings.Contains(err.Error(), "over the limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}

// Lengths inside a damaged file must not decide how much is allocated.
func TestParquetWithAnyByteDamaged(t *testing.T) {
	data := parquetFile(t)
	for at := range data {
		damaged := slices.Clone(data)
		copy(damaged[at:], "\xff\xff\xff\x7f"[at%2*3:])
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		checkAnyInput(t, damaged, Options{Format: "parquet"})
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > maxPageBytes {
			t.Fatalf("damage at byte %d led to %d bytes being allocated", at, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func FuzzParquet(f *testing.F) {
	f.Add(parquetFile(f))
	f.Add(timesFile(f))
	f.Fuzz(func(t *testing.T, data []byte) { checkAnyInput(t, data, Options{Format: "parquet"}) })
}
