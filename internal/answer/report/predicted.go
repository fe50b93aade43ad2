package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/pick"
)

const (
	mostIntervals = 250
	worstShown    = 10
	mostClasses   = 12
)

// interval is a row's observed value, with its predictive median and 90% interval.
type interval struct{ observed, low, median, high float64 }

func (i interval) covers() bool { return i.low <= i.observed && i.observed <= i.high }

func (s *subject) predicted() (section, error) {
	if s.model == nil {
		return section{}, nil
	}
	built := section{ID: "predictions", Title: "Predictions"}
	if s.classification() {
		built.Lead = "On " + s.describeRows(s.rows.Len()) + "."
		built.Figures = append([]figure{confusion(s.manifest.Schema.Classes, s.rows.Y, s.answers), confidence(s.rows.Y, s.answers)}, rankingFigures(s.rankings())...)
		return built, nil
	}
	intervals, err := s.intervals()
	if err != nil {
		return built, err
	}
	legend := []chart.Key{keyOf("inside its 90% interval", chart.Blue), keyOf("outside", chart.Orange)}
	built.Lead = "On " + s.describeRows(len(intervals)) + "."
	if s.rows.Len() > len(intervals) {
		built.Lead = fmt.Sprintf("On %d of %s: the %d with the largest errors, and others evenly spread. So more are outside their intervals here than overall.",
			len(intervals), s.describeRows(s.rows.Len()), worstShown)
	}
	built.Figures = []figure{{
		Title: "Predicted against observed", Legend: legend, SVG: asFigure(s.againstObserved(intervals)),
		Reading: "Each dot is a row's predicted median, on a bar for its 90% interval. Dots should lie near the diagonal, and nine bars in ten should cross it.",
	}, {
		Title: "Errors against stated uncertainty", Legend: legend, SVG: asFigure(errorsByWidth(intervals)),
		Reading: "Rows run from the narrowest 90% interval to the widest. If the dots fan out with the band, the model knows which rows are hard.",
	}}
	return built, nil
}

// intervals are of evenly spread rows, and of the worst, which a sample would probably miss.
func (s *subject) intervals() ([]interval, error) {
	rows := append(pick.Spread(s.rows.Len(), mostIntervals), s.worstRows(worstShown)...)
	slices.Sort(rows)
	return s.intervalsOf(slices.Compact(rows))
}

func (s *subject) intervalsOf(rows []int) ([]interval, error) {
	summaries, err := s.tested.Summarize(s.ctx, s.rows.Pick(rows), []float64{0.05, 0.5, 0.95}, s.threads)
	var intervals []interval
	for i, summary := range summaries {
		q := summary.Quantiles
		intervals = append(intervals, interval{s.rows.Y[rows[i]], q[0], q[1], q[2]})
	}
	return intervals, err
}

// markRows draws the rows outside their intervals last, so that none is hidden.
func markRows(c *chart.Chart, intervals []interval, x, y []float64) {
	var inside, outside [2][]float64
	for row, i := range intervals {
		to := &outside
		if i.covers() {
			to = &inside
		}
		to[0], to[1] = append(to[0], x[row]), append(to[1], y[row])
	}
	c.Dots(inside[0], inside[1], chart.Faded(chart.Blue, 0.8), 1.8)
	c.Dots(outside[0], outside[1], chart.Orange, 2)
}

func (s *subject) againstObserved(intervals []interval) *chart.Chart {
	c := chart.New("observed "+s.target(), "predicted")
	observed := mapped(intervals, func(i interval) float64 { return i.observed })
	medians := mapped(intervals, func(i interval) float64 { return i.median })
	both := slices.Concat(observed, medians)
	low, high := quantile(both, 0), quantile(both, 1)
	for _, i := range intervals {
		c.Segment(i.observed, i.low, i.observed, i.high, chart.Faded(chart.Blue, 0.25), 1)
	}
	c.Guide(low, low, high, high)
	markRows(c, intervals, observed, medians)
	// One very wide interval must not flatten the rest.
	c.Y.Min, c.Y.Max = max(c.Y.Min, low-(high-low)/4), min(c.Y.Max, high+(high-low)/4)
	return c
}

