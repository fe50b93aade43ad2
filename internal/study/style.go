package study

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	ink   = color.Gray{Y: 0x28}
	muted = color.Gray{Y: 0x78}
	faint = color.Gray{Y: 0xe8}
	// Okabe and Ito's colours, which survive colour blindness.
	blue      = color.NRGBA{0x00, 0x72, 0xb2, 0xff}
	sky       = color.NRGBA{0x56, 0xb4, 0xe9, 0xff}
	green     = color.NRGBA{0x00, 0x9e, 0x73, 0xff}
	orange    = color.NRGBA{0xe6, 0x9f, 0x00, 0xff}
	vermilion = color.NRGBA{0xd5, 0x5e, 0x00, 0xff}

	dashes = []vg.Length{4, 3}
)

// viridis maps 0 to dark and 1 to bright.
func viridis(u float64) color.Color {
	stops := [][3]float64{
		{68, 1, 84}, {71, 45, 123}, {59, 82, 139}, {44, 114, 142}, {33, 145, 140},
		{40, 174, 128}, {94, 201, 98}, {173, 220, 48}, {253, 231, 37},
	}
	if math.IsNaN(u) {
		return faint
	}
	position := max(0, min(u, 1)) * float64(len(stops)-1)
	i := min(int(position), len(stops)-2)
	mix := func(channel int) uint8 {
		return uint8(stops[i][channel] + (position-float64(i))*(stops[i+1][channel]-stops[i][channel]))
	}
	return color.NRGBA{mix(0), mix(1), mix(2), 0xff}
}

// span is a range of values that is never empty.
type span struct{ low, high float64 }

func newSpan(low, high float64) span {
	if least := 1e-6 * max(1, math.Abs(low)); high-low < least {
		return span{low - 1000*least, high + 1000*least}
	}
	return span{low, high}
}

// bulk spans the values, except any so far below the rest that it would flatten the picture.
func bulk(values []float64) span {
	sorted := slices.Sorted(slices.Values(values))
	high, middle := sorted[len(sorted)-1], stat.Quantile(0.5, stat.Empirical, sorted, nil)
	first, _ := slices.BinarySearch(sorted, middle-max(5*(high-middle), 0.25))
	return newSpan(sorted[first], high)
}

func (s span) padded(share float64) span {
	return span{s.low - share*(s.high-s.low), s.high + share*(s.high-s.low)}
}

func (s span) position(x float64) float64 { return (x - s.low) / (s.high - s.low) }

func (s span) clamp(x float64) float64 { return max(s.low, min(x, s.high)) }

func (s span) apply(axis *plot.Axis) { axis.Min, axis.Max = s.low, s.high }

func lettering(size vg.Length, shade color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: shade, XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
		Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
	}
}

func stroke(shade color.Color, width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: shade, Width: width}
}

func dashed(shade color.Color, width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: shade, Width: width, Dashes: dashes}
}

func newPlot(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	p.Title.TextStyle, p.Title.Padding = lettering(12, ink, draw.XCenter, draw.YTop), 8
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle = lettering(11, ink, axis.Label.TextStyle.XAlign, axis.Label.TextStyle.YAlign)
		axis.Tick.Label = lettering(9.5, ink, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign)
		axis.LineStyle, axis.Tick.LineStyle = stroke(muted, 0.6), stroke(muted, 0.6)
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 5, 0, 4
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	return p
}

func addGrid(p *plot.Plot) { p.Add(&plotter.Grid{Horizontal: stroke(faint, 0.6)}) }

// roundTicks puts three to seven ticks at multiples of 1, 2 or 5.
func roundTicks(low, high float64) []plot.Tick { return ticksWithin(low, high, 7) }

func ticksWithin(low, high, mostGaps float64) []plot.Tick {
	power := math.Pow(10, math.Floor(math.Log10((high-low)/mostGaps)))
	step := 10 * power
	for _, multiple := range []float64{5, 2} {
		if (high-low)/(multiple*power) <= mostGaps {
			step = multiple * power
		}
	}
	var ticks []plot.Tick
	for i := math.Ceil(low / step); i*step <= high; i++ {
		// Adding zero turns −0 into 0.
		ticks = append(ticks, plot.Tick{Value: i * step, Label: plain(i*step+0, 10)})
	}
	return ticks
}

// shortestTime keeps a clock that has not ticked yet on a log axis.
const shortestTime = 1e-6

