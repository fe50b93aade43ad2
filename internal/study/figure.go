package study

import (
	"bytes"
	"image/color"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	figureWidth = 640
	pngDPI      = 160
)

// Figure is one picture of a study. It holds none of a user's text.
type Figure struct {
	// Name is that of its files, without the extension.
	Name  string
	Title string
	// Caption says how to read it.
	Caption string

	width, height vg.Length
	draw          func(draw.Canvas)
}

// Figures lists the pictures of a study, in the paper's order.
func (r *Results) Figures() []Figure {
	return []Figure{
		{"curves", "Each run through its three phases (Figure 1)",
			"Each line is a run, coloured by its final LPPD. Colours that are already in order in the inset, " +
				"at the end of the warm start, mean that the start predicts the chain.",
			figureWidth, 380, r.drawCurves},
		{"proxy", "Proxy LPPD against final LPPD",
			"Each point is a run. The more the cloud rises to the right, the more there is to gain by choosing starts on the validation rows. " +
				"A dying or stuck chain is red, and a cross at the edge is off the scale.",
			figureWidth, 340, r.drawProxy},
		{"distances", "Distances within and between runs (Figure 2)",
			"Each cell compares the predictions of two steps. Dark blocks on the diagonal mean that a chain stays nearer " +
				"to itself than to any other. A thin line parts each run's warm-up from its sampling.",
			figureWidth, 560, r.drawDistances},
		{"phases", "Time in each phase",
			"Each bar is the mean CPU time of a run, and each dot is one run. The shorter the warm start, the less more candidates cost.",
			figureWidth, 210, r.drawPhases},
		{"anytime", "Anytime LPPD of baseline and method (Figures 3 and 4)",
			"Each line is the mean LPPD of the draws made so far on M cores. More candidates start later, " +
				"and have paid for themselves once their line is above the baseline's.",
			figureWidth, 320, r.drawAnytime},
		{"table", "Final LPPD by chains and candidates (Table 1)",
			"Each point is the mean of the trials, with one standard deviation either side. A line that rises means that more candidates give a better posterior.",
			figureWidth, 340, r.drawTable},
	}
}

// SVG draws the figure as an svg element, which is also a whole file. Its background is white.
func (f Figure) SVG() ([]byte, error) {
	canvas := vgsvg.New(f.width, f.height)
	f.paint(draw.New(canvas))
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return nil, err
	}
	element := out.Bytes()[bytes.Index(out.Bytes(), []byte("<svg")):]
	return []byte(forBrowsers.Replace(string(element))), nil
}

var forBrowsers = strings.NewReplacer(
	// Few machines outside Linux have the font, and Arial has the same widths.
	"font-family:Liberation Sans", "font-family:Liberation Sans,Arial,sans-serif",
	// Without this an image keeps its own shape, and parts from its axes.
	"<image ", `<image preserveAspectRatio="none" `,
)

// PNG draws the figure as an image.
func (f Figure) PNG() ([]byte, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(f.width, f.height), vgimg.UseDPI(pngDPI))
	f.paint(draw.New(canvas))
	var out bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&out)
	return out.Bytes(), err
}

func (f Figure) paint(c draw.Canvas) {
	const margin = 10
	fill(c, c.Rectangle, color.White)
	f.draw(draw.Crop(c, margin, -margin, margin, -margin))
}
