package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	mostGroupings = 3
	// fewestGrouped rows make it worth splitting them, and fewestMarked make it fair to mark a group.
	fewestGrouped, fewestMarked = 50, 10
	// A group is marked if it is off by so many standard errors. Among thirty groups, two would mark one by chance on most pages.
	markedErrors = 3
)

// grouping puts each of the subject's rows in one of some named groups.
type grouping struct {
	title  string
	names  []string
	of     func(row int, a answer) int
	groups []group
}

// group has the sums behind evaluate's scores, and those behind its two averages and its marks.
type group struct {
	predictive.Tally
	weight, squaredWeights, observed, predicted, errorVariance float64
}

func (g *group) add(mixture *predictive.Mixture, row *predictive.Scored, a answer, weight float64) {
	g.Add(mixture, row, weight)
	variance := (a.observed - a.predicted) * (a.observed - a.predicted)
	if mixture.Classes() > 0 {
		variance = a.predicted * (1 - a.predicted)
	}
	g.weight, g.squaredWeights = g.weight+weight, g.squaredWeights+weight*weight
	g.observed, g.predicted = g.observed+weight*a.observed, g.predicted+weight*a.predicted
	g.errorVariance += weight * weight * variance
}

// newGroupings are by the prediction, and by the columns that matter most.
func (s *subject) newGroupings() ([]grouping, error) {
	if s.rows.Len() < fewestGrouped {
		return nil, nil
	}
	byPrediction, err := s.byPrediction()
	groupings, columns := []grouping{byPrediction}, usedColumns(s.manifest.Schema)
	for _, important := range s.importance {
		at := slices.IndexFunc(columns, func(f feature) bool { return f.Name == important.Column })
		if at < 0 || len(groupings) > mostGroupings {
			continue
		}
		if g := s.byColumn(columns[at]); len(g.names) > 2 { // one is for the gaps
			groupings = append(groupings, g)
		}
	}
	for i, g := range groupings {
		groupings[i].groups = make([]group, len(g.names))
	}
	return groupings, err
}

func (s *subject) byPrediction() (grouping, error) {
	const enoughRows = 1000
	var predicted []float64
	_, err := predict.Review(s.ctx, s.tested, s.rows.AtMost(enoughRows), 0, s.threads, func(_ int, row *predictive.Scored) {
		predicted = append(predicted, s.answerOf(row).predicted)
	})
	slices.Sort(predicted)
	bands, spell := predict.NewBands(predicted, nil), exact
	if s.classification() {
		spell = func(p float64) string { return strconv.FormatFloat(100*p, 'g', 12, 64) + "%" }
	}
	return grouping{title: "By the prediction", names: bands.Names(spell), of: func(_ int, a answer) int { return bands.Of(a.predicted) }}, err
}

// byColumn groups by a column's commonest levels, or by bands of a number. Other kinds of column have no groups.
func (s *subject) byColumn(f feature) grouping {
	// The held-out rows are all at one end of the time, and those of one group or series share their error.
	shared := f.key != nil || s.manifest.Schema.Time != nil && s.manifest.Schema.Time.Column == f.Name
	g := grouping{title: "By " + shorten(f.Name, nameRunes)}
	switch {
	case shared || len(s.inputsOf(f.start, f.end)) == 0:
	case levelNames(f) != nil:
		l := s.levelsOf(f)
		shown := l.commonest(s.problem.Sampled())
		g.names = append(mapped(shown, func(level int) string { return shorten(l.names[level], labelRunes) }), "others, or missing")
		g.of = func(row int, _ answer) int {
			return (slices.Index(shown, l.of(s.rows.Row(row))) + len(shown) + 1) % (len(shown) + 1)
		}
	case f.Kind == "number":
		g.names, g.of = s.bandsOf(f)
	}
	return g
}

