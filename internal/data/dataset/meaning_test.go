package dataset

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/base/random"
)

func wantSameRows(t *testing.T, got, want *Dataset) {
	t.Helper()
	if !reflect.DeepEqual(matrix(got.Schema, got.parts()...), matrix(want.Schema, want.parts()...)) {
		t.Errorf("the rows differ: %v, want %v", got.Schema.Describe(), want.Schema.Describe())
	}
}

// wantEncoded requires the features of a new file to be those of its clean twin, and returns its flags.
func wantEncoded(t *testing.T, s *Schema, text, clean string) string {
	t.Helper()
	got, flags, err := encodeAll(s, text)
	want, _, _ := encodeAll(s, clean)
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%.60q: got %.4v and %v, want %.4v", text, got, err, want)
	}
	return fmt.Sprint(flags)
}

func TestPeriodsAreTheirFirstDays(t *testing.T) {
	month := func(i int) time.Time { return time.Date(2019, time.Month(1+i%48), 1, 0, 0, 0, 0, time.UTC) }
	quarter := func(i int) time.Time { return month(3 * i) }
	week := func(i int) time.Time { return time.Date(2020, 1, 6+7*(i%60), 0, 0, 0, 0, time.UTC) }
	layout := func(layout string) func(time.Time) string {
		return func(t time.Time) string { return t.Format(layout) }
	}
	for _, c := range []struct {
		start func(int) time.Time
		spell func(time.Time) string
		// reverse says that a model of plain dates takes them too.
		reverse bool
	}{
		{month, layout("Jan-06"), true},
		{month, layout("01/2006"), true},
		{month, layout("2006M01"), true},
		{month, layout("01.2006"), false},
		{month, layout("200601"), false},
		{month, layout("2006.01"), false},
		{month, layout("01/06"), true},
		{month, layout("06-Jan"), true},
		{week, func(t time.Time) string { year, n := t.ISOWeek(); return fmt.Sprintf("%d-%02d", year, n) }, false},
		{
			func(i int) time.Time { return time.Date(1990+i%30, 1, 1, 0, 0, 0, 0, time.UTC) },
			func(t time.Time) string { return fmt.Sprintf("%d/%02d", t.Year(), (t.Year()+1)%100) }, false,
		},
		{quarter, func(t time.Time) string { return fmt.Sprintf("Q%d-%d", (t.Month()+2)/3, t.Year()%100) }, true},
		{week, func(t time.Time) string { year, n := t.ISOWeek(); return fmt.Sprintf("%dW%02d", year, n) }, true},
	} {
		text := withColumn(except(5, "", func(i int) string { return c.spell(c.start(i)) }))
		clean := withColumn(except(5, "", func(i int) string { return c.start(i).Format(time.DateOnly) }))
		got, want := job{data: text, test: text}.split(t, usual), job{data: clean, test: clean}.split(t, usual)
		wantSameRows(t, got, want)
		if flags := wantEncoded(t, got.Schema, text, clean); strings.Contains(flags, "assumed") {
			t.Errorf("%.30q: flags %s", text, flags)
		}
		if c.reverse {
			wantEncoded(t, want.Schema, text, clean)
		}
	}
	days := job{data: withColumn(func(i int) string { return fmt.Sprintf("%s-%02d", cycle("Apr", "May")(i/30), 1+i%30) })}.split(t, usual)
	if kind := days.Schema.Columns[0].Kind; kind == kindDate {
		t.Error("days of April and May were read as years")
	}
}

