package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// draw lays the chart out from the edges inwards, with text of the given size.
func (c *Chart) draw(canvas draw.Canvas, size vg.Length) {
	canvas = drawHeading(canvas, c.Title, size+2)
	canvas = drawHeading(canvas, c.Subtitle, size-0.5)
	if c.Title != "" {
		canvas.Max.Y -= size / 3
	}
	canvas = drawLegend(canvas, c.Legend)
	if c.phases != nil {
		canvas.Max.Y -= size + 5
	}
	if c.Shades != nil {
		canvas.Max.X -= c.Shades.width()
	}
	p := c.plot(canvas.Size(), size)
	p.Draw(canvas)
	area := p.DataCanvas(canvas)
	c.drawPhases(area, p, size)
	if c.Shades != nil {
		c.Shades.drawBeside(area)
	}
	if c.Inset != nil {
		corner := c.emptiestCorner(area, p)
		fill(corner, color.White)
		corner.SetLineStyle(pen(Grey, 0.6, false))
		corner.Stroke(corner.Path())
		c.Inset.draw(draw.Crop(corner, 6, -8, 6, -5), 0.75*size)
	}
}

func (c *Chart) plot(room vg.Point, size vg.Length) *plot.Plot {
	p, margin := plot.New(), 0.04
	if c.filled {
		margin = 0
	}
	p.BackgroundColor = nil
	c.Y.apply(&p.Y, margin, room.Y, room.X/2.6, size)
	c.X.apply(&p.X, margin, room.X-4*size, room.X, size)
	if c.X.Ticks == nil {
		p.X.Tick.Marker = apart(&p.X, room.X-7*size)
	}
	p.Add(&plotter.Grid{Vertical: pen(faint, 0.7, false), Horizontal: pen(faint, 0.7, false)})
	for _, mark := range c.marks {
		p.Add(struct{ plot.Plotter }{mark}) // which hides its range, since ours is settled
	}
	return p
}

// apply sets up the library's axis, given the room for its label and for each of its ticks.
func (a *Axis) apply(to *plot.Axis, margin float64, labelRoom, tickRoom, size vg.Length) {
	to.Min, to.Max = a.ends(margin)
	to.Label.TextStyle = lettering(size+0.5, to.Label.TextStyle.XAlign, to.Label.TextStyle.YAlign)
	to.Tick.Label = lettering(size, to.Tick.Label.XAlign, to.Tick.Label.YAlign)
	to.Label.Text, to.Label.Padding = fitted(to.Label.TextStyle, a.Label, labelRoom), 6
	to.Scale, to.Color, to.Padding, to.Tick.Color, to.Tick.Length = bounded{}, Grey, 0, color.Transparent, 5
	ticks := a.ticks(to.Min, to.Max)
	if a.Ticks != nil {
		for i := range ticks {
			ticks[i].Label = fitted(to.Tick.Label, ticks[i].Label, tickRoom)
		}
	}
	to.Tick.Marker = plot.ConstantTicks(ticks)
}

// apart keeps every first, second or third tick of a horizontal axis: as many as do not touch.
func apart(axis *plot.Axis, length vg.Length) (kept plot.ConstantTicks) {
	ticks, style := axis.Tick.Marker.Ticks(axis.Min, axis.Max), axis.Tick.Label
	for stride, touching := 1, true; touching; stride++ {
		kept, touching = nil, false
		for i := 0; i < len(ticks); i += stride {
			if kept = append(kept, ticks[i]); i > 0 {
				before := ticks[i-stride]
				gap := length * vg.Length(axis.Norm(ticks[i].Value)-axis.Norm(before.Value))
				touching = touching || gap < (style.Width(ticks[i].Label)+style.Width(before.Label))/2+style.Font.Size*0.7
			}
		}
	}
	return kept
}

// drawHeading centres a line at the top, and returns what is left below it.
func drawHeading(canvas draw.Canvas, line string, size vg.Length) draw.Canvas {
	if line != "" {
		style := lettering(size, draw.XCenter, draw.YTop)
		canvas.FillText(style, vg.Point{X: canvas.Center().X, Y: canvas.Max.Y}, fitted(style, line, canvas.Size().X))
		canvas.Max.Y -= 1.6 * size
	}
	return canvas
}

// drawLegend centres rows of keys at the top, and returns what is left below them.
func drawLegend(canvas draw.Canvas, keys []Key) draw.Canvas {
	const sample, gap, height = 18, 16, 20
	style, room := lettering(textSize, draw.XLeft, draw.YCenter), canvas.Size().X
	name := func(key Key) string { return fitted(style, key.Name, room/2-sample-5-gap) }
	widthOf := func(key Key) vg.Length { return sample + 5 + style.Width(name(key)) + gap }
	for len(keys) > 0 {
		n, width := 0, vg.Length(-gap)
		for ; n < len(keys) && (n == 0 || width+widthOf(keys[n]) <= room); n++ {
			width += widthOf(keys[n])
		}
		x, y := canvas.Center().X-width/2, canvas.Max.Y-height/3
		for _, key := range keys[:n] {
			canvas.StrokeLine2(pen(key.Colour, 1.8, key.Dashed), x, y-1, x+sample, y-1)
			canvas.FillText(style, vg.Point{X: x + sample + 5, Y: y}, name(key))
			x += widthOf(key)
		}
		keys, canvas.Max.Y = keys[n:], canvas.Max.Y-height
	}
	return canvas
}

func (c *Chart) drawPhases(area draw.Canvas, p *plot.Plot, size vg.Length) {
	style := lettering(size, draw.XCenter, draw.YBottom)
	right, limit := area.Max.X, area.Max.X+size
	for i, phase := range slices.Backward(c.phases) {
		left := area.Min.X
		if i > 0 {
			if share := p.X.Norm(c.X.place(c.phases[i-1].Value)); share > 0 {
				left = area.X(min(share, 1))
				area.StrokeLine2(pen(Ink, 0.7, true), left, area.Min.Y, left, area.Max.Y)
			}
		}
		// A narrow phase pushes the names before it to the left.
		name := fitted(style, phase.Name, area.Size().X/vg.Length(len(c.phases)))
		centre := min((left+right)/2, limit-style.Width(name)/2)
		area.FillText(style, vg.Point{X: centre, Y: area.Max.Y + 4}, name)
		right, limit = left, centre-style.Width(name)/2-size
	}
}

// emptiestCorner is the bottom right, unless one on the left would hide fewer points.
func (c *Chart) emptiestCorner(area draw.Canvas, p *plot.Plot) draw.Canvas {
	toX, toY := p.Transforms(&area)
	hidden := func(corner draw.Canvas) (n int) {
		for _, point := range c.points {
			if corner.Contains(vg.Point{X: toX(point.X), Y: toY(point.Y)}) {
				n++
			}
		}
		return n
	}
	x, y := 0.74*area.Size().X, 0.58*area.Size().Y
	corners := []draw.Canvas{draw.Crop(area, x, -6, 8, -y), draw.Crop(area, 8, -x, y, -4), draw.Crop(area, 8, -x, 8, -y)}
	return slices.MinFunc(corners, func(a, b draw.Canvas) int { return hidden(a) - hidden(b) })
}

func fill(canvas draw.Canvas, colour color.Color) {
	canvas.SetColor(colour)
	canvas.Fill(canvas.Path())
}
