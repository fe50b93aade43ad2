package report

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/record"
)

const tileWidth, tileHeight = 300, 260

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
	if err := s.question(); err != nil {
		return err
	}
	tiles, err := s.tiles()
	if err != nil {
		return err
	}
	picture, err := chart.Figure{Width: float64(len(tiles) * tileWidth), Height: tileHeight, Charts: tiles}.PNG()
	if err == nil {
		_, err = w.Write(picture)
	}
	return err
}

func (s *subject) tiles() ([]*chart.Chart, error) {
	curves, err := s.anytimeCurves()
	if err != nil {
		return nil, err
	}
	second := titled("Calibration", "accuracy against confidence", reliability(s.diagnosis.Calibration))
	if !s.classification() {
		intervals, err := s.intervals()
		if err != nil {
			return nil, err
		}
		second = titled("Predictions", fmt.Sprintf("%s, with 90%% intervals", count(len(intervals), s.rowsKind+" row")), s.againstObserved(intervals))
	}
	e := s.newEffects()
	ranked := e.ranked()
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	strongest := &ranked[0]
	e.trace(strongest)
	effect := e.draw(*strongest, e.responseRange(ranked[:1]))
	effect.Legend = e.legend()
	band := "with a 90% band for the model's uncertainty"
	if len(e.classes) == 1 {
		band = "with a 90% band; dashed: the average prediction"
	}
	anytime := "Anytime LPPD"
	if s.problem.LearnsTest() {
		anytime += ", on rows that the chains take in"
	}
	return []*chart.Chart{
		titled("The effect of "+strongest.Name, band, effect),
		second,
		titled(anytime, "training, warm-up (shaded), sampling; dashed: linear", curves.wholeRun()),
	}, nil
}

func titled(title, subtitle string, c *chart.Chart) *chart.Chart {
	c.Title, c.Subtitle = title, subtitle
	return c
}
