package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/warmchain/warmchain/internal/base/plain"
)

const (
	mostGroupings = 3
	// fewestGrouped rows make it worth splitting them.
	fewestGrouped = 50
	// A group is marked if it is off by so many standard errors. Among thirty groups, two would mark one by chance on most pages.
	markedErrors = 3
)

// grouping puts each of the subject's rows in one of some named groups.
type grouping struct {
	title string
	names []string
	of    func(row int) int
}

// groups shows whether the predictions hold in parts of the table, where errors that cancel overall can hide.
func (s *subject) groups() (section, error) {
	if len(s.answers) < fewestGrouped {
		return section{}, nil
	}
	built := section{ID: "groups", Title: "Calibration by group", Lead: "Whether the predictions hold for each kind of row, on " + s.describeRows(len(s.answers)) +
		". Red is further off than chance explains. warmchain evaluate --by scores the groups of any column."}
	if !s.manifest.Schema.Independent() {
		built.Lead += " The marks take the rows as independent, and so come too readily where they share a group or a time."
	}
	groupings, columns := []grouping{s.byPrediction()}, usedColumns(s.manifest.Schema)
	for _, important := range s.importance {
		at := slices.IndexFunc(columns, func(f feature) bool { return f.Name == important.Column })
		if at < 0 || len(groupings) > mostGroupings {
			continue
		}
		if g := s.byColumn(columns[at]); len(g.names) > 1 {
			groupings = append(groupings, g)
		}
	}
	reading := "The two averages should agree, and about 90% of the rows should be inside their intervals."
	if s.spec.Classes == 2 {
		reading = "The share of rows that are " + shorten(s.manifest.Schema.Classes[s.rankedClasses[0]], labelRunes) + " should agree with its average probability."
	} else if s.classification() {
		reading = "The share of labels that are right should agree with their average probability."
	}
	for _, g := range groupings {
		built.Figures = append(built.Figures, figure{Title: g.title, Table: s.groupTable(g), Reading: reading})
	}
	return built, nil
}

// cutsOf splits values into about equal parts. Each cut is the highest value of a part.
func cutsOf(values []float64, parts int) (cuts []float64) {
	for part := 1; part < parts; part++ {
		if cut := quantile(values, float64(part)/float64(parts)); cut < quantile(values, 1) {
			cuts = append(cuts, cut)
		}
	}
	return slices.Compact(cuts)
}

func rangeNames(cuts []float64, spell func(float64) string) []string {
	if len(cuts) == 0 {
		return []string{"all"}
	}
	names := []string{"up to " + spell(cuts[0])}
	for i, cut := range cuts[1:] {
		names = append(names, "over "+spell(cuts[i])+", to "+spell(cut))
	}
	return append(names, "over "+spell(cuts[len(cuts)-1]))
}

func (s *subject) spellAnswer(x float64) string {
	if s.classification() {
		return percent(x)
	}
	return number(x)
}

func (s *subject) byPrediction() grouping {
	cuts := cutsOf(mapped(s.answers, func(a answer) float64 { return a.predicted }), 5)
	names := []string{"lowest fifth", "second", "middle", "fourth", "highest fifth"}
	if len(cuts) < len(names)-1 { // many rows tie
		names = rangeNames(cuts, s.spellAnswer)
	}
	return grouping{"By the prediction", names, func(row int) int {
		at, _ := slices.BinarySearch(cuts, s.answers[row].predicted)
		return at
	}}
}

