package study

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/warmchain/warmchain/internal/diag"
)

var phaseNames = [3]string{"warm start", "warm-up", "sampling"}

func (p PhaseSeconds) each() [3]float64 { return [3]float64{p.WarmStart, p.Warmup, p.Sampling} }

func (r *Results) column(value func(Run) float64) []float64 {
	values := make([]float64, len(r.Each))
	for i, run := range r.Each {
		values[i] = value(run)
	}
	return values
}

func finalLPPD(run Run) float64 { return run.FinalLPPD }
func startLPPD(run Run) float64 { return run.StartLPPD }

// drawCurves is Figure 1.
func (r *Results) drawCurves(c draw.Canvas) {
	finals := bulk(r.column(finalLPPD))
	// The scale stops short of yellow, which is lost on white.
	shade := func(final float64) color.Color { return viridis(0.92 * finals.position(finals.clamp(final))) }
	runs := slices.SortedStableFunc(slices.Values(r.Each), func(a, b Run) int { return cmp.Compare(a.FinalLPPD, b.FinalLPPD) })
	var lppds []float64
	for _, run := range runs {
		for _, point := range run.Curve {
			lppds = append(lppds, point.LPPD)
		}
	}
	slices.Sort(lppds)
	// The first epochs can be far below all else, and are cut off.
	low := min(max(stat.Quantile(0.04, stat.Empirical, lppds, nil), bulk(r.column(startLPPD)).low-1.5), finals.low)
	p := newPlot("", "", r.lppdLabel())
	newSpan(low, lppds[len(lppds)-1]).padded(0.1).apply(&p.Y)
	setLogTime(p, slices.Min(r.column(func(run Run) float64 { return run.Curve[0].CPUSeconds })),
		slices.Max(r.column(func(run Run) float64 { return run.CPUSeconds.total() })))
	addGrid(p)
	p.Add(marks(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		var drawn []vg.Point
		for _, run := range runs {
			var line []vg.Point
			for _, point := range run.Curve {
				line = append(line, at(point.CPUSeconds, point.LPPD))
			}
			c.StrokeLines(stroke(shade(run.FinalLPPD), 0.8), c.ClipLinesY(line)...)
			drawn = append(drawn, line...)
		}
		r.drawPhaseBars(c, at)
		r.drawInset(emptierCorner(c, drawn), runs, shade)
	}))
	drawWithColourBar(draw.Crop(c, 0, 0, 18, -16), p, "Final LPPD", finals, shade)
	// The library would make room for this label at the axis's arithmetic middle, which is far to the right.
	c.FillText(lettering(11, ink, draw.XCenter, draw.YBottom), vg.Point{X: c.Center().X, Y: c.Min.Y}, "CPU seconds since the run began")
}

// drawPhaseBars marks the mean end of each phase, and names the phases above the plot.
func (r *Results) drawPhaseBars(c draw.Canvas, at func(x, y float64) vg.Point) {
	style := lettering(10.5, ink, draw.XCenter, draw.YBottom)
	edges, elapsed := []vg.Length{c.Min.X}, 0.0
	for _, seconds := range []float64{r.CPUSeconds.WarmStart, r.CPUSeconds.Warmup} {
		elapsed += seconds
		x := at(elapsed, 0).X
		c.StrokeLine2(dashed(ink, 0.7), x, c.Min.Y, x, c.Max.Y)
		edges = append(edges, x)
	}
	edges = append(edges, c.Max.X)
	// A narrow phase pushes the names before it to the left.
	limit := c.Max.X + 10
	for i, name := range slices.Backward(phaseNames[:]) {
		centre := min((edges[i]+edges[i+1])/2, limit-style.Width(name)/2)
		c.FillText(style, vg.Point{X: centre, Y: c.Max.Y + 4}, name)
		limit = centre - style.Width(name)/2 - 8
	}
}

// emptierCorner is the bottom right, as in the paper, unless a corner on the left would hide less.
func emptierCorner(c draw.Canvas, points []vg.Point) draw.Canvas {
	x, y := 0.74*c.Size().X, 0.58*c.Size().Y
	hidden := func(corner draw.Canvas) int {
		return len(slices.DeleteFunc(slices.Clone(points), func(p vg.Point) bool { return !corner.Contains(p) }))
	}
	corners := []draw.Canvas{draw.Crop(c, x, -6, 8, -y), draw.Crop(c, 8, -x, y, -4), draw.Crop(c, 8, -x, 8, -y)}
	return slices.MinFunc(corners, func(a, b draw.Canvas) int { return hidden(a) - hidden(b) })
}

func (r *Results) drawInset(c draw.Canvas, runs []Run, shade func(float64) color.Color) {
	fill(c, c.Rectangle, color.White)
	c.SetLineStyle(stroke(muted, 0.6))
	c.Stroke(c.Path())
	p := newPlot("End of warm start", "", "")
	p.Title.TextStyle.Font.Size, p.Title.Padding, p.Y.Tick.Label.Font.Size = 9.5, 4, 8
	p.HideX()
	span{0, 1}.apply(&p.X)
	bulk(r.column(startLPPD)).padded(0.05).apply(&p.Y)
	p.Add(marks(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, run := range runs {
			c.StrokeLines(stroke(shade(run.FinalLPPD), 1.2), c.ClipLinesY([]vg.Point{at(0.05, run.StartLPPD), at(1, run.StartLPPD)})...)
		}
	}))
	p.Draw(draw.Crop(c, 6, -8, 6, -5))
}

