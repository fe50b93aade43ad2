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

// These suffice for a start, which is all that is asked. Each round makes its coordinates anew, for the scales that the last one found.
const settleRounds, settleSteps = 2, 12

// Settle moves the effects and their scales to the mode of the blocks' posterior, and returns the summary that NewCoordinates takes.
// In those the scales' mode is that of Laplace's approximation to their marginal likelihood, so they do not collapse to zero.
func (m *Model) Settle(parameters []float32, blocks []Block) (summary []float32) {
	q := &quadratic{Model: m, blocks: blocks, start: slices.Clone(parameters), information: make([]float64, m.dim), gradient: make([]float64, m.dim),
		change: make([]float32, m.dim), outputs: make([]float32, len(blocks[0].Score))}
	for _, b := range blocks {
		m.Gather(q.information, b.Information, b.Keys, b.Rows)
	}
	position := make([]float64, m.dim)
	for range settleRounds {
		q.coordinates = m.NewCoordinates(q.summary(parameters))
		q.coordinates.Position(position, parameters)
		before := q.loss(position)
		// Rounding often ends the line search with an error, beside a result that is as good.
		result, _ := optimize.Minimize(optimize.Problem{Func: q.loss, Grad: q.slope}, position,
			&optimize.Settings{MajorIterations: settleSteps, FuncEvaluations: 2 * settleSteps}, &optimize.LBFGS{Store: 6})
		if result != nil && result.F < before && !math.IsInf(result.F, 0) {
			q.coordinates.Parameters(parameters, result.X)
		}
	}
	return q.summary(parameters)
}

// quadratic is the negative log posterior of blocks that were measured at start.
type quadratic struct {
	*Model
	coordinates            *Coordinates
	blocks                 []Block
	start, change, outputs []float32
	information            []float64
	// gradient is the log posterior's, at the position last.
	last, gradient []float64
}

// summary has the scales, and the information on each value. Its second half has the slope that each value's log likelihood would have at zero.
func (q *quadratic) summary(parameters []float32) []float32 {
	summary := slices.Concat(parameters, parameters)
	copy(q.change, parameters)
	q.logLikelihood()
	for _, t := range q.terms {
		first, end := t.values()
		for at := first; at < end; at++ {
			summary[at], summary[q.dim+at] = float32(q.information[at]), float32(q.gradient[at]+q.information[at]*float64(parameters[at]))
		}
	}
	return summary
}

func (q *quadratic) loss(position []float64) float64 {
	q.coordinates.Parameters(q.change, position)
	q.last = append(q.last[:0], position...)
	return -q.logLikelihood() - q.coordinates.LogPrior(position, q.gradient)
}

// logLikelihood takes the parameters from q.change, and sets q.gradient.
func (q *quadratic) logLikelihood() (sum float64) {
	for i, was := range q.start {
		q.change[i] -= was
	}
	clear(q.gradient)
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
	return sum
}

func (q *quadratic) slope(gradient, position []float64) {
	if !slices.Equal(position, q.last) {
		q.loss(position)
	}
	for i, g := range q.gradient {
		gradient[i] = -g
	}
}
