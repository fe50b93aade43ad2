package scaling

import (
	"math"
	"slices"
)

// farthest, in standard deviations, bounds an input, so that a wild value in a new row cannot overflow the network.
const farthest = 1e4

// Rows are the training rows, from which alone a scaling is learned.
type Rows interface {
	Len() int
	Features(row int, out []float64)
}

// Identity passes each feature through unchanged.
func Identity(features int) Inputs {
	const largest = 1e15 // leaves room for squares in float32
	inputs := make(Inputs, features)
	for feature := range inputs {
		inputs[feature] = Input{Feature: feature, Scale: 1, Low: -largest, High: largest}
	}
	return inputs
}

// Standard gives each feature mean 0 and standard deviation 1.
func Standard(rows Rows, features int) Inputs {
	// Moments are taken in units of each feature's largest size so far, so that 1e200 and 1e-200 can both be squared.
	unit := slices.Repeat([]float64{math.SmallestNonzeroFloat64}, features)
	mean, squares, row := make([]float64, features), make([]float64, features), make([]float64, features)
	for i := range rows.Len() {
		rows.Features(i, row)
		for feature, x := range row {
			if size := math.Abs(x); size > unit[feature] {
				shrink := unit[feature] / size
				unit[feature], mean[feature], squares[feature] = size, mean[feature]*shrink, squares[feature]*shrink*shrink
			}
			x /= unit[feature]
			step := x - mean[feature] // Welford's update
			mean[feature] += step / float64(i+1)
			squares[feature] += step * (x - mean[feature])
		}
	}
	inputs := make(Inputs, features)
	for feature := range inputs {
		sd := unit[feature] * math.Sqrt(squares[feature]/float64(rows.Len()))
		if sd == 0 {
			sd = 1
		}
		inputs[feature] = Input{Feature: feature, Centre: unit[feature] * mean[feature], Scale: sd, Low: -farthest, High: farthest}
	}
	return inputs
}
