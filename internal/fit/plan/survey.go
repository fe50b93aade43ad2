package plan

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/data/dataset"
)

// mostSurveyedRows of a part settle a likelihood, whose survey sorts several copies of them.
const mostSurveyedRows = 1 << 18

// surveyed is the table as the likelihoods see it: all of it, unless it is long.
func surveyed(data *dataset.Dataset) *dataset.Dataset {
	sample := *data
	sample.Train, sample.Validation, sample.Test = tellingRows(data.Train), tellingRows(data.Validation), tellingRows(data.Test)
	return &sample
}

// tellingRows adds to a sample the rows that could rule a likelihood out: the least target and the
// greatest, one that is not whole, and one of each value if the values are few.
func tellingRows(part *dataset.Part) *dataset.Part {
	const fewValues = 256
	if part.Len() <= mostSurveyedRows {
		return part
	}
	fraction := slices.IndexFunc(part.Y, func(y float64) bool { return y != math.Trunc(y) })
	rows := []int{floats.MinIdx(part.Y), floats.MaxIdx(part.Y), max(fraction, 0)}
	seen := map[float64]bool{}
	for row := 0; row < part.Len() && len(seen) < fewValues; row++ {
		if !seen[part.Y[row]] {
			seen[part.Y[row]], rows = true, append(rows, row)
		}
	}
	rows = append(rows, Scatter(part.Len(), mostSurveyedRows)...)
	slices.Sort(rows)
	return part.Pick(slices.Compact(rows))
}

// Scatter picks one of n rows from each of so many equal runs, at a place that no cycle in a table can follow.
func Scatter(n, runs int) []int {
	rows := make([]int, runs)
	for i := range rows {
		_, place := math.Modf(float64(i) * math.Phi)
		rows[i] = int((float64(i) + place) * float64(n) / float64(runs))
	}
	return rows
}
