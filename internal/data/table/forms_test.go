package table

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

// remarks returns the notes and warnings of a whole read.
func remarks(t *testing.T, data string, options Options) (notes, warnings string) {
	t.Helper()
	r, _, err := readAll(strings.NewReader(data), options)
	must(t, err)
	return strings.Join(r.Notes(), "\n"), strings.Join(r.Warnings(), "\n")
}

func wantPicture(t *testing.T, data, want string) {
	t.Helper()
	if got := picture(strings.NewReader(data), Options{}); got != want {
		t.Errorf("%.80q:\n got %s\nwant %s", data, got, want)
	}
}

var headerForms = map[string]string{
	"site,Size,,y\n,w,h,\na,1,2,3\nb,4,5,6\n":                        "site|w|h|y / a|1|2|3 / b|4|5|6",
	"Before,,After,,y\nlow,high,low,high,\n1,2,3,4,5\n6,7,8,9,0\n":   "Before low|Before high|After low|After high|y / 1|2|3|4|5 / 6|7|8|9|0",
	"2023,,2024,\nq1,q2,q1,q2\n1,2,3,4\n5,6,7,8\n1,2,3,4\n":          "2023 q1|2023 q2|2024 q1|2024 q2 / 1|2|3|4 / 5|6|7|8 / 1|2|3|4",
	",a,a,b\n,lo,hi,lo\nsite,,,\np,1,2,3\nq,4,5,6\nr,7,8,9\n":        "site|a lo|hi|b lo / p|1|2|3 / q|4|5|6 / r|7|8|9",
	"site,Size,\n,w,h\na,1,2\nsite,Size,\n,w,h\nb,4,5\nc,6,7\nd,8,9": "site|w|h / a|1|2 / b|4|5 / c|6|7 / d|8|9",
	"Survey,,\n,x,y\n0,1,2\n1,3,4\n":                                 "c1|x|y / 0|1|2 / 1|3|4",
	"Exported,2024-01-31,,\n,x,z,y\n0,1,2,3\n1,3,4,5\n":              "c1|x|z|y / 0|1|2|3 / 1|3|4|5",
	",x,y\na,NA,NA\nb,1,2\nc,3,4\n":                                  "c1|x|y / a|NA|NA / b|1|2 / c|3|4",
}

func TestHeadersOfSeveralRows(t *testing.T) {
	for text, want := range headerForms {
		wantPicture(t, text, want)
	}
}

func TestRowNamesOfR(t *testing.T) {
	for _, separator := range []string{",", " ", "\t", ";"} {
		for _, quote := range []string{`"`, ""} {
			text, want := "'x'_'z'_'y'\n", "x|z|y"
			for i := 1; i <= 6; i++ {
				text += fmt.Sprintf("'%d'_%d_%d_%d.5\n", i, i%2, i%3, i)
				want += fmt.Sprintf(" / %d|%d|%d.5", i%2, i%3, i)
			}
			text = strings.NewReplacer("_", separator, "'", quote).Replace(text)
			wantPicture(t, text, want)
			if notes, _ := remarks(t, text, Options{}); !strings.Contains(notes, "row names") {
				t.Errorf("notes: %s", notes)
			}
		}
	}
	wantPicture(t, "\"x\" \"z\"\n\"1\" 4.5 6\n", "x|z / 4.5|6")
	wantPicture(t, "\"x\"\n\"1\" 4.5\n\"2\" 6\n", "x / 4.5 / 6")
	// A field too many that may have another cause stays an error.
	for _, text := range []string{
		"name,x\na,1,5\nb,2,5\n", "name,x\nSmith,J,1.5\nJones,K,2.5\n", "x;z\n1.5;2;3\n2.5;3;4\n", "x;z\n1;2;3\n1;3;4\n",
	} {
		refused(t, strings.NewReader(text), Options{}, "line 2: the row has 3 fields")
	}
}

