package dataset

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
)

const (
	mostJointColumns, mostJointRows = 24, 5000
	// jointRidge, in variances, lets a column that others decide be off by its rounding.
	jointRidge = 4e-4
)

// A Joint is the ellipsoid in which training's numbers lie together. It shows what no pair can, such as parts that add up to a whole.
type Joint struct {
	Columns []string  `json:"columns"`
	Means   []float64 `json:"means"`
	SDs     []float64 `json:"sds"`
	// Correlations has the lower triangle, row by row, without the diagonal.
	Correlations []float32 `json:"correlations"`
	// Limit is the squared Mahalanobis distance that few new rows pass.
	Limit float64 `json:"limit"`
}

// learnJoint is nil for too few numbers, or too many for the rows or to be set by hand.
func learnJoint(inputs []input, rows []int32) *Joint {
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(in input) bool { return in.Kind != kindNumber || in.Binary })
	rows = pick.At(rows, pick.Spread(len(rows), mostJointRows))
	if len(inputs) < 2 || len(inputs) > mostJointColumns || len(rows) < 3*len(inputs) {
		return nil
	}
	j, all, values := new(Joint), pick.Spread(len(inputs), len(inputs)), mat.NewDense(len(inputs), len(rows), nil)
	for i, in := range inputs {
		own := values.RawRowView(i)
		for at, row := range rows {
			if own[at] = in.at(row); math.IsNaN(own[at]) {
				own[at] = in.Fill
			}
		}
		mean, sd := stat.PopMeanStdDev(own, nil)
		if !(sd > 1e-100) {
			return nil
		}
		j.Columns, j.Means, j.SDs = append(j.Columns, in.Name), append(j.Means, mean), append(j.SDs, sd)
		for other := range i {
			j.Correlations = append(j.Correlations, float32(stat.Correlation(own, values.RawRowView(other), nil)))
		}
	}
	ellipsoid, distances, point := j.Ellipsoid(all), map[int32]float64{}, make([]float64, len(inputs))
	if ellipsoid == nil {
		return nil
	}
	for at, row := range rows {
		var squares float64
		for _, z := range ellipsoid.Whiten(mat.Col(point, at, values)) {
			squares += z * z
		}
		distances[row] = squares / max(1-squares/float64(len(rows)-1), 0.01) // had the row been left out
	}
	// Where the rows are few, the farthest of them sets it.
	j.Limit = exceededBy(max(flaggedTogether, 1.5/float64(len(rows))), len(rows), distances)
	return j
}

// An Ellipsoid is a Joint with its columns in some order.
type Ellipsoid struct {
	means, sds []float64
	lower      mat.TriDense
}

// Ellipsoid takes places in Columns. It is nil if the correlations are impossible.
func (j *Joint) Ellipsoid(order []int) *Ellipsoid {
	correlations := mat.NewSymDense(len(order), nil)
	for a, first := range order {
		correlations.SetSym(a, a, 1+jointRidge)
		for b, second := range order[:a] {
			row, column := max(first, second), min(first, second)
			correlations.SetSym(a, b, float64(j.Correlations[row*(row-1)/2+column]))
		}
	}
	var factors mat.Cholesky
	if !factors.Factorize(correlations) {
		return nil
	}
	e := &Ellipsoid{means: pick.At(j.Means, order), sds: pick.At(j.SDs, order)}
	factors.LTo(&e.lower)
	return e
}

// Whiten turns each value, in place, into its z-score given those before it. Their squares add up to the distance.
func (e *Ellipsoid) Whiten(values []float64) []float64 {
	for i := range values {
		values[i] = (values[i] - e.means[i]) / e.sds[i]
		for before := range i {
			values[i] -= e.lower.At(i, before) * values[before]
		}
		values[i] /= e.lower.At(i, i)
	}
	return values
}

// Restore is the inverse of Whiten, for one value.
func (e *Ellipsoid) Restore(scores []float64, i int) float64 {
	var z float64
	for at, score := range scores[:i+1] {
		z += e.lower.At(i, at) * score
	}
	return e.means[i] + e.sds[i]*z
}

func (j *Joint) valid(used map[string]Kind) bool {
	if j == nil {
		return true
	}
	n := len(j.Columns)
	return n >= 2 && n <= mostJointColumns && len(j.Means) == n && len(j.SDs) == n && len(j.Correlations) == n*(n-1)/2 && slices.Min(j.SDs) > 0 &&
		j.Limit >= 0 && !slices.ContainsFunc(j.Columns, func(name string) bool { return used[name] != kindNumber })
}
