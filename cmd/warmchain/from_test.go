package main

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model"
)

const siteHeader = "day,farm,site,x,y\n"

var (
	smallStart   = strings.Fields("--target y --likelihood gaussian --hidden 6 --trials 0 --candidates 2 --chains 2 --epochs 150 --warmup 200 --draws 20 --thin 5")
	shortChains  = strings.Fields("--warmup 300 --draws 20 --thin 10")
	shortestFrom = strings.Fields("--warmup 30 --draws 10")
	siteEffects  = map[string]float64{"hill": 0, "port": 1, "lake": -2}
)

// siteRows are the rows from first to end. Each has a target of its own, by which a test knows it.
func siteRows(first, end int, sites ...string) (lines []string) {
	for row := first; row < end; row++ {
		rng := random.New(1, "site rows", row)
		site, x := sites[row%len(sites)], rng.NormFloat64()
		lines = append(lines, fmt.Sprintf("%d,f%d,%s,%.4f,%.7f\n", row, row%60, site, x, x+siteEffects[site]+0.2*rng.NormFloat64()))
	}
	return lines
}

func siteTable(t *testing.T, lines ...[]string) string {
	return textFile(t, "sites.csv", siteHeader+strings.Join(slices.Concat(lines...), ""))
}

func (f fitted) problem(t *testing.T) *problem.Problem {
	t.Helper()
	run, err := record.Open(f.folder)
	check(t, err)
	problem, err := run.Problem()
	check(t, err)
	return problem
}

func (f fitted) continued(t *testing.T, table string, flags ...string) fitted {
	t.Helper()
	return fitWith(t, table, append([]string{"--from", f.folder}, flags...)...)
}

func TestFromLearnsNewLevelsAndStartsWhereTheChainsEnded(t *testing.T) {
	old := siteRows(0, 150, "hill", "port")
	added := append(siteRows(150, 200, "lake"), "200,f1,hill,,0.1\n", "201,f1,hill,,0.2\n", "202,f1,port,,0.9\n")
	for _, prior := range []string{"learned", "normal"} {
		flags := slices.Concat(smallStart, []string{"--prior", prior, "--ignore", "day,farm"})
		earlier := fitWith(t, siteTable(t, old), flags...)
		before := contentsOf(t, earlier.folder)
		later := earlier.continued(t, siteTable(t, added, old), slices.Concat(flags, shortChains)...)
		if !maps.Equal(before, contentsOf(t, earlier.folder)) {
			t.Error("the earlier run changed")
		}
		if !strings.Contains(later.notices, `added 1 new level: "lake"`) || !strings.Contains(later.notices, "and 53 new") || later.Trials+later.Epochs > 0 {
			t.Errorf("%s: %d trials and %d epochs, with the notices:\n%s", prior, later.Trials, later.Epochs, later.notices)
		}
		got := later.predicted(t, textFile(t, "new.csv", "site,x\nhill,0\nport,0\nlake,0\n"))
		for i, mean := range finiteNumbers(t, got["mean"]) {
			if want := []float64{0, 1, -2}[i]; math.Abs(mean-want) > 0.3 || got["flags"][i] != "" {
				t.Errorf("%s: row %d has the mean %.2f, want %v, and the flags %q", prior, i, mean, want, got["flags"][i])
			}
		}

		// The grown network's first start must predict the earlier rows as the first chain's last draw did.
		was, err := model.Load(earlier.modelFile())
		check(t, err)
		grown, err := model.Load(later.modelFile())
		check(t, err)
		oldRun, err := record.Open(earlier.folder)
		check(t, err)
		newRun, err := record.Open(later.folder)
		check(t, err)
		chain, err := oldRun.Chain(0)
		check(t, err)
		start, err := newRun.Candidate(0)
		check(t, err)
		means := func(m *model.Model, draw []float32) []float64 {
			m.Draws, m.Weights, m.Chains = [][]float32{draw}, []float64{1}, []int{0}
			var file strings.Builder
			check(t, m.Encode(&file))
			return finiteNumbers(t, fitted{folder: textFile(t, "one.wcm", file.String())}.predicted(t, siteTable(t, old[:10]))["mean"])
		}
		want, have := means(was, chain.Draws.At(chain.Draws.Len()-1)), means(grown, start.Best)
		if grown.Spec.Dim() <= was.Spec.Dim() || !slices.EqualFunc(want, have, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) {
			t.Errorf("%s: the start of %d weights gives %v, and the last draw of %d gave %v", prior, grown.Spec.Dim(), have, was.Spec.Dim(), want)
		}

		check(t, os.RemoveAll(earlier.folder))
		draws := later.draws(t)
		for _, name := range []string{"candidate-000", "candidate-001", "chain-000", "summary"} {
			check(t, os.Remove(newRun.Dir.TaskPath(name+".wc")))
		}
		succeed(t, "resume", later.folder)
		if !slices.EqualFunc(draws, later.draws(t), slices.Equal) {
			t.Errorf("%s: without the earlier run, resuming gives other draws", prior)
		}
		succeed(t, "report", later.folder, "--out", filepath.Join(t.TempDir(), "run.html"))
	}
}

