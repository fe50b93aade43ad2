package scaling

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Where columns nearly repeat each other, what matters may be a small difference between them, which would take weights
// so large that neither training nor the prior allows them. Such a principal component gets an input of its own.

const (
	// A column nearly repeats others if they leave less than this share of its variance, and a component
	// is hidden if it has less than this share of every column's.
	smallShare = 0.1
	// Contrasts are large inputs that the screen cannot shrink, so one of them must be beyond doubt. Beside it a faint sign will do.
	sureContrast, faintContrast = clearSign / 100, 0.5
	// mostContrasted columns bound the cost, which is cubic.
	mostContrasted = 512
	// A component with less variance than this is lost in the float32 of the inputs.
	leastVariance = 1e-9
)

// A Term is one feature's part in a contrast: Weight·(x − Centre).
type Term struct {
	Feature int     `json:"feature"`
	Centre  float64 `json:"centre"`
	Weight  float64 `json:"weight"`
}

// contrasts finds the hidden components of some features that have a clear linear effect, and takes those effects from the residuals.
func contrasts(features []int, columns [][]float64, outcome Outcome, residuals [][]float64) (found Inputs) {
	rows := len(outcome.Y)
	terms, z := standardized(features[:min(len(features), mostContrasted)], columns, rows)
	if len(terms) < 2 {
		return nil
	}
	repeated := repeatedColumns(z)
	if len(repeated) < 2 {
		return nil
	}
	cluster := mat.NewDense(len(repeated), rows, nil)
	for i, at := range repeated {
		cluster.SetRow(i, z.RawRowView(at))
		terms[i] = terms[at]
	}
	components := componentsOf(cluster)
	alarms := slices.Repeat([]float64{math.Inf(1)}, len(components)+1)
	for k, statistic := range testTogether(components, outcome) {
		if largest := floats.Norm(components[k].loadings, math.Inf(1)); largest*largest*components[k].variance < smallShare {
			alarms[k] = float64(len(components)) * statistic.chance()
		}
	}
	for k, c := range components {
		if slices.Min(alarms) > sureContrast || alarms[k] > faintContrast {
			continue
		}
		in := Input{Feature: terms[0].Feature, Scale: 1, Low: -farthest, High: farthest, Bound: 2 * smoothBound, Terms: slices.Clone(terms[:len(repeated)])}
		for i := range in.Terms {
			in.Terms[i].Weight *= c.loadings[i] / math.Sqrt(c.variance)
		}
		for _, residual := range residuals {
			floats.AddScaled(residual, -stat.BivariateMoment(1, 1, residual, c.scores, outcome.Weight)/stat.Moment(2, c.scores, outcome.Weight), c.scores)
		}
		if found = append(found, in); len(found) == MostCurves {
			break
		}
	}
	return found
}

// standardized has a row of z for each feature that varies.
func standardized(features []int, columns [][]float64, rows int) (terms []Term, z *mat.Dense) {
	var values []float64
	for _, feature := range features {
		mean, sd := stat.PopMeanStdDev(columns[feature], nil)
		if !(sd > 1e-100 && sd < 1e100) {
			continue
		}
		terms = append(terms, Term{feature, mean, 1 / sd})
		for _, x := range columns[feature] {
			values = append(values, (x-mean)/sd)
		}
	}
	if terms == nil {
		return nil, nil
	}
	return terms, mat.NewDense(len(terms), rows, values)
}

func correlations(z *mat.Dense) *mat.SymDense {
	var c mat.SymDense
	c.SymOuterK(1/float64(z.RawMatrix().Cols), z)
	return &c
}

// repeatedColumns are those that one other nearly gives or, if the rows are enough to tell, all the others together.
func repeatedColumns(z *mat.Dense) (repeated []int) {
	count, rows := z.Dims()
	c := correlations(z)
	left := slices.Repeat([]float64{1}, count)
	for i := range count {
		for j := range i {
			rest := 1 - c.At(i, j)*c.At(i, j)
			left[i], left[j] = min(left[i], rest), min(left[j], rest)
		}
		c.SetSym(i, i, 1+leastVariance)
	}
	var factor mat.Cholesky
	var inverse mat.SymDense
	if 2*count < rows && factor.Factorize(c) && factor.InverseTo(&inverse) == nil {
		for i := range left {
			left[i] = min(left[i], float64(rows)/float64(rows-count)/inverse.At(i, i))
		}
	}
	for i, share := range left {
		if share < smallShare {
			repeated = append(repeated, i)
		}
	}
	return repeated
}

