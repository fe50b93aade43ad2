package report

import (
	"context"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"
	"github.com/warmchain/warmchain/internal/fit/ensemble"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/answer/explain"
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

	// question fills these in, if there is a model. answers has one for each of rows.
	answers        []answer
	importance     []explain.Importance
	test, ensemble *predictive.Scores
	// ranks has the rows in order of the probability of each of rankedClasses.
	rankedClasses []int
	ranks         []predictive.Ranking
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
	s.rows, s.rowsKind = s.problem.Rows.Test(), "test"
	if s.rows.Len() == 0 {
		s.rows, s.rowsKind = s.problem.Rows.Check(), s.scoringKind()
	}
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
				s.tested, err = posterior.Tested(run, s.model, s.healthy())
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

// predictions gives, for each draw, each row's prediction or the probability of its observed class.
func (s *subject) predictions(draws [][]float32, rows mlp.Rows) [][]float64 {
	evaluator, data, n := mlp.NewEvaluator(s.spec), rows.Pack(s.spec), rows.Len()
	heads := make([]float32, s.spec.Heads()*n)
	return mapped(draws, func(weights []float32) []float64 {
		evaluator.Heads(weights, data, heads)
		values := make([]float64, n)
		for row, y := range rows.Y {
			values[row] = s.inUnits(s.response(heads, row, n, int(y)))
		}
		return values
	})
}

// response reads, from an Evaluator's heads for n rows, one row's location or its probability of a class.
func (s *subject) response(heads []float32, row, n, class int) float64 {
	if s.classification() {
		return math.Exp(float64(heads[class*n+row]))
	}
	return float64(heads[row])
}

// inUnits puts a response, or a mean of them, in the target's units. Under a log transform that gives
// a median, where the mean would be ruled by the one draw with the largest noise.
func (s *subject) inUnits(response float64) float64 {
	if s.classification() {
		return response
	}
	return s.problem.Target.Restore(response)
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
