package report

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	tables "github.com/warmchain/warmchain/internal/data/table"
)

// Three lines are far off, and the noise is four times as large at one site, which a model with one noise cannot know.
type written struct{ x, site string }

func TestTheWorstRowsAndGroupsAreThoseOfTheFile(t *testing.T) {
	for _, inputs := range []string{"standard", "curved"} {
		rng, text, byLine := random.New(1, "worst"), bytes.NewBufferString("x,site,y\n"), map[int]written{}
		for line := 2; line < 2002; line++ {
			x, site := rng.IntN(40), rng.IntN(5)
			y := float64(x+3*site) + rng.NormFloat64()*(1+3*share(site == 0)) + 100*share(line%100 == 7)
			row := written{strconv.Itoa(x), fmt.Sprint("site ", site)}
			if line%30 == 0 {
				row.x, y = "", y-float64(x)+20
			}
			fmt.Fprintf(text, "%s,%s,%.3f\n", row.x, row.site, y)
			byLine[line] = row
		}
		options := smallOptions(t, asNumber)
		options.OpenData = func() (*tables.Reader, error) { return tables.NewReader("made", text, tables.Options{}) }
		options.Columns.Target, options.Hidden, options.Noise, options.TestSize = "y", []int{}, 2, new(0.4)
		if options.Inputs = inputs; inputs == "curved" {
			options.Hidden, options.Candidates, options.Chains, options.Warmup, options.Draws = []int{4}, 2, 2, new(60), 20
		}
		s := questioned(t, options)
		lines := mapped(s.problem.Rows.TestLines, func(line int32) int { return int(line) })
		planted := slices.DeleteFunc(slices.Clone(lines), func(line int) bool { return line%100 != 7 })
		listed := mapped(must(s.worst()).Tables[0].Rows, func(row []cell) int { return must(strconv.Atoi(row[0].Text)) })
		drawn := slices.DeleteFunc(must(s.intervals()), func(i interval) bool { return math.Abs(i.observed-i.median) < 50 })
		if n := min(len(planted), worstListed); n < 3 || len(drawn) < n || slices.ContainsFunc(listed[:n], func(line int) bool { return line%100 != 7 }) {
			t.Errorf("the far lines are %v; the list has %v, and the scatter %d of them", planted, listed, len(drawn))
		}
		t.Run(inputs, func(t *testing.T) { wantGroupsAsWritten(t, s, byLine) })
	}
}

func wantGroupsAsWritten(t *testing.T, s *subject, byLine map[int]written) {
	for _, f := range usedColumns(s.manifest.Schema) {
		g, found := s.groupings[slices.IndexFunc(s.groupings, func(g grouping) bool { return g.title == "By "+f.Name })], map[string]string{}
		for row, line := range s.problem.Rows.TestLines {
			if name := g.names[g.of(row, answer{})]; f.Name == "site" && name != byLine[int(line)].site || f.Name == "x" && !inRange(byLine[int(line)].x, name) {
				t.Fatalf("%+v is in the group %q", byLine[int(line)], name)
			} else {
				found[name] = name
			}
		}
		if len(found) != map[string]int{"site": 5, "x": 6}[f.Name] {
			t.Errorf("%s has the groups %v", f.Name, slices.Collect(maps.Keys(found)))
		}
		if rows := s.groupTable(g).Rows; f.Name == "site" && (rows[0][0].Text != "site 0" || !strings.Contains(rows[0][6].Class, "bad")) {
			t.Errorf("the noisy site is not marked: %v", rows)
		}
	}
}

// inRange reads a group's name as a user would.
func inRange(text, name string) bool {
	if text == "" || name == "missing" {
		return text == "" && name == "missing"
	}
	x, words := must(strconv.Atoi(text)), strings.Fields(strings.ReplaceAll(name, ",", ""))
	for i, word := range words {
		if word == "over" && x <= must(strconv.Atoi(words[i+1])) || word == "to" && x > must(strconv.Atoi(words[i+1])) {
			return false
		}
	}
	return true
}

func TestTheConfusionMatrixHasEveryTestRow(t *testing.T) {
	rng, text := random.New(1, "many"), bytes.NewBufferString("x,y\n")
	for range 5200 {
		x := rng.NormFloat64()
		fmt.Fprintf(text, "%.3f,%s\n", x, []string{"rest", "few"}[int(share(x+rng.NormFloat64() > 1.5))])
	}
	options := smallOptions(t, asNumber)
	options.OpenData = func() (*tables.Reader, error) { return tables.NewReader("made", text, tables.Options{}) }
	options.Columns.Target, options.Hidden, options.TestSize, options.ValidationSize = "y", []int{}, new(5000.0), new(40.0)
	s := questioned(t, options)
	total := 0
	for _, row := range must(s.predicted()).Figures[0].Table.Rows {
		for _, c := range row[1:] {
			total += must(strconv.Atoi(strings.ReplaceAll(c.Text, ",", "")))
		}
	}
	curve := s.rankings()[0]
	if total != 5000 || curve.name != "few" || math.Abs(curve.averagePrecision-s.test.AveragePrecision) > 1e-9 || curve.baseRate != s.problem.Baseline.Constant.BaseRate {
		t.Errorf("the matrix has %d rows, and the curve of %s has %v and %v, where the scores are %+v", total, curve.name, curve.averagePrecision, curve.baseRate, s.test)
	}
}

func TestThePriorIsDescribedAsItIs(t *testing.T) {
	for _, prior := range []string{"learned", "normal"} {
		options := smallOptions(t, asNumber)
		options.Prior, options.Candidates, options.Chains, options.Warmup, options.Draws = prior, 2, 2, new(40), 10
		if got := describePrior(must(fitted(t, options).Problem()).Network); !strings.HasPrefix(got, prior) {
			t.Errorf("--prior %s is described as: %s", prior, got)
		}
	}
}
