package study

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func multiplierStyle(multiplier int) draw.LineStyle {
	if multiplier == 1 {
		return dashed(ink, 1.4)
	}
	return stroke([]color.Color{sky, green, orange, vermilion}[slices.Index(multipliers, multiplier)-1], 1.6)
}

func (r *Results) chainCounts() []int {
	return slices.DeleteFunc(slices.Clone(chainCounts), func(chains int) bool { return chains > r.Runs })
}

func (r *Results) multipliers() []int {
	return slices.DeleteFunc(slices.Clone(multipliers), func(multiplier int) bool { return multiplier > r.Runs })
}

// drawAnytime is Figure 3, with a panel for each M on one scale of LPPD.
func (r *Results) drawAnytime(c draw.Canvas) {
	var legend []legendEntry
	for _, multiplier := range r.multipliers() {
		legend = append(legend, legendEntry{multiplierName(multiplier), multiplierStyle(multiplier)})
	}
	c = drawLegend(c, legend)
	// The first few draws are far below the rest, and are cut off.
	var levels []float64
	for _, cell := range r.Trials {
		for _, moment := range cell.Anytime[len(cell.Anytime)/4:] {
			levels = append(levels, moment.LPPDMean)
		}
	}
	var panels []*plot.Plot
	for _, chains := range r.chainCounts() {
		panels = append(panels, r.anytimePanel(chains, bulk(levels).padded(0.06)))
	}
	panels[0].Y.Label.Text = r.lppdLabel()
	canvases := plot.Align([][]*plot.Plot{panels}, draw.Tiles{Rows: 1, Cols: len(panels), PadX: 10}, c)
	for i, panel := range panels {
		panel.Draw(canvases[0][i])
	}
}

func (r *Results) anytimePanel(chains int, lppds span) *plot.Plot {
	cells := slices.DeleteFunc(slices.Clone(r.Trials), func(cell CellTrials) bool { return cell.Chains != chains })
	first, last := math.Inf(1), 0.0
	for _, cell := range cells {
		first, last = min(first, cell.Anytime[0].Seconds), max(last, cell.Anytime[len(cell.Anytime)-1].Seconds)
	}
	p := newPlot(fmt.Sprintf("M = %d", chains), "Seconds on M cores", "")
	setLogTime(p, first, last)
	lppds.apply(&p.Y)
	addGrid(p)
	p.Add(marks(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, cell := range cells {
			style := multiplierStyle(cell.Multiplier)
			var line []vg.Point
			for _, moment := range cell.Anytime {
				line = append(line, at(moment.Seconds, moment.LPPDMean))
			}
			c.StrokeLines(style, c.ClipLinesY(line)...)
			if end := line[len(line)-1]; c.Contains(end) {
				// A finished cell keeps its LPPD, which later ones are to be compared with.
				c.StrokeLine2(stroke(style.Color, 0.4), end.X, end.Y, c.Max.X, end.Y)
				dot(c, end, style.Color, 2.4)
			}
		}
	}))
	return p
}

// drawTable shows Table 1, with the lines a little apart so that their bars do not hide each other.
func (r *Results) drawTable(c draw.Canvas) {
	shades := map[int]color.Color{1: blue, 2: green, 4: vermilion}
	var legend []legendEntry
	for _, chains := range r.chainCounts() {
		legend = append(legend, legendEntry{fmt.Sprintf("M = %d", chains), stroke(shades[chains], 1.6)})
	}
	var ticks plot.ConstantTicks
	for i, multiplier := range r.multipliers() {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: strconv.Itoa(multiplier)})
	}
	ticks[0].Label = "1 (baseline)"
	var ends []float64
	for _, cell := range r.Table {
		ends = append(ends, cell.LPPDMean-cell.LPPDSD, cell.LPPDMean+cell.LPPDSD)
	}
	p := newPlot("", "c: candidates for each chain", r.lppdLabel())
	p.X.Tick.Marker = ticks
	span{-0.4, float64(len(ticks)) - 0.6}.apply(&p.X)
	newSpan(slices.Min(ends), slices.Max(ends)).padded(0.06).apply(&p.Y)
	addGrid(p)
	p.Add(marks(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		var before vg.Point
		for _, cell := range r.Table {
			x := float64(slices.Index(multipliers, cell.Multiplier)) + 0.04*float64(slices.Index(chainCounts, cell.Chains)-1)
			shade, mean := shades[cell.Chains], at(x, cell.LPPDMean)
			if cell.Multiplier > 1 {
				c.StrokeLines(stroke(shade, 1.6), []vg.Point{before, mean})
			}
			c.StrokeLines(stroke(shade, 0.9), []vg.Point{at(x, cell.LPPDMean-cell.LPPDSD), at(x, cell.LPPDMean+cell.LPPDSD)})
			dot(c, mean, shade, 3.2)
			before = mean
		}
	}))
	p.Draw(drawLegend(c, legend))
}