// setLogTime makes the x axis logarithmic, with a little room at both ends.
func setLogTime(p *plot.Plot, first, last float64) {
	first, last = max(first, shortestTime), max(last, shortestTime)
	room := max(math.Pow(last/first, 0.03), 1.02)
	p.X.Scale, p.X.Tick.Marker, p.X.Min, p.X.Max = plot.LogScale{}, plot.TickerFunc(logTicks), first/room, last*room
}

func logTicks(low, high float64) []plot.Tick {
	if high < 6*low {
		return ticksWithin(low, high, 4)
	}
	var ticks []plot.Tick
	for power := math.Pow(10, math.Floor(math.Log10(low))); power <= high; power *= 10 {
		for digit := 1; digit < 10; digit++ {
			tick := plot.Tick{Value: float64(digit) * power}
			if digit == 1 || high < 100*low && (digit == 2 || digit == 5) {
				tick.Label = plain(tick.Value, 1)
			}
			if low <= tick.Value && tick.Value <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// marks draws inside a plot's axes. at turns data into a place on the canvas.
type marks func(c draw.Canvas, at func(x, y float64) vg.Point)

// Plot implements plot.Plotter. Values far outside the axes are pulled in, so that no number overflows.
func (m marks) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	xs, ys := span{p.X.Min, p.X.Max}, span{p.Y.Min, p.Y.Max}.padded(100)
	m(c, func(x, y float64) vg.Point { return vg.Point{X: toX(xs.clamp(x)), Y: toY(ys.clamp(y))} })
}

func dot(c draw.Canvas, at vg.Point, shade color.Color, radius vg.Length) {
	c.DrawGlyphNoClip(draw.GlyphStyle{Color: shade, Radius: radius, Shape: draw.CircleGlyph{}}, at)
}

func fill(c draw.Canvas, area vg.Rectangle, shade color.Color) {
	c.SetColor(shade)
	c.Fill(area.Path())
}

func shifted(p vg.Point, x, y vg.Length) vg.Point { return p.Add(vg.Point{X: x, Y: y}) }

// drawWithColourBar draws p, and beside it a key to the colours of some values.
func drawWithColourBar(c draw.Canvas, p *plot.Plot, label string, values span, shade func(float64) color.Color) {
	const barWidth, gaps, shades = 12, 36, 128
	ticks, tickStyle, widest := roundTicks(values.low, values.high), lettering(9.5, ink, draw.XLeft, draw.YCenter), vg.Length(0)
	for _, tick := range ticks {
		widest = max(widest, tickStyle.Width(tick.Label))
	}
	main := draw.Crop(c, 0, -(barWidth + gaps + widest), 0, 0)
	p.Draw(main)
	data := p.DataCanvas(main)
	left := data.Max.X + 12
	bar := vg.Rectangle{Min: vg.Point{X: left, Y: data.Min.Y}, Max: vg.Point{X: left + barWidth, Y: data.Max.Y}}
	gradient := image.NewNRGBA(image.Rect(0, 0, barWidth, shades))
	for i := range barWidth * shades {
		gradient.Set(i%barWidth, i/barWidth, shade(values.high-(values.high-values.low)*float64(i/barWidth)/(shades-1)))
	}
	c.DrawImage(bar, gradient)
	for _, tick := range ticks {
		at := vg.Point{X: bar.Max.X, Y: data.Y(values.position(tick.Value))}
		c.StrokeLines(stroke(muted, 0.6), []vg.Point{at, shifted(at, 3, 0)})
		c.FillText(tickStyle, shifted(at, 5, 1), tick.Label)
	}
	style := lettering(11, ink, draw.XCenter, draw.YBottom)
	style.Rotation = math.Pi / 2
	c.FillText(style, vg.Point{X: c.Max.X, Y: data.Center().Y}, label)
}

type legendEntry struct {
	label string
	style draw.LineStyle
}

// drawLegend centres one row of entries at the top, and returns the canvas that is left below it.
func drawLegend(c draw.Canvas, entries []legendEntry) draw.Canvas {
	const sample, gap, height = 22, 20, 24
	style := lettering(10.5, ink, draw.XLeft, draw.YCenter)
	width := vg.Length(-gap)
	for _, entry := range entries {
		width += sample + 5 + style.Width(entry.label) + gap
	}
	at := vg.Point{X: c.Center().X - width/2, Y: c.Max.Y - 6}
	for _, entry := range entries {
		c.StrokeLines(entry.style, []vg.Point{at, shifted(at, sample, 0)})
		c.FillText(style, shifted(at, sample+5, 0), entry.label)
		at.X += sample + 5 + style.Width(entry.label) + gap
	}
	return draw.Crop(c, 0, 0, 0, -height)
}
