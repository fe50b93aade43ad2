package report

import (
	"context"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"
	"github.com/warmchain/warmchain/internal/fit/ensemble"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/answer/explain"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	// figureWork, in multiply-adds, is about what one figure may spend on running networks.
	figureWork    = 4e9
	mostShownRows = 4096
)

// subject is what a run has saved.
type subject struct {
	ctx      context.Context
	threads  int
	run      *record.Run
	manifest *record.Manifest
	problem  *problem.Problem
	spec     mlp.Spec

	// Each of these is nil until the run has come that far. A run with no healthy chain has no model.
	selection *ensemble.Selection
	model     *model.Model
	summary   *record.Summary
	// tested predicts the rows that the figures show. Unlike model, it has never learned from a test row.
	tested *model.Model

	// chains matches diagnosis.Chains.
	chains    []*chainlog.Chain
	diagnosis diag.Report
	warnings  []string

	// rows are those that the figures show, and rowsKind is "test", "validation" or "training".
	rows     mlp.Rows
	rowsKind string
	amounts  amounts
	// lines has each one's line in its file, or is nil.
	lines []int32

	// question fills these in, if there is a model. labels is nil for a number.
	importance     []explain.Importance
	test, ensemble *predictive.Scores
	labels         *labelling
	groupings      []grouping
	misses         []predict.Miss
}

func newSubject(ctx context.Context, run *record.Run, threads int) (*subject, error) {
	problem, err := run.Problem()
	if err != nil {
		return nil, err
	}
	return &subject{ctx: ctx, threads: threads, run: run, manifest: run.Manifest, problem: problem, spec: problem.Network}, nil
}

func load(ctx context.Context, run *record.Run, threads int) (s *subject, err error) {
	if s, err = newSubject(ctx, run, threads); err != nil {
		return nil, err
	}
	s.chooseRows()
	if s.selection, err = run.Selection(); err != nil {
		return nil, err
	}
	if s.summary, err = run.Summary(); err != nil {
		return nil, err
	}
	if s.summary != nil {
		if s.chains, err = run.Chains(); err != nil {
			return nil, err
		}
		// The saved diagnosis serves unless a chain has been lost since.
		if s.diagnosis, s.warnings = s.summary.Diagnosis, s.summary.Warnings; len(s.chains) == len(s.diagnosis.Chains) {
			if s.model, err = model.Load(run.Dir.Path(rundir.ModelName)); err == nil {
				s.tested, err = posterior.Tested(ctx, run, s.model, s.healthy(), threads)
			}
			return s, err
		}
		s.summary = nil
	}
	pooled, err := posterior.Of(ctx, run, threads)
	if err != nil {
		return nil, err
	}
	s.chains, s.model, s.tested, s.diagnosis = pooled.Chains, pooled.Model, pooled.Tested, pooled.Diagnosis
	s.warnings = slices.Concat(s.manifest.Warnings, pooled.Warnings)
	return s, nil
}

// chooseRows leaves out those of no weight, as the scores do.
func (s *subject) chooseRows() {
	s.rows, s.rowsKind, s.lines = s.problem.Rows.Test(), "test", s.problem.Rows.TestLines
	if s.rows.Len() == 0 {
		s.rows, s.rowsKind = s.problem.Rows.Check(), s.scoringKind()
	}
	if len(s.lines) != s.rows.Len() {
		s.lines = nil
	}
	if slices.Contains(s.rows.Weight, 0) {
		counted := slices.DeleteFunc(indices(s.rows.Len()), func(row int) bool { return s.rows.Weight[row] == 0 })
		if s.rows = s.rows.Pick(counted); s.lines != nil {
			s.lines = pick.At(s.lines, counted)
		}
	}
	s.amounts = amountsOf(s.rows)
}

func (s *subject) classification() bool { return s.spec.Classes > 0 }

func (s *subject) target() string { return shorten(s.manifest.Schema.Target, labelRunes) }

func (s *subject) scoringKind() string {
	if s.problem.Rows.Counts.Validation == 0 {
		return "training"
	}
	return "validation"
}

// describeRows names n of the shown rows, and says so if the posterior has seen them.
func (s *subject) describeRows(n int) string {
	text := count(n, s.rowsKind+" row")
	if !s.problem.HasUnseenRows() {
		text += " (which the chains have seen)"
	}
	return text
}

// healthy lists the chains that the model pools.
func (s *subject) healthy() []*chainlog.Chain {
	var chains []*chainlog.Chain
	for i, chain := range s.chains {
		if s.diagnosis.Chains[i].Status == diag.Healthy && chain.Draws.Len() > 0 {
			chains = append(chains, chain)
		}
	}
	return chains
}

// affordable is how many rows, from least to most, can go through so many networks within figureWork.
func (s *subject) affordable(networks, least, most int) int {
	return min(max(int(figureWork/float64(max(networks, 1))/float64(s.spec.Dim())), least), most)
}

// jacobian turns an LPPD of the rows on the network's scale into one in the target's units.
func (s *subject) jacobian(rows mlp.Rows) float64 {
	return stat.Mean(mapped(rows.Y, s.spec.Family().LogJacobian), rows.Weight)
}

// modelOf has some positions of the network as its draws, whether or not the run has a model.
func (s *subject) modelOf(draws [][]float32) *model.Model {
	return &model.Model{
		Schema: s.manifest.Schema, Inputs: s.problem.Inputs, Target: s.problem.Target, Spec: s.spec,
		Draws: draws, Weights: predictive.EqualWeights(len(draws)),
	}
}

// predictions gives, for each draw, each row's mean or the probability of its observed class.
func (s *subject) predictions(draws [][]float32, rows mlp.Rows) [][]float64 {
	byDraw := make([][]float64, len(draws))
	s.modelOf(draws).NewMeans().Each(rows, func(row int, values []float64) {
		if s.classification() {
			values = values[int(rows.Y[row])*len(draws):]
		}
		for draw := range byDraw {
			byDraw[draw] = append(byDraw[draw], values[draw])
		}
	})
	return byDraw
}

func mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

// spread picks at most so many values, evenly.
func spread[T any](values []T, most int) []T {
	return mapped(pick.Spread(len(values), most), func(i int) T { return values[i] })
}

func first[T any](values []T, most int) []T { return values[:min(len(values), most)] }

func indices(n int) []int { return pick.Spread(n, n) }

func widen(value float32) float64 { return float64(value) }

func quantile(values []float64, p float64) float64 {
	finite := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !chart.Drawable(x) })
	if len(finite) == 0 {
		return math.NaN()
	}
	slices.Sort(finite)
	return stat.Quantile(p, stat.Empirical, finite, nil)
}
