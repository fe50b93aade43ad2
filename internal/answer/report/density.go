package report

import (
	"slices"

	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// A row of a new group or a later time is predicted under so many values of the effects that it may have.
const worlds, mostWorldRows = 32, 384

// A meanDensity gives each of some rows its log density, on the network's scale, under all the draws that were added.
type meanDensity interface {
	Add(draws ...[]float32)
	RowLPPD() []float32
}

func (s *subject) meanDensities(rows mlp.Rows) func() meanDensity {
	if !s.manifest.Schema.Independent() {
		return func() meanDensity { return &predictedDensity{subject: s, rows: rows} }
	}
	data := rows.Pack(s.spec)
	return func() meanDensity { return posterior.NewMeanDensity(s.spec, data) }
}

// predictedDensity takes the slower way of predict, which allows for the effects of new groups and later times.
type predictedDensity struct {
	*subject
	rows  mlp.Rows
	draws [][]float32
}

func (p *predictedDensity) Add(draws ...[]float32) { p.draws = append(p.draws, draws...) }

func (p *predictedDensity) RowLPPD() []float32 {
	m := p.modelOf(slices.Repeat(spread(p.draws, worlds), max(worlds/len(p.draws), 1)))
	logs, summarizer, family := make([]float32, p.rows.Len()), predictive.NewSummarizer(m.Mixture(), nil), p.spec.Family()
	var summary predictive.Summary
	m.NewRunner().Each(p.rows.X, func(row int, heads []float32) {
		summarizer.Summarize(heads, p.rows.At(row), &summary)
		logs[row] = float32(summary.LogDensity - family.LogJacobian(p.rows.Y[row]))
	})
	return logs
}