func (s *subject) bandsOf(f feature) (names []string, of func(row int, _ answer) int) {
	r := s.newReader(f)
	input := r.own[0]
	if s.problem.Inputs[input].Feature != f.start { // only its gaps are used
		return nil, nil
	}
	bands := predict.NewBands(slices.Sorted(slices.Values(f.valuesIn(s.examples()))), nil)
	cuts, gap := mapped(bands, func(cut float64) float32 { return r.scaled(cut)[input] }), string(r.keyOf(r.scaled(math.NaN())))
	return append(bands.Names(exact), "missing"), func(row int, _ answer) int {
		if f.HasGaps && string(r.keyOf(s.rows.Row(row))) == gap {
			return len(bands) + 1
		}
		at, _ := slices.BinarySearch(cuts, s.rows.Row(row)[input])
		return at
	}
}

// independent reports whether the rows are taken to err each on its own, as the page's allowances for chance assume.
func (s *subject) independent() bool {
	schema := s.manifest.Schema
	return schema.Independent() && !slices.ContainsFunc(schema.Columns, func(c dataset.Column) bool { return c.Kind == "group" })
}

// groups shows whether the predictions hold in parts of the table, where errors that cancel overall can hide.
func (s *subject) groups() (section, error) {
	if len(s.groupings) == 0 {
		return section{}, nil
	}
	reading := "Observed and Predicted are averages, and should agree. The average error is the size of a row's miss, either way. " +
		"About 90% of the rows should be inside their intervals, or more of whole numbers."
	if s.spec.Classes == 2 {
		reading = "Observed is the share of rows that are " + strconv.Quote(s.className(s.labels.ranked[0])) + ", and should agree with Predicted, its average probability."
	} else if s.classification() {
		reading = "Observed is the share of labels that are right, and should agree with Predicted, their average probability."
	}
	marks := " Red, with a !, is further off than chance explains."
	if !s.independent() {
		marks = " Rows of one group or time err together, so a wide gap here may be chance."
	}
	tableOf := s.groupTable
	if s.lifetimes() {
		tableOf, reading, marks = s.lifetimeGroups, "Concordance and the Brier score are as in the scores, within each group.", ""
	}
	return section{
		ID: "groups", Title: "Errors by group", Tables: mapped(s.groupings, tableOf),
		Lead: "Where the model does well and badly, on " + s.describeRows(s.rows.Len()) + ". " + reading + marks + " warmchain evaluate --by scores the groups of any column.",
	}, nil
}

func (s *subject) groupTable(g grouping) table {
	t := table{Title: g.title, Class: "groups", Head: []string{"Group", "Rows", "Observed", "Predicted", "On the whole", "Average error", "Inside the interval"}}
	spell, spellGap := number, number
	if s.classification() {
		t.Head = append(t.Head[:5], "Labels wrong")
		spell, spellGap = percent, func(gap float64) string { return formatted("%.1f points", 100*gap) }
	}
	for i, sums := range g.groups {
		scores := sums.Scores(s.tested.Mixture())
		if scores.Rows == 0 {
			continue
		}
		marked := func(text string, gap, variance float64) cell {
			if s.independent() && scores.Rows >= fewestMarked && math.Abs(gap) > markedErrors*math.Sqrt(variance) {
				return cell{Text: text, Class: "bad marked"}
			}
			return cell{Text: text}
		}
		excess := sums.predicted - sums.observed
		row := append(cells(cmp.Or(g.names[i], "(empty)"), whole(scores.Rows), spell(sums.observed/sums.weight), spell(sums.predicted/sums.weight)),
			marked(plain.Lean(excess/sums.weight, spellGap), excess, sums.errorVariance))
		if s.classification() {
			row = append(row, cell{Text: percent(max(1-scores.Accuracy, 0))})
		} else {
			row = append(row, cell{Text: number(scores.MAE)},
				marked(percent(scores.Coverage90), (scores.Coverage90Split-0.9)*sums.weight, 0.9*0.1*sums.squaredWeights))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
