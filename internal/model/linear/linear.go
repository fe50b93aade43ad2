// Package linear fits the baseline that a network has to beat: ridge or multinomial logistic regression.
package linear

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// noiseFloor is the smallest predictive sigma, in the units of y.
const noiseFloor = 1e-3

// Model is a fitted baseline. It is safe for concurrent use.
type Model struct {
	columns
	classes int
	// coefficients has a row per output: the slopes on the standardised columns, then the intercept.
	coefficients []float64
	// The predictive variance is noise²·(1 + |spread·z|²), z being the standardised row.
	noise  float64
	spread [][]float64
}

// Fit fits rows of x, inputs values each, to y: numbers if classes is 0, otherwise class indices.
// Only the ratios of the weights matter; nil means equal. The same input always gives the same model.
func Fit(x []float32, inputs int, y, weight []float32, classes int) (*Model, error) {
	if err := check(x, inputs, y, weight, classes); err != nil {
		return nil, fmt.Errorf("linear baseline: %w", err)
	}
	exact := classes == 0 && inputs <= maxExactInputs
	limit := iterativeRows(inputs, classes)
	if exact {
		limit = exactRows(inputs)
	}
	data := newSample(x, inputs, y, weight, limit)
	switch {
	case len(data.rows) == 0:
		return nil, errors.New("linear baseline: no row has any weight")
	case exact:
		return fitRidge(data)
	default:
		return fitIteratively(data, classes), nil
	}
}

func check(x []float32, inputs int, y, weight []float32, classes int) error {
	if inputs < 0 || classes < 0 || len(x) != inputs*len(y) || weight != nil && len(weight) != len(y) {
		return fmt.Errorf("%d values, %d targets and %d weights do not make rows of %d inputs",
			len(x), len(y), len(weight), inputs)
	}
	for _, values := range [][]float32{x, y, weight} {
		for _, value := range values {
			if !(math.Abs(float64(value)) <= math.MaxFloat32) {
				return fmt.Errorf("the data holds %v", value)
			}
		}
	}
	for row, label := range y {
		if classes > 0 && (label < 0 || label >= float32(classes) || label != float32(int(label))) {
			return fmt.Errorf("row %d has class %v, which is not one of %d", row, label, classes)
		}
	}
	return nil
}

// Heads writes one row's mean and predictive sigma, or its log class probabilities, to out.
func (m *Model) Heads(x, out []float32) {
	z := m.standardise(x, make([]float64, len(m.centre)+1))
	if m.classes == 0 {
		inflation := 1.0
		for _, direction := range m.spread {
			along := floats.Dot(direction, z[:len(direction)])
			inflation += along * along
		}
		out[0] = float32(floats.Dot(m.coefficients, z))
		out[1] = float32(max(m.noise, noiseFloor) * math.Sqrt(inflation))
		return
	}
	logits := make([]float64, m.classes)
	project(logits, m.coefficients, z)
	total := floats.LogSumExp(logits)
	for class, logit := range logits {
		out[class] = float32(logit - total)
	}
}

// project multiplies each row of coefficients by z.
func project(out, coefficients, z []float64) {
	for k := range out {
		out[k] = floats.Dot(coefficients[k*len(z):][:len(z)], z)
	}
}
