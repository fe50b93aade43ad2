package linear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/warmchain/warmchain/internal/base/random"
)

const (
	// passWork bounds rows·inputs·outputs, the cost of one pass. Past maxIterativeRows, more rows
	// add little: the LPPD lost is about coefficients/(2·rows).
	passWork         = 1 << 24
	maxIterativeRows = 25_000
	minIterativeRows = 1000

	folds = 5
	// enoughHeldOut rows measure a penalty well enough to skip the other folds.
	enoughHeldOut = 200

	searchPasses = 25
	finalPasses  = 100

	weakestPenalty = 0.01
	penaltyStep    = 5
	// interceptPenalty keeps the probability of a class with no rows above zero.
	interceptPenalty = 0.01
)

func iterativeRows(inputs, classes int) int {
	return min(maxIterativeRows, max(minIterativeRows, passWork/((inputs+1)*max(1, classes))))
}

// fitIteratively serves classification, and regression too wide for the closed form. Cross-validation
// chooses the penalty and, for regression, measures the noise.
func fitIteratively(s *sample, classes int) *Model {
	o := objective{sample: s, classes: classes}
	start := make([]float64, max(1, classes)*(s.inputs+1))
	o.scale = 1
	if classes == 0 {
		mean, squares := s.targetMoments()
		o.offset, o.scale = mean, max(math.Sqrt(squares/float64(len(s.rows))), noiseFloor)
	}
	penalty, loss, start := o.crossValidate(start)
	m := &Model{columns: s.columns, classes: classes, coefficients: o.minimise(s.rows, penalty, start, finalPasses)}
	if classes == 0 {
		floats.Scale(o.scale, m.coefficients)
		m.coefficients[s.inputs] += o.offset
		m.noise = o.scale * math.Sqrt(2*loss)
	}
	return m
}

// objective is the softmax loss, or half the squared error on (y − offset)/scale.
type objective struct {
	*sample
	classes       int
	offset, scale float64
	// censored, if it is set, makes it censoredLoss.
	censored []float64
}

type fold struct {
	fitted, heldOut []int
	coefficients    []float64
}

func (s *sample) cut(start []float64) []fold {
	order := random.New(0, "linear folds").Perm(len(s.rows))
	var parts []fold
	for k, covered := 0, 0; k < min(folds, len(s.rows)) && covered < enoughHeldOut; k++ {
		part := fold{coefficients: start}
		for i, row := range s.rows {
			if order[i]%folds == k {
				part.heldOut = append(part.heldOut, row)
			} else {
				part.fitted = append(part.fitted, row)
			}
		}
		parts, covered = append(parts, part), covered+len(part.heldOut)
	}
	return parts
}

// crossValidate weakens the penalty until the held-out loss has twice failed to fall. It returns the best
// penalty, its mean held-out loss, and one fold's coefficients under it.
func (o objective) crossValidate(start []float64) (best, least float64, coefficients []float64) {
	parts, failures := o.cut(start), 0
	least = math.Inf(1)
	strongest := 10 * float64(max(len(o.rows), o.inputs))
	for penalty := strongest; penalty >= weakestPenalty && failures < 2; penalty /= penaltyStep {
		var loss, weight float64
		for k := range parts {
			part := &parts[k]
			part.coefficients = o.minimise(part.fitted, penalty, part.coefficients, searchPasses)
			loss += o.loss(part.heldOut, part.coefficients, nil)
			weight += o.totalWeight(part.heldOut)
		}
		if failures++; loss/weight < least {
			best, least, coefficients, failures = penalty, loss/weight, parts[0].coefficients, 0
		}
	}
	return best, least, coefficients
}

// loss sums the rows' losses and, unless gradient is nil, adds their gradients to it.
func (o objective) loss(rows []int, coefficients, gradient []float64) (total float64) {
	if o.censored != nil {
		return o.censoredLoss(rows, coefficients, gradient)
	}
	z, slopes := make([]float64, o.inputs+1), make([]float64, max(1, o.classes))
	for _, row := range rows {
		project(slopes, coefficients, o.standardise(o.values(row), z))
		weight := o.weightOf(row)
		total += weight * o.rowLoss(slopes, o.y[row])
		if gradient == nil {
			continue
		}
		for k, slope := range slopes {
			floats.AddScaled(gradient[k*len(z):][:len(z)], weight*slope, z)
		}
	}
	return total
}

// rowLoss replaces one row's outputs by the loss's derivatives with respect to them.
func (o objective) rowLoss(outputs []float64, y float32) float64 {
	if o.classes == 0 {
		outputs[0] -= (float64(y) - o.offset) / o.scale
		return outputs[0] * outputs[0] / 2
	}
	top, observed, total := floats.Max(outputs), outputs[int(y)], 0.0
	for k, logit := range outputs {
		outputs[k] = math.Exp(logit - top)
		total += outputs[k]
	}
	floats.Scale(1/total, outputs)
	outputs[int(y)]--
	return top + math.Log(total) - observed
}

// minimise runs L-BFGS on the penalised mean loss for about the given number of passes over the rows.
func (o objective) minimise(rows []int, penalty float64, start []float64, passes int) []float64 {
	best, least := start, math.Inf(1)
	gradient, perRow := make([]float64, len(start)), 1/float64(max(1, len(rows)))
	var at []float64 // where gradient was last computed
	evaluate := func(coefficients []float64) float64 {
		clear(gradient)
		value := o.loss(rows, coefficients, gradient)
		for i, c := range coefficients {
			strength := penalty
			if i%(o.inputs+1) == o.inputs || o.censored != nil && i > o.inputs {
				strength = interceptPenalty
			}
			value += strength * c * c / 2
			gradient[i] += strength * c
		}
		if at = slices.Clone(coefficients); value < least {
			best, least = at, value
		}
		return value * perRow
	}
	problem := optimize.Problem{Func: evaluate, Grad: func(out, coefficients []float64) {
		if !slices.Equal(at, coefficients) {
			evaluate(coefficients)
		}
		floats.ScaleTo(out, perRow, gradient)
	}}
	// The only failure is a line search that can gain no more, and the best point seen is still good.
	_, _ = optimize.Minimize(problem, start, &optimize.Settings{GradientThreshold: 1e-5, FuncEvaluations: passes}, &optimize.LBFGS{})
	return best
}
