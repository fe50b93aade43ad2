package dataset

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/data/table"
)

// trainedOn fits the columns x and y, and returns the schema as a model file gives it back.
func trainedOn(t *testing.T, separator, mark string, x ...string) *Schema {
	t.Helper()
	d := job{data: csvOf("x"+separator+"y", 30, func(i int) string {
		return cycle(x...)(i) + separator + fmt.Sprint(i) + mark + "5"
	})}.split(t, Split{})
	stored, _ := json.Marshal(d.Schema)
	var s Schema
	if err := json.Unmarshal(stored, &s); err != nil {
		t.Fatal(err)
	}
	return &s
}

func TestNewValuesAreReadAsInTraining(t *testing.T) {
	commas := func(x ...string) *Schema { return trainedOn(t, ",", ".", x...) }
	german, wide := trainedOn(t, "\t", ",", "1.200", "7.911"), trainedOn(t, "\t", ",", "2", "7.911")
	points, fractions, percents := commas("3.5", "99"), commas("0.1", "0.9"), commas("10%", "90%")
	tokyo, local := commas("1970-01-02 09:00+09:00", "1970-01-09 09:00+09:00"), commas("1970-01-02 00:00", "1970-01-09 00:00")
	races, laps := commas("55:28", "42:59", "1:00:12"), commas("40:00", "59:30")
	minutes := commas("10 min", "90 min")
	for _, c := range []struct {
		schema         *Schema
		text           string
		want           float64
		flags, refusal string
	}{
		{schema: german, text: "x\tn\n7.500\t5", want: 7500},
		{schema: german, text: "x,n\n7.500,5", want: 7500},
		{schema: german, text: "x\tn\n7.500\t5.5", want: 7.5, flags: "assumed:x;out_of_range:x"},
		{schema: wide, text: "x\tn\n7.500\t5", want: 7500, flags: "assumed:x"},
		{schema: wide, text: "x,n\n7.500,5", want: 7.5, flags: "assumed:x"},
		{schema: wide, text: "x;n\n7,500;5", want: 7.5, flags: "assumed:x"},
		{schema: german, text: "x\tn\n" + strings.Repeat("7.500\t5\n", 1500) + "7.5\t5", refusal: "has another decimal mark"},
		{schema: commas("1200", "7911"), text: "x\tn\n7.500\t5", want: 7.5, flags: "assumed:x;out_of_range:x"},
		{schema: commas("1", "7911"), text: "x,n\n7.500,5", want: 7.5},

		{schema: points, text: "x\n80%", want: 80, flags: "assumed:x"},
		{schema: points, text: "x\n800%", refusal: "could be 800 or 8"},
		{schema: fractions, text: "x\n80%", want: 0.8},
		{schema: fractions, text: "x\n0.5%", want: 0.005, flags: "assumed:x;out_of_range:x"},
		{schema: percents, text: "x\n0.8", want: 0.8},
		{schema: percents, text: "x\n80", want: 0.8, flags: "assumed:x"},
		{schema: percents, text: "x\n8000", refusal: "could be 8000% or 800000%"},
		{schema: commas("$5", "9"), text: "x\n7", want: 7},
		{schema: commas("$5", "9"), text: "x\n€7", refusal: "is in €, but the training rows were in $"},

		{schema: tokyo, text: "x\n1970-01-03T00:00Z", want: 2},
		{schema: tokyo, text: "x\n1970-01-03 09:00", want: 2, flags: "assumed:x"},
		{schema: local, text: "x\n1970-01-03 00:00+09:00", want: 2, flags: "assumed:x"},
		{schema: commas("1970-01-02 09:00+09:00", "1970-01-09 09:00-05:00"), text: "x\n1970-01-03", refusal: "training rows had several"},

		{schema: races, text: "x\n50:00", want: 3000},
		{schema: races, text: "x\n0 days 00:50:00", want: 3000},
		{schema: races, text: "x\n3000", refusal: "is not a duration"},
		{schema: commas("36:10", "40:00", "38:00:30"), text: "x\n37:00", want: 37 * 3600},
		{schema: laps, text: "x\n50:00", want: 50 * 3600},
		{schema: laps, text: "x\n1:00:00", want: 60 * 3600, flags: "assumed:x;out_of_range:x"},
		{schema: commas("0:40:00", "1:10:00"), text: "x\n54:00", want: 0.9, flags: "assumed:x"},
		{schema: commas("1h 0m", "30h 0m"), text: "x\n20:00", refusal: "could be 20h or 20min"},
		{schema: commas("08:00:00", "18:00:00"), text: "x\n13:30", want: 13.5},
		{schema: commas("08:00", "18:00"), text: "x\n13:30:00", want: 13.5},
		{schema: minutes, text: "x\n1h", want: 3600},
		{schema: minutes, text: "x\n30", want: 1800, flags: "assumed:x"},
		{schema: points, text: "x\nPT5S", refusal: "is not a number"},

		{schema: commas("-999", "1", "2", "3", "4"), text: "x\n-300", want: -300, flags: "out_of_range:x"},
		{schema: commas("0", "50000"), text: "x\n-999", want: -999, flags: "out_of_range:x"},
	} {
		rows, flags, err := encodeAll(c.schema, c.text)
		if c.refusal != "" {
			wantRefusal(t, err, `column "x"`, c.refusal)
		} else if err != nil || math.Abs(rows[0][0]-c.want) > 1e-9 || flags[0] != c.flags {
			t.Errorf("%q: got %v with %q (%v), want %v with %q", c.text, rows, flags, err, c.want, c.flags)
		}
		if example := c.schema.Columns[0].Example(); c.refusal == "" {
			if _, flags, err := encodeAll(c.schema, "x,n\n"+example+",0.5"); err != nil || flags[0] != "" {
				t.Errorf("the example %q gives %q (%v)", example, flags, err)
			}
		}
	}
}

