package diag

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// weights say how much each row counts. Nil counts them all the same.
type weights []float64

func (w weights) of(row int) float64 {
	if w == nil {
		return 1
	}
	return w[row]
}

// mean is NaN unless there is a value for each row.
func (w weights) mean(values []float64) float64 {
	if w != nil && len(w) != len(values) {
		return math.NaN()
	}
	return stat.Mean(values, w)
}

// errorOfMean treats the rows as independent however heavy they are: two copies of a row tell no more than one.
func (w weights) errorOfMean(values []float64) float64 {
	centre := w.mean(values)
	if math.IsNaN(centre) {
		return centre
	}
	var total, squares, deviations float64
	for row, value := range values {
		weight := w.of(row)
		total, squares, deviations = total+weight, squares+square(weight), deviations+square(weight*(value-centre))
	}
	return math.Sqrt(deviations / (square(total) - squares))
}

// effective is Kish's effective number of rows. The weights must not be nil.
func (w weights) effective() float64 { return square(floats.Sum(w)) / floats.Dot(w, w) }

// studentised widens a number of standard errors that are estimated from few rows, so that chance passes it as seldom.
func studentised(errors float64, w weights) float64 {
	freedom := w.effective() - 1
	if !(freedom >= 1) {
		return math.Inf(1)
	}
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(distuv.UnitNormal.CDF(errors))
}

// shortfall is the mean of reference − rows and its standard error: NaN, which passes no test, without pairs.
func (w weights) shortfall(rows, reference []float64) (gap, standardError float64) {
	if len(rows) != len(reference) || len(rows) < 2 {
		return math.NaN(), math.NaN()
	}
	differences := floats.SubTo(make([]float64, len(rows)), reference, rows)
	return w.mean(differences), w.errorOfMean(differences)
}

// asRows says how many rows each of values is worth, so that they add up to Kish's effective number
// of rows and can be tested as counts. A value that is not finite is worth none.
func (w weights) asRows(values []float64) []float64 {
	rows := make([]float64, len(values))
	for row, value := range values {
		rows[row] = w.of(row) * indicator(finite(value))
	}
	if squares := floats.Dot(rows, rows); squares > 0 {
		floats.Scale(floats.Sum(rows)/squares, rows)
	}
	return rows
}
