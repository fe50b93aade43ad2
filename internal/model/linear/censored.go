package linear

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// FitCensored is Fit for numbers of about unit spread, of which those with a censored of 1 are only known to be exceeded.
func FitCensored(x []float32, inputs int, y, weight []float32, censored []float64) (*Model, error) {
	if err := check(x, inputs, y, weight, 0); err != nil {
		return nil, fmt.Errorf("linear baseline: %w", err)
	}
	o := objective{sample: newSample(x, inputs, y, weight, iterativeRows(inputs, 0)), censored: censored}
	if len(o.rows) == 0 {
		return nil, errors.New("linear baseline: no row has any weight")
	}
	penalty, _, start := o.crossValidate(make([]float64, inputs+2))
	fitted := o.minimise(o.rows, penalty, start, finalPasses)
	noise := math.Exp(-fitted[inputs+1])
	floats.Scale(noise, fitted)
	return &Model{columns: o.columns, coefficients: fitted[:inputs+1], noise: noise}, nil
}

// censoredLoss is loss for the Tobit model. Its coefficients are in units of the noise, where it has one
// minimum (Olsen 1978), and end with minus the log of the noise.
func (o objective) censoredLoss(rows []int, coefficients, gradient []float64) (total float64) {
	const far = 30 // where the Gaussian's tail is about to leave float64
	z, last := make([]float64, o.inputs+1), o.inputs+1
	precision := math.Exp(coefficients[last])
	for _, row := range rows {
		y, weight := precision*float64(o.y[row]), o.weightOf(row)
		miss := y - floats.Dot(coefficients[:last], o.standardise(o.values(row), z))
		loss, slope, seen := miss*miss/2-coefficients[last], miss, 1-o.censored[row]
		if seen == 0 {
			held := min(miss, far)
			tail := math.Erfc(held/math.Sqrt2) / 2
			slope = distuv.UnitNormal.Prob(held) / tail
			loss = slope*(miss-held) - math.Log(tail)
		}
		if total += weight * loss; gradient != nil {
			floats.AddScaled(gradient[:last], -weight*slope, z)
			gradient[last] += weight * (slope*y - seen)
		}
	}
	return total
}
