package study

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/fit/diag"
)

var phaseNames = [3]string{"warm start", "warm-up", "sampling"}

func (p PhaseSeconds) each() [3]float64 { return [3]float64{p.WarmStart, p.Warmup, p.Sampling} }

func (r *Results) column(value func(Run) float64) []float64 {
	values := make([]float64, len(r.Each))
	for i, run := range r.Each {
		values[i] = value(run)
	}
	return values
}

func finalLPPD(run Run) float64 { return run.FinalLPPD }
func startLPPD(run Run) float64 { return run.StartLPPD }

// curvesChart is Figure 1.
func (r *Results) curvesChart() *chart.Chart {
	c := chart.New("CPU seconds since the run began", r.lppdLabel())
	c.X.Scale, c.Shades, c.Inset = chart.Log, &chart.Shades{Label: "Final LPPD"}, chart.New("", "")
	c.Shades.Min, c.Shades.Max = bulk(r.column(finalLPPD))
	c.Inset.Title, c.Inset.X.Scale = "End of warm start", chart.Bare
	var all []float64
	for _, run := range slices.SortedStableFunc(slices.Values(r.Each), func(a, b Run) int { return cmp.Compare(a.FinalLPPD, b.FinalLPPD) }) {
		var seconds, lppds []float64
		for _, point := range run.Curve {
			seconds, lppds = append(seconds, max(point.CPUSeconds, shortestTime)), append(lppds, point.LPPD)
		}
		c.Line(seconds, lppds, c.Shades.At(run.FinalLPPD), 0.8)
		c.Inset.Segment(0, run.StartLPPD, 1, run.StartLPPD, c.Shades.At(run.FinalLPPD), 1.2)
		all = append(all, lppds...)
	}
	c.Inset.Y.Min, c.Inset.Y.Max = bulk(r.column(startLPPD))
	// The first epochs can be far below all else, and are cut off.
	slices.Sort(all)
	c.Y.Min = min(max(stat.Quantile(0.04, stat.Empirical, all, nil), c.Inset.Y.Min-1.5), c.Shades.Min)
	elapsed := 0.0
	for phase, seconds := range r.CPUSeconds.each() {
		elapsed += seconds
		c.Phase(phaseNames[phase], elapsed)
	}
	return c
}

func (r *Results) proxyChart() *chart.Chart {
	c := chart.New("Proxy LPPD: the starting network on the validation rows", "Final test LPPD of the chain")
	c.Title = "Rank correlation " + r.RankCorrelation.text()
	left, _ := bulk(r.column(func(run Run) float64 { return run.ProxyLPPD }))
	bottom, _ := bulk(r.column(finalLPPD))
	for _, run := range r.Each {
		mark, colour := c.Dots, chart.Faded(chart.Blue, 0.7)
		if run.Status != diag.Healthy {
			colour = chart.Orange
		}
		if run.ProxyLPPD < left || run.FinalLPPD < bottom {
			mark = c.Crosses
		}
		mark([]float64{max(run.ProxyLPPD, left)}, []float64{max(run.FinalLPPD, bottom)}, colour, 3.2)
	}
	return c
}

func (r *Results) phasesChart() *chart.Chart {
	c := chart.New("CPU seconds of one run", "")
	var names []string
	for phase, seconds := range r.CPUSeconds.each() {
		names = append(names, fmt.Sprintf("%s: %s, %.1f%%", phaseNames[phase], duration(seconds), 100*seconds/max(r.CPUSeconds.total(), shortestTime)))
		y, heights := -float64(phase), make([]float64, len(r.Each))
		for i := range heights {
			heights[i] = y + 0.5*((float64(i)+0.5)/float64(len(heights))-0.5)
		}
		c.Bar(0, seconds, y-0.34, y+0.34, chart.Faded(chart.Blue, 0.4))
		c.Dots(r.column(func(run Run) float64 { return run.CPUSeconds.each()[phase] }), heights, chart.Ink, 1.2)
	}
	c.ListDown(names)
	return c
}

// distancesChart is Figure 2. The first run is at the top left.
func (r *Results) distancesChart() *chart.Chart {
	d, c := r.Distances, chart.New("Warm-up and then sampling steps, by run", "")
	c.Title = fmt.Sprintf("Mean distance between draws: %s within runs, %s between runs",
		format("%.3g", r.Wasserstein.Within), format("%.3g", r.Wasserstein.Between))
	c.Cells(len(d.States), len(d.States), d.at, chart.Shades{Label: "Wasserstein-2 distance", Max: d.brightest()})
	firstOf := func(run int) int {
		return sort.Search(len(d.States), func(i int) bool { return d.States[i].Run >= run })
	}
	for run := range min(r.Runs, comparedRuns) {
		middle, name := float64(firstOf(run)+firstOf(run+1))/2, fmt.Sprintf("run %d", run)
		c.X.Ticks, c.Y.Ticks = append(c.X.Ticks, chart.Tick{Value: middle, Name: name}), append(c.Y.Ticks, chart.Tick{Value: -middle, Name: name})
	}
	for i := 1; i < len(d.States); i++ {
		colour, width := color.NRGBA{0xff, 0xff, 0xff, 0xff}, 1.5
		if before := d.States[i-1]; before.Run == d.States[i].Run {
			if before.Phase == d.States[i].Phase {
				continue
			}
			colour, width = chart.Faded(colour, 0.55), 0.4
		}
		edge, n := float64(i), float64(len(d.States))
		c.Segment(edge, 0, edge, -n, colour, width)
		c.Segment(0, -edge, n, -edge, colour, width)
	}
	return c
}

// brightest saturates the largest few distances, which one wild step can make huge.
func (d Distances) brightest() float64 {
	var finite []float64
	for _, distance := range d.W2 {
		if x := defined(float64(distance)); x != nil {
			finite = append(finite, *x)
		}
	}
	slices.Sort(finite)
	return max(min(stat.Quantile(0.98, stat.Empirical, finite, nil), 3*stat.Quantile(0.6, stat.Empirical, finite, nil)), 1e-9)
}
