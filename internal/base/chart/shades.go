package chart

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const shadeCount = 128

// ramp is viridis (van der Walt and Smith), short of its last yellow, which is lost on white.
// One more colour follows it, for a value that is missing.
var ramp = func() color.Palette {
	var stops []color.Color
	for _, rgb := range [][3]uint8{{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {208, 225, 28}} {
		stops = append(stops, color.NRGBA{rgb[0], rgb[1], rgb[2], 0xff})
	}
	shades, _ := moreland.NewLuminance(stops) // the stops grow lighter, as it needs
	shades.SetMax(shadeCount)
	var colours color.Palette
	for i := range shadeCount {
		colour, _ := shades.At(float64(i) + 0.5)
		colours = append(colours, color.NRGBAModel.Convert(colour))
	}
	return append(colours, faint)
}()

// Shades colours values from dark at Min to bright at Max. Those beyond share the colour of the end.
type Shades struct {
	Label    string
	Min, Max float64
}

// At is the colour of a value.
func (s *Shades) At(value float64) color.Color { return ramp[s.index(value)] }

func (s *Shades) axis() *Axis { return &Axis{Min: s.Min, Max: s.Max} }

func (s *Shades) index(value float64) uint8 {
	if math.IsNaN(value) {
		return shadeCount
	}
	low, high := s.axis().ends(0)
	return uint8(math.Round((shadeCount - 1) * max(0, min((value-low)/(high-low), 1))))
}

// Cells fills the chart with a matrix in some shades. Cell (i, j) has its top left corner at x = j, y = −i.
func (c *Chart) Cells(rows, columns int, value func(i, j int) float64, shades Shades) {
	// Each cell has several pixels, so that a viewer that smooths the image keeps it sharp.
	const side = 720
	pixels := max(side/max(rows, columns, 1), 1)
	picture := image.NewPaletted(image.Rect(0, 0, columns*pixels, rows*pixels), ramp)
	for at := range picture.Pix {
		picture.Pix[at] = shades.index(value(at/picture.Stride/pixels, at%picture.Stride/pixels))
	}
	if len(picture.Pix) > 0 {
		c.place([]float64{0, float64(columns)}, []float64{-float64(rows), 0})
		c.marks = append(c.marks, plotter.NewImage(picture, 0, -float64(rows), float64(columns), 0))
	}
	c.Shades, c.filled = &shades, true
}

const barWidth, barGap = 12, 10

func (s *Shades) ticks() []plot.Tick { return s.axis().ticks(s.axis().ends(0)) }

// width is what the bar and its labels take from the chart.
func (s *Shades) width() vg.Length {
	var widest vg.Length
	for _, tick := range s.ticks() {
		widest = max(widest, lettering(textSize, draw.XLeft, draw.YCenter).Width(tick.Label))
	}
	return barGap + barWidth + widest + 3*textSize
}

// drawBeside puts the bar to the right of the area that a chart's marks are in.
func (s *Shades) drawBeside(area draw.Canvas) {
	left := area.Max.X + barGap
	gradient := image.NewPaletted(image.Rect(0, 0, barWidth, shadeCount), ramp)
	for at := range gradient.Pix {
		gradient.Pix[at] = uint8(shadeCount - 1 - at/barWidth)
	}
	area.DrawImage(vg.Rectangle{Min: vg.Point{X: left, Y: area.Min.Y}, Max: vg.Point{X: left + barWidth, Y: area.Max.Y}}, gradient)
	low, high := s.axis().ends(0)
	for _, tick := range s.ticks() {
		y := area.Y((tick.Value - low) / (high - low))
		area.StrokeLine2(pen(Grey, 0.6, false), left+barWidth, y, left+barWidth+3, y)
		area.FillText(lettering(textSize, draw.XLeft, draw.YCenter), vg.Point{X: left + barWidth + 5, Y: y + 1}, tick.Label)
	}
	style := lettering(textSize, draw.XCenter, draw.YBottom)
	label := fitted(style, s.Label, area.Size().Y)
	style.Rotation = math.Pi / 2
	area.FillText(style, vg.Point{X: area.Max.X + s.width(), Y: area.Center().Y}, label)
}
