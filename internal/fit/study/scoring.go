package study

import (
	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// scoring turns log densities of some rows, on the network's scale, into a standardised LPPD.
type scoring struct {
	// share is each row's weight over the total, or nil if they all count the same.
	share []float64
	// offset is the mean log Jacobian from the network's scale to the standardised target.
	offset float64
}

func (s study) scoring(rows mlp.Rows) scoring {
	var result scoring
	if total := floats.Sum(rows.Weight); total > 0 {
		result.share = floats.ScaleTo(make([]float64, rows.Len()), 1/total, rows.Weight)
	}
	family := s.problem.Network.Family()
	mixture := family.Predictive(nil)
	result.offset = result.mean(rows.Len(), func(row int) float64 { return family.LogJacobian(rows.Y[row]) + mixture.Standardizer(rows.Y[row]) })
	return result
}

func (s scoring) mean(rows int, value func(row int) float64) float64 {
	total := 0.0
	for row := range rows {
		if s.share == nil {
			total += value(row)
		} else {
			total += s.share[row] * value(row)
		}
	}
	if s.share == nil {
		return total / float64(rows)
	}
	return total
}

func (s scoring) lppd(logs []float32) float64 {
	return s.offset + s.mean(len(logs), func(row int) float64 { return float64(logs[row]) })
}

// part is what one chain gives to a pool: each row's log mean density over so many draws.
type part struct {
	logs  []float32
	draws int
}

// pool computes Equation 4 over the draws of several chains. It keeps its memory between calls.
type pool struct {
	scoring
	mixture ensemble.Mixture
}

func (p *pool) lppd(parts []part) float64 {
	p.mixture.Reset()
	for _, part := range parts {
		p.mixture.Add(part.logs, part.draws)
	}
	return p.offset + p.mixture.LPPD(p.share)
}
