package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
)

func TestBadTablesAreRefusedByName(t *testing.T) {
	base := withColumn(measured)
	numbered := func(format string) func(int) string { return func(i int) string { return fmt.Sprintf(format, i) } }
	for want, j := range map[string]job{
		`column "y" is "70000" in every`:                 {data: withTarget(cycle("70000"))},
		`column "y" is "ok" in every`:                    {data: withTarget(cycle("ok"))},
		`target "y" has no values`:                       {data: withTarget(cycle("NA"))},
		`5 usable rows, and at least 14 rows are needed`: {data: csvOf("x,y", 5, numbered("%d,1.%[1]d"))},
		`has no rows`: {data: "x,y\n"},
		`line 59, column "x": "1.2kg" is not a number`:     {data: withColumn(except(57, "1.2kg", measured))},
		`line 2, column "x": "oops" is not a number`:       {data: withColumn(except(0, "oops", measured))},
		`"inf" is not a number`:                            {data: withColumn(except(9, "inf", measured))},
		`"1e200" is over the limit`:                        {data: withColumn(except(9, "1e200", measured))},
		`"0 kg" and most other values look like numbers`:   {data: withColumn(numbered("%d kg"))},
		`"<LOD" is not a number`:                           {data: withColumn(func(i int) string { return cycle("<LOD", "<LOD", measured(i))(i) })},
		`"2024-02-30" is not a date`:                       {data: withColumn(except(9, "2024-02-30", cycle("2024-01-05", "2024-03-01")))},
		`"high" is not a number`:                           {data: withTarget(cycle("high", "low")), options: Options{Task: Regression}},
		`cannot be the target`:                             {data: withTarget(cycle("2024-01-05", "2024-03-01"))},
		`too many to be classes`:                           {data: base, options: Options{Task: Classification}},
		`no column to predict "y" from`:                    {data: base, options: Options{Ignore: []string{"X", " z"}}},
		`no column "w", which --target names`:              {data: base, options: Options{Target: "w"}},
		`no column "w", which --ignore names`:              {data: base, options: Options{Ignore: []string{"w"}}},
		`--ignore and --target both name`:                  {data: base, options: Options{Ignore: []string{"y"}}},
		`--target and --weight both name`:                  {data: base, options: Options{Weight: "y"}},
		`--task "ranking"`:                                 {data: base, options: Options{Task: "ranking"}},
		`--date-order "ydm"`:                               {data: base, options: Options{DateOrder: "ydm"}},
		`columns 1 and 2 are both named "x"`:               {data: strings.Replace(base, "z", "x", 1)},
		`line 5, column "x": "-1" is not a weight`:         {data: withColumn(except(3, "-1", cycle("1"))), options: Options{Weight: "x"}},
		`line 5, column "x": "" is not a weight`:           {data: withColumn(except(3, "", cycle("1"))), options: Options{Weight: "x"}},
		`line 5, column "x": the value is missing`:         {data: withColumn(except(3, "", measured)), options: Options{Time: "x"}},
		`--time needs dates or numbers`:                    {data: withColumn(cycle("a", "b")), options: Options{Time: "x"}},
		`the split has 2 groups in column "x"`:             {data: withColumn(cycle("a", "b")), options: Options{Group: "x"}},
		`test.csv has no column "z"`:                       {data: base, test: "x,y\n1,2\n"},
		`test.csv has no column "y"`:                       {data: base, test: "x,z\n1,2\n"},
		`test.csv, line 2, column "x": "a" is not a numbe`: {data: base, test: "x,z,y\na,1,2\n"},
		`over 100000 different texts`:                      {data: csvOf("x,y", maxLabels+1, numbered("row%d,1")), options: Options{Categorical: []string{"x"}}},
	} {
		_, err := j.try(usual)
		wantRefusal(t, err, want)
	}
}

func TestIdleColumnsAreDropped(t *testing.T) {
	d := job{data: csvOf("same,blank,tiny,name,y", 120, func(i int) string {
		return fmt.Sprintf("0.1,,%de-20,person %d,%v", i+1, i, noise(i, 0))
	})}.split(t, usual)
	if names := featureNames(d.Schema); names != "tiny" {
		t.Errorf("features: %s", names)
	}
	wantText(t, strings.Join(d.Notes, "\n"), `dropped column "same"`, `dropped column "blank"`, `dropped column "name"`)
	wantText(t, strings.Join(d.Warnings, "\n"), `"name" looks like an id`)
	wantText(t, fmt.Sprint(d.Schema.Describe()), "{same dropped it is the same", "{tiny number ", "{y target a number}")
}

func TestLargeValuesKeepTheirDigits(t *testing.T) {
	d := job{data: csvOf("x,y", 30, func(i int) string { return fmt.Sprintf("%d,1000000000.%05d", 1700000001+i, i) })}.split(t, Split{})
	if got := matrix(d.Schema, d.Train)[1]; !slices.Equal(got, []float64{1700000002, 1000000000.00001}) {
		t.Errorf("got %v", got)
	}
}

