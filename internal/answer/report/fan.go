package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	mostFans = 6
	// A fan takes up about one part in fanShare of its chart, which has at most mostFanTimes times.
	fanShare, mostFanTimes = 5, 200
	mostFanRows, fanWorlds = 4096, 1024
)

// fanLevels are the median, between the ends of a 50% and a 90% interval.
var fanLevels = []float64{0.05, 0.25, 0.5, 0.75, 0.95}

// A trail is some values through time, in the units of the time column.
type trail struct{ times, values []float64 }

func (t *trail) add(time, value float64) {
	t.times, t.values = append(t.times, time), append(t.values, value)
}

// part has no more points than a chart can show.
func (t trail) part(from, to int) trail {
	return trail{spread(t.times[from:to], 4*mostFanTimes), spread(t.values[from:to], 4*mostFanTimes)}
}

// A fan is one series' past, and what is predicted of it.
type fan struct {
	past, heldOut trail
	times         []float64
	quantiles     [][]float64 // at each of times
}

// fansOf draws the series of a model that has time.
type fansOf struct {
	*subject
	schema *dataset.Schema
	key    *dataset.Key // nil if all the rows make one series
}

func (s *subject) fans() (section, error) {
	schema := s.manifest.Schema
	if s.model == nil || schema.Time == nil {
		return section{}, nil
	}
	engine := predict.New(s.model)
	if _, err := engine.ForecastColumns(); err != nil || s.classification() {
		return fansOf{s, schema, schema.Series}.ofHeldOut()
	}
	return fansOf{s, schema, cmp.Or(schema.Series, schema.Group)}.ofFuture(engine)
}

func (f fansOf) ofFuture(engine *predict.Engine) (section, error) {
	timeline := f.schema.Time
	horizon := min(max(timeline.Steps/(fanShare-1), 1), mostFanTimes/fanShare)
	forecast, err := engine.NewForecast(horizon)
	if err != nil { // the column can hold no later time
		return f.ofHeldOut()
	}
	layout, err := engine.NewLayout(predict.Asked{Quantiles: fanLevels})
	if err != nil {
		return section{}, err
	}
	shown, future := f.largest(f.allRows()...), f.schema.Future()
	forecast.Only(shown)
	quantiles := make([][]float64, forecast.Len())
	err = forecast.Each(f.ctx, 0, forecast.Len(), layout, f.threads, func(row int, r *predict.Result) { quantiles[row] = slices.Clone(r.Quantiles) })
	if err != nil {
		return section{}, err
	}
	built := section{ID: "forecast", Title: "Forecast", Lead: fmt.Sprintf("The latest rows, and the next %s with the median and the 50%% (inner) and 90%% (outer) intervals for each. "+
		"warmchain forecast gives the numbers.", count(horizon, "step")) + f.which(shown)}
	times := mapped(indices(horizon), func(step int) float64 { return future(step + 1) })
	for i, series := range shown {
		all := f.trailOf(series, timeline.Last-(fanShare-1)*(times[horizon-1]-timeline.Last), f.allRows()...)
		// Test rows that the model has not learned from may lie in the forecast.
		now, _ := slices.BinarySearch(all.times, (timeline.Last+times[0])/2)
		end, _ := slices.BinarySearch(all.times, times[horizon-1]+timeline.Step/2)
		one := fan{past: all.part(0, now), heldOut: all.part(now, end), times: times, quantiles: quantiles[i*horizon:][:horizon]}
		drawn, next := f.draw(series, f.target(), one), one.quantiles[0]
		drawn.Reading = fmt.Sprintf("At the first step the median is %s, and the 90%% interval %s to %s.", asWritten(next[2]), asWritten(next[0]), asWritten(next[4]))
		built.Figures = append(built.Figures, drawn)
	}
	return built, nil
}

// ofHeldOut shows the mean of a series' rows at each time, since other inputs may tell several apart.
func (f fansOf) ofHeldOut() (section, error) {
	shown, label := f.largest(f.rows), f.target()
	if len(shown) == 0 {
		return section{}, nil
	}
	if f.classification() {
		label = "share of " + shorten(f.schema.Classes[f.labels.ranked[0]], tickRunes)
	}
	built := section{ID: "forecast", Title: "Through time", Lead: "Earlier rows, and then " + f.describeRows(f.rows.Len()) + " with the 50% and 90% intervals " +
		"that were predicted for them. Rows of about one time are averaged, each counting once." + f.which(shown)}
	for _, series := range shown {
		one, err := f.heldOutFan(series)
		if err != nil {
			return section{}, err
		}
		built.Figures = append(built.Figures, f.draw(series, label, one))
	}
	return built, nil
}

