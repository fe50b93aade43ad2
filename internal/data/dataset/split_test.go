package dataset

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func sizes(d *Dataset) string { return fmt.Sprint(d.Train.Len(), d.Validation.Len(), d.Test.Len()) }

func requireEachLineOnce(t *testing.T, rows int, parts ...*Part) {
	t.Helper()
	var lines []int32
	for _, p := range parts {
		lines = append(lines, p.Lines...)
	}
	if slices.Sort(lines); len(lines) != rows || len(slices.Compact(lines)) != rows {
		t.Errorf("the parts hold %d lines, or some twice; want %d", len(lines), rows)
	}
}

func TestSizesAndSeeds(t *testing.T) {
	j := job{data: withColumn(measured)}
	for split, want := range map[Split]string{usual: "84 18 18", {30, 1, 1, false}: "89 1 30", {0, 0.5, 1, false}: "60 60 0", {0.001, 0, 1, false}: "119 0 1"} {
		d := j.split(t, split)
		if requireEachLineOnce(t, 120, d.parts()...); sizes(d) != want {
			t.Errorf("%v: %s, want %s", split, sizes(d), want)
		}
	}
	for split, want := range map[Split]string{
		{-1, 0, 1, false}: "--test-size -1", {0, 2.5, 1, false}: "--val-size 2.5", {math.NaN(), 0, 1, false}: "--test-size NaN",
		{0.5, 0.5, 1, false}: "leave no rows", {100, 100, 1, false}: "at least 210 rows",
	} {
		_, err := j.try(split)
		wantRefusal(t, err, want)
	}
	first, again, next := j.split(t, usual), j.split(t, usual), j.split(t, Split{TestSize: 0.15, ValidationSize: 0.15, Seed: 2})
	if !slices.Equal(first.Test.Lines, again.Test.Lines) || slices.Equal(first.Test.Lines, next.Test.Lines) {
		t.Error("the seed alone must decide the split")
	}
	thirty := job{data: csvOf("x,y", 30, func(i int) string { return measured(i) + "," + strconv.Itoa(i) })}
	if got := sizes(thirty.split(t, usual)); got != "20 5 5" {
		t.Errorf("30 rows: %s", got)
	}
	j.test = "y,z,x\n1,2,3\n"
	if d := j.split(t, usual); sizes(d) != "102 18 1" || !slices.Equal(matrix(d.Schema, d.Test)[0], []float64{3, 2, 1}) {
		t.Errorf("with a test file: %s, %v", sizes(d), matrix(d.Schema, d.Test))
	}
}

func TestTestRowsInfluenceNothing(t *testing.T) {
	const header = "x,site,when,same,y"
	row := func(i int) string {
		return fmt.Sprintf("%s,%s,2024-01-%02d,1,%v", measured(i), cycle("a", "b", "c")(i), 1+i%9, noise(i, 0))
	}
	before := job{data: csvOf(header, 120, row)}.split(t, usual)
	after := job{data: csvOf(header, 120, func(i int) string {
		if slices.Contains(before.Test.Lines, int32(i+2)) {
			return cycle("1e9,new,2031-06-01 12:00,2,1e9", ",,,,-5")(i)
		}
		return row(i)
	})}.split(t, usual)
	if !reflect.DeepEqual(before.Schema, after.Schema) {
		t.Errorf("the schema changed:\n%v\n%v", before.Schema, after.Schema)
	}
	if !reflect.DeepEqual(matrix(before.Schema, before.Train, before.Validation), matrix(after.Schema, after.Train, after.Validation)) {
		t.Error("the training or validation rows changed")
	}
	if reflect.DeepEqual(matrix(before.Schema, before.Test), matrix(after.Schema, after.Test)) {
		t.Error("the test rows did not change")
	}
}

func folds(t *testing.T, j job, n int) (all []*Dataset, tests []*Part) {
	t.Helper()
	f, err := j.frame()
	if err != nil {
		t.Fatal(err)
	}
	for k := range n {
		d, err := f.Fold(k, n, usual)
		if err != nil {
			t.Fatal(err)
		}
		all, tests = append(all, d), append(tests, d.Test)
	}
	return all, tests
}

