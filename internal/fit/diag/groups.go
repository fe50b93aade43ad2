package diag

import (
	"math"
	"slices"
)

// clusterings are the ways in which rows may err together. A row of cluster 0 stands alone.
var clusterings = []func(Row) int{
	func(r Row) int { return r.Group }, func(r Row) int { return r.Series }, func(r Row) int { return r.Period },
}

// widening is the factor by which the standard error of a mean grows because the rows of a group, a series or a period
// err together: the largest cluster-robust error over the plain one, and at least 1.
func widening(rows []Row, values []float64) float64 {
	return wideningAbout(weightsOf(rows).mean(values), rows, values)
}

func wideningAbout(centre float64, rows []Row, values []float64) float64 {
	widest := 1.0
	for _, clusterOf := range clusterings {
		if len(rows) != len(values) || !slices.ContainsFunc(rows, func(r Row) bool { return clusterOf(r) != 0 }) {
			continue
		}
		places := map[int]int{}
		var sums []float64
		var apart, together float64
		for i, row := range rows {
			cluster := clusterOf(row)
			if _, known := places[cluster]; !known || cluster == 0 {
				places[cluster], sums = len(sums), append(sums, 0)
			}
			deviation := row.Weight * (values[i] - centre)
			sums[places[cluster]] += deviation
			apart += square(deviation)
		}
		for _, sum := range sums {
			together += square(sum)
		}
		clusters := float64(len(sums))
		if factor := math.Sqrt(together / apart * clusters / (clusters - 1)); finite(factor) {
			widest = max(widest, factor)
		}
	}
	return widest
}

// independentRows is how many of the calibration's rows a figure rests on, given each row's part in it.
func (r *review) independentRows(values []float64) int {
	factor := widening(r.Holdout, values)
	// Later rows share one future, which may cover them all or miss them all. Only the PITs, whose mean is known, show that.
	if r.report.Checked.LaterRows > 0 {
		factor = max(factor, wideningAbout(0.5, r.Holdout, r.pitBelow(0.5)))
	}
	return max(wholeRows(float64(r.report.Calibration.Rows)/square(factor)), 1)
}

// sharedDoubt is the part of the doubt about a mean over rows that more rows would not shrink: later rows all drift together.
func sharedDoubt(rows []Row) float64 {
	return meanOver(rows, func(r Row) float64 {
		if r.Period == 0 || !finite(r.Epistemic) {
			return 0
		}
		return r.Epistemic
	})
}
