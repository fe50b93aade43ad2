package table

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/warmchain/warmchain/internal/base/fault"
)

func readAll(input io.Reader, options Options) (*Reader, []Record, error) {
	r, err := NewReader("t", input, options)
	if err != nil {
		return nil, nil, err
	}
	records, err := readRest(r)
	return r, records, err
}

func readRest(r *Reader) (records []Record, err error) {
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return records, r.Close()
		} else if err != nil {
			_ = r.Close()
			return nil, err
		}
		records = append(records, record)
	}
}

// picture writes a table on one line: fields are parted by | and rows by /.
func picture(input io.Reader, options Options) string {
	r, records, err := readAll(input, options)
	if err != nil {
		return err.Error()
	}
	return draw(r, records)
}

func draw(r *Reader, records []Record) string {
	rows := []string{strings.Join(r.Columns(), "|")}
	for _, record := range records {
		rows = append(rows, strings.Join(record.Fields, "|"))
	}
	return strings.Join(rows, " / ")
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func utf16(text string, order unicode.Endianness, bom unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(text)
	return encoded
}

const (
	clean        = "x,site,y\n1,é,2\n3,b,4\n5,c,6\n"
	cleanPicture = "x|site|y / 1|é|2 / 3|b|4 / 5|c|6"
)

var sameAsClean = map[string]string{
	"clean":             clean,
	"semicolons":        strings.ReplaceAll(clean, ",", ";"),
	"tabs":              strings.ReplaceAll(clean, ",", "\t"),
	"pipes":             strings.ReplaceAll(clean, ",", " | "),
	"aligned":           "  x site  y\n  1 é\t2 \n  3 \"b\"   4\n  5 c     6\n",
	"comma and space":   strings.ReplaceAll(clean, ",", ", "),
	"crlf":              strings.ReplaceAll(clean, "\n", "\r\n"),
	"cr":                strings.ReplaceAll(clean, "\n", "\r"),
	"no last line end":  strings.TrimSpace(clean),
	"quotes":            `"x","site","y"` + "\n" + `"1", "é" ,"2"` + "\n3,b,4\n5,c,6\n",
	"bom":               "\ufeff" + clean,
	"utf-16le":          utf16(clean, unicode.LittleEndian, unicode.UseBOM),
	"utf-16be":          utf16(clean, unicode.BigEndian, unicode.UseBOM),
	"r, quoted":         "\"x\" \"site\" \"y\"\n\"7\" 1 \"é\" 2\n\"2\" 3 \"b\" 4\n\"9\" 5 \"c\" 6\n",
	"r, named rows":     "x\tsite\ty\nMazda RX4\t1\té\t2\nFiat 128\t3\tb\t4\nValiant\t5\tc\t6\n",
	"two rows of names": "inputs,,y\nx,site,\n1,é,2\n3,b,4\n5,c,6\n",
	"windows-1252":      strings.ReplaceAll(clean, "é", "\xe9"),
	"gzip":              gzipped(clean),
	"title":             "Survey of 2024\n\n" + clean,
	"padded title":      "Survey,,\nExported,2024-01-31,\nRows,,3\n,,\n" + clean,
	"comments":          "# a, b, c\n# " + clean,
	"numpy":             "# " + strings.ReplaceAll(clean, ",", " "),
	"group names":       "inputs,,output\n" + clean,
	"units":             strings.Replace(clean, "\n", "\nkg,,[m/s]\n", 1),
	"sep line":          "sep=:\n" + strings.ReplaceAll(clean, ",", ":"),
	"empty rows":        "\n" + strings.ReplaceAll(clean, "\n", "\n  \n,,\n"),
	"trailing commas":   strings.ReplaceAll(clean, "\n", ",\n"),
	"in rows only":      "x,site,y\n1,é,2,\n3,b,4,\n5,c,6,\n",
	"joined files":      "x,site,y\n1,é,2\n3,b,4\n\ufeffx,site,y\n5,c,6\n",
	"fenced":            "```csv\n" + clean + "```\n",
}

// trickle gives one byte at a time.
type trickle struct{ *strings.Reader }

func (t trickle) Read(p []byte) (int, error) { return t.Reader.Read(p[:min(1, len(p))]) }

func TestEveryFormOfTextReadsAlike(t *testing.T) {
	for name, text := range sameAsClean {
		for _, input := range []io.Reader{bytes.NewReader([]byte(text)), trickle{strings.NewReader(text)}} {
			if got := picture(input, Options{}); got != cleanPicture {
				t.Errorf("%s: %s", name, got)
			}
		}
	}
}

func TestSmallAndOddTables(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{text: "1,2\n3,4\n", want: "c1|c2 / 1|2 / 3|4"},
		{text: "hill,2", want: "c1|c2 / hill|2"},
		{text: "1.2kg,2\n3,4\n5,6\n", want: "c1|c2 / 1.2kg|2 / 3|4 / 5|6"},
		{text: "a,NA,NA\nb,1,2\nc,3,4\n", want: "c1|c2|c3 / a|NA|NA / b|1|2 / c|3|4"},
		{text: "a,u\nb,v\na,u2\nb,u\n", want: "c1|c2 / a|u / b|v / a|u2 / b|u"},
		{text: "A title\n1.5,2\n3,4\n", want: "c1|c2 / 1.5|2 / 3|4"},
		{text: "x,y\n", want: "x|y"},
		{text: "x,y\nNA,\n", want: "x|y / NA|"},
		{text: "x,y\nabc,def\n1,2\n3,4\n", want: "x|y / abc|def / 1|2 / 3|4"},
		{text: "400,410,y\n1,2,3\n", want: "400|410|y / 1|2|3"},
		{text: "2019 sales,2020 sales\n1,2\n", want: "2019 sales|2020 sales / 1|2"},
		{text: ",x\n0,5\n1,6\n", want: "c1|x / 0|5 / 1|6"},
		{text: "0,1,2,3\n5,6,7,8\n", want: "0|1|2|3 / 5|6|7|8"},
		{text: "x\n1,5\n2,5\n", want: "x / 1,5 / 2,5"},
		{text: "x\n1\n\"\"\n\n2\n", want: "x / 1 /  / 2"},
		{text: "sepal length\n5.1\n", want: "sepal length / 5.1"},
		{text: "site\nPort east\nPort west\n", want: "site / Port east / Port west"},
		{text: "site\n\"Port, east\"\nhill\n", want: "site / Port, east / hill"},
		{text: "start time\n2024-01-31 10:00\n2024-02-01 11:00\n", want: "start time / 2024-01-31 10:00 / 2024-02-01 11:00"},
		{text: "1,5;2,5\n3,5;4,5\n", want: "c1|c2 / 1,5|2,5 / 3,5|4,5"},
		{text: "1,5 2,5\n3,5 4,5\n", want: "c1|c2 / 1,5|2,5 / 3,5|4,5"},
		{text: "a b,c d\ne f,1\n", want: "a b|c d / e f|1"},
		{text: "a,b\n5\" nail,\"say \"\"hi\"\"\r\nthere\"\n", want: "a|b / 5\" nail|say \"hi\"\nthere"},
		{"1,2\n3,4\n", Options{Header: "yes"}, "1|2 / 3|4"},
		{"a,b\n3,4\n", Options{Header: "no"}, "c1|c2 / a|b / 3|4"},
		{"p,q\na,b\n3,4\n", Options{SkipLines: 1}, "a|b / 3|4"},
		{"a;b;c;d\n" + strings.Repeat("1,5;x;y;z\n", 20), Options{}, "a|b|c|d" + strings.Repeat(" / 1,5|x|y|z", 20)},
		{"a;b,c\n1;2,3\n", Options{Separator: "comma"}, "a;b|c / 1;2|3"},
		{"a,b\n1,2\n", Options{Format: "tsv"}, "a,b / 1,2"},
		{"a,b\n\xe0,1\n", Options{Encoding: "windows-1251"}, "a|b / а|1"},
	} {
		if got := picture(strings.NewReader(c.text), c.options); got != c.want {
			t.Errorf("%q with %+v:\n got %s\nwant %s", c.text, c.options, got, c.want)
		}
	}
}

