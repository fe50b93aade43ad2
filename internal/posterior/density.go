package posterior

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/kernel"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/record"
)

// MeanDensity averages each row's density over draws: the inner sum of Equation 4, on the network's scale.
type MeanDensity struct {
	evaluator *mlp.Evaluator
	rows      *mlp.Data
	draws     int
	// Each row's sum is exp(peak)·sum, which cannot underflow.
	peak, sum, scratch []float32
}

// NewMeanDensity starts with no draws.
func NewMeanDensity(spec mlp.Spec, rows *mlp.Data) *MeanDensity {
	n := rows.Len()
	return &MeanDensity{
		evaluator: mlp.NewEvaluator(spec), rows: rows,
		peak: slices.Repeat([]float32{record.LowestLPPD}, n), sum: make([]float32, n), scratch: make([]float32, n),
	}
}

// Draws is the number of draws added.
func (m *MeanDensity) Draws() int { return m.draws }

// Add includes more draws.
func (m *MeanDensity) Add(draws ...[]float32) {
	for _, weights := range draws {
		m.evaluator.LogDensities(weights, m.rows, m.scratch)
		for row, logDensity := range m.scratch {
			if !(logDensity > record.LowestLPPD) {
				logDensity = record.LowestLPPD
			}
			if logDensity > m.peak[row] {
				m.sum[row] *= float32(math.Exp(float64(m.peak[row] - logDensity)))
				m.peak[row] = logDensity
			}
			m.scratch[row] = logDensity - m.peak[row]
		}
		kernel.ExpInPlace(m.scratch)
		for row, density := range m.scratch {
			m.sum[row] += density
		}
		m.draws++
	}
}

// RowLPPD is the log of each row's mean density.
func (m *MeanDensity) RowLPPD() []float32 {
	logs := make([]float32, len(m.sum))
	for row, sum := range m.sum {
		logs[row] = m.peak[row] + float32(math.Log(float64(sum)/float64(m.draws)))
	}
	return logs
}

// LPPD is the mean of RowLPPD. A nil weight counts every row once.
func (m *MeanDensity) LPPD(weight []float64) float64 {
	return stat.Mean(record.Convert[float64](m.RowLPPD()), weight)
}
