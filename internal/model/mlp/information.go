package mlp

import (
	"math"
	"slices"
)

// A sample of this size gives a weak signal to about 0.005, and no estimate exceeds ln(informationPairings).
const informationRows, informationPairings = 4096, 16

// Information is that of the batches' rows.
func (m *Minibatch) Information(spec Spec, weights []float32) float64 {
	rows := make([]int, informationRows)
	for i := range rows {
		rows[i] = m.rowAt((float64(i) + 0.5) * m.data.totalWeight / informationRows)
	}
	return Information(spec, weights, m.reader.Pick(rows))
}

// Information estimates how many nats a network's inputs tell it about a row's outcome: how much likelier it finds the outcome
// with the row's own inputs than with other rows' (the InfoNCE bound of van den Oord, Li and Vinyals 2018).
func Information(spec Spec, weights []float32, rows Rows) float64 {
	sample := rows.Typical(informationRows)
	n := sample.Len()
	evaluator, x, inputs, targets := NewEvaluator(spec), sample.X, spec.Inputs, spec.Family().Observe(sample.Outcomes)
	own, other, odds := make([]float32, n), make([]float32, n), make([]float64, n)
	for pairing := range informationPairings {
		shift := pairing * n / informationPairings * inputs
		evaluator.LogDensities(weights, NewData(inputs, Table{X: slices.Concat(x[shift:], x[:shift]), Y: targets}), other)
		if pairing == 0 {
			copy(own, other)
		}
		for row := range odds {
			// The limit keeps one wild outcome from deciding the mean.
			odds[row] += math.Exp(min(float64(other[row]-own[row]), 10)) / informationPairings
		}
	}
	var information float64
	for _, ratio := range odds {
		information -= math.Log(ratio) / float64(n)
	}
	return information
}