func TestLinesNotesAndDialect(t *testing.T) {
	r, records, err := readAll(strings.NewReader(gzipped("Title\r\n\r\na;b\r\n\"p\r\nq\";1,5\r\n\r\nr;2\r\n")), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if want := []Record{{4, []string{"p\nq", "1,5"}}, {7, []string{"r", "2"}}}; !reflect.DeepEqual(records, want) {
		t.Errorf("got %v", records)
	}
	if got := r.Dialect().String(); got != "semicolon-separated, UTF-8, gzip, decimal commas" {
		t.Errorf("dialect: %s", got)
	}
	if notes := r.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "above line 3") {
		t.Errorf("notes: %q", notes)
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), max(1, len(p)/len(e)))), nil
}

func refused(t *testing.T, input io.Reader, options Options, want string) {
	t.Helper()
	if _, _, err := readAll(input, options); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an input error with %q", err, want)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	packed := gzipped(clean + strings.Repeat("1,a,2\n", 50_000))
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{text: "", want: "empty"},
		{text: " \n\n", want: "empty"},
		{text: clean + "7,d\n", want: "t, line 5: the row has 2 fields but the table has 3"},
		{text: clean + "7,d,e,8\n", want: "line 5: the row has 4 fields"},
		{text: "x,y\n1,5,2\n2,5,3\n", want: "line 2: the row has 3 fields"},
		{text: "x,y,z\n1,2\n", want: "line 2: the row has 2 fields"},
		{text: clean + "7,\"d,8\n9,e,10\n", want: "line 5: the quote that opens field 2 is never closed"},
		{text: "a,b\n\"c,1\n\"d\",2\n", want: "line 2: field 1 has text after its closing quote"},
		{text: strings.Repeat("1,", maxColumns) + "1\n", want: "limit of 10000 columns"},
		{text: packed[:len(packed)-20], want: "gzip data is damaged or cut short"},
		{text: "\x1f\x8b", want: "gzip data is damaged"},
		{text: "\xd0\xcf\x11\xe0....", want: "old or password-protected Excel"},
		{text: strings.Repeat("\x00\x02\x03\x04", 50), want: "not text"},
		{text: `[{"x": 1}]`, want: "JSON"},
		{clean, Options{Format: "parquet"}, "Parquet data is damaged"},
		{clean, Options{Format: "xlsx"}, "xlsx data is damaged"},
		{"a,b\n\xe9,1\n", Options{Encoding: "utf8"}, "line 2: the text is not UTF-8"},
		{clean, Options{Format: "dbf"}, "--format"},
		{clean, Options{Separator: "::"}, "--separator"},
		{clean, Options{Decimal: ";"}, "--decimal"},
		{clean, Options{Encoding: "morse"}, "--encoding"},
		{clean, Options{Header: "maybe"}, "--header"},
		{clean, Options{SkipLines: -1}, "--skip-lines"},
	} {
		refused(t, strings.NewReader(c.text), c.options, c.want)
	}
}