func TestGapsWeightsAndMissingTargets(t *testing.T) {
	d := job{data: csvOf("x,site,w,y", 23, func(i int) string {
		return strings.Join([]string{
			except(0, "NA", except(1, "-", strconv.Itoa))(i), except(0, "", cycle("b", "b", "None"))(i),
			except(21, "0", cycle("2.5", "1"))(i), except(22, "", measured)(i),
		}, ",")
	}), options: Options{Weight: "w"}}.split(t, Split{})
	if names := featureNames(d.Schema); names != "x x:missing site=None site=b site:missing" {
		t.Errorf("features: %s", names)
	}
	rows := matrix(d.Schema, d.Train)
	if len(rows) != 21 || !slices.Equal(rows[0][:5], []float64{11, 1, 0, 1, 1}) || !slices.Equal(rows[2][:5], []float64{2, 0, 1, 0, 0}) {
		t.Errorf("got %v", rows)
	}
	if !slices.Equal(d.Train.Weight[:2], []float64{2.5, 1}) || d.Train.Lines[20] != 22 || d.Test.Len()+d.Validation.Len() != 0 {
		t.Errorf("weights %v, lines %v", d.Train.Weight, d.Train.Lines)
	}
	wantText(t, strings.Join(d.Notes, "\n"), `"x": imputed 2 missing values with 11`, `"site": imputed 1 missing value with "b"`,
		`dropped 1 row with no value for the target "y" (the first is line 24)`, "dropped 1 row of weight 0")
}

func TestFeaturesOfEachKindOfColumn(t *testing.T) {
	every := func(step time.Duration) func(int) string {
		return func(i int) string {
			return time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * step).Format(time.DateTime)
		}
	}
	const week = "x:week_sin x:week_cos x:weekend"
	for _, c := range []struct {
		x           func(int) string
		categorical []string
		want        string
	}{
		{x: cycle("yes", "No", "Y"), want: "x"},
		{x: cycle("yes", "no", "unknown"), want: "x=no x=unknown x=yes"},
		{x: cycle("F", "N"), want: "x=F x=N"},
		{x: cycle("a", "b", "c", "3.0", "3"), want: "x=3 x=a x=b x=c"},
		{x: cycle("10", "2", "2.0", "007"), categorical: []string{"x"}, want: "x=2 x=007 x=10"},
		{x: except(0, "c", except(1, "d", cycle("a", "b"))), want: "x=a x=b x:other"},
		{x: cycle("ticked", ""), want: "x=ticked x:missing"},
		{x: cycle("08:00", "13:30", "22:15"), want: "x:hours x:day_sin x:day_cos"},
		{x: every(time.Minute), want: "x:trend"},
		{x: every(time.Hour), want: "x:trend x:day_sin x:day_cos"},
		{x: every(12 * time.Hour), want: "x:trend " + week + " x:day_cos"},
		{x: every(24 * time.Hour), want: "x:trend " + week},
		{x: every(4 * 24 * time.Hour), want: "x:trend x:year_sin x:year_cos " + week},
		{x: func(i int) string { return fmt.Sprintf("%d-%02d-01", 2000+i/12, 1+i%12) }, want: "x:trend x:year_sin x:year_cos"},
		{x: func(i int) string { return fmt.Sprintf("%d-07-01", 1900+i) }, want: "x:trend"},
	} {
		d := job{data: withColumn(c.x), options: Options{Categorical: c.categorical}}.split(t, Split{})
		if got := featureNames(d.Schema); got != c.want+" z" {
			t.Errorf("%s, %s, …: got %s, want %s", c.x(0), c.x(1), got, c.want)
		}
	}
}

func TestCalendarValues(t *testing.T) {
	// Saturday 2 July 2016 at 06:00 is day 184 of 366, and a quarter of the way through its day.
	seconds := float64(time.Date(2016, 7, 2, 6, 0, 0, 0, time.UTC).Unix())
	for i, want := range []float64{0, -1, -0.7818314825, 0.6234898019, 1, 1, 0} {
		if got := terms[i].value(seconds); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s = %v, want %v", terms[i].name, got, want)
		}
	}
}

func TestTaskAndClasses(t *testing.T) {
	for _, c := range []struct {
		y       func(int) string
		task    Task
		classes string
	}{
		{cycle("30", "2", "10.0", "10"), Classification, "[2 10 30]"},
		{cycle("30", "2", "10"), "", "[]"},
		{cycle("1", "-1"), "", "[-1 1]"},
		{cycle("1", "0"), Regression, "[]"},
		{cycle("yes", "no"), Regression, "[]"},
		{cycle("yes", "no"), "", "[no yes]"},
		{cycle("severe", "none", "mild"), "", "[mild none severe]"},
	} {
		d := job{data: withTarget(c.y), options: Options{Task: c.task}}.split(t, Split{})
		if got := fmt.Sprint(d.Schema.Classes); got != c.classes || (got == "[]") != (d.Schema.Task == Regression) {
			t.Errorf("%s, …: %s with classes %s, want %s", c.y(0), d.Schema.Task, got, c.classes)
		} else if got != "[]" && d.Schema.Classes[int(d.Train.Y[0])] != c.y(0) {
			t.Errorf("%s is class %v of %s", c.y(0), d.Train.Y[0], got)
		}
		if hinted := strings.Contains(fmt.Sprint(d.Notes), "--task classification"); hinted != (c.task == "" && c.classes == "[]") {
			t.Errorf("%s, … with task %q: notes %q", c.y(0), c.task, d.Notes)
		}
	}
}

