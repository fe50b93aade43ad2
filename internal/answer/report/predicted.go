package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/pick"
)

const mostIntervals = 250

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
		built.Figures = append([]figure{s.confusion(), s.confidence()}, s.rankingFigures()...)
		return built, nil
	}
	intervals, err := s.intervals()
	if err != nil {
		return built, err
	}
	legend := []chart.Key{keyOf("inside its 90% interval", chart.Blue), keyOf("outside", chart.Orange)}
	built.Lead = "On " + s.describeRows(len(intervals)) + "."
	if s.rows.Len() > len(intervals) {
		built.Lead = fmt.Sprintf("On %d of %s: the %d with the largest errors, and others evenly spread. So more may be outside their intervals here than overall.",
			len(intervals), s.describeRows(s.rows.Len()), len(s.misses))
	}
	built.Figures = []figure{{
		Title: "Predicted against observed", Legend: legend, SVG: asFigure(s.againstObserved(intervals)),
		Reading: "Each dot is a row's predicted median, on a bar for its 90% interval. Dots should lie near the diagonal, and about nine bars in ten should reach it, or more for whole numbers.",
	}, {
		Title: "Errors against stated uncertainty", Legend: legend, SVG: asFigure(errorsByWidth(intervals)),
		Reading: "Rows run from the narrowest 90% interval to the widest. A dot above 0 is a predicted median that was too high. If the dots fan out with the band, the model knows which rows are hard.",
	}}
	return built, nil
}

// intervals are of evenly spread rows, and of the worst, which a sample would probably miss.
func (s *subject) intervals() ([]interval, error) {
	rows := append(pick.Spread(s.rows.Len(), mostIntervals), mapped(s.misses, func(miss predict.Miss) int { return miss.Line })...)
	rows = slices.Compact(slices.Sorted(slices.Values(rows)))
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
	c := chart.New("observed "+s.target(), "predicted median")
	observed := mapped(intervals, func(i interval) float64 { return i.observed })
	medians := mapped(intervals, func(i interval) float64 { return i.median })
	both := slices.Concat(observed, medians)
	if allWhole(both) {
		c.X.Scale, c.Y.Scale = chart.Whole, chart.Whole
	}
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
	errors := mapped(intervals, func(i interval) float64 { return i.median - i.observed })
	below := mapped(intervals, func(i interval) float64 { return i.median - i.high })
	above := mapped(intervals, func(i interval) float64 { return i.median - i.low })
	c := chart.New("rows, by the width of their interval", "too low (−) or too high (+)")
	c.X.Scale = chart.Whole
	c.Band(rank, below, above, chart.Faded(chart.Blue, 0.18))
	markRows(c, intervals, rank, errors)
	reach := 1.2 * max(quantile(mapped(errors, math.Abs), 1), quantile(above, 0.9), -quantile(below, 0.1))
	c.Y.Min, c.Y.Max = max(c.Y.Min, -reach), min(c.Y.Max, reach)
	return c
}