func TestClassesKeepTheirShares(t *testing.T) {
	j := job{data: withTarget(cycle("rare", "b", "b", "a", "a", "a", "a", "a", "a", "a", "a", "a"))}
	all, tests := folds(t, j, 5)
	requireEachLineOnce(t, 120, tests...)
	for seed := range uint64(20) {
		all = append(all, j.split(t, Split{TestSize: 0.2, ValidationSize: 0.2, Seed: seed}))
	}
	for _, d := range all {
		requireEachLineOnce(t, 120, d.parts()...)
		for _, p := range d.parts() {
			for class, share := range []float64{9.0 / 12, 2.0 / 12, 1.0 / 12} {
				if n := countFunc(p.Y, func(y float64) bool { return int(y) == class }); math.Abs(float64(n)-share*float64(p.Len())) > 1 {
					t.Fatalf("class %d has %d of %d rows", class, n, p.Len())
				}
			}
		}
	}
}

func TestAClassOfOneRowStaysInTraining(t *testing.T) {
	for seed := range uint64(10) {
		if d := (job{data: withTarget(except(7, "c", cycle("a", "b")))}).split(t, Split{TestSize: 0.4, ValidationSize: 0.4, Seed: seed}); len(d.Schema.Classes) != 3 {
			t.Fatalf("seed %d: classes %v", seed, d.Schema.Classes)
		}
	}
}

func TestAClassSeenOnlyInTestRowsIsReported(t *testing.T) {
	d := job{data: withTarget(cycle("a", "b")), test: "x,y\n1,b\n2,c\n"}.split(t, usual)
	if wantText(t, strings.Join(d.Warnings, "\n"), "left out 1 test row", `"c" on line 3`); !slices.Equal(d.Test.Y, []float64{1}) {
		t.Errorf("test targets: %v", d.Test.Y)
	}
}

func TestGroupsStayWhole(t *testing.T) {
	group := func(i int) string { return fmt.Sprint("g", i*i%37) }
	j := job{data: withColumn(group), options: Options{Group: "x"}}
	all, tests := folds(t, j, 4)
	requireEachLineOnce(t, 120, tests...)
	for _, d := range append(all, j.split(t, usual)) {
		requireEachLineOnce(t, 120, d.parts()...)
		home := map[string]*Part{}
		for _, p := range d.parts() {
			for _, line := range p.Lines {
				if other, ok := home[group(int(line)-2)]; ok && other != p {
					t.Fatalf("group %s is in two parts", group(int(line)-2))
				}
				home[group(int(line)-2)] = p
			}
		}
		if featureNames(d.Schema) != "z" || d.Test.Len() < 14 || d.Test.Len() > 35 || d.Validation.Len() < 9 {
			t.Errorf("features %s, sizes %s", featureNames(d.Schema), sizes(d))
		}
	}
}

func TestTimeRunsForward(t *testing.T) {
	moment := func(i int) string { return strconv.Itoa(i * 7 % 40) } // out of order, three rows each
	j := job{data: withColumn(moment), options: Options{Time: "x"}}
	all, tests := folds(t, j, 3)
	requireEachLineOnce(t, 90, tests...)
	for k, d := range append(all, j.split(t, usual)) {
		latest := -1.0
		for _, p := range d.parts() {
			var times []float64
			for _, row := range matrix(d.Schema, p) {
				times = append(times, row[0])
			}
			if slices.Min(times) <= latest {
				t.Errorf("split %d: a part starts at %v, but the one before ends at %v", k, slices.Min(times), latest)
			}
			latest = slices.Max(times)
		}
		requireEachLineOnce(t, min(60+30*k, 120), d.parts()...)
	}
}

func TestBadFolds(t *testing.T) {
	for want, c := range map[string]struct {
		job
		folds int
	}{
		"--folds 1 is too few":    {job{data: withColumn(measured)}, 1},
		"too few for 121 folds":   {job{data: withColumn(measured)}, 121},
		`7 groups in column "z"`:  {job{data: withColumn(measured), options: Options{Group: "z"}}, 8},
		"leave out --test":        {job{data: withColumn(measured), test: withColumn(measured)}, 3},
		"rows are needed to leav": {job{data: withColumn(measured), options: Options{Time: "x"}}, 20},
	} {
		f, err := c.frame()
		if err == nil {
			_, err = f.Fold(0, c.folds, usual)
		}
		wantRefusal(t, err, want)
	}
}
