package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const pngDPI = 160

// Figure is charts side by side on white, under any legend that they share. Its size is in points.
type Figure struct {
	Width, Height float64
	Charts        []*Chart
	Legend        []Key
}

// Sized is the figure of this chart alone.
func (c *Chart) Sized(width, height float64) Figure {
	return Figure{Width: width, Height: height, Charts: []*Chart{c}}
}

// SVG is one svg element, which is also a whole file. Every text in it is escaped, so a page may hold it as it is.
func (f Figure) SVG() string {
	canvas := &measuring{Canvas: vgsvg.New(vg.Length(f.Width), vg.Length(f.Height))}
	f.draw(draw.New(canvas))
	var file, element strings.Builder
	_, _ = canvas.WriteTo(&file) // a Builder cannot fail
	rest := forBrowsers.Replace(file.String()[strings.Index(file.String(), "<svg"):])
	for _, width := range canvas.widths {
		var before string
		before, rest, _ = strings.Cut(rest, "<text ")
		fmt.Fprintf(&element, `%s<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, before, width)
	}
	return element.String() + rest
}

// measuring notes the width of each text, so that a viewer with a wider font keeps it in its place.
type measuring struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (m *measuring) FillString(face font.Face, at vg.Point, text string) {
	m.widths = append(m.widths, face.Width(text))
	m.Canvas.FillString(face, at, text)
}

var forBrowsers = strings.NewReplacer(
	// Few machines outside Linux have the font that the text was measured in, and these have its widths.
	`"font-family:Liberation Sans`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif`,
	// Without this an image keeps its own shape, and parts from its axes.
	"<image ", `<image preserveAspectRatio="none" `,
)

// PNG is the figure as an image file.
func (f Figure) PNG() ([]byte, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(f.Width), vg.Length(f.Height)), vgimg.UseDPI(pngDPI))
	f.draw(draw.New(canvas))
	var file bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&file)
	return file.Bytes(), err
}

func (f Figure) draw(canvas draw.Canvas) {
	const gap, labelWidth = 16, 2 * textSize
	fill(canvas, color.White)
	margin := vg.Length(f.Width) / 120
	canvas = drawLegend(draw.Crop(canvas, margin, -margin-3, margin, -margin-2), f.Legend)
	// A chart whose vertical axis has a label is wider by that much.
	extra := func(c *Chart) vg.Length { return vg.Length(min(len(c.Y.Label), 1) * labelWidth) }
	shared := canvas.Size().X + gap
	for _, c := range f.Charts {
		shared -= extra(c) + gap
	}
	for _, c := range f.Charts {
		canvas.Max.X = canvas.Min.X + shared/vg.Length(len(f.Charts)) + extra(c)
		c.draw(canvas, textSize)
		canvas.Min.X = canvas.Max.X + gap
	}
}
