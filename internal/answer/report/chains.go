package report

import (
	"fmt"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/diag"
)

const (
	tracePoints = 200
	probeRows   = 64
	cloudDraws  = 50
)

// trace is some evenly spread draws of a chain.
type trace struct {
	draws, logDensity []float64
	predictions       [][]float64 // by draw and probe row
}

func (s *subject) traces() (section, error) {
	if len(s.chains) == 0 {
		return section{}, nil
	}
	built := section{
		ID: "chains", Title: "Chains", Tables: []table{s.chainTable()},
		Lead: fmt.Sprintf("Healthy %s chains: %s of %s. Chains are judged by their predictions, since different weights can give the same function.",
			s.manifest.Settings.Sampling.Sampler, whole(len(s.healthy())), whole(len(s.chains))),
	}
	drawn := slices.DeleteFunc(slices.Clone(s.chains), func(chain *chainlog.Chain) bool { return chain.Draws.Len() == 0 })
	if len(drawn) == 0 {
		return built, nil
	}
	if len(drawn) > len(chart.Palette) {
		drawn = drawn[:len(chart.Palette)]
		built.Lead += fmt.Sprintf(" The figures show the first %d.", len(drawn))
	}
	rows := s.problem.Rows.Check().AtMost(probeRows)
	var traces []trace
	var legend []chart.Key
	for i, chain := range drawn {
		legend = append(legend, keyOf(chainName(chain.Index), chart.Palette[i]))
		traces = append(traces, trace{
			draws:       mapped(pick.Spread(chain.Draws.Len(), tracePoints), func(draw int) float64 { return float64(draw + 1) }),
			logDensity:  spread(chain.Draws.LogDensity, tracePoints),
			predictions: s.predictions(chain.Draws.Spread(tracePoints), rows),
		})
	}
	row, label := typicalRow(traces), "predicted "+s.target()
	if s.classification() {
		label = "probability of its class"
	}
	built.Figures = []figure{{
		Title: "Trace of the log posterior", Legend: legend,
		SVG:     asFigure(traceChart(traces, "log posterior density", func(t trace) []float64 { return t.logDensity })),
		Reading: "A settled chain wanders about one level. A steady slope means that it is still on its way, and a flat line that it is stuck.",
	}, {
		Title: "Trace of one prediction", Legend: legend,
		SVG:     asFigure(traceChart(traces, label, func(t trace) []float64 { return column(t.predictions, row) })),
		Reading: "The prediction for a row of middling uncertainty. Quick wiggles mean many independent draws, and slow swings mean few.",
	}, {
		Title: "Diversity of the chains", Legend: legend, SVG: asFigure(diversity(traces)),
		Reading: "Each dot is a draw, and near dots make like predictions. Clouds that lie apart have found different functions, so each adds something that a longer chain would miss.",
	}, {
		Title: "Each chain alone", SVG: asFigure(s.chainScores()), Legend: []chart.Key{keyOf("healthy", chart.Blue), keyOf("dying or stuck", chart.Orange)},
		Reading: "The dashed line is all the healthy chains together. Its height above the dots is what their diversity is worth.",
	}}
	return built, nil
}

func column(matrix [][]float64, at int) []float64 {
	return mapped(matrix, func(row []float64) float64 { return row[at] })
}

// typicalRow is the probe row whose prediction varies by the median amount.
func typicalRow(traces []trace) int {
	all := slices.Concat(mapped(traces, func(t trace) [][]float64 { return t.predictions })...)
	order := indices(len(all[0]))
	floats.Argsort(mapped(order, func(row int) float64 { return stat.PopVariance(column(all, row), nil) }), order)
	return order[len(order)/2]
}

func traceChart(traces []trace, label string, values func(trace) []float64) *chart.Chart {
	c := chart.New("draw", label)
	c.X.Scale = chart.Whole
	for i, t := range traces {
		c.Line(t.draws, values(t), chart.Faded(chart.Palette[i], 0.85), 0.9)
	}
	return c
}

// diversity places draws by the first two principal components of their predictions.
func diversity(traces []trace) *chart.Chart {
	c := chart.New("first principal component", "second principal component")
	clouds := mapped(traces, func(t trace) [][]float64 { return spread(t.predictions, cloudDraws) })
	all := slices.Concat(clouds...)
	values := slices.Concat(all...)
	if len(all) < 2 || len(all[0]) < 2 || slices.ContainsFunc(values, func(x float64) bool { return !chart.Drawable(x * x) }) {
		return c
	}
	centred := mat.NewDense(len(all), len(all[0]), values)
	means := mapped(indices(len(all[0])), func(row int) float64 { return stat.Mean(column(all, row), nil) })
	centred.Apply(func(_, row int, value float64) float64 { return value - means[row] }, centred)
	var components stat.PC
	if !components.PrincipalComponents(centred, nil) {
		return c
	}
	var directions, places mat.Dense
	components.VectorsTo(&directions)
	places.Mul(centred, directions.Slice(0, len(means), 0, 2))
	x, y := mat.Col(nil, 0, &places), mat.Col(nil, 1, &places)
	for i, cloud := range clouds {
		c.Dots(x[:len(cloud)], y[:len(cloud)], chart.Faded(chart.Palette[i], 0.7), 2.4)
		x, y = x[len(cloud):], y[len(cloud):]
	}
	return c
}

// checkLPPD puts an LPPD of the diagnosis in the target's units.
func (s *subject) checkLPPD() func(*float64) *float64 {
	jacobian := s.jacobian(s.problem.Rows.Check())
	return func(lppd *float64) *float64 {
		if lppd == nil {
			return nil
		}
		return new(*lppd + jacobian)
	}
}

func (s *subject) chainScores() *chart.Chart {
	kind := s.scoringKind()
	if s.manifest.Settings.SampleOnValidation {
		kind = "in-sample"
	}
	c, restore := chart.New("chain", kind+" LPPD"), s.checkLPPD()
	c.X.Scale = chart.Whole
	chains := s.diagnosis.Chains
	for _, chain := range spread(chains, mostCandidateDots) {
		colour := chart.Orange
		if chain.Status == diag.Healthy {
			colour = chart.Blue
		}
		if lppd := restore(chain.LPPD); lppd != nil {
			c.Dots([]float64{float64(chain.Index)}, []float64{*lppd}, colour, 3.8)
		}
	}
	if pooled := restore(s.diagnosis.LPPD); pooled != nil {
		c.Guide(-0.5, *pooled, float64(chains[len(chains)-1].Index)+0.5, *pooled)
	}
	return c
}

func (s *subject) chainTable() table {
	t := table{
		Head: []string{"Chain", "Status", "Draws", "LPPD", "R-hat", "Bulk ESS", "Tail ESS", "Divergent"},
		Reading: "R-hat near 1 means that a chain's quarters agree, and ESS is the number of independent draws that it is worth; " +
			"both are medians over rows." + firstOf(len(s.chains), "chains"),
	}
	restore := s.checkLPPD()
	for _, chain := range first(s.diagnosis.Chains, mostTableRows) {
		row := cells(whole(chain.Index), string(chain.Status), whole(chain.Draws), optional("%.3f", restore(chain.LPPD)), optional("%.2f", chain.RHat),
			optional("%.0f", chain.BulkESS), optional("%.0f", chain.TailESS), whole(max(chain.Divergent, chain.NonFinite)))
		if chain.Status != diag.Healthy {
			row[1].Class = "bad"
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