func TestFromNeverTestsOnRowsThatTheChainsSaw(t *testing.T) {
	old, added := siteRows(0, 150, "hill", "port"), siteRows(150, 190, "hill", "port")
	reversed, edited := slices.Clone(old), slices.Clone(old)
	slices.Reverse(reversed)
	for i := range 40 {
		edited[i] = strings.Replace(edited[i], "hill", "port", 1)
	}
	for name, c := range map[string]struct {
		first, then []string
		table       string
		testRows    int
		says        string
	}{
		"another order and seed": {[]string{"--ignore", "day,farm"}, []string{"--seed", "5"}, siteTable(t, added, reversed), 29, ""},
		"too many test rows":     {[]string{"--ignore", "day,farm"}, []string{"--test-size", "0.5"}, siteTable(t, old, added), 40, "40 test rows and not 95"},
		"earlier test rows":      {[]string{"--ignore", "day,farm", "--test-size", "0.15"}, []string{"--test-size", "0.5"}, siteTable(t, old, added), 63, "63 test rows and not 95"},
		"edited rows":            {[]string{"--ignore", "day,farm", "--test-size", "0.15"}, nil, siteTable(t, edited, added), -1, "An edited row looks like a new one"},
		"groups":                 {[]string{"--ignore", "day", "--group", "farm", "--test-size", "0.15"}, nil, siteTable(t, added, old), -1, ""},
		"time":                   {[]string{"--ignore", "day,farm", "--time", "day"}, []string{"--test-size", "100"}, siteTable(t, added, old), 40, ""},
		"a test file":            {[]string{"--ignore", "day,farm", "--test-size", "0"}, []string{"--test", siteTable(t, old[:7], added)}, siteTable(t, old[7:]), 40, "left out 7 test rows"},
	} {
		earlier := fitWith(t, siteTable(t, old), slices.Concat(smallStart, shortestFrom, c.first)...)
		later := earlier.continued(t, c.table, slices.Concat(shortestFrom, c.then)...)
		seen, test := earlier.problem(t).Sampled().Y, later.problem(t).Rows.Test().Y
		if slices.ContainsFunc(test, func(y float64) bool { return slices.Contains(seen, y) }) {
			t.Errorf("%s: a row that the earlier chains saw is a test row", name)
		}
		if len(test) == 0 || c.testRows >= 0 && len(test) != c.testRows || !strings.Contains(later.notices, c.says) {
			t.Errorf("%s: %d test rows, want %d, and the notices:\n%s", name, len(test), c.testRows, later.notices)
		}
	}
}

func TestFromRefusesWhatTheEarlierModelCannotBe(t *testing.T) {
	rows := siteRows(0, 90, "hill", "port")
	table, out := siteTable(t, rows), filepath.Join(t.TempDir(), "run")
	earlier := fitWith(t, table, slices.Concat(smallStart, []string{"--target", "site", "--ignore", "day,farm"})...)
	from := func(table string, flags ...string) []string {
		return lastOfEach(append([]string{"fit", table, "--from", earlier.folder, "--out", out}, flags...))
	}
	refuse(t, from(siteTable(t, rows, siteRows(90, 91, "lake"))), `"lake"`, "line 92", "is a class that the run of --from does not have")
	refuse(t, from(table, "--hidden", "7"), "--hidden [6]")
	refuse(t, from(table, "--target", "y"), `--target "y"`)
	refuse(t, from(table, "--ignore", "x"), `--ignore "x"`)
	refuse(t, from(textFile(t, "few.csv", "site,y\nhill,1\n")), `no column "x"`)
	refuse(t, from(table, "--out", earlier.folder, "--force"), "would replace what it is made from")
	refuse(t, from(table, "--from", earlier.modelFile()), "name the folder that fit wrote")
	refuse(t, from(table, "--from", filepath.Join(firstRuns, "sampling")), "resume it first")

	counts := fitWith(t, table, slices.Concat(smallStart, []string{"--target", "day", "--likelihood", "poisson", "--ignore", "farm", "--test-size", "0"})...)
	refuse(t, from(siteTable(t, rows, []string{"-3,f1,hill,0,0\n"}), "--from", counts.folder), "line 92", "the target is -3", "poisson")
	if _, err := os.Stat(out); err == nil {
		t.Error("a refused fit wrote its folder")
	}
}

func TestFromContinuesARunOfVersion1(t *testing.T) {
	text, err := os.ReadFile(newSmallJob(t).data)
	check(t, err)
	earlier := fitted{folder: filepath.Join(firstRuns, "finished")}
	later := earlier.continued(t, textFile(t, "more.csv", string(text)+"0.5,0.5,0.7\n-0.5,1,0\n"), shortChains...)
	if !strings.Contains(later.notices, "and 2 new") || strings.Contains(later.notices, "lacks") {
		t.Errorf("the earlier rows were not all recognised:\n%s", later.notices)
	}
	if want, got := meansFrom(t, earlier.folder), meansFrom(t, later.folder); !slices.EqualFunc(want, got, func(a, b float64) bool { return math.Abs(a-b) < 0.2 }) {
		t.Errorf("the means are %v, and were %v", got, want)
	}
}