func TestWarningsAboutColumns(t *testing.T) {
	sums := func(scatter float64) string {
		return csvOf("a,near,b,c,y", 300, func(i int) string {
			a, b := noise(i, 1), noise(i, 2)
			return fmt.Sprintf("%v,%v,%v,%v,%v", a, a+b+noise(i, 3)/9, b, noise(i, 4), a+b+scatter*noise(i, 5))
		})
	}
	classes := func(x func(int) string) string {
		return csvOf("x,y", 120, func(i int) string { return x(i) + "," + cycle("p", "q")(i) })
	}
	for _, c := range []struct{ data, want string }{
		{withColumn(measured), ""},
		{sums(0.02), ""},
		{classes(measured), ""},
		{withColumn(func(i int) string { return strconv.Itoa(i*i + 1000) }), ""},
		{sums(0), `columns "a", "b" give the target away`},
		{withColumn(func(i int) string { return fmt.Sprint(math.Exp(5 * noise(i, 0))) }), `column "x" gives the target away`},
		{classes(cycle("a", "b", "c", "d")), `column "x" gives the target away`},
		{classes(func(i int) string { return fmt.Sprint(noise(i, 1) + float64(3*(i%2))) }), `column "x" gives the target away`},
		{withColumn(func(i int) string { return fmt.Sprintf("%05d", i) }), `column "x" looks like an id`},
		{withColumn(cycle("Aa", "AA")), `both "Aa" and "AA"`},
		{strings.Replace(withColumn(cycle("45000", "45001")), "x", "date", 1), "serial dates"},
	} {
		warnings := job{data: c.data}.split(t, usual).Warnings
		if len(warnings) != min(len(c.want), 1) || !strings.Contains(fmt.Sprint(warnings), c.want) {
			t.Errorf("%.50q: got %q, want %q", c.data, warnings, c.want)
		}
	}
}

func TestOutlierIsNamedInAnyPart(t *testing.T) {
	found := map[int]bool{}
	for seed := range uint64(30) {
		d := job{data: withTarget(except(40, "1e6", measured))}.split(t, Split{TestSize: 0.3, ValidationSize: 0.3, Seed: seed})
		wantText(t, d.OutlierWarning, "data.csv, line 42", "--likelihood student-t")
		found[slices.IndexFunc(d.parts(), func(p *Part) bool { return slices.Contains(p.Lines, 42) })] = true
	}
	if len(found) != 3 {
		t.Errorf("the outlier was only ever in parts %v", found)
	}
	for name, y := range map[string]func(int) string{
		"Pareto":       func(i int) string { return fmt.Sprint(120 / float64(i+1)) },
		"mostly zeros": except(3, "5", except(4, "9", cycle("0"))),
	} {
		if d := (job{data: withTarget(y)}).split(t, Split{}); d.OutlierWarning != "" {
			t.Errorf("%s: %s", name, d.OutlierWarning)
		}
	}
}

func TestReadStopsWhenCancelled(t *testing.T) {
	reader, _ := table.NewReader("t", strings.NewReader(withColumn(measured)), table.Options{})
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := Read(ctx, reader, nil, Options{Target: "y"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzRead requires finite features and a valid schema from any table, or else an input error.
func FuzzRead(f *testing.F) {
	for _, x := range []func(int) string{measured, cycle("a", "b", ""), cycle("13/01/2024", "01/02/2025 10:00"), cycle("yes", "no", "-"), cycle("9:00", "5:30")} {
		f.Add(csvOf("x,z,y", 16, func(i int) string { return fmt.Sprintf("%s,%d,%d", x(i), i, i%3) }), uint8(0))
	}
	choices := []Options{{}, {Task: Classification}, {Group: "z"}, {Time: "x"}, {Weight: "z"}, {Categorical: []string{"x"}}}
	f.Fuzz(func(t *testing.T, data string, choice uint8) {
		d, err := job{data: data, options: choices[int(choice)%len(choices)]}.try(usual)
		if fault.IsInput(err) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if err := d.Schema.Validate(); err != nil {
			t.Fatal(err)
		}
		requireFinite(t, matrix(d.Schema, d.parts()...))
	})
}

func requireFinite(t *testing.T, rows [][]float64) {
	for _, row := range rows {
		if slices.ContainsFunc(row, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			t.Fatalf("not finite: %v", row)
		}
	}
}
