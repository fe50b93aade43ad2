package diag

import (
	"math"
	"slices"
)

// widening is the factor by which the standard error of a mean grows because the rows of a group err together:
// the cluster-robust error over the plain one, and at least 1. A row of group 0 stands alone.
func widening(rows []Row, values []float64) float64 {
	if len(rows) != len(values) || !slices.ContainsFunc(rows, func(r Row) bool { return r.Group != 0 }) {
		return 1
	}
	centre, places := weightsOf(rows).mean(values), map[int]int{}
	var sums []float64
	var apart, together float64
	for i, row := range rows {
		if _, known := places[row.Group]; !known || row.Group == 0 {
			places[row.Group], sums = len(sums), append(sums, 0)
		}
		deviation := row.Weight * (values[i] - centre)
		sums[places[row.Group]] += deviation
		apart += square(deviation)
	}
	for _, sum := range sums {
		together += square(sum)
	}
	groups := float64(len(sums))
	if factor := math.Sqrt(together / apart * groups / (groups - 1)); finite(factor) {
		return max(factor, 1)
	}
	return 1
}

// independentRows is how many of the calibration's rows a figure rests on, given each row's part in it.
func (r *review) independentRows(values []float64) int {
	return max(wholeRows(float64(r.report.Calibration.Rows)/square(widening(r.Holdout, values))), 1)
}