// byColumn groups by a column's commonest levels, or by a number's quarters. A run keeps only the scaled
// rows, so each level or cut is scaled too, and compared with them. Other kinds of column have no groups.
func (s *subject) byColumn(f feature) grouping {
	examples := slices.Collect(slices.Chunk(s.problem.Rows.Examples, len(s.manifest.Schema.Features())))
	// The held-out rows are all at one end of the time, and those of one group or series share their error.
	shared := f.key != nil || s.manifest.Schema.Time != nil && s.manifest.Schema.Time.Column == f.Name
	if len(examples) == 0 || shared || !slices.Contains([]string{"number", "category", "boolean"}, string(f.Kind)) {
		return grouping{}
	}
	values, own := newSweep(s.manifest.Schema, f, examples), s.inputsOf(f.start, f.end)
	scaled := func(value float64) []float32 {
		features, x := slices.Clone(examples[0]), make([]float32, s.spec.Inputs)
		values.set(value, features)
		s.problem.Inputs.Apply(features, x)
		return x
	}
	g, gap := grouping{title: "By " + shorten(f.Name, nameRunes)}, scaled(math.NaN())
	matches := func(row int, x []float32) bool {
		return !slices.ContainsFunc(own, func(input int) bool { return s.rows.Row(row)[input] != x[input] })
	}
	if values.levels != nil {
		levels := mapped(values.values, scaled)
		g.names = append(mapped(values.levels, func(level string) string { return shorten(level, labelRunes) }), "others, or missing")
		g.of = func(row int) int {
			return (slices.IndexFunc(levels, func(x []float32) bool { return matches(row, x) }) + len(g.names)) % len(g.names)
		}
		return g
	}
	cuts := cutsOf(values.seen, 4)
	if len(cuts) == 0 || len(own) == 0 {
		return grouping{}
	}
	scaledCuts := mapped(cuts, func(cut float64) float32 { return scaled(cut)[own[0]] })
	g.names = append(rangeNames(cuts, asWritten), "missing")
	g.of = func(row int) int {
		if f.HasGaps && matches(row, gap) {
			return len(g.names) - 1
		}
		at, _ := slices.BinarySearch(scaledCuts, s.rows.Row(row)[own[0]])
		return at
	}
	return g
}

// inputsOf lists the network's inputs that are made from some features.
func (s *subject) inputsOf(start, end int) (inputs []int) {
	for i, in := range s.problem.Inputs {
		if in.Feature >= start && in.Feature < end && in.Terms == nil {
			inputs = append(inputs, i)
		}
	}
	return inputs
}

// asWritten leaves a table's short values, such as years, as they are.
func asWritten(x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	switch {
	case len(text) > 10:
		return number(x)
	case math.Abs(x) >= 10_000:
		return plain.Grouped(text)
	}
	return text
}

// groupSums are weighted. The variances are those of the sums of errors and of misses of the interval.
type groupSums struct {
	rows                                int
	weight, observed, predicted, inside float64
	errorVariance, insideVariance       float64
}

func (s *subject) groupTable(g grouping) *table {
	sums := make([]groupSums, len(g.names))
	for row, a := range s.answers {
		to, w := &sums[g.of(row)], s.rows.At(row).Weight
		variance := (a.observed - a.predicted) * (a.observed - a.predicted)
		if s.classification() {
			variance = a.predicted * (1 - a.predicted)
		}
		*to = groupSums{
			to.rows + 1, to.weight + w, to.observed + w*a.observed, to.predicted + w*a.predicted, to.inside + w*a.inside,
			to.errorVariance + w*w*variance, to.insideVariance + w*w*0.9*0.1,
		}
	}
	t := &table{Class: "groups", Head: []string{"", "Rows", "Observed", "Predicted"}}
	if !s.classification() {
		t.Head = append(t.Head, "Inside the interval")
	}
	for i, sum := range sums {
		if sum.rows == 0 {
			continue
		}
		mark := func(gap, variance float64) string {
			if sum.rows >= 10 && math.Abs(gap) > markedErrors*math.Sqrt(variance) {
				return "bad"
			}
			return ""
		}
		row := append(cells(cmp.Or(g.names[i], "(empty)"), whole(sum.rows), s.spellAnswer(sum.observed/sum.weight)),
			cell{Text: s.spellAnswer(sum.predicted / sum.weight), Class: mark(sum.predicted-sum.observed, sum.errorVariance)})
		if !s.classification() {
			row = append(row, cell{Text: percent(sum.inside / sum.weight), Class: mark(sum.inside-0.9*sum.weight, sum.insideVariance)})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
