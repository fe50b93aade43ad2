package posterior

import (
	"context"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// examine adds to input how the pooled model's predictions compare with what happened, and with the baselines'.
func (s subject) examine(ctx context.Context, posterior *Posterior, healthy []*chainlog.Chain, input *diag.Input, threads int) error {
	test, check := s.Rows.Holdout()
	input.HeldOut = test.Len() > 0 || s.Rows.Counts.Validation > 0
	pooled, checked := posterior.Model, posterior.Model
	if check.Len() > 0 && s.Rows.Counts.Validation > 0 && s.manifest.Settings.SampleOnValidation {
		switch holdoutPhase, err := s.earlier(ctx, healthy, func(c *chainlog.Chain) []float32 { return c.HoldoutDraws }, s.Rows.Training(), threads); {
		case err != nil:
			return err
		case holdoutPhase != nil:
			checked = holdoutPhase
		case test.Len() > 0:
			check = mlp.Rows{}
		default:
			input.HeldOut = false
		}
	}
	cells := s.Baseline.Cells
	if cells.Width == 0 {
		cells = s.Network.Cells(s.Rows.Sampled(true).Outcomes)
	}
	if rows := test.Len() + check.Len(); s.Network.Classes == 0 {
		input.PIT, input.PITWidth = make([]float64, rows), make([]float64, rows)
	}
	var ahead float64
	input.Times = s.checkedTimes()
	for _, part := range []struct {
		model      *model.Model
		rows, seen mlp.Rows
		test       bool
	}{{posterior.Tested, test, s.BeforeTest(), true}, {checked, check, s.Rows.Training(), false}} {
		first := len(input.Holdout)
		rows, err := predictRows(ctx, part.model, part.rows, threads, func(p prediction, row *diag.Row) {
			at := first + p.index
			row.Test, row.Linear, row.Constant = part.test, forecastAt(s.Baseline.LinearHoldout, at), forecastAt(s.Baseline.ConstantHoldout, at)
			if at < len(s.Baseline.Groups) {
				row.Group = int(s.Baseline.Groups[at])
			}
			if row.Model.Score = cells.LogScore(p.Summarizer, row.Y); input.PIT != nil {
				if row.Model.Score <= math.Log(predictive.LeastProbability) {
					row.BelowFloor = max(row.Model.Score-p.Summary.LogDensity-math.Log(cells.Width), 0)
				}
				input.PIT[at], input.PITWidth[at] = p.Below, p.AtMost-p.Below
			}
			p.describeLifetime(row, input.Times)
		})
		if err != nil {
			return err
		}
		if input.HeldOut {
			ahead = max(ahead, s.markNovelty(rows, part.rows, part.seen))
		}
		input.Holdout = append(input.Holdout, rows...)
	}
	if ahead > 0 {
		input.Ahead = s.manifest.Schema.Span(ahead)
	}
	s.noteCalibration(input)
	input.Target = s.describeTarget()
	if input.HeldOut && s.Network.Classes == 0 && input.Target.Least >= 0 && input.Times == nil {
		if check.Len() == 0 {
			checked = posterior.Tested
		}
		var err error
		if input.Total, err = totalOf(ctx, checked, threads, test, check); err != nil {
			return err
		}
	}
	if err := s.sweep(ctx, pooled, input, threads); err != nil {
		return err
	}
	return s.survey(ctx, pooled, cells, input, threads)
}

// noteCalibration takes what the calibration needs from the rows of the holdout.
func (s subject) noteCalibration(input *diag.Input) {
	for _, row := range input.Holdout {
		input.CalibrationWeight = append(input.CalibrationWeight, row.Weight)
		if s.Network.Classes > 0 {
			top := slices.Max(row.Probabilities)
			input.Confidence = append(input.Confidence, top)
			input.Correct = append(input.Correct, slices.Index(row.Probabilities, top) == int(row.Y))
		}
	}
}

// Tested is the model that predicts a run's test rows, given its model and the chains that are in it.
func Tested(ctx context.Context, run *record.Run, pooled *model.Model, healthy []*chainlog.Chain, threads int) (*model.Model, error) {
	problem, err := run.Problem()
	if err != nil {
		return nil, err
	}
	return subject{run.Manifest, problem}.tested(ctx, pooled, healthy, threads)
}

func (s subject) tested(ctx context.Context, pooled *model.Model, healthy []*chainlog.Chain, threads int) (*model.Model, error) {
	if !s.LearnsTest() {
		return pooled, nil
	}
	return s.earlier(ctx, healthy, func(c *chainlog.Chain) []float32 { return c.TestDraws }, s.BeforeTest(), threads)
}

// earlier is the model of positions that the chains kept while they saw only some rows, or nil if they kept none.
func (s subject) earlier(ctx context.Context, chains []*chainlog.Chain, kept func(*chainlog.Chain) []float32, seen mlp.Rows, threads int) (*model.Model, error) {
	var draws [][]float32
	for _, chain := range chains {
		draws = slices.AppendSeq(draws, slices.Chunk(kept(chain), s.Network.Dim()))
	}
	if len(draws) == 0 {
		return nil, nil
	}
	levelled, err := s.levelled(ctx, draws, func() *mlp.Data { return seen.Pack(s.Network) }, threads)
	judged := s.newModel(levelled, nil)
	judged.Spec, judged.Seen = s.Network.WithTraits(draws, seen), s.Network.Effects.SeenIn(seen.X, s.Network.Inputs)
	return judged, err
}

func forecastAt(saved problem.Forecasts, row int) diag.Forecast {
	if row >= min(len(saved.Mean), len(saved.Score)) {
		return diag.Forecast{Mean: math.NaN(), Score: math.NaN()}
	}
	return diag.Forecast{Mean: saved.Mean[row], Score: saved.Score[row]}
}

// prediction is one row's predictive distribution.
type prediction struct {
	index    int
	censored float64
	*predictive.Summary
	*predictive.Summarizer
}

// predictRows gives each row its moments or class probabilities, and lets add ask more of its distribution.
func predictRows(ctx context.Context, m *model.Model, part mlp.Rows, threads int, add func(prediction, *diag.Row)) ([]diag.Row, error) {
	rows := make([]diag.Row, part.Len())
	return rows, model.InBlocks(ctx, len(rows), threads, func() func(first, end int) {
		runner, summarizer := m.NewRunner(), predictive.NewSummarizer(m.Mixture(), nil)
		return func(first, end int) {
			runner.Each(part.Slice(first, end).X, func(offset int, heads []float32) {
				at, summary := first+offset, predictive.Summary{Mean: math.NaN()}
				summarizer.Summarize(heads, part.At(at), &summary)
				rows[at] = diag.Row{
					Y: part.Y[at], Weight: part.At(at).Weight, Model: diag.Forecast{Mean: summary.Mean},
					Probabilities: summary.Probabilities, Aleatoric: summary.SDAleatoric, Epistemic: summary.SDEpistemic, WildMean: summary.WildMean,
				}
				add(prediction{at, part.At(at).Censored, &summary, summarizer}, &rows[at])
			})
		}
	})
}
