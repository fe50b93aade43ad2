package report

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/fit/diag"
)

// calibration draws the numbers that the verdict rests on.
func (s *subject) calibration() (section, error) {
	c := s.diagnosis.Calibration
	if c.Rows == 0 {
		return section{}, nil
	}
	built := section{ID: "calibration", Title: "Calibration", Lead: "Whether the stated uncertainty matches what happened, on the verdict's " + s.diagnosis.JudgedRows() + "."}
	if !s.diagnosis.HeldOut {
		built.Lead = "On " + count(c.Rows, "row") + " that the chains have seen, which flatters the model: hold out test rows for a fair picture."
	}
	if !s.independent() {
		built.Lead += " Rows of one group or time err together, so chance allows more than it would for as many separate rows."
	}
	if s.classification() {
		built.Figures = []figure{{
			Title: "Reliability diagram", SVG: asFigure(reliability(c)),
			Reading: "Rows are grouped by confidence. A dot below the diagonal means too much confidence; " +
				"its bar is a 90% interval for the accuracy of so many separate rows, and most should cross the diagonal.",
		}, {
			Title: "The groups", Table: reliabilityTable(c),
			Reading: fmt.Sprintf("The mean gap between the last two columns, over these rows, is their calibration error: %s.", optional("%.3f", c.ECE)),
		}}
		if s.amounts.Weighted {
			built.Figures[1].Reading += " Each group has the rows of equal weight that it is worth."
		}
		return built, nil
	}
	var inPart string
	if s.test == nil || s.test.Coverage90 != s.test.Coverage90Split {
		inPart = " Here a whole number at an interval's end counts in part, so that the diagonal is right for it too."
	}
	built.Figures = []figure{{
		Title: "Coverage of the intervals", SVG: asFigure(coverage(c)),
		Reading: "Below the diagonal the intervals are too narrow, and above it too wide. The grey band is what chance allows with this many separate rows." + inPart,
	}, {
		Title: "Where the observations fell", SVG: asFigure(pitHistogram(c)),
		Reading: "Each row's observed value, as a percentile of its prediction. Flat, within the grey band, is right; a U means too much confidence, a hump too little, and a slope a bias.",
	}}
	return built, nil
}

// chance is the range in which the share of n rows falls nineteen times in twenty, at a true rate p.
func chance(p float64, n int) (low, high float64) {
	margin := 1.96 * math.Sqrt(p*(1-p)/float64(n))
	return max(p-margin, 0), min(p+margin, 1)
}

func diagonalChart(xLabel, yLabel string) *chart.Chart {
	c := chart.New(xLabel, yLabel)
	c.X.Scale, c.Y.Scale = chart.Percent, chart.Percent
	c.Guide(0, 0, 1, 1)
	return c
}

func coverage(calibration diag.Calibration) *chart.Chart {
	c := diagonalChart("stated level of the interval", "rows inside it")
	var x, low, high []float64
	for step := range 51 {
		p := float64(step) / 50
		from, to := chance(p, calibration.Rows)
		x, low, high = append(x, p), append(low, from), append(high, to)
	}
	c.Band(x, low, high, chart.Faded(chart.Grey, 0.25))
	levels := mapped(calibration.Coverage, func(at diag.Coverage) float64 { return at.Level })
	observed := mapped(calibration.Coverage, func(at diag.Coverage) float64 { return at.Observed })
	c.Line(levels, observed, chart.Blue, 1.5)
	c.Dots(levels, observed, chart.Blue, 3)
	return c
}

func pitHistogram(calibration diag.Calibration) *chart.Chart {
	c := chart.New("percentile of the observed value", "share of rows")
	c.X.Scale, c.Y.Scale = chart.Percent, chart.Percent
	width := 1 / float64(len(calibration.PITHistogram))
	low, high := chance(width, calibration.Rows)
	c.Bar(0, 1, low, high, chart.Faded(chart.Grey, 0.25))
	for bin, rows := range calibration.PITHistogram {
		c.Bar((float64(bin)+0.04)*width, (float64(bin)+0.96)*width, 0, float64(rows)/float64(calibration.Rows), chart.Faded(chart.Blue, 0.8))
	}
	c.Guide(0, width, 1, width)
	return c
}

func reliability(calibration diag.Calibration) *chart.Chart {
	c := diagonalChart("confidence", "accuracy")
	for _, bin := range calibration.Reliability {
		// Jeffreys' interval, which unlike the normal one suits groups that are small or all right.
		right := bin.Accuracy * float64(bin.Rows)
		rate := distuv.Beta{Alpha: right + 0.5, Beta: float64(bin.Rows) - right + 0.5}
		low, high := min(rate.Quantile(0.05), bin.Accuracy), max(rate.Quantile(0.95), bin.Accuracy)
		c.Segment(bin.Confidence, low, bin.Confidence, high, chart.Faded(chart.Blue, 0.45), 2)
		c.Dots([]float64{bin.Confidence}, []float64{bin.Accuracy}, chart.Blue, 3.2)
	}
	return c
}

func reliabilityTable(calibration diag.Calibration) *table {
	return &table{Head: []string{"Rows", "Confidence", "Accuracy"}, Rows: mapped(calibration.Reliability, func(bin diag.ReliabilityBin) []cell {
		return cells(whole(bin.Rows), percent(bin.Confidence), percent(bin.Accuracy))
	})}
}
