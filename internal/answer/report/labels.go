package report

import (
	"cmp"
	"slices"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	mostClasses    = 12
	confidenceBins = 20
)

// labelling sums the weights of a classifier's rows.
type labelling struct {
	// confused is by the places, among shown, of the observed class and the label. All other classes share one more.
	shown    []int
	confused [][]float64
	// right and wrong are by the probability of the label.
	right, wrong [confidenceBins]float64
	// ranks has the rows in order of the probability of each of ranked: the rarer of two classes, or else the commonest few.
	ranked []int
	ranks  []predictive.Ranking
}

func newLabelling(rows mlp.Rows, classes, rarer int) *labelling {
	counts := rowsOfEach(rows.Y, classes)
	l := &labelling{shown: commonest(counts, mostClasses), ranked: commonest(counts, mostEffectCurves)}
	if classes == 2 {
		l.ranked = []int{rarer}
	}
	l.ranks = make([]predictive.Ranking, len(l.ranked))
	size := min(classes, mostClasses+1)
	l.confused = mapped(indices(size), func(int) []float64 { return make([]float64, size) })
	return l
}

func rowsOfEach(places []float64, kinds int) []int {
	counts := make([]int, kinds)
	for _, place := range places {
		counts[int(place)]++
	}
	return counts
}

// commonest lists, in order, the places of the largest counts.
func commonest(counts []int, most int) []int {
	order := indices(len(counts))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	return slices.Sorted(slices.Values(first(order, most)))
}

func (l *labelling) add(row *predictive.Scored, weight float64) {
	place := func(class int) int {
		if at, found := slices.BinarySearch(l.shown, class); found {
			return at
		}
		return len(l.shown)
	}
	observed := int(row.Y)
	l.confused[place(observed)][place(row.Label)] += weight
	if bin := min(max(int(confidenceBins*row.Probabilities[row.Label]), 0), confidenceBins-1); row.Label == observed {
		l.right[bin] += weight
	} else {
		l.wrong[bin] += weight
	}
	for i, class := range l.ranked {
		l.ranks[i].Add(row.Probabilities[class], weight, observed == class)
	}
}

func (s *subject) className(class int) string {
	return shorten(s.manifest.Schema.Classes[class], labelRunes)
}

func (s *subject) confusion() figure {
	names := mapped(s.labels.shown, s.className)
	reading := "Rows are the observed classes and columns the predicted ones, so all that is off the diagonal is a mistake." + s.amounts.reading()
	if len(names) < s.spec.Classes {
		names = append(names, "all others")
		reading += " The rarer classes share the last row and column, where a label may be right or wrong."
	}
	matrix := &table{Class: "matrix", Head: append([]string{"observed ↓ predicted →"}, names...)}
	for observed, weights := range s.labels.confused {
		row, total := cells(names[observed]), 0.0
		for _, weight := range weights {
			total += weight
		}
		for _, weight := range weights {
			row = append(row, cell{Text: s.amounts.spell(weight), Shade: weight / cmp.Or(total, 1)})
		}
		matrix.Rows = append(matrix.Rows, row)
	}
	return figure{Title: "Confusion matrix", Reading: reading, Table: matrix}
}

func (s *subject) confidence() figure {
	c, unit := chart.New("probability of the predicted class", "rows"), 1.0
	if c.X.Scale, c.Y.Scale = chart.Percent, chart.Whole; s.amounts.Weighted {
		c.Y.Label, c.Y.Scale, unit = "share of the weight", chart.Percent, s.amounts.Total
	}
	for bin := range confidenceBins {
		left, end := (float64(bin)+0.05)/confidenceBins, (float64(bin)+0.95)/confidenceBins
		wrong, right := s.labels.wrong[bin]/unit, s.labels.right[bin]/unit
		c.Bar(left, end, 0, wrong, chart.Orange)
		c.Bar(left, end, wrong, wrong+right, chart.Faded(chart.Blue, 0.8))
	}
	return figure{
		Title: "Confidence, right and wrong", Legend: []chart.Key{keyOf("right", chart.Blue), keyOf("wrong", chart.Orange)}, SVG: asFigure(c),
		Reading: "Mistakes should gather on the left, where the model says that it is unsure.",
	}
}

// amounts writes a sum of rows' weights: as a count if each is 1, and otherwise as a share of them all.
type amounts struct {
	Weighted bool    `json:"weighted"`
	Total    float64 `json:"total"`
}

func amountsOf(rows mlp.Rows) amounts {
	return amounts{slices.ContainsFunc(rows.Weight, func(weight float64) bool { return weight != 1 }), rows.TotalWeight()}
}

func (a amounts) spell(weight float64) string {
	if a.Weighted {
		return percent(weight / a.Total)
	}
	return whole(int(weight + 0.5))
}

func (a amounts) reading() string {
	if a.Weighted {
		return " Amounts of rows are shares of their total weight."
	}
	return ""
}
