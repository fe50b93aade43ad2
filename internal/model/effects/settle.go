package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// A Block is the log likelihood of up to a tile of rows, to second order in their outputs. Each field has the columns of a tile.
type Block struct {
	Rows int
	Keys []float32
	// Score is the first derivative by each output, and Information the second, negated.
	Score, Information []float32
}

// settleSteps suffice for a start, which is all that is asked.
const settleSteps = 30

// Settle moves the effects and their scales to the mode of the blocks' posterior, and returns the information on each value.
// In these Coordinates the scales' mode is that of Laplace's approximation to their marginal likelihood, so they do not collapse to zero.
func (m *Model) Settle(parameters []float32, blocks []Block) (information []float32) {
	sums := make([]float64, m.dim)
	for _, b := range blocks {
		m.Gather(sums, b.Information, b.Keys, b.Rows)
	}
	for _, sum := range sums {
		information = append(information, float32(sum))
	}
	q := &quadratic{Coordinates: m.NewCoordinates(information), blocks: blocks, start: slices.Clone(parameters), gradient: sums,
		change: make([]float32, m.dim), outputs: make([]float32, len(blocks[0].Score))}
	position := make([]float64, m.dim)
	q.Position(position, parameters)
	before := q.loss(position)
	// Rounding often ends the line search with an error, beside a result that is as good.
	result, _ := optimize.Minimize(optimize.Problem{Func: q.loss, Grad: q.slope}, position,
		&optimize.Settings{MajorIterations: settleSteps, FuncEvaluations: 2 * settleSteps}, &optimize.LBFGS{Store: 6})
	if result != nil && result.F < before && !math.IsInf(result.F, 0) {
		q.Parameters(parameters, result.X)
	}
	return information
}

// quadratic is the negative log posterior of blocks that were measured at start.
type quadratic struct {
	*Coordinates
	blocks                 []Block
	start, change, outputs []float32
	// gradient is the log posterior's, at the position last.
	last, gradient []float64
}

func (q *quadratic) loss(position []float64) float64 {
	q.Parameters(q.change, position)
	for i, was := range q.start {
		q.change[i] -= was
	}
	clear(q.gradient)
	var sum float64
	for _, b := range q.blocks {
		clear(q.outputs)
		q.Add(q.outputs, q.change, b.Keys, b.Rows)
		for _, output := range q.Outputs() {
			shifts, score, information := column(q.outputs, output, b.Rows), column(b.Score, output, b.Rows), column(b.Information, output, b.Rows)
			for row, shift := range shifts {
				sum += float64(shift) * float64(score[row]-information[row]*shift/2)
				shifts[row] = score[row] - information[row]*shift
			}
		}
		q.Gather(q.gradient, q.outputs, b.Keys, b.Rows)
	}
	q.last = append(q.last[:0], position...)
	return -sum - q.LogPrior(position, q.gradient)
}

func (q *quadratic) slope(gradient, position []float64) {
	if !slices.Equal(position, q.last) {
		q.loss(position)
	}
	for i, g := range q.gradient {
		gradient[i] = -g
	}
}
