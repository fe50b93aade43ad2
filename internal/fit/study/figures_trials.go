package study

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/warmchain/warmchain/internal/base/chart"
)

func multiplierKey(multiplier int) chart.Key {
	if multiplier == 1 {
		return chart.Key{Name: multiplierName(multiplier), Colour: chart.Ink, Dashed: true}
	}
	return chart.Key{Name: multiplierName(multiplier), Colour: chart.Palette[slices.Index(multipliers, multiplier)-1]}
}

func (r *Results) chainCounts() []int {
	return slices.DeleteFunc(slices.Clone(chainCounts), func(chains int) bool { return chains > r.Runs })
}

func (r *Results) multipliers() []int {
	return slices.DeleteFunc(slices.Clone(multipliers), func(multiplier int) bool { return multiplier > r.Runs })
}

// anytimeFigure is Figure 3, with a panel for each M on one scale of LPPD.
func (r *Results) anytimeFigure(width, height float64) chart.Figure {
	figure := chart.Figure{Width: width, Height: height}
	for _, multiplier := range r.multipliers() {
		figure.Legend = append(figure.Legend, multiplierKey(multiplier))
	}
	// The first few draws are far below the rest, and are cut off.
	var levels []float64
	for _, cell := range r.Trials {
		for _, moment := range cell.Anytime[len(cell.Anytime)/4:] {
			levels = append(levels, moment.LPPDMean)
		}
	}
	for _, chains := range r.chainCounts() {
		panel := r.anytimePanel(chains)
		panel.Y.Min, panel.Y.Max = bulk(levels)
		figure.Charts = append(figure.Charts, panel)
	}
	figure.Charts[0].Y.Label = r.lppdLabel()
	return figure
}

func (r *Results) anytimePanel(chains int) *chart.Chart {
	c := chart.New("Seconds on M cores", "")
	c.Title, c.X.Scale = fmt.Sprintf("M = %d", chains), chart.Log
	cells := slices.DeleteFunc(slices.Clone(r.Trials), func(cell CellTrials) bool { return cell.Chains != chains })
	latest := shortestTime
	for _, cell := range cells {
		latest = max(latest, cell.Anytime[len(cell.Anytime)-1].Seconds)
	}
	for _, cell := range cells {
		var seconds, lppds []float64
		for _, moment := range cell.Anytime {
			seconds, lppds = append(seconds, max(moment.Seconds, shortestTime)), append(lppds, moment.LPPDMean)
		}
		key, line, end := multiplierKey(cell.Multiplier), c.Line, len(seconds)-1
		if key.Dashed {
			line = c.Dashed
		}
		line(seconds, lppds, key.Colour, 1.6)
		// A finished cell keeps its LPPD, which later ones are to be compared with.
		c.Segment(seconds[end], lppds[end], latest, lppds[end], key.Colour, 0.4)
		c.Dots(seconds[end:], lppds[end:], key.Colour, 2.4)
	}
	return c
}

// tableChart shows Table 1, with the lines a little apart so that their bars do not hide each other.
func (r *Results) tableChart() *chart.Chart {
	c := chart.New("c: candidates for each chain", r.lppdLabel())
	for i, chains := range r.chainCounts() {
		colour := chart.Palette[i]
		var xs, means []float64
		for _, cell := range r.Table {
			if cell.Chains == chains {
				x := float64(slices.Index(multipliers, cell.Multiplier)) + 0.04*float64(i-1)
				c.Segment(x, cell.LPPDMean-cell.LPPDSD, x, cell.LPPDMean+cell.LPPDSD, colour, 0.9)
				xs, means = append(xs, x), append(means, cell.LPPDMean)
			}
		}
		c.Line(xs, means, colour, 1.6)
		c.Dots(xs, means, colour, 3.2)
		c.Legend = append(c.Legend, chart.Key{Name: fmt.Sprintf("M = %d", chains), Colour: colour})
	}
	for i, multiplier := range r.multipliers() {
		c.X.Ticks = append(c.X.Ticks, chart.Tick{Value: float64(i), Name: strconv.Itoa(multiplier)})
	}
	c.X.Ticks[0].Name = "1 (baseline)"
	c.X.Min, c.X.Max = -0.3, float64(len(c.X.Ticks))-0.7
	return c
}