func TestTheSpaceInATimestampSeparatesNothing(t *testing.T) {
	for _, header := range []string{"when,y", "start time,y", "", "when,ok", "a,b,c,d,e,when"} {
		row := map[string]string{"when,ok": "%s,yes", "a,b,c,d,e,when": "p,q,r,s,t,%s"}[header]
		if row == "" {
			row = "%s,20"
		}
		text, want := header+"\n", header
		if header == "" {
			want = "c1,c2"
		}
		for day := 10; day < 30; day++ {
			line := fmt.Sprintf(row, fmt.Sprintf("2025-04-%d 20:00:00", day))
			text, want = text+line+"\n", want+" / "+line
		}
		wantPicture(t, text, strings.ReplaceAll(want, ",", "|"))
	}
	wantPicture(t, "day,at\n2024-01-31,10:00\n2024-02-01,11:00\n", "day|at / 2024-01-31|10:00 / 2024-02-01|11:00")
	wantPicture(t, "month,year\nJan,2024\nFeb,2024\n", "month|year / Jan|2024 / Feb|2024")
	wantPicture(t, "when\n2024-01-31 10:00:00,25\n2024-01-31 10:00:01,50\n", "when / 2024-01-31 10:00:00,25 / 2024-01-31 10:00:01,50")
}

func TestEmptyRowsAmongTheDataAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"Title\n\n\nx,y\n1,2\n\n\n":                     "",
		"Title\n\nx,y\n1,2\n,\n3,4\n":                   "passed over line 5, which is empty",
		"x,y\n\"a\n\nb\",2\n\nc,4\n,\n":                 "passed over 2 empty rows (line 5, line 7)",
		"x\n1\n\n2\n":                                   "passed over line 3,",
		"x,y\n" + strings.Repeat("1,2\n\n", 3000):       "2999 empty rows (line 3, line 5, ",
		"x,y\n" + strings.Repeat("1,2\n", 3000) + ",\n": "line 3002",
	} {
		if _, got := remarks(t, text, Options{}); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%.40q: got %q, want %q", text, got, want)
		}
	}
}

func TestEncodingIsSettledByTheFirstAccentHoweverLate(t *testing.T) {
	start := "site,y\n" + strings.Repeat("hill,1\n", sampleBytes/3)
	for name, c := range map[string]struct{ end, encoding string }{
		"utf-8":        {"café,2\nnaïve,3", "UTF-8"},
		"windows-1252": {"caf\xe9,2\nna\xefve,3", "Windows-1252"},
	} {
		r, records, err := readAll(strings.NewReader(start+c.end), Options{})
		must(t, err)
		if last := records[len(records)-2:]; last[0].Fields[0] != "café" || last[1].Fields[0] != "naïve" || r.Dialect().Encoding != c.encoding {
			t.Errorf("%s: %v as %s", name, last, r.Dialect())
		}
		if noted := strings.Contains(strings.Join(r.Notes(), ""), "--encoding"); noted != (name != "utf-8") {
			t.Errorf("%s: notes %q", name, r.Notes())
		}
	}
	wantPicture(t, "y,site\n1,é", "y|site / 1|é")
	refused(t, strings.NewReader("site,y\ncafé,1\ncaf\xe9,2\n"), Options{}, "line 3: the text is not UTF-8")
}

func TestOtherEncodingsNeedTheFlag(t *testing.T) {
	shiftJIS, err := japanese.ShiftJIS.NewEncoder().String("場所,y\n東京,1\n")
	must(t, err)
	r, _, err := readAll(strings.NewReader(shiftJIS), Options{})
	must(t, err)
	if !strings.Contains(strings.Join(r.Notes(), ""), "--encoding") || !r.Dialect().NotUnicode {
		t.Errorf("notes: %q", r.Notes())
	}
	bare := utf16("場所,y\n東京,1\n", unicode.LittleEndian, unicode.IgnoreBOM)
	for encoding, text := range map[string]string{"shift_jis": shiftJIS, "utf-16": bare} {
		options := Options{Encoding: encoding}
		if notes, _ := remarks(t, text, options); notes != "" || picture(strings.NewReader(text), options) != "場所|y / 東京|1" {
			t.Errorf("%s: %s, notes %q", encoding, picture(strings.NewReader(text), options), notes)
		}
	}
	refused(t, strings.NewReader(utf16(clean, unicode.LittleEndian, unicode.IgnoreBOM)), Options{}, "--encoding")
}