func TestHalfConvertedDatesAreUndone(t *testing.T) {
	day := func(i int) time.Time { return time.Date(2023, 1, 1+i*3, 0, 0, 0, 0, time.UTC) }
	clean := withColumn(func(i int) string { return day(i).Format(time.DateOnly) })
	want := job{data: clean}.split(t, usual)
	for _, layout := range []string{"02/01/2006", "1/2/06"} {
		text := withColumn(func(i int) string {
			if day(i).Day() > 12 {
				return day(i).Format(layout)
			}
			return fmt.Sprintf("%d-%02d-%02d", day(i).Year(), day(i).Day(), day(i).Month())
		})
		got := job{data: text}.split(t, usual)
		wantSameRows(t, got, want)
		wantText(t, fmt.Sprint(got.Warnings), "day and month swapped")
		wantText(t, wantEncoded(t, want.Schema, text, clean), "assumed:x")

		// Two spellings of true dates are left alone.
		mixed := withColumn(func(i int) string { return day(i).Format(cycle(layout, time.DateOnly)(i)) })
		wantSameRows(t, job{data: mixed}.split(t, usual), want)
	}
	_, err := job{data: withColumn(cycle("13/01/2023", "25/11/2023", "2023-03-04"))}.try(usual)
	wantRefusal(t, err, "line 4", "day and month swapped")
}

func TestLimitsAreReadAndMarked(t *testing.T) {
	readings := func(i int) string {
		return cycle("<0.5", `"< 0.5"`, "≤0.25", ">100", "", strconv.Itoa(i)+".5")(i)
	}
	text := withColumn(readings)
	d := job{data: text, test: text}.split(t, Split{})
	if names := featureNames(d.Schema); names != "x x:below x:above x:missing z" {
		t.Fatalf("features: %s", names)
	}
	encoded, _, err := encodeAll(d.Schema, text)
	if err != nil {
		t.Fatal(err)
	}
	for row, want := range map[int][]float64{0: {0.5, 1, 0, 0}, 1: {0.5, 1, 0, 0}, 2: {0.25, 1, 0, 0}, 3: {100, 0, 1, 0}, 5: {5.5, 0, 0, 0}} {
		for _, got := range [][]float64{matrix(d.Schema, d.Train)[row], matrix(d.Schema, d.Test)[row], encoded[row]} {
			if !slices.Equal(got[:4], want) {
				t.Errorf("row %d: got %v, want %v", row, got, want)
			}
		}
	}
	wantEncoded(t, d.Schema, "x;z\n< 0,5;1\n", "x,z\n<0.5,1\n")
	plain := job{data: withColumn(measured)}.split(t, usual)
	wantText(t, wantEncoded(t, plain.Schema, "x,z\n<0.5,1\n", "x,z\n0.5,1\n"), "assumed:x")
	for _, j := range []job{
		{data: withTarget(readings)},
		{data: withTarget(except(3, "<0.5", measured))},
		{data: withTarget(measured), test: "x,y\n1,<0.5\n"},
	} {
		_, err := j.try(usual)
		wantRefusal(t, err, `column "y": "<0.5" is a limit`)
	}
}

func TestEarlierModelsKeepTheirRules(t *testing.T) {
	for _, c := range []struct {
		x    func(int) string
		cell string
	}{{measured, "<0.5"}, {cycle("2021-01-01", "2022-01-01"), "2021-Q3"}, {cycle("Straße", "Weg"), "STRASSE"}} {
		s := job{data: withColumn(c.x)}.split(t, usual).Schema
		for _, edition := range []int{edition, 0} {
			s.Columns[0].Edition = edition
			_, flags, err := encodeAll(s, "x,z\n"+c.cell+",1\n")
			if read := err == nil && !strings.Contains(fmt.Sprint(flags), "unseen"); read != (edition > 0) {
				t.Errorf("%s in edition %d: %v, %v", c.cell, edition, flags, err)
			}
		}
	}
}