func errorsByWidth(intervals []interval) *chart.Chart {
	intervals = slices.SortedStableFunc(slices.Values(intervals), func(a, b interval) int { return cmp.Compare(a.high-a.low, b.high-b.low) })
	rank := mapped(indices(len(intervals)), func(i int) float64 { return float64(i + 1) })
	errors := mapped(intervals, func(i interval) float64 { return i.observed - i.median })
	below := mapped(intervals, func(i interval) float64 { return i.low - i.median })
	above := mapped(intervals, func(i interval) float64 { return i.high - i.median })
	c := chart.New("rows, by the width of their interval", "observed − predicted")
	c.X.Scale = chart.Whole
	c.Band(rank, below, above, chart.Faded(chart.Blue, 0.18))
	markRows(c, intervals, rank, errors)
	reach := 1.2 * max(quantile(mapped(errors, math.Abs), 1), quantile(above, 0.9))
	c.Y.Min, c.Y.Max = max(c.Y.Min, -reach), min(c.Y.Max, reach)
	return c
}

// commonClasses lists, in the schema's order, the classes that most rows have.
func commonClasses(y []float64, classes, most int) []int {
	rows := make([]int, classes)
	for _, class := range y {
		rows[int(class)]++
	}
	order := indices(classes)
	slices.SortStableFunc(order, func(a, b int) int { return rows[b] - rows[a] })
	return slices.Sorted(slices.Values(first(order, most)))
}

func confusion(classes []string, y []float64, answers []answer) figure {
	shown := commonClasses(y, len(classes), mostClasses)
	names := mapped(shown, func(class int) string { return shorten(classes[class], labelRunes) })
	reading := "Rows are the observed classes and columns the predicted ones, so every count off the diagonal is a mistake."
	if len(shown) < len(classes) {
		names = append(names, "all others")
		reading += " The rarer classes share the last row and column, where a count may be right or wrong."
	}
	place := func(class int) int {
		if at, found := slices.BinarySearch(shown, class); found {
			return at
		}
		return len(shown)
	}
	counts, totals := mapped(names, func(string) []int { return make([]int, len(names)) }), make([]int, len(names))
	for row, a := range answers {
		counts[place(int(y[row]))][place(a.label)]++
		totals[place(int(y[row]))]++
	}
	matrix := &table{Class: "matrix", Head: append([]string{"observed ↓ predicted →"}, names...)}
	for observed, name := range names {
		row := cells(name)
		for _, n := range counts[observed] {
			row = append(row, cell{Text: whole(n), Shade: float64(n) / float64(max(totals[observed], 1))})
		}
		matrix.Rows = append(matrix.Rows, row)
	}
	return figure{Title: "Confusion matrix", Reading: reading, Table: matrix}
}

func confidence(y []float64, answers []answer) figure {
	const bins = 20
	var right, wrong [bins]float64
	for row, a := range answers {
		bin := min(max(int(bins*a.confidence), 0), bins-1)
		if a.label == int(y[row]) {
			right[bin]++
		} else {
			wrong[bin]++
		}
	}
	c := chart.New("probability of the predicted class", "rows")
	c.X.Scale, c.Y.Scale = chart.Percent, chart.Whole
	for bin := range bins {
		left, end := (float64(bin)+0.05)/bins, (float64(bin)+0.95)/bins
		c.Bar(left, end, 0, wrong[bin], chart.Orange)
		c.Bar(left, end, wrong[bin], wrong[bin]+right[bin], chart.Faded(chart.Blue, 0.8))
	}
	return figure{
		Title: "Confidence, right and wrong", Legend: []chart.Key{keyOf("right", chart.Blue), keyOf("wrong", chart.Orange)}, SVG: asFigure(c),
		Reading: "Mistakes should gather on the left, where the model says that it is unsure.",
	}
}