func (f fansOf) heldOutFan(series int) (one fan, err error) {
	own := slices.DeleteFunc(indices(f.rows.Len()), func(row int) bool { return f.seriesOf(f.rows, row) != series })
	rows, timeline := f.rows.Pick(mapped(pick.Spread(len(own), mostFanRows), func(i int) int { return own[i] })), f.schema.Time
	held := f.trailOf(series, math.Inf(-1), rows)
	start, end := held.times[0], held.times[len(held.times)-1]
	from := max(min(timeline.First, start), start-(fanShare-1)*max(end-start, 3*timeline.Step))
	width := timeline.Step * math.Ceil(max((end-from)/timeline.Step/mostFanTimes, 1))
	bin := func(time float64) int { return int(math.Floor((time - start + timeline.Step/2) / width)) }

	totals, mixture := map[int]*predictive.Total{}, f.tested.Mixture()
	err = f.tested.NewAdder(0, f.threads).Add(f.ctx, rows, func(row int) *predictive.Total {
		at := bin(f.timeOf(rows, row))
		if totals[at] == nil {
			totals[at] = predictive.NewTotal(mixture, fanWorlds)
		}
		return totals[at]
	})
	if err != nil {
		return one, err
	}
	past, output := f.trailOf(series, from, f.allRows()...), 0
	earlier, _ := slices.BinarySearch(past.times, start)
	one.past, one.heldOut = trail{past.times[:earlier], past.values[:earlier]}.averaged(bin), held.averaged(bin)
	if one.times = one.heldOut.times; f.classification() {
		output = f.labels.ranked[0]
	}
	for _, at := range slices.Sorted(maps.Keys(totals)) {
		worlds := totals[at].Worlds(output)
		one.quantiles = append(one.quantiles, mapped(fanLevels, func(p float64) float64 { return worlds.Quantile(p) / float64(totals[at].Rows()) }))
	}
	return one, nil
}

// averaged has one point for each bin of a trail that is in order.
func (t trail) averaged(bin func(time float64) int) (means trail) {
	for first, end := 0, 0; first < len(t.times); first = end {
		var time, value float64
		for ; end < len(t.times) && bin(t.times[end]) == bin(t.times[first]); end++ {
			time, value = time+t.times[end], value+t.values[end]
		}
		means.add(time/float64(end-first), value/float64(end-first))
	}
	return means
}

func (f fansOf) allRows() []mlp.Rows {
	return []mlp.Rows{f.problem.Rows.Sampled(true), f.problem.Rows.Test()}
}

// seriesOf is negative for a series that the model does not know.
func (f fansOf) seriesOf(rows mlp.Rows, row int) int {
	if f.key == nil {
		return 0
	}
	return int(rows.Row(row)[f.model.TimeInput()-1])
}

func (f fansOf) timeOf(rows mlp.Rows, row int) float64 {
	t := f.schema.Time
	return t.First + (t.Last-t.First)*float64(rows.Row(row)[f.model.TimeInput()])/float64(f.spec.Effects.Knots-1)
}

// largest lists the series with the largest sum of outcomes or, for classes, the most rows.
func (f fansOf) largest(parts ...mlp.Rows) []int {
	sizes := map[int]float64{}
	for _, rows := range parts {
		for row, y := range rows.Y {
			if series := f.seriesOf(rows, row); series >= 0 && f.classification() {
				sizes[series]++
			} else if series >= 0 {
				sizes[series] += math.Abs(y)
			}
		}
	}
	return first(slices.SortedFunc(maps.Keys(sizes), func(a, b int) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), a-b) }), mostFans)
}

func (f fansOf) which(shown []int) string {
	if f.key == nil || len(shown) == len(f.key.Names) {
		return ""
	}
	return fmt.Sprintf(" These are the %d largest of %s series.", len(shown), whole(len(f.key.Names)))
}

// trailOf has a series' rows from some time on, in order.
func (f fansOf) trailOf(series int, from float64, parts ...mlp.Rows) (t trail) {
	var points [][2]float64
	for _, rows := range parts {
		for row, y := range rows.Y {
			if f.classification() {
				y = share(int(y) == f.labels.ranked[0])
			}
			if time := f.timeOf(rows, row); time >= from && f.seriesOf(rows, row) == series {
				points = append(points, [2]float64{time, y})
			}
		}
	}
	slices.SortStableFunc(points, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	for _, point := range points {
		t.add(point[0], point[1])
	}
	return t
}

func (f fansOf) draw(series int, label string, one fan) figure {
	time := f.schema.TimeColumn()
	c := chartAlong(time, label)
	x := func(times []float64) []float64 {
		return mapped(times, func(t float64) float64 { return t / unitOf(time) })
	}
	if len(slices.Compact(slices.Clone(one.past.times))) == len(one.past.times) {
		c.Line(x(one.past.times), one.past.values, chart.Ink, 1)
	} else {
		c.Dots(x(one.past.times), one.past.values, chart.Faded(chart.Ink, 0.5), 1.2)
	}
	times, quantiles := one.times, one.quantiles
	if half := f.schema.Time.Step / 2; len(times) == 1 { // a band needs two ends
		times, quantiles = []float64{times[0] - half, times[0] + half}, slices.Repeat(quantiles, 2)
	}
	c.Band(x(times), column(quantiles, 0), column(quantiles, 4), chart.Faded(chart.Blue, 0.18))
	c.Band(x(times), column(quantiles, 1), column(quantiles, 3), chart.Faded(chart.Blue, 0.28))
	c.Line(x(times), column(quantiles, 2), chart.Blue, 1.4)
	c.Dots(x(one.heldOut.times), one.heldOut.values, chart.Orange, 1.6)
	drawn := figure{Title: f.target(), Legend: []chart.Key{keyOf("observed", chart.Ink), keyOf("predicted", chart.Blue)}, SVG: asFigure(c)}
	if len(one.heldOut.times) > 0 {
		drawn.Reading = "About nine orange dots in ten should lie in the outer band, though neighbours tend to miss together."
		drawn.Legend = append(drawn.Legend, keyOf(f.rowsKind+" rows", chart.Orange))
	}
	if f.key != nil {
		drawn.Title = shorten(strings.Join(f.key.Names[series], ", "), nameRunes)
	}
	return drawn
}
