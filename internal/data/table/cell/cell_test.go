package cell

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
)

var numberCases = []struct {
	text        string
	form        Form
	want, other float64
}{
	{"12", Plain, 12, 12},
	{"007", Plain, 7, 7},
	{" +1e3 ", Plain, 1000, 1000},
	{"-.5", DecimalPoint, -0.5, -0.5},
	{"0.234", DecimalPoint, 0.234, 0.234},
	{"1234.567", DecimalPoint, 1234.567, 1234.567},
	{"1.234e2", DecimalPoint, 123.4, 123.4},
	{"1,234.5", DecimalPoint, 1234.5, 1234.5},
	{"1,234,567", DecimalPoint, 1234567, 1234567},
	{"12,34,567", DecimalPoint, 1234567, 1234567},
	{"1’234.5", DecimalPoint, 1234.5, 1234.5},
	{"12,5", DecimalComma, 12.5, 12.5},
	{"0,234", DecimalComma, 0.234, 0.234},
	{"1,5E-3", DecimalComma, 0.0015, 0.0015},
	{"1.234,5", DecimalComma, 1234.5, 1234.5},
	{"1.234.567", DecimalComma, 1234567, 1234567},
	{"1\u202f234,567", DecimalComma, 1234.567, 1234.567},
	{"1 234", Plain, 1234, 1234},
	{"1.001", EitherDot, 1.001, 1001},
	{"€1.234", EitherDot, 1.234, 1234},
	{"-1,234", EitherComma, -1234, -1.234},
	{"−3", Plain, -3, -3},
	{"3-", Plain, -3, -3},
	{"($3.50)", DecimalPoint, -3.5, -3.5},
	{"-3,50 €", DecimalComma, -3.5, -3.5},
	{"1.1%", DecimalPoint, 0.011, 0.011},
	{"１２．５", DecimalPoint, 12.5, 12.5},
}

func TestNumbers(t *testing.T) {
	for _, c := range numberCases {
		if v := Parse(c.text); v.Kind != Number || v.Form != c.form || v.Number != c.want || v.Other() != c.other {
			t.Errorf("Parse(%q) = %#v, other %v; want form %d, %v and %v", c.text, v, v.Other(), c.form, c.want, c.other)
		}
	}
}

var dateCases = []struct {
	text string
	form Form
	want string
}{
	{"2024-01-31", Plain, "2024-01-31"},
	{"2024/1/2", Plain, "2024-01-02"},
	{"2024-03", Plain, "2024-03-01"},
	{"1969-12-31T23:59:59.25Z", Plain, "1969-12-31 23:59:59.25"},
	{"2024-01-31T00:30:00+01:00", Plain, "2024-01-30 23:30:00"},
	{"2024-01-31 10:00:00 -0530", Plain, "2024-01-31 15:30:00"},
	{"20240131T101500", Plain, "2024-01-31 10:15:00"},
	{"31/01/2024", DayFirst, "2024-01-31"},
	{"31.01.24 08:05", DayFirst, "2024-01-31 08:05:00"},
	{"1/31/99 12:15 AM", MonthFirst, "1999-01-31 00:15:00"},
	{"01-31-2024 1:15 p.m.", MonthFirst, "2024-01-31 13:15:00"},
	{"03/03/2024", Plain, "2024-03-03"},
	{"01/02/2024 10:00", EitherOrder, "2024-02-01 10:00:00"},
	{"2 Jan 2024", Plain, "2024-01-02"},
	{"Wed, January 31st, 2024", Plain, "2024-01-31"},
	{"Wed, 31 Jan 2024 10:00:00 GMT", Plain, "2024-01-31 10:00:00"},
	{"02SEP24", Plain, "2024-09-02"},
	{"Sept 2024", Plain, "2024-09-01"},
	{"9:05", EitherScale, "09:05:00"},
	{"12:00 pm", Plain, "12:00:00"},
	{"36:10:05.5", Plain, "36:10:05.5"},
}

func TestDatesAndTimes(t *testing.T) {
	for _, c := range dateCases {
		if v := Parse(c.text); v.Kind != Date && v.Kind != Clock || v.Form != c.form || v.String() != c.want {
			t.Errorf("Parse(%q) = %s (%#v), want %s in form %d", c.text, v, v, c.want, c.form)
		}
	}
}

func TestEveryDayOfALeapYearInBothOrders(t *testing.T) {
	for day := time.Date(2024, 1, 1, 7, 30, 0, 0, time.UTC); day.Year() == 2024; day = day.AddDate(0, 0, 1) {
		want := float64(day.Unix())
		if v := Parse(day.Format("02/01/2006 15:04")); v.Number != want || v.Form == MonthFirst {
			t.Fatalf("day first, %v: %#v", day, v)
		}
		if v := Parse(day.Format("1/2/2006 15:04")); v.Other() != want || v.Form == DayFirst {
			t.Fatalf("month first, %v: %#v", day, v)
		}
	}
}

func TestWhatIsNoValue(t *testing.T) {
	for _, text := range strings.Split("1.2kg|inf|1e999|0x10|1_000|1,2,3|12,34.5|--5|5+|#DIV/0!|1.2.10|24-01-31|31/02/2024|"+
		"13/13/2024|2024-01-31 25:00|2024-01-31 10:00 CET|10:61|May|May 5|1-2|None|e5|$", "|") {
		if v := Parse(text); v.Kind != Text {
			t.Errorf("Parse(%q) = %#v, want text", text, v)
		}
	}
	for _, text := range []string{"", " \u00a0", "NA", "n/a", "NaN", "NULL", "?", "#N/A"} {
		if v := Parse(text); v.Kind != Missing {
			t.Errorf("Parse(%q) = %#v, want a gap", text, v)
		}
	}
}

func TestClean(t *testing.T) {
	if got := Clean(" Cafe\u0301\u00a0 \tnoir\x00"); got != "Café noir" {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range numberCases {
		f.Add(c.text)
	}
	for _, c := range dateCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v := Parse(text)
		if sum := v.Number - v.Other(); math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Fatalf("%#v is not finite", v)
		}
		if want, err := strconv.ParseFloat(text, 64); err == nil && v.Kind == Number && v.Number != want {
			t.Fatalf("read %v, but strconv reads %v", v.Number, want)
		}
		if again := Parse(v.String()); v.Kind == Number && (again.Kind != Number || again.Number != v.Number) {
			t.Fatalf("%#v is spelled %q, which reads as %#v", v, v, again)
		}
	})
}