type component struct {
	variance float64
	// scores have a variance of 1 over the rows.
	loadings, scores []float64
}

// componentsOf lists the largest first, and leaves the rows at least half of their freedom.
func componentsOf(z *mat.Dense) (components []component) {
	var eigen mat.EigenSym
	if !eigen.Factorize(correlations(z), true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	_, rows := z.Dims()
	for k, variance := range slices.Backward(eigen.Values(nil)) {
		if variance < leastVariance || 2*len(components) >= rows {
			break
		}
		c := component{variance, mat.Col(nil, k, &vectors), make([]float64, rows)}
		for i, loading := range c.loadings {
			floats.AddScaled(c.scores, loading/math.Sqrt(variance), z.RawRowView(i))
		}
		components = append(components, c)
	}
	return components
}

// testTogether tests each component beside all the others, by a score test with White's (1980) variance.
// A number is tried as it is, where a linear truth shows best, and by its ranks, which no outlier can hide.
func testTogether(components []component, outcome Outcome) []chiSquare {
	best := make([]chiSquare, len(components))
	ways := [][][]float64{outcome.responses()}
	if outcome.Classes == 0 {
		centred := slices.Clone(outcome.Y)
		floats.AddConst(-stat.Mean(centred, outcome.Weight), centred)
		ways = append(ways, [][]float64{centred})
	}
	for _, responses := range ways {
		sums := make([]chiSquare, len(components))
		for _, residual := range responses {
			slopes, freedom := make([]float64, len(components)), 1-float64(len(components))/float64(len(residual))
			for k, c := range components {
				slopes[k] = stat.BivariateMoment(1, 1, residual, c.scores, outcome.Weight) / stat.Moment(2, c.scores, outcome.Weight)
				floats.AddScaled(residual, -slopes[k], c.scores)
			}
			for k, c := range components {
				sum, squares := 0.0, math.SmallestNonzeroFloat64
				for row, score := range c.scores {
					term := outcome.Weight[row] * score * (residual[row] + slopes[k]*score)
					sum, squares = sum+term, squares+term*term
				}
				if value := freedom * sum * sum / squares; value <= math.MaxFloat64 {
					sums[k] = sums[k].plus(chiSquare{value, 1})
				}
			}
		}
		for k, sum := range sums {
			best[k] = slices.MaxFunc([]chiSquare{best[k], sum}, func(a, b chiSquare) int { return cmp.Compare(a.value, b.value) })
		}
	}
	return best
}

// contrast is the sum of an input's terms.
func (in *Input) contrast(feature func(int) float64) (sum float64) {
	for _, term := range in.Terms {
		sum += term.Weight * (min(max(feature(term.Feature), -1e150), 1e150) - term.Centre)
	}
	return sum
}

// NewContraster returns a function that works a row's contrasts out again, after its other inputs were changed.
// It is safe for concurrent use.
func (inputs Inputs) NewContraster() func(row []float32) {
	var own []int
	source := map[int]int{}
	for i := range inputs {
		if in := &inputs[i]; in.Terms != nil {
			own = append(own, i)
		} else if in.Plain() {
			source[in.Feature] = i
		}
	}
	if own == nil {
		return func([]float32) {}
	}
	return func(row []float32) {
		features := map[int]float64{}
		for _, term := range inputs[own[0]].Terms { // all have the same features
			features[term.Feature] = inputs[source[term.Feature]].Inverse(row[source[term.Feature]])
		}
		for _, i := range own {
			row[i] = float32(inputs[i].value(inputs[i].contrast(func(feature int) float64 { return features[feature] })))
		}
	}
}