func (r *Results) drawProxy(c draw.Canvas) {
	p := newPlot("Rank correlation "+r.RankCorrelation.text(), "Proxy LPPD: the starting network on the validation rows", "Final test LPPD of the chain")
	xs, ys := bulk(r.column(func(run Run) float64 { return run.ProxyLPPD })).padded(0.06), bulk(r.column(finalLPPD)).padded(0.06)
	xs.apply(&p.X)
	ys.apply(&p.Y)
	addGrid(p)
	p.Add(marks(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, run := range r.Each {
			glyph := draw.GlyphStyle{Color: translucent(blue), Radius: 3.2, Shape: draw.CircleGlyph{}}
			if run.Status != diag.Healthy {
				glyph.Color = vermilion
			}
			if run.ProxyLPPD < xs.low || run.FinalLPPD < ys.low {
				glyph.Shape = draw.CrossGlyph{}
			}
			c.DrawGlyphNoClip(glyph, at(run.ProxyLPPD, ys.clamp(run.FinalLPPD)))
		}
	}))
	p.Draw(c)
}

func translucent(shade color.NRGBA) color.Color {
	shade.A = 0xb0
	return shade
}

func (r *Results) drawPhases(c draw.Canvas) {
	p := newPlot("", "CPU seconds of one run", "")
	longest := slices.Max(r.column(func(run Run) float64 {
		return max(run.CPUSeconds.WarmStart, run.CPUSeconds.Warmup, run.CPUSeconds.Sampling)
	}))
	span{0, 1.03 * max(longest, shortestTime)}.apply(&p.X)
	span{-2.6, 0.6}.apply(&p.Y)
	var ticks plot.ConstantTicks
	for phase, seconds := range r.CPUSeconds.each() {
		label := fmt.Sprintf("%s \n%s, %.1f%% ", phaseNames[phase], duration(seconds), 100*seconds/max(r.CPUSeconds.total(), shortestTime))
		ticks = append(ticks, plot.Tick{Value: -float64(phase), Label: label})
	}
	p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Tick.Label.Font.Size = ticks, 6, 10.5
	p.Add(marks(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for phase, seconds := range r.CPUSeconds.each() {
			y := -float64(phase)
			fill(c, vg.Rectangle{Min: at(0, y-0.34), Max: at(seconds, y+0.34)}, sky)
			for i, run := range r.Each {
				offset := 0.5 * ((float64(i)+0.5)/float64(len(r.Each)) - 0.5)
				dot(c, at(run.CPUSeconds.each()[phase], y+offset), ink, 1.2)
			}
		}
	}))
	p.Draw(c)
}

// drawDistances is Figure 2. The first run is at the top left.
func (r *Results) drawDistances(c draw.Canvas) {
	d := r.Distances
	n := float64(len(d.States))
	scale := d.colourScale()
	shade := func(distance float64) color.Color { return viridis(scale.position(distance)) }
	p := newPlot(fmt.Sprintf("Mean distance between draws: %s within runs, %s between runs",
		format("%.3g", r.Wasserstein.Within), format("%.3g", r.Wasserstein.Between)), "Warm-up and then sampling steps, by run", "")
	span{0, n}.apply(&p.X)
	span{-n, 0}.apply(&p.Y)
	var across, down plot.ConstantTicks
	firstOf := func(run int) int {
		return sort.Search(len(d.States), func(i int) bool { return d.States[i].Run >= run })
	}
	for run := range min(r.Runs, comparedRuns) {
		middle, label := float64(firstOf(run)+firstOf(run+1))/2, fmt.Sprintf("run %d ", run)
		across, down = append(across, plot.Tick{Value: middle, Label: label}), append(down, plot.Tick{Value: -middle, Label: label})
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = across, down
	p.Add(marks(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		c.DrawImage(c.Rectangle, d.image(shade))
		for i := 1; i < len(d.States); i++ {
			style, edge := stroke(color.White, 1.5), float64(i)
			if before := d.States[i-1]; before.Run == d.States[i].Run {
				if before.Phase == d.States[i].Phase {
					continue
				}
				style = stroke(color.NRGBA{0xff, 0xff, 0xff, 0x90}, 0.4)
			}
			c.StrokeLines(style, []vg.Point{at(edge, 0), at(edge, -n)}, []vg.Point{at(0, -edge), at(n, -edge)})
		}
	}))
	drawWithColourBar(c, p, "Wasserstein-2 distance", scale, shade)
}

// colourScale saturates the largest few distances, which one wild step can make huge.
func (d Distances) colourScale() span {
	var finite []float64
	for _, distance := range d.W2 {
		if x := defined(float64(distance)); x != nil {
			finite = append(finite, *x)
		}
	}
	slices.Sort(finite)
	high := min(stat.Quantile(0.98, stat.Empirical, finite, nil), 3*stat.Quantile(0.6, stat.Empirical, finite, nil))
	return span{0, max(high, 1e-9)}
}

// image gives each pair several pixels, so that a viewer that smooths it keeps the cells sharp.
func (d Distances) image(shade func(float64) color.Color) image.Image {
	const side, shades = 720, 128
	scale, n := d.colourScale(), len(d.States)
	palette := color.Palette{shade(math.NaN())}
	for i := range shades {
		palette = append(palette, shade(scale.high*float64(i)/(shades-1)))
	}
	cell := max(side/n, 1)
	picture := image.NewPaletted(image.Rect(0, 0, n*cell, n*cell), palette)
	for pixel := range picture.Pix {
		if distance := d.at(pixel/picture.Stride/cell, pixel%picture.Stride/cell); !math.IsNaN(distance) {
			picture.Pix[pixel] = 1 + uint8(math.Round((shades-1)*scale.position(scale.clamp(distance))))
		}
	}
	return picture
}