func TestSchemasOfVersion1KeepTheirReading(t *testing.T) {
	old := func(x ...string) *Schema {
		s := trainedOn(t, "\t", ",", x...)
		s.Columns[0].Written = nil
		return s
	}
	for text, c := range map[string]struct {
		schema *Schema
		want   float64
	}{
		"x\tn\n7.500\t5":      {old("1.200", "7.911"), 7.5},
		"x\n80%":              {old("3,5", "99"), 0.8},
		"x\n1970-01-03 00:00": {old("1970-01-02 09:00+09:00", "1970-01-09 09:00+09:00"), 2},
		"x\n54:00":            {old("0:40:00", "1:10:00"), 54},
	} {
		if rows, _, err := encodeAll(c.schema, text); err != nil || rows[0][0] != c.want {
			t.Errorf("%q: got %v (%v), want %v", text, rows, err, c.want)
		}
	}
	stored := table.Dialect{Format: "parquet", Stored: []table.Stored{{Tick: time.Microsecond}}}
	e, _ := old("1", "9000000").NewEncoder("new", []string{"x"}, stored)
	features := []float64{0}
	if _, err := e.Encode(table.Record{Fields: []string{"PT3.5S"}}, features); err != nil || features[0] != 3.5e6 {
		t.Errorf("a stored duration gives %v (%v)", features, err)
	}
}

func TestANamedZoneGivesSummerTime(t *testing.T) {
	s := trainedOn(t, ",", ".", "2024-01-01 00:00+01:00", "2024-02-01 00:00+01:00")
	s.Columns[0].Written.Zone = "Europe/Berlin"
	rows, _, err := encodeAll(s, "x\n2024-07-01 02:00\n2024-07-01T00:00Z")
	if err != nil || rows[0][0] != rows[1][0] {
		t.Errorf("got %v (%v)", rows, err)
	}
}

func TestATestFileAndItsTargetAreReadAsInTraining(t *testing.T) {
	d := job{
		data: csvOf("x\ty", 30, func(i int) string { return fmt.Sprintf("%d.200\t%d,5", 1+i%8, 10+i) }),
		test: "x\ty\n7.500\t20%\n",
	}.split(t, Split{})
	if got := matrix(d.Schema, d.Test)[0]; got[0] != 7500 || got[1] != 20 {
		t.Errorf("got %v", got)
	}
	wantText(t, strings.Join(d.Warnings, "\n"), `test.csv, line 2, column "y": "20%" was read as 20`)
}

