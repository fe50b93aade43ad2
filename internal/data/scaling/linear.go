package scaling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

const (
	// A network on few columns comes within about this factor of the squared error of the right linear model.
	networkExcess = 1.05
	// farValue, in standard deviations, would carry a linear prediction with it.
	farValue = 6
)

// LinearSuffices reports whether many columns each have a straight effect, and the rows show nothing else: no bend, no interaction
// and no change of spread. The screen would shrink those small effects, and a network would pay for freedom that it has no use for.
func LinearSuffices(rows Rows, of Columns, outcome Outcome) bool {
	all := make([]bool, len(of.Indicator))
	if numbers := len(slices.DeleteFunc(slices.Clone(of.Indicator), func(is bool) bool { return is })); numbers <= fewCurves ||
		len(all) > mostContrasted || outcome.Weight != nil || outcome.Classes > 2 {
		return false
	}
	columns, outcome := sampleColumns(rows, all), outcome.at(sampleRows(rows))
	var features []int
	var curves Inputs
	for _, in := range Identity(len(all)).SortedBy(of.Names) {
		features = append(features, in.Feature)
		if knots := knotsOf(columns[in.Feature]); len(knots) > 2 && !of.Indicator[in.Feature] {
			curves = append(curves, Input{Feature: in.Feature, Knots: knots})
		}
	}
	// Columns that nearly repeat each other would stall the chains of a linear model, and a network has contrasts for them.
	_, numbers := standardized(slices.DeleteFunc(slices.Clone(features), func(feature int) bool { return of.Indicator[feature] }), columns, len(outcome.Y))
	if numbers == nil || floats.Norm(numbers.RawMatrix().Data, math.Inf(1)) > farValue || repeatedColumns(numbers) != nil {
		return false
	}
	_, z := standardized(features, columns, len(outcome.Y))
	y := slices.Clone(outcome.Y)
	floats.AddConst(-stat.Mean(y, nil), y)
	if size := floats.Norm(y, 2); len(curves) <= fewCurves || !(size > 1e-100 && size < 1e100) {
		return false
	}
	left := ridgeResiduals(z, y)
	if loss := floats.Dot(left, left); !(networkExcess*loss < floats.Dot(y, y) && loss < networkExcess*sparseLoss(z, y)) {
		return false
	}
	if outcome.Classes == 0 { // a curved link shows in the prediction itself
		columns = append(columns, floats.SubTo(make([]float64, len(y)), y, left))
		curves = append(curves, Input{Feature: len(all), Knots: knotsOf(columns[len(all)])})
	}
	left = Outcome{Y: left, Weight: outcome.Weight}.responses()[0]
	found := screen(curves, commonIndicators(rows, of.Indicator).SortedBy(of.Names), columns, [][]float64{left}, outcome.Weight, true)
	return found.curved == nil && found.fewestAlarms > clearSign/10 // since there are about ten kinds of test
}

// ridgeResiduals are those of leaving each row out, under the penalty that makes them least (Golub, Heath and Wahba 1979).
func ridgeResiduals(z *mat.Dense, y []float64) (best []float64) {
	var svd mat.SVD
	if best = y; !svd.Factorize(z.T(), mat.SVDThinU) {
		return best
	}
	var u mat.Dense
	svd.UTo(&u)
	values, along, rows := svd.Values(nil), new(mat.VecDense), float64(len(y))
	along.MulVec(u.T(), mat.NewVecDense(len(y), y))
	for penalty := 100 * rows; penalty > 1e-6*rows; penalty /= 3 {
		left := make([]float64, len(y))
		for row := range left {
			fitted, leverage := 0.0, 1/rows
			for k, score := range u.RawRowView(row) {
				share := score * values[k] * values[k] / (values[k]*values[k] + penalty)
				fitted, leverage = fitted+share*along.AtVec(k), leverage+share*score
			}
			left[row] = (y[row] - fitted) / (1 - leverage)
		}
		if floats.Dot(left, left) < floats.Dot(best, best) {
			best = left
		}
	}
	return best
}

// sparseLoss is the squared error to expect of the columns that a forward selection finds clear.
func sparseLoss(z *mat.Dense, y []float64) float64 {
	rest, left, rows := mat.DenseCopyOf(z), slices.Clone(y), float64(len(y))
	columns, _ := rest.Dims()
	gains := make([]float64, columns)
	for chosen := 1.0; ; chosen++ {
		for i := range gains {
			x := rest.RawRowView(i)
			gains[i] = math.Pow(floats.Dot(x, left), 2) / (floats.Dot(x, x) + 1e-9*rows)
		}
		best, loss := floats.MaxIdx(gains), floats.Dot(left, left)
		if !(float64(columns)*(chiSquare{(rows - chosen) * gains[best] / loss, 1}).chance() < clearSign) {
			return loss * rows * rows / ((rows - chosen) * (rows - chosen))
		}
		x := slices.Clone(rest.RawRowView(best))
		floats.Scale(1/floats.Norm(x, 2), x)
		floats.AddScaled(left, -floats.Dot(x, left), x)
		for i := range columns {
			floats.AddScaled(rest.RawRowView(i), -floats.Dot(x, rest.RawRowView(i)), x)
		}
	}
}
