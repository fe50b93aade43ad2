package mlp

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// Steering is how the constrained columns reach the outputs, past the layers. Each has a curve cⱼ that rises, and is 0
// at its middle knot. An output that can move the whole distribution gains
//
//	Σⱼ gⱼcⱼ + Σₖ aₖ(φₖ(bₖ + Σⱼ wₖⱼcⱼ) − φₖ(bₖ))
//
// where g, a and w are positive, and the φ rise and are convex and concave in turn (Runje and Shankaranarayana 2023).
// The layers give g, a and b from the other columns, so any column can interact with any other, and none can turn a slope.
// A linear model has only Σⱼ cⱼ.
type Steering struct {
	// Directions lists those outputs. Each has its own curves, weights and units of the last layer.
	Directions []likelihood.Direction
	// Factors counts one direction's units of the last layer: each g, and then a and b for each φ.
	Factors int

	widths [][]float64
	bends  int
	// Of one direction's parameters: where each curve's begin, and then where the logs of w do, and their number.
	starts []int
	size   int
	// These are the first parameter, the first unit of the last layer, and the first input.
	first, firstFactor, firstInput int
}

const (
	mostRises, mostPieces = 256, 256
	// The log of a curve's slope, in sds of the target for each of the column, has this prior mean and sd.
	usualLogSlope, logSlopeSD = -1.5, 1.5
	// With parameters of 1, that log strays by walkSD over the range, and by stepSD from piece to piece.
	walkSD, stepSD = 3, 2
	// With units of 0, the φ together have bentShare of the slope. They bend over about 1/bendGain sds of the target.
	bentShare, bendGain = 0.5, 2
)

// roughness is the prior of the variance of a curve's parameters: nearly straight, unless the rows ask for more.
var roughness = InverseGamma{A: 0.5, B: 0.02}

func (s Spec) validateRises() error {
	if len(s.Rises) == 0 {
		return nil
	}
	if len(s.Rises) > mostRises {
		return fault.Input("%d columns are constrained, and the limit is %d", len(s.Rises), mostRises)
	}
	impossible := func(widths []float64) bool {
		return len(widths) < 1 || len(widths) > mostPieces || slices.ContainsFunc(widths, func(w float64) bool { return !within(w, 0, maxScale) })
	}
	return fault.Unless(s.Monotone && s.Classes <= 2 && !slices.ContainsFunc(s.Rises, impossible), "the network's constraints are impossible")
}

// steeringShape is a Steering that does not know its place.
func (s Spec) steeringShape() Steering {
	if len(s.Rises) == 0 {
		return Steering{}
	}
	t := Steering{Directions: likelihood.Directions(s.Family()), widths: s.Rises}
	if len(s.Hidden) > 0 {
		t.bends = 2 * min((len(s.Rises)+1)/2, 2)
		t.Factors = len(s.Rises) + 2*t.bends
	}
	for _, widths := range s.Rises {
		t.starts = append(t.starts, t.size)
		t.size += 1 + 2*(len(widths)-1)
	}
	t.starts = append(t.starts, t.size)
	t.size += t.Weights()
	return t
}

// Steering has no Directions for a network without constraints.
func (s Spec) Steering() Steering {
	t := s.steeringShape()
	t.first, t.firstFactor, t.firstInput = s.net().Dim(), s.Outputs(), s.denseInputs()
	return t
}

func (s Spec) steeringOutputs() int {
	t := s.steeringShape()
	return len(t.Directions) * t.Factors
}

func (s Spec) steeringDim() int {
	t := s.steeringShape()
	return len(t.Directions) * t.size
}

// Span is where its parameters lie in the flat vector.
func (t Steering) Span() (first, end int) { return t.first, t.first + len(t.Directions)*t.size }

// Weights counts one direction's w.
func (t Steering) Weights() int { return t.bends * len(t.widths) }

// FirstFactor is the first of a direction's units in the last layer.
func (t Steering) FirstFactor(direction int) int { return t.firstFactor + direction*t.Factors }

// own is one direction's parameters of a curve or, after the last, of the weights. A curve has the log of its slope at
// the middle piece, then that log's steps to each other piece from the one nearer the middle, and then those pieces' own departures.
func (t Steering) own(direction, column int) (first, end int) {
	first, end = t.first+direction*t.size+t.starts[column], t.first+(direction+1)*t.size
	if column < len(t.widths) {
		end = first + t.starts[column+1] - t.starts[column]
	}
	return first, end
}

func (s Spec) steeringPrior() (p prior) {
	t := s.Steering()
	for direction := range t.Directions {
		for column, widths := range t.widths {
			first, _ := t.own(direction, column)
			p = append(p, group{first: first, count: 1, stride: 1, variance: 1})
			for part, n := 0, len(widths)-1; part < 2 && n > 0; part++ {
				p = append(p, group{first: first + 1 + part*n, count: n, stride: 1, a: roughness.A, b: roughness.B})
			}
		}
		if first, end := t.own(direction, len(t.widths)); end > first {
			p = append(p, group{first: first, count: end - first, stride: 1, variance: 1})
		}
	}
	return p
}

