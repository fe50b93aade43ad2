package scaling

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// mostScreenedClasses bounds the cost. Further classes share their indicators with the first ones.
const mostScreenedClasses = 8

// Outcome is what the training rows are to predict. Weight may be nil, and Classes is 0 for a regression.
type Outcome struct {
	Y, Weight []float64
	Classes   int
}

// at picks rows, and scales their weights to add up to their effective number (Kish 1965).
func (o Outcome) at(rows []int) Outcome {
	picked := Outcome{make([]float64, len(rows)), slices.Repeat([]float64{1}, len(rows)), o.Classes}
	for i, row := range rows {
		if picked.Y[i] = o.Y[row]; o.Weight != nil {
			picked.Weight[i] = o.Weight[row]
		}
	}
	floats.Scale(floats.Sum(picked.Weight)/floats.Dot(picked.Weight, picked.Weight), picked.Weight)
	return picked
}

// responses are the target's ranks, which no outlier can rule, or an indicator for each class but the last.
// They are uncorrelated, so that their χ² add up.
func (o Outcome) responses() [][]float64 {
	responses := make([][]float64, max(min(o.Classes-1, mostScreenedClasses), 1))
	sorted := slices.Sorted(slices.Values(o.Y))
	for r := range responses {
		responses[r] = make([]float64, len(o.Y))
		for row, y := range o.Y {
			if o.Classes == 0 {
				below, _ := slices.BinarySearch(sorted, y)
				responses[r][row] = float64(below)
			} else if int(y)%(mostScreenedClasses+1) == r {
				responses[r][row] = 1
			}
		}
		floats.AddConst(-stat.Mean(responses[r], o.Weight), responses[r])
		for _, earlier := range responses[:r] {
			if variance := stat.Moment(2, earlier, o.Weight); variance > 0 {
				floats.AddScaled(responses[r], -stat.BivariateMoment(1, 1, earlier, responses[r], o.Weight)/variance, earlier)
			}
		}
	}
	return responses
}