func TestWhichColumnsAreDurations(t *testing.T) {
	numbered := func(format string) func(int) string { return func(i int) string { return fmt.Sprintf(format, i+1) } }
	for _, c := range []struct {
		x             func(int) string
		kind, refusal string
		first         float64
	}{
		{x: cycle("55:28", "1:00:12"), kind: "duration", first: 3328},
		{x: cycle("5:28", "4:59.5"), kind: "duration", first: 328},
		{x: cycle("5:28", "4m 30s"), kind: "duration", first: 328},
		{x: cycle("02:00:00", "1 day", "1 day 02:00:00", "0", "-"), kind: "duration", first: 7200},
		{x: cycle("45m", "1h 5m", "2h"), kind: "duration", first: 2700},
		{x: cycle("15 min", "30 min"), kind: "duration", first: 900},
		{x: numbered("%ds"), kind: "duration", first: 1},
		{x: cycle("13:45", "03:10:05"), kind: "time", first: 13.75},
		{x: cycle("1 day", "2 days", "never"), kind: "category"},
		{x: cycle("2d", "3d"), kind: "category"},
		{x: cycle("5m", "10m"), kind: "category"},
		{x: numbered("%dm"), refusal: "remove any unit"},
		{x: cycle("15:00", "1:00:12"), refusal: `"15:00" could be hours and minutes, or minutes and seconds`},
		{x: except(7, "DNF", numbered("%d min")), refusal: `line 9, column "x": "DNF" is not a duration`},
		{x: except(7, "12", numbered("%d min")), refusal: `line 9, column "x": "12" is not a duration`},
	} {
		d, err := job{data: withColumn(c.x)}.try(Split{})
		if c.refusal != "" {
			wantRefusal(t, err, c.refusal)
		} else if err != nil {
			t.Errorf("%s, …: %v", c.x(0), err)
		} else if kind, got := d.Schema.Columns[0].Kind, matrix(d.Schema, d.Train)[0][0]; kind != Kind(c.kind) || c.first != 0 && got != c.first {
			t.Errorf("%s, …: a %s that starts with %v", c.x(0), kind, got)
		}
	}
	many := job{data: csvOf("x,y", 1500, func(i int) string { return fmt.Sprintf("%d ms,%d", i+1, i%7) })}.split(t, Split{}).Schema.Columns[0]
	if many.Min != 0.001 || many.Max != 1.5 || many.Written.Unit != "ms" {
		t.Errorf("got %+v, written as %+v", many, many.Written)
	}
}

func TestADurationAsTheTarget(t *testing.T) {
	s := job{data: withTarget(cycle("55:28", "1:00:12"))}.split(t, Split{}).Schema
	if rows, _, err := encodeAll(s, "x,y\n0,50:00\n0,1h"); s.Task != Regression || err != nil || rows[0][1] != 3000 || rows[1][1] != 3600 {
		t.Errorf("%s: got %v (%v)", s.Task, rows, err)
	}
	if s := (job{data: withTarget(cycle("1 day", "1 week", "1 month"))}).split(t, Split{}).Schema; len(s.Classes) != 3 {
		t.Errorf("classes: %q", s.Classes)
	}
	_, err := job{data: withTarget(cycle("55:28", "42:59"))}.try(Split{})
	wantRefusal(t, err, "or minutes and seconds")
}

func TestCodesForAGapAreNamed(t *testing.T) {
	every := func(step int, code string, others func(int) string) func(int) string {
		return func(i int) string { return except(i/step*step, code, others)(i) }
	}
	ages := func(i int) string { return fmt.Sprint(18 + i%60) }
	days := func(i int) string { return fmt.Sprintf("2024-01-%02d", 1+i%28) }
	for _, c := range []struct {
		x    func(int) string
		want string
	}{
		{except(50, "-999", measured), "has -999 in 1 row (the first is line 52)"},
		{every(9, "-9999.0", every(10, "9999", measured)), "has -9999 or 9999 in"},
		{cycle("1", "2", "3", "4", "5", "98", "99"), "has 98 or 99 in"},
		{every(5, "-1", ages), "has -1 in 24 rows"},
		{except(3, "9.96921e36", measured), "has 9.96921e+36"},
		{except(3, "1900-01-01", days), "has 1900-01-01"},
		{func(i int) string { return fmt.Sprint(i % 100) }, ""},
		{cycle("-1", "0", "1"), ""},
		{func(i int) string { return fmt.Sprint(i%40 - 1) }, ""},
	} {
		warnings := job{data: withColumn(c.x)}.split(t, usual).Warnings
		if len(warnings) != min(len(c.want), 1) || !strings.Contains(fmt.Sprint(warnings), c.want) {
			t.Errorf("%s, %s, …: got %q, want %q", c.x(0), c.x(1), warnings, c.want)
		}
	}
}

func TestTimesWithAndWithoutAnOffset(t *testing.T) {
	d := job{data: withColumn(cycle("2024-01-01 10:00+09:00", "2024-01-02 10:00"))}.split(t, Split{})
	wantText(t, fmt.Sprint(d.Warnings), `line 3, column "x"`, "has no offset from UTC")
}