func TestCodesAndSpellings(t *testing.T) {
	for _, c := range []struct {
		x    func(int) string
		want string
	}{
		{cycle("042", "250", "0042"), "x=0042 x=042 x=250"},
		{cycle("7", "007", "12"), "x=007 x=7 x=12"},
		{cycle("042", "0042", "A1", "B2", "C3"), "x=0042 x=042 x=A1 x=B2 x=C3"},
		{cycle("90071992547409931", "90071992547409932"), "x=90071992547409931 x=90071992547409932"},
		{cycle("01", "02", "12"), "x"},
		{cycle("3.1", "3.10", "3.2"), "x=3.1 x=3.10 x=3.2"},
		{cycle("01.1", "1.1", "2.1"), "x=01.1 x=1.1 x=2.1"},
		{cycle("0.5", "0.50", "1.5", "1.50", "2.5"), "x"},
		{func(i int) string { return cycle("0.5", "0.50")(i/60) + cycle("", "1", "2")(i) }, "x"},
		{cycle("10/20", "11/20", "12/20"), "x=10/20 x=11/20 x=12/20"},
		{cycle("01", "23", "46", "7p"), "x=01 x=23 x=46 x=7p"},
		{cycle("<5", "5-9", "10"), "x=10 x=5-9 x=<5"},
		{cycle("Hill", "hill", "HILL ", "Hill", "Hill.", "Port"), "x=Hill x=Port"},
		{cycle("Straße", "Straße", "STRASSE", "Ｗｅｇ", "Weg", "Weg"), "x=Straße x=Weg"},
		{cycle("McDonald", "McDonald", "Mcdonald", "MCDONALD", "US", "US", "us", "Us"), "x=McDonald x=US"},
		{cycle("M", "m", "F", "f"), "x=F x=M"},
		{cycle("AA", "Aa", "aa"), "x=AA x=Aa x=aa"},
		{cycle("x7Kq", "x7kq", "b2"), "x=b2 x=x7Kq x=x7kq"},
		{cycle("a", "A", "b"), "x=A x=a x=b"},
	} {
		if got := featureNames(job{data: withColumn(c.x)}.split(t, Split{}).Schema); got != c.want+" z" {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	trials := job{data: withColumn(func(i int) string { return strconv.Itoa(2000+i%10) + cycle("BA", "CS", "WH")(i) }), options: Options{NumberRare: true}}.split(t, Split{})
	if column := trials.Schema.Columns[0]; len(column.Levels)+len(column.Rare) != 30 {
		t.Errorf("got %+v", column)
	}
	for _, x := range []func(int) string{
		except(9, "7p", cycle("1", "2")), cycle("1", "2", "3kg"), cycle("1", "2", "#DIV/0!"), func(i int) string { return strconv.Itoa(i) + cycle("kg", "g")(i) },
	} {
		_, err := job{data: withColumn(x)}.try(usual)
		wantRefusal(t, err, `column "x"`)
	}
	kept := job{data: withColumn(cycle("May", "may")), options: Options{KeepLabels: []string{"may"}}}.split(t, usual)
	if got := featureNames(kept.Schema); got != "x=May x=may z" {
		t.Errorf("got %s", got)
	}
}

func TestSpellingsOfATargetAndOfGroups(t *testing.T) {
	wantSameRows(t, job{data: withTarget(cycle("Won", "Lost", "won", "Lost", "Won", "LOST "))}.split(t, usual),
		job{data: withTarget(cycle("Won", "Lost"))}.split(t, usual))
	grouped := func(names ...string) *Dataset {
		return job{data: withColumn(func(i int) string { return cycle(names...)(i) + strconv.Itoa(i/6) }), options: Options{Group: "x"}}.split(t, usual)
	}
	wantSameRows(t, grouped("Farm ", "farm ", "FARM  "), grouped("Farm "))
}

func TestIDsAreLeftOut(t *testing.T) {
	shuffled := func(i int) string { return strconv.Itoa(100000 + i*7919%1009) }
	for _, c := range []struct {
		name    string
		x       func(int) string
		options Options
		kind    Kind
		warning string
	}{
		{name: "customer_id", x: shuffled, kind: kindDropped, warning: "is left out"},
		{name: "n", x: strconv.Itoa, kind: kindDropped, warning: "is left out"},
		{name: "", x: func(i int) string { return strconv.Itoa(i % 70) }, kind: kindDropped, warning: "is left out"},
		{name: "remark", x: func(i int) string { return "it was good on day " + shuffled(i) }, kind: kindDropped, warning: "free text"},
		{name: "remark", x: func(i int) string { return "it was good on day " + shuffled(i%25) }, kind: kindCategory, warning: "free text"},
		{name: "code", x: func(i int) string { return "k" + shuffled(i) }, options: Options{NumberRare: true}, kind: kindDropped, warning: "is left out"},
		{name: "id", x: shuffled, options: Options{Categorical: []string{"id"}, NumberRare: true}, kind: kindCategory},
		{name: "n", x: strconv.Itoa, options: Options{Time: "n"}, kind: kindNumber},
		{name: "farm_id", x: func(i int) string { return strconv.Itoa(i / 4) }, kind: kindNumber},
		{name: "built", x: func(i int) string { return strconv.Itoa(1900 + i) }, kind: kindNumber},
		{name: "week", x: strconv.Itoa, kind: kindNumber},
		{name: "price", x: shuffled, kind: kindNumber},
	} {
		d := job{data: strings.Replace(withColumn(c.x), "x", c.name, 1), options: c.options}.split(t, Split{})
		if got := d.Schema.Columns[0].Kind; got != c.kind || len(d.Warnings) != min(len(c.warning), 1) || !strings.Contains(fmt.Sprint(d.Warnings), c.warning) {
			t.Errorf("%q: got %s and %q", c.name, got, d.Warnings)
		}
	}
	long := job{data: csvOf("key,z,y", maxLabels+9, func(i int) string { return fmt.Sprintf("k%d,%d,%d", i, i%7, i%5) }), test: "z,y\n1,2\n"}.split(t, Split{})
	if got := featureNames(long.Schema); got != "z" {
		t.Errorf("got %s", got)
	}
}

func TestRelativeWeightsAverageOne(t *testing.T) {
	for scale, want := range map[float64]float64{1.0 / 120: 1, 100.0 / 120: 1, 1e-9: 1, 0.5: 0.5, 1: 1, 30: 30} {
		d := job{data: withColumn(func(i int) string { return fmt.Sprint(scale * (0.5 + float64(i%2))) }), options: Options{Weight: "x"}}.split(t, Split{})
		if got := d.Train.Weight[:2]; !slices.Equal(got, []float64{0.5 * want, 1.5 * want}) {
			t.Errorf("scale %g: got %v", scale, got)
		}
	}
}

func TestNearLeaksAreMarked(t *testing.T) {
	stream := random.New(1, "leaks")
	// class is 1 in three rows of ten, and seen is wrong about it in so many.
	seen := func(wrong float64, say func(class bool) string) func(float64) (x, y string) {
		return func(u float64) (x, y string) {
			return say((u < 0.3) != (stream.Float64() < wrong)), strconv.FormatBool(u < 0.3)
		}
	}
	filled := func(class bool) string { return map[bool]string{true: cycle("a", "b")(stream.IntN(2))}[class] }
	score := func(class bool) string { return fmt.Sprint(indicator(class) + stream.Float64()) }
	copied := func(sd float64) func(float64) (x, y string) {
		return func(u float64) (x, y string) {
			return fmt.Sprint(math.Exp(5 * (u + sd*stream.NormFloat64()))), fmt.Sprint(u)
		}
	}
	for i, c := range []struct {
		row  func(u float64) (x, y string)
		want Leak
	}{
		{seen(0, filled), LeakByGaps},
		{seen(0.015, filled), LeakByGaps},
		{seen(0.1, filled), ""},
		{seen(0.01, strconv.FormatBool), LeakByValues},
		{seen(0.01, score), LeakByValues},
		{seen(0.1, score), ""},
		{copied(0.005), LeakByValues},
		{copied(0.05), ""},
		{func(u float64) (x, y string) { return filled(u > 0.6), fmt.Sprint(max(u-0.6, 0)) }, LeakByGaps},
	} {
		d := job{data: csvOf("x,z,y", 1000, func(i int) string {
			x, y := c.row(stream.Float64())
			return x + "," + measured(i) + "," + y
		})}.split(t, usual)
		if columns := d.Schema.Columns; columns[0].GivesAway != c.want || columns[1].GivesAway != "" {
			t.Errorf("case %d: got %q and %q, want %q", i, columns[0].GivesAway, columns[1].GivesAway, c.want)
		}
	}
	copies := job{data: csvOf("x,z,y", 1000, func(i int) string { return fmt.Sprintf("%s,%d,%t", measured(i/10), i%7, noise(i/10, 9) > 0) })}.split(t, usual)
	if leak := copies.Schema.Columns[0].GivesAway; leak != "" {
		t.Errorf("copied rows were taken for a leak by %s", leak)
	}
}