func TestEndlessInputMeetsALimit(t *testing.T) {
	refused(t, endless("a"), Options{}, "line 1: the row is over the limit of 4 MiB")
	refused(t, io.MultiReader(strings.NewReader(clean+`7,"`), endless("some words\n")), Options{}, "line 5: field 2 is over the limit of 1 MiB")
	member := gzipped(strings.Repeat(strings.Repeat(" ", 1023)+"\n", 1024))
	refused(t, strings.NewReader(gzipped(clean)+strings.Repeat(member, 200)), Options{}, "unpacks to over 250 times")
}

func TestOpen(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "named wrongly.xlsx")
	for _, bad := range []string{folder, path} {
		if _, err := Open(bad, Options{}); !fault.IsInput(err) || !strings.Contains(err.Error(), bad) {
			t.Errorf("Open(%s): %v", bad, err)
		}
	}
	if err := os.WriteFile(path, []byte(clean), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Open(path, Options{})
	if err != nil || len(r.Columns()) != 3 || r.Close() != nil {
		t.Errorf("Open: %v", err)
	}
}

// Each row is read before the next is written, so a reader that waits for more never returns.
func TestRowsArriveWhileThePipeIsOpen(t *testing.T) {
	from, to := io.Pipe()
	send := func(text string) { go func() { _, _ = io.WriteString(to, text) }() }
	send("x,y\r0,1\r")
	r, err := NewReader("pipe", from, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i := range 3 {
		if record, err := r.Next(); err != nil || record.Fields[0] != fmt.Sprint(i) || record.Line != i+2 {
			t.Fatalf("row %d: %v, %v", i, record, err)
		}
		send(fmt.Sprintf("\n%d,1\r", i+1))
	}
	_ = from.Close()
}

func TestBorrowAllocatesNothing(t *testing.T) {
	r, err := NewReader("t", strings.NewReader(clean+strings.Repeat("1.5,\"a\",2\n", 30_000)), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if n := testing.AllocsPerRun(20_000, func() { _, err = r.Borrow() }); n != 0 || err != nil {
		t.Errorf("%v allocations a row, %v", n, err)
	}
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		field := rapid.StringMatching(`[a,;"\n]([a,;"\n é]{0,5}[a,;"])?`)
		rows := rapid.SliceOfN(rapid.SliceOfN(field, 3, 3), 1, 8).Draw(t, "rows")
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune{',', ';', '\t'}).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		_ = w.WriteAll(append([][]string{{"p", "q", "r"}}, rows...))
		_, records, err := readAll(&text, Options{})
		if err != nil || !slices.EqualFunc(records, rows, func(r Record, row []string) bool { return slices.Equal(r.Fields, row) }) {
			t.Fatalf("got %v, %v", records, err)
		}
	})
}

// checkAnyInput requires rows of one width, or an error that is marked as the input's.
func checkAnyInput(t *testing.T, data []byte, options Options) {
	r, records, err := readAll(bytes.NewReader(data), options)
	if err != nil && !fault.IsInput(err) {
		t.Fatalf("not an input error: %v", err)
	}
	line := 0
	for _, record := range records {
		if len(record.Fields) != len(r.Columns()) || record.Line <= line {
			t.Fatalf("after line %d, %v under %q", line, record, r.Columns())
		}
		line = record.Line
	}
}

func FuzzText(f *testing.F) {
	for _, text := range sameAsClean {
		f.Add([]byte(text), uint8(0))
	}
	for text := range headerForms {
		f.Add([]byte(text), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, flags uint8) {
		checkAnyInput(t, data, Options{Header: []string{"", "yes", "no"}[flags%3], SkipLines: int(flags / 128)})
	})
}
