package report

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/record"
)

const (
	tileWidth, tileHeight = 300, 260
	pictureDPI            = 144
)

// tile is one chart of a picture.
type tile struct {
	title, subtitle string
	chart
}

// PNG draws three of a run's figures side by side, for a slide or a README.
func PNG(ctx context.Context, w io.Writer, run *record.Run, threads int) error {
	if run.Manifest.Settings.Study {
		return fault.Input("a study has its own pictures, in the folder study-results: write its report as HTML")
	}
	s, err := load(ctx, run, threads)
	if err != nil {
		return err
	}
	if s.model == nil {
		return errors.New("the run has no usable draws, so there is no picture: write the report as HTML to see why")
	}
	tiles, err := s.tiles()
	if err != nil {
		return err
	}
	image := vgimg.NewWith(vgimg.UseWH(vg.Length(len(tiles))*tileWidth, tileHeight), vgimg.UseDPI(pictureDPI))
	layout := draw.Tiles{Rows: 1, Cols: len(tiles), PadLeft: 10, PadRight: 6, PadTop: 12, PadBottom: 8, PadX: 14}
	for i, t := range tiles {
		t.drawTitled(layout.At(draw.New(image), i, 0))
	}
	_, err = vgimg.PngCanvas{Canvas: image}.WriteTo(w)
	return err
}

func (s *subject) tiles() ([]tile, error) {
	curves, err := s.anytimeCurves()
	if err != nil {
		return nil, err
	}
	second := tile{"Calibration", "accuracy against confidence", reliability(s.diagnosis.Calibration)}
	if !s.classification() {
		intervals, err := s.intervals()
		if err != nil {
			return nil, err
		}
		second = tile{"Predictions", fmt.Sprintf("%s, with 90%% intervals", count(len(intervals), s.rowsKind+" row")), s.againstObserved(intervals)}
	}
	e := s.newEffects()
	ranked := e.ranked()
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	strongest := &ranked[0]
	e.trace(strongest)
	effect := strongest.chart(e.responseName(), responseRange(ranked[:1]))
	effect.Legend.TextStyle.Font, effect.Legend.Top = sans(10), true
	for i, class := range e.legend() {
		effect.Legend.Add(shorten(class.Name, tickRunes), &plotter.Line{LineStyle: draw.LineStyle{Color: palette[i], Width: 2}})
	}
	return []tile{
		{"The effect of " + shorten(strongest.Name, tickRunes), "with a 90% band for the model's uncertainty", effect},
		second,
		{"Anytime LPPD", "training, warm-up (shaded), sampling; dashed: linear", curves.wholeRun()},
	}, nil
}

func (t tile) drawTitled(canvas draw.Canvas) {
	write := func(line string, size, below vg.Length, colour color.Color) {
		style := text.Style{Font: sans(size), Color: colour, YAlign: draw.YTop, Handler: plot.DefaultTextHandler}
		canvas.FillText(style, vg.Point{X: canvas.Min.X, Y: canvas.Max.Y - below}, line)
	}
	t.drawOn(draw.Crop(canvas, 0, 0, 0, -38))
	write(t.title, 14, 0, color.Black)
	write(t.subtitle, 10.5, 18, ink)
}
