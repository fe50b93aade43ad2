package adjust

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

const (
	// A modifier's prior variance is at least so many of its squared standard errors. People ask for effects by labels,
	// so those are left nearly free. It is more where the rows call for more.
	labelPrior, numberPrior = 2, 0.25
	// vaguePrior is the variance of the mean effect, in those of the residuals. It matters only if the columns decide the treatment.
	vaguePrior = 1e4
	// mostLeverage bounds the allowance for a cluster that decides its own fit.
	mostLeverage = 0.9
)

// A regression of residuals on the treatment, with the fixed effects and controls taken out of both (Frisch, Waugh and Lovell).
type regression struct {
	comparison
	controls [][]float64 // orthonormal
	taken    []float64   // their leverage on each cluster's mean
	// columns has each part of the treatment's basis, and then those times each modifier in turn.
	columns [][]float64
	parts   int
	// priors has, for each column, its least prior variance in squared standard errors.
	priors []float64
}

// clean leaves what the fixed effects and the controls cannot explain.
func (r *regression) clean(values []float64) {
	r.absorb(values)
	for _, control := range r.controls {
		floats.AddScaled(values, -floats.Dot(values, control), control)
	}
}

// control passes over a column that adds nothing, or that would use up too many of the clusters.
func (r *regression) control(values []float64) {
	before := floats.Norm(values, 2)
	r.clean(values)
	length := floats.Norm(values, 2)
	if !(length > 1e-3*before) {
		return
	}
	floats.Scale(1/length, values)
	leverages := r.clusters.sums(r.root, values)
	floats.Mul(leverages, leverages)
	floats.Div(leverages, r.clusters.sums(r.root, r.root))
	if r.taken == nil {
		r.taken = make([]float64, len(leverages))
	}
	if floats.Sum(r.taken)+floats.Sum(leverages) <= float64(len(leverages))/3 {
		r.controls = append(r.controls, values)
		floats.Add(r.taken, leverages)
	}
}

// modify adds the treatment times the modifiers that the residuals most call for, and returns those.
func (r *regression) modify(mains []mainTerm, valuesOf func(treatment.Term) []float64, residuals [][]float64, most int) (chosen []treatment.Term) {
	product, calls := make([]float64, len(r.root)), make([]float64, len(mains))
	for i, main := range mains {
		values := valuesOf(main.Term)
		for _, part := range r.columns[:r.parts] {
			floats.MulTo(product, values, part)
			for _, residual := range residuals {
				if z := cosine(product, residual) * math.Sqrt(float64(len(part))); z*z > calls[i] {
					calls[i] = z * z
				}
			}
		}
		if main.binary {
			calls[i] += labelPrior
		}
	}
	order := pick.Spread(len(mains), len(mains))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(calls[b], calls[a]) })
	for _, main := range pick.At(mains, order[:min(most, len(order))]) {
		values, prior := valuesOf(main.Term), numberPrior
		if chosen = append(chosen, main.Term); main.binary {
			prior = labelPrior
		}
		for _, part := range r.columns[:r.parts] {
			column := floats.MulTo(make([]float64, len(part)), values, part)
			r.clean(column)
			r.columns, r.priors = append(r.columns, column), append(r.priors, prior)
		}
	}
	return chosen
}

func cosine(a, b []float64) float64 { return floats.Dot(a, b) / floats.Norm(a, 2) / floats.Norm(b, 2) }

// leverages has, for each cluster, about the share of its own error that the fit takes up, and the degrees of freedom that are left.
func (r *regression) leverages() (leverages []float64, freedom float64) {
	weights := r.clusters.sums(r.root, r.root)
	leverages, freedom = make([]float64, len(weights)), math.Inf(1)
	copy(leverages, r.taken)
	spent := floats.Sum(leverages) / float64(len(weights))
	for _, part := range r.columns[:r.parts] {
		if total := floats.Dot(part, part); total > 0 {
			floats.AddScaled(leverages, 1/total, r.clusters.sums(part, part))
		}
		freedom = min(freedom, r.effective(part)*(1-spent)-1)
	}
	for _, p := range r.absorbed {
		if !p.within(r.clusters) {
			floats.AddConst(max(float64(p.cells)/float64(len(r.root)), 1/float64(len(weights))), leverages)
		}
	}
	if r.clusters.cells == len(r.root) { // a row of weight 2 is two rows
		for row, weight := range weights {
			leverages[row] /= max(weight, 1)
		}
	}
	return leverages, max(freedom, 1)
}