// outwards visits a curve's pieces but the middle one, away from it or back, with each one's place among the steps and its inner neighbour.
func outwards(pieces int, back bool, visit func(piece, step, inner int)) {
	middle := pieces / 2
	for i := range pieces - 1 {
		if back {
			i = pieces - 2 - i
		}
		if i < middle {
			visit(middle-1-i, i, middle-i)
		} else {
			visit(i+1, i, i)
		}
	}
}

// WriteCurve fills steps with the rise over each piece of a curve, and heights with its value at each knot.
func (t Steering) WriteCurve(heights, steps, weights []float32, direction, column int) {
	first, end := t.own(direction, column)
	own, widths := weights[first:end], t.widths[column]
	n, walk := len(widths), float32(walkSD/math.Sqrt(float64(len(widths))))
	logs := heights // until they are needed
	logs[n/2] = usualLogSlope + logSlopeSD*own[0]
	steps[n/2] = logs[n/2]
	outwards(n, false, func(piece, step, inner int) {
		logs[piece] = logs[inner] + walk*own[1+step]
		steps[piece] = logs[piece] + stepSD*own[n+step]
	})
	var below float32
	for piece, width := range widths {
		if steps[piece] = float32(width * math.Exp(float64(steps[piece]))); piece < n/2 {
			below += steps[piece]
		}
	}
	// Each height is the last plus a step, so that no rounding makes the curve fall at a knot.
	heights[0] = -below
	for piece, step := range steps[:n] {
		heights[piece+1] = heights[piece] + step
	}
}

// writeCurveGradient is the chain rule through WriteCurve. It uses byHeights up.
func (t Steering) writeCurveGradient(gradient, byHeights, steps []float32, direction, column int) {
	first, end := t.own(direction, column)
	own, n := gradient[first:end], len(t.widths[column])
	for knot := n - 1; knot > n/2; knot-- {
		byHeights[knot] += byHeights[knot+1]
	}
	byLogs, below := byHeights, float32(0)
	for piece := range n {
		if piece < n/2 {
			below += byHeights[piece]
			byLogs[piece] = -below * steps[piece]
		} else {
			byLogs[piece] = byHeights[piece+1] * steps[piece]
		}
	}
	outwards(n, false, func(piece, step, _ int) { own[n+step] = stepSD * byLogs[piece] })
	outwards(n, true, func(piece, step, inner int) {
		own[1+step] = float32(walkSD/math.Sqrt(float64(n))) * byLogs[piece]
		byLogs[inner] += byLogs[piece]
	})
	own[0] = logSlopeSD * byLogs[n/2]
}

// Weight is one of a direction's w, which are listed φ by φ.
func (t Steering) Weight(weights []float32, direction, i int) float64 {
	first, _ := t.own(direction, len(t.widths))
	return math.Exp(float64(weights[first+i]))
}

// Term is what a direction's output gains, before its sign, from the values of the curves, the Factors and the Weights.
func (t Steering) Term(inputs []formula.Expr) formula.Expr {
	n := len(t.widths)
	curves, factors, weights := inputs[:n], inputs[n:][:t.Factors], inputs[n+t.Factors:]
	if t.Factors == 0 {
		return formula.Sum(curves...)
	}
	positive := func(x formula.Expr, atZero float64) formula.Expr {
		return formula.LogSumExp(formula.Constant(0), x.Times(2)).Times(atZero / math.Ln2)
	}
	var terms []formula.Expr
	for j, curve := range curves {
		terms = append(terms, curve.Mul(positive(factors[j], 1-bentShare)))
	}
	for k := range t.bends {
		var parts []formula.Expr
		for j, curve := range curves {
			parts = append(parts, curve.Mul(weights[k*n+j]))
		}
		// φ(z) = z ± √(z² + 1)
		u, b := formula.Sum(parts...).Times(bendGain), factors[n+2*k+1].Times(bendGain)
		bend := b.Add(u).Square().Plus(1).Sqrt().Sub(b.Square().Plus(1).Sqrt())
		if k%2 == 1 {
			bend = bend.Neg()
		}
		terms = append(terms, u.Add(bend).Mul(positive(factors[n+2*k], bentShare/float64(bendGain*t.bends))))
	}
	return formula.Sum(terms...)
}

// TermInputs counts those of Term.
func (t Steering) TermInputs() int { return len(t.widths) + t.Factors + t.Weights() }

// compileGradient gives the derivatives by Term's inputs, from those and the derivative by the term.
func (t Steering) compileGradient() *formula.Program {
	n := t.TermInputs()
	inputs := formula.Inputs(0, n+1)
	return formula.Compile(n+1, formula.Gradient(t.Term(inputs[:n]), inputs[n], inputs[:n])...)
}

// RiseOperations is the constraints' work in a gradient, as passes over a column.
func (s Spec) RiseOperations() int {
	const perLookup = 40 // it is not vector code
	t := s.steeringShape()
	if t.Directions == nil {
		return 0
	}
	return len(t.Directions) * (3*t.compileGradient().Operations()/2 + perLookup*len(t.widths))
}
