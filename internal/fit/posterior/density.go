package posterior

import (
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// MeanDensity is the mixture of some draws on some rows, on the network's scale.
type MeanDensity struct {
	ensemble.Mixture
	evaluator *mlp.Evaluator
	rows      *mlp.Data
	logs      []float32
}

// NewMeanDensity starts with no draws.
func NewMeanDensity(spec mlp.Spec, rows *mlp.Data) *MeanDensity {
	return &MeanDensity{evaluator: mlp.NewEvaluator(spec), rows: rows, logs: make([]float32, rows.Len())}
}

// Add includes more draws.
func (m *MeanDensity) Add(draws ...[]float32) {
	for _, weights := range draws {
		m.evaluator.LogDensities(weights, m.rows, m.logs)
		m.Mixture.Add(m.logs, 1)
	}
}
