package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

type cells = [][]any

// sheetOf writes rows from A1, in which a text that starts with = is a formula with no saved result.
func sheetOf(t testing.TB, rows cells, merges ...string) *excelize.File {
	book := excelize.NewFile()
	for i, row := range rows {
		for j, value := range row {
			if text, ok := value.(string); ok && strings.HasPrefix(text, "=") {
				must(t, book.SetCellFormula("Sheet1", cellName(i+1, j), text[1:]))
			} else if value != nil {
				must(t, book.SetCellValue("Sheet1", cellName(i+1, j), value))
			}
		}
	}
	for _, merged := range merges {
		from, to, _ := strings.Cut(merged, ":")
		must(t, book.MergeCell("Sheet1", from, to))
	}
	return book
}

func saved(t testing.TB, book *excelize.File) string {
	data, err := book.WriteToBuffer()
	must(t, err)
	return data.String()
}

// withPart changes one file inside a sound archive.
func withPart(t testing.TB, data, path string, change func(string) string) string {
	original, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	must(t, err)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range original.File {
		if file.Name != path {
			must(t, archive.Copy(file))
			continue
		}
		part, err := file.Open()
		must(t, err)
		text, err := io.ReadAll(part)
		must(t, err)
		w, err := archive.Create(path)
		must(t, err)
		_, err = io.WriteString(w, change(string(text)))
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

const firstSheet = "xl/worksheets/sheet1.xml"

func withRows(t testing.TB, data, rows string) string {
	return withPart(t, data, firstSheet, func(string) string { return "<worksheet><sheetData>" + rows + "</sheetData></worksheet>" })
}

func TestMergedCells(t *testing.T) {
	for _, c := range []struct {
		rows         cells
		merges, want string
	}{
		{cells{{"site", "y"}, {"hill", 1}, {nil, 2}, {"port", 3}, {nil, 4}, {nil, 5}}, "A2:A3 A4:A5",
			"site|y / hill|1 / hill|2 / port|3 / port|4 / |5"},
		{cells{{"x", "z", "y"}, {7, nil, 1}, {nil, nil, 2}, {3, 4, 5}}, "A2:B3", "x|z|y / 7|7|1 / 7|7|2 / 3|4|5"},
		{cells{{"x", "y", nil, "z"}, {1, 2, nil, 3}, {4, 5, nil, 6}}, "B1:C1 B2:C2 B3:C3", "x|y|c3|z / 1|2||3 / 4|5||6"},
		{cells{{"site", "y"}, {"hill", 1}, {}, {"port", 2}, {}}, "A2:A3 B2:B3 A4:A5 B4:B5", "site|y / hill|1 / port|2"},
		{cells{{"site", "y"}, {"a", 1}, {"North"}, {"b", 2}, {"c", 3}}, "A3:B3", "site|y / a|1 / North| / b|2 / c|3"},
		{cells{{"Survey"}, {"site", "Size", nil, "y"}, {nil, "w", "h"}, {"a", 1, 2, 3}, {"b", 4, 5, 6}}, "A1:D1 A2:A3 B2:C2 D2:D3",
			"site|w|h|y / a|1|2|3 / b|4|5|6"},
		{cells{{"Old", nil, "New", nil, "y"}, {"w", "h", "w", "h"}, {1, 2, 3, 4, 5}, {6, 7, 8, 9, 0}}, "A1:B1 C1:D1 E1:E2",
			"Old w|Old h|New w|New h|y / 1|2|3|4|5 / 6|7|8|9|0"},
		{cells{{"y", "Place"}, {nil, "town", "land"}, {"p", "q", "r"}, {"s", "t", "u"}}, "A1:A2 B1:C1", "y|town|land / p|q|r / s|t|u"},
	} {
		data := saved(t, sheetOf(t, c.rows, strings.Fields(c.merges)...))
		wantPicture(t, data, c.want)
		if _, warnings := remarks(t, data, Options{}); warnings != "" {
			t.Errorf("%s: %s", c.merges, warnings)
		}
	}
}

// The list of merged cells is longer than the buffer in which it is searched, and the rows go past those read ahead.
func TestManyMergedCells(t *testing.T) {
	const pairs = 4000
	var rows, merges strings.Builder
	for i := range pairs {
		fmt.Fprintf(&rows, `<row><c><v>%d</v></c><c><v>1</v></c></row><row><c/><c><v>2</v></c></row>`, i)
		fmt.Fprintf(&merges, `<x:mergeCell ref="A%d:A%d"/>`, 2*i+1, 2*i+2)
	}
	data := withPart(t, saved(t, sheetOf(t, nil)), firstSheet, func(string) string {
		return "<worksheet><sheetData>" + rows.String() + "</sheetData><x:mergeCells>" + merges.String() + "</x:mergeCells></worksheet>"
	})
	_, records, err := readAll(strings.NewReader(data), Options{})
	if err != nil || len(records) != 2*pairs {
		t.Fatalf("%d rows, %v", len(records), err)
	}
	for i, record := range records {
		if record.Fields[0] != fmt.Sprint(i/2) {
			t.Fatalf("row %d: %v", i, record)
		}
	}
}

func TestTotalsOfASheet(t *testing.T) {
	book := sheetOf(t, cells{{"site", "y"}, {"a", 1}, {"b", 2}, {"Ergebnis", 3}})
	must(t, book.AddTable("Sheet1", &excelize.Table{Range: "A1:B4"}))
	plain := saved(t, book)
	wantPicture(t, plain, "site|y / a|1 / b|2 / Ergebnis|3")
	for _, data := range []string{
		withPart(t, plain, "xl/tables/table1.xml", strings.NewReplacer("<table ", `<table totalsRowCount="1" `).Replace),
		saved(t, sheetOf(t, cells{{"site", "y"}, {"a", 1}, {"b", 2}, {nil, "=AVERAGE(B2:B3)"}})),
		saved(t, sheetOf(t, cells{{"site", "y"}, {"a", 1}, {"b", 2}, {"All", "=SUBTOTAL(9,$B$2:$B$3)"}})),
	} {
		wantPicture(t, data, "site|y / a|1 / b|2")
		if notes, warnings := remarks(t, data, Options{}); !strings.Contains(notes, "totals on line 4") || warnings != "" {
			t.Errorf("notes %q, warnings %q", notes, warnings)
		}
	}
}

func TestFormulas(t *testing.T) {
	book := sheetOf(t, cells{{"x", "y"}, {1, "=A2*2"}, {2, "=A3*2"}})
	unsaved := saved(t, book)
	refused(t, strings.NewReader(unsaved), Options{}, "line 2: cell B2 holds a formula with no saved result")
	r, err := NewReader("t", strings.NewReader(unsaved), Options{})
	must(t, err)
	r.Need(func(column int) bool { return column == 0 })
	if record, err := r.Next(); err != nil || record.Fields[1] != "" {
		t.Errorf("in a column that is not needed: %v, %v", record, err)
	}

	const first = `<row><c><v>1</v></c><c><f>A1-1</f><v>0</v></c></row>`
	wantPicture(t, withRows(t, unsaved, first+`<row><c><v>2</v></c><c t="str"><f>""</f><v></v></c></row>`), "c1|c2 / 1|0 / 2|")
	refused(t, strings.NewReader(withRows(t, unsaved, first+`<row><c><v>2</v></c><c><f>A2</f><v/></c></row>`)), Options{}, "cell B2")

	must(t, book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
	refused(t, strings.NewReader(withRows(t, saved(t, book), first)), Options{}, "cell B1 holds a formula with no saved result")
	wantPicture(t, withRows(t, saved(t, book), first+`<row><c><v>2</v></c><c><f>SUM(A1:A2)</f><v>3</v></c></row>`), "c1|c2 / 1|0 / 2|3")
}

func TestElapsedFormatsAreDurations(t *testing.T) {
	for _, c := range []struct {
		style   excelize.Style
		seconds float64
		want    string
	}{
		{excelize.Style{NumFmt: 46}, 2000*3600 + 3.5, "PT7200003.5S"},
		{excelize.Style{NumFmt: 45}, 3328, "PT3328S"},
		{excelize.Style{CustomNumFmt: new("[h]:mm")}, -90, "-PT90S"},
		{excelize.Style{CustomNumFmt: new("[mm]")}, 600, "PT600S"},
		{excelize.Style{CustomNumFmt: new("m:ss.00")}, 61.25, "PT61.25S"},
		{excelize.Style{CustomNumFmt: new("[$-409]h:mm:ss AM/PM")}, 3723, "01:02:03"},
	} {
		book := sheetOf(t, cells{{"lap", "y"}, {c.seconds / 86400, 1}})
		id, err := book.NewStyle(&c.style)
		must(t, err, book.SetCellStyle("Sheet1", "A2", "A2", id))
		wantPicture(t, saved(t, book), "lap|y / "+c.want+"|1")
	}
}

func TestTextOfASheet(t *testing.T) {
	rows := `<row><c t="inlineStr"><is><r><rPr><b/></rPr><t>a &amp;</t></r><r><t xml:space="preserve"> b_x0021_</t></r>` +
		`<rPh><t>guide</t></rPh></is></c><c><v>1</v></c><c t="e"><v>#N/A</v></c></row>`
	wantPicture(t, withRows(t, saved(t, sheetOf(t, nil)), rows), "c1|c2|c3 / a & b!|1|#N/A")
}

func TestEmptyRowOfASheetIsNamed(t *testing.T) {
	data := saved(t, sheetOf(t, cells{{"Title"}, {}, {"x", "y"}, {1, 2}, {}, {"", " "}, {3, 4}, {""}}))
	if _, warnings := remarks(t, data, Options{}); !strings.Contains(warnings, "2 empty rows (line 5, line 6)") {
		t.Errorf("warnings: %q", warnings)
	}
}

func TestSwollenWorkbooksMeetALimitEarly(t *testing.T) {
	const size = 12 << 20
	sound, repeat := saved(t, sheetOf(t, cells{{"x", "y"}, {1, 2}})), func(text string) string { return strings.Repeat(text, size/len(text)) }
	const shared, inRow = "xl/sharedStrings.xml", "<worksheet><sheetData><row>"
	for _, c := range []struct{ part, text, want string }{
		{firstSheet, repeat("<a>"), "64 tags inside one another"},
		{"xl/styles.xml", repeat("<a>"), "64 tags inside one another"},
		{firstSheet, inRow + "<c><v>" + repeat("1"), "2 MiB of XML for one cell"},
		{shared, "<sst><si><t>" + repeat("a"), "2 MiB of XML for one cell"},
		{shared, "<sst><si>" + repeat("<t>"+strings.Repeat("a", 1000)+"</t>"), "8 MiB of XML for one row or shared text"},
		{"xl/workbook.xml", "<workbook>" + repeat("<a/>"), "500000 tags that hold no value"},
		{firstSheet, `<worksheet><sheetData><row r="2000000"/>`, "1048576 rows"},
	} {
		data := withPart(t, sound, c.part, func(string) string { return c.text })
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		refused(t, strings.NewReader(data), Options{}, "over the limit of "+c.want)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 100<<20 {
			t.Errorf("%s: allocated %d bytes", c.want, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestValuesDoNotCountAsEmptyTags(t *testing.T) {
	const rows = freeEmptyTags / 16
	data := withRows(t, saved(t, sheetOf(t, nil)), strings.Repeat("<row>"+strings.Repeat("<c><v>1</v></c>", 10)+"</row>", rows))
	if _, records, err := readAll(strings.NewReader(data), Options{}); err != nil || len(records) != rows {
		t.Errorf("%d rows, %v", len(records), err)
	}
}

// FuzzSheet changes one part inside a sound archive, since a checksum would stop any change to the archive itself.
func FuzzSheet(f *testing.F) {
	book := sheetOf(f, cells{{"site", "Size"}, {nil, "w", "h"}, {"a", 1, true}, {nil, 2}, {}, {nil, "=SUM(B3:B4)"}}, "A1:A2", "B1:C1", "A3:A4", "B4:C4")
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("[h]:mm")})
	must(f, err, book.SetCellStyle("Sheet1", "B3", "B4", style), book.AddTable("Sheet1", &excelize.Table{Range: "B2:C6"}))
	data := saved(f, book)
	paths := []string{firstSheet, "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/tables/table1.xml"}
	for i, path := range paths {
		withPart(f, data, path, func(text string) string {
			f.Add(text, uint8(i))
			return text
		})
	}
	f.Fuzz(func(t *testing.T, text string, part uint8) {
		checkAnyInput(t, []byte(withPart(t, data, paths[int(part)%len(paths)], func(string) string { return text })), Options{})
	})
}
