package report

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Sizes are near those on a phone, so that text stays readable there.
const (
	figureWidth, figureHeight = 360, 250
	panelWidth, panelHeight   = 310, 200
)

var (
	blue   = color.NRGBA{0x1f, 0x63, 0xb5, 0xff}
	orange = color.NRGBA{0xdd, 0x6b, 0x20, 0xff}
	ink    = color.NRGBA{0x3b, 0x44, 0x52, 0xff}
	grey   = color.NRGBA{0x98, 0xa2, 0xb0, 0xff}
	faint  = color.NRGBA{0xe8, 0xeb, 0xf0, 0xff}
	// palette tells chains or classes apart.
	palette = []color.NRGBA{
		blue, orange, {0x00, 0x9e, 0x73, 0xff}, {0xb5, 0x5c, 0x9e, 0xff},
		{0x56, 0xb4, 0xe9, 0xff}, {0xc9, 0xa2, 0x00, 0xff}, {0x6b, 0x4f, 0x3a, 0xff}, {0x55, 0x5f, 0x6e, 0xff},
	}
)

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

func keyOf(name string, c color.NRGBA) key {
	return key{name, fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)}
}

// chart is a gonum plot in the page's style. Its methods pass over points that cannot be drawn.
type chart struct{ *plot.Plot }

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func newChart(xLabel, yLabel string) chart {
	c := chart{plot.New()}
	c.X.Label.Text, c.Y.Label.Text = xLabel, yLabel
	for _, axis := range []*plot.Axis{&c.X, &c.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = sans(11.5), ink, 6
		axis.Tick.Label.Font, axis.Tick.Label.Color = sans(11), ink
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = grey, color.Transparent, 5, 0
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	grid := draw.LineStyle{Color: faint, Width: 0.7}
	c.Add(&plotter.Grid{Vertical: grid, Horizontal: grid})
	return c
}

func drawable(x float64) bool { return math.Abs(x) < 1e300 }

func points(x, y []float64) plotter.XYs {
	var xys plotter.XYs
	for i := range x {
		if drawable(x[i]) && drawable(y[i]) {
			xys = append(xys, plotter.XY{X: x[i], Y: y[i]})
		}
	}
	return xys
}

func (c chart) line(x, y []float64, colour color.Color, width vg.Length, dashes ...vg.Length) {
	if xys := points(x, y); len(xys) > 1 {
		c.Add(&plotter.Line{XYs: xys, LineStyle: draw.LineStyle{Color: colour, Width: width, Dashes: dashes}})
	}
}

func (c chart) segment(x0, y0, x1, y1 float64, colour color.Color, width vg.Length) {
	c.line([]float64{x0, x1}, []float64{y0, y1}, colour, width)
}

// guide is a dashed line to compare with.
func (c chart) guide(x0, y0, x1, y1 float64) {
	c.line([]float64{x0, x1}, []float64{y0, y1}, grey, 1.2, 4, 3)
}

func (c chart) dots(x, y []float64, colour color.Color, radius vg.Length) {
	if xys := points(x, y); len(xys) > 0 {
		c.Add(&plotter.Scatter{XYs: xys, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}})
	}
}

func (c chart) band(x, low, high []float64, colour color.Color) {
	back := points(x, high)
	slices.Reverse(back)
	if outline := append(points(x, low), back...); len(outline) > 2 {
		c.Add(&plotter.Polygon{XYs: []plotter.XYs{outline}, Color: colour, LineStyle: draw.LineStyle{Color: color.Transparent}})
	}
}

func (c chart) bar(left, right, bottom, top float64, colour color.Color) {
	c.band([]float64{left, right}, []float64{bottom, bottom}, []float64{top, top}, colour)
}

// padded leaves a margin around the data, and gives a range to an axis that has none.
func (c chart) padded() chart {
	for _, axis := range []*plot.Axis{&c.X, &c.Y} {
		if !(axis.Min <= axis.Max) || !drawable(axis.Min) || !drawable(axis.Max) {
			axis.Min, axis.Max = 0, 1
		}
		margin := 0.04 * (axis.Max - axis.Min)
		if size := math.Abs(axis.Max); margin <= 1e-13*size {
			margin = 0.04 * max(size, 1)
		}
		axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
	}
	return c
}

// drawOn leaves room for the last tick's label.
func (c chart) drawOn(canvas draw.Canvas) { c.padded().Draw(draw.Crop(canvas, 1, -10, 2, -3)) }

func (c chart) svg() template.HTML { return c.sized(figureWidth, figureHeight) }

func (c chart) sized(width, height vg.Length) template.HTML {
	canvas := vgsvg.New(width, height)
	c.drawOn(draw.New(canvas))
	var text strings.Builder
	_, _ = canvas.WriteTo(&text) // a Builder cannot fail
	return inline(text.String())
}

// inline drops what comes before the svg element. vgsvg has escaped every text in it.
func inline(svg string) template.HTML {
	_, element, _ := strings.Cut(svg, "<svg")
	return template.HTML("<svg" + element)
}