// solve regresses each draw's clean residuals. The covariance is the sandwich estimate with the correction of
// Bell and McCaffrey (2002), to which the prior adds its share, so that it is the posterior's if the noise is even.
func (r *regression) solve(residuals [][]float64, leverages []float64) (treatment.Correction, error) {
	size := len(r.columns)
	var noise float64
	mean := make([]float64, len(r.root))
	for _, residual := range residuals {
		noise += floats.Dot(residual, residual) / floats.Dot(r.root, r.root) / float64(len(residuals))
		floats.AddScaled(mean, 1/float64(len(residuals)), residual)
	}
	penalties, information := r.penalties(mean, noise), mat.NewSymDense(size, nil)
	for i, a := range r.columns {
		for j, b := range r.columns[:i+1] {
			information.SetSym(i, j, floats.Dot(a, b))
		}
		information.SetSym(i, i, information.At(i, i)+penalties[i])
	}
	var factors mat.Cholesky
	var inverse mat.SymDense
	if !factors.Factorize(information) {
		return treatment.Correction{}, errors.New("the treatment's effect could not be solved for")
	}
	_ = factors.InverseTo(&inverse) // it complains only of a poor condition, which the intervals then show

	var c treatment.Correction
	scores, slopes := mat.NewVecDense(size, nil), mat.NewDense(len(residuals), size, nil)
	for draw, residual := range residuals {
		for i, column := range r.columns {
			scores.SetVec(i, floats.Dot(column, residual))
		}
		mat.NewVecDense(size, slopes.RawRowView(draw)).MulVec(&inverse, scores)
		c.Slopes = append(c.Slopes, pick.Convert[float32](slopes.RawRowView(draw)))
	}
	meat := r.meat(residuals, slopes, leverages)
	for i, penalty := range penalties {
		meat.SetSym(i, i, meat.At(i, i)+noise*penalty)
	}
	covariance := mat.NewDense(size, size, nil)
	covariance.Product(&inverse, meat, &inverse)
	c.Covariance = covariance.RawMatrix().Data
	return c, nil
}

// penalties are the noise's variance over each slope's prior variance, which is found from the rows as in sparse Bayesian learning (Tipping 2001).
func (r *regression) penalties(mean []float64, noise float64) (penalties []float64) {
	for i, column := range r.columns {
		information := floats.Dot(column, column)
		if i < r.parts {
			penalties = append(penalties, 1/vaguePrior)
			continue
		}
		prior, score := r.priors[i], floats.Dot(column, mean)
		if excess := score*score/(information*noise) - 2; excess > prior {
			prior = excess
		}
		// A modifier that hardly varies where the treatment does has a wide error, but no wider a prior for that.
		usual := floats.Dot(r.columns[i%r.parts], r.columns[i%r.parts])
		penalties = append(penalties, max(information, usual, 1)/prior)
	}
	return penalties
}

// meat sums the squares of the clusters' scores. Each takes one draw's residuals, since those of the draws' mean are too small.
func (r *regression) meat(residuals [][]float64, slopes *mat.Dense, leverages []float64) *mat.SymDense {
	left := make([]float64, len(r.root))
	for row, cluster := range r.clusters.cell {
		draw := int(cluster) % len(residuals)
		left[row] = residuals[draw][row]
		for i, column := range r.columns {
			left[row] -= slopes.At(draw, i) * column[row]
		}
		if left[row] /= math.Sqrt(1 - min(leverages[cluster], mostLeverage)); r.clusters.cells == len(left) {
			left[row] /= r.root[row]
		}
	}
	scores := mat.NewDense(len(r.columns), r.clusters.cells, nil)
	for i, column := range r.columns {
		scores.SetRow(i, r.clusters.sums(column, left))
	}
	var meat mat.SymDense
	meat.SymOuterK(1, scores)
	return &meat
}
