// Package chart draws every figure of the report page and of a study, as SVG or PNG, in one style.
//
// Make a [Chart], set its axes' scales, add marks, and draw it as a [Figure]. Marks pass over values
// that cannot be drawn, and any text may be a user's: it is cut to fit, and never read as markup.
package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Chart is marks on a pair of axes. Later marks cover earlier ones. Widths and radii are in points.
type Chart struct {
	Title, Subtitle string
	X, Y            Axis
	Legend          []Key
	// Shades, if set, is explained by a bar at the right.
	Shades *Shades
	// Inset, if set, is drawn small, in the corner where it hides least.
	Inset *Chart

	marks  []plot.Plotter
	points plotter.XYs // of all marks, on the axes' scales
	phases []Tick
	filled bool // by cells, so there is no margin
}

// New returns an empty chart with plain axes.
func New(xLabel, yLabel string) *Chart { return &Chart{X: newAxis(xLabel), Y: newAxis(yLabel)} }

// place puts the points that can be drawn on the axes' scales, and widens the axes to hold them.
func (c *Chart) place(x, y []float64) (placed plotter.XYs) {
	for i := range x {
		if at := (plotter.XY{X: c.X.place(x[i]), Y: c.Y.place(y[i])}); Drawable(at.X) && Drawable(at.Y) {
			placed = append(placed, at)
			c.X.include(x[i])
			c.Y.include(y[i])
		}
	}
	c.points = append(c.points, placed...)
	return placed
}

// Line joins some points.
func (c *Chart) Line(x, y []float64, colour color.Color, width float64) {
	c.stroke(x, y, pen(colour, width, false))
}

// Dashed is a Line of dashes.
func (c *Chart) Dashed(x, y []float64, colour color.Color, width float64) {
	c.stroke(x, y, pen(colour, width, true))
}

// Segment is a Line between two points.
func (c *Chart) Segment(x0, y0, x1, y1 float64, colour color.Color, width float64) {
	c.Line([]float64{x0, x1}, []float64{y0, y1}, colour, width)
}

// Guide is a dashed segment to compare with, such as a diagonal or a baseline.
func (c *Chart) Guide(x0, y0, x1, y1 float64) {
	c.Dashed([]float64{x0, x1}, []float64{y0, y1}, Grey, 1.2)
}

func (c *Chart) stroke(x, y []float64, style draw.LineStyle) {
	if points := c.place(x, y); len(points) > 1 {
		c.marks = append(c.marks, &plotter.Line{XYs: points, LineStyle: style})
	}
}

// Dots marks some points.
func (c *Chart) Dots(x, y []float64, colour color.Color, radius float64) {
	c.scatter(x, y, draw.GlyphStyle{Color: colour, Radius: vg.Length(radius), Shape: draw.CircleGlyph{}})
}

// Crosses marks some points that must not be taken for Dots.
func (c *Chart) Crosses(x, y []float64, colour color.Color, radius float64) {
	c.scatter(x, y, draw.GlyphStyle{Color: colour, Radius: vg.Length(radius), Shape: draw.CrossGlyph{}})
}

func (c *Chart) scatter(x, y []float64, style draw.GlyphStyle) {
	c.marks = append(c.marks, &plotter.Scatter{XYs: c.place(x, y), GlyphStyle: style})
}

// Note marks a point, and writes a short text below it or above it.
func (c *Chart) Note(x, y float64, text string, above bool) {
	c.Dots([]float64{x}, []float64{y}, Ink, 2.6)
	for _, at := range c.place([]float64{x}, []float64{y}) {
		c.marks = append(c.marks, note{at, text, above})
	}
}

type note struct {
	plotter.XY
	text  string
	above bool
}

// Plot keeps the text inside the area, to the right of its point if there is room.
func (n note) Plot(area draw.Canvas, p *plot.Plot) {
	const gap = 4
	toX, toY := p.Transforms(&area)
	style := lettering(textSize-1, draw.XLeft, draw.YTop)
	text := fitted(style, n.text, area.Size().X/4)
	at := vg.Point{X: min(toX(n.X)+gap, area.Max.X-style.Width(text)), Y: max(toY(n.Y)-gap/2, area.Min.Y+textSize)}
	if n.above {
		at.Y = min(toY(n.Y)+gap+textSize, area.Max.Y)
	}
	area.FillText(style, at, text)
}

// Band fills the space between two lines.
func (c *Chart) Band(x, low, high []float64, colour color.Color) {
	back := c.place(x, high)
	slices.Reverse(back)
	if outline := append(c.place(x, low), back...); len(outline) > 2 {
		c.marks = append(c.marks, &plotter.Polygon{XYs: []plotter.XYs{outline}, Color: colour, LineStyle: draw.LineStyle{Color: color.Transparent}})
	}
}

// Bar fills a rectangle.
func (c *Chart) Bar(left, right, bottom, top float64, colour color.Color) {
	c.Band([]float64{left, right}, []float64{bottom, bottom}, []float64{top, top}, colour)
}

// Phase names the next stretch of the horizontal axis, above the chart. The last one runs on to the edge.
func (c *Chart) Phase(name string, end float64) { c.phases = append(c.phases, Tick{end, name}) }

// ListDown puts names on the vertical axis, with name i at −i.
func (c *Chart) ListDown(names []string) {
	for i, name := range names {
		c.Y.Ticks = append(c.Y.Ticks, Tick{-float64(i), name})
	}
	c.Y.Min, c.Y.Max = 0.6-float64(len(names)), 0.4
}
