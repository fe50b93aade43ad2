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

// modifiers are the main terms whose products with the treatment the residuals most call for. It changes those.
func (r *regression) modifiers(mains []mainTerm, valuesOf func(treatment.Term) []float64, residuals [][]float64, most int) []mainTerm {
	product, calls := make([]float64, len(r.root)), make([]float64, len(mains))
	for _, residual := range residuals {
		for _, part := range slices.Repeat(r.columns[:r.parts], min(2*r.parts-1, 5)) { // the mean effects call for none
			floats.AddScaled(residual, -floats.Dot(residual, part)/max(floats.Dot(part, part), math.SmallestNonzeroFloat64), part)
		}
	}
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
	return pick.At(mains, order[:min(most, len(order))])
}

// modify adds the treatment times a modifier, and controls for the expected treatment times it. The columns then need cleaning again.
func (r *regression) modify(values []float64, binary bool, basis [][]float64) {
	prior := numberPrior
	if binary {
		prior = labelPrior
	}
	for i, part := range basis {
		expected := floats.SubTo(make([]float64, len(part)), part, r.columns[i])
		r.control(floats.MulTo(expected, expected, values))
		r.columns, r.priors = append(r.columns, floats.MulTo(make([]float64, len(part)), values, r.columns[i])), append(r.priors, prior)
	}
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
	p, err := r.learnPrior(residuals)
	if err != nil {
		return treatment.Correction{}, err
	}
	var c treatment.Correction
	scores, slopes := mat.NewVecDense(size, nil), mat.NewDense(len(residuals), size, nil)
	for draw, residual := range residuals {
		for i, column := range r.columns {
			scores.SetVec(i, floats.Dot(column, residual))
		}
		mat.NewVecDense(size, slopes.RawRowView(draw)).MulVec(&p.inverse, scores)
		c.Slopes = append(c.Slopes, pick.Convert[float32](slopes.RawRowView(draw)))
	}
	meat := r.meat(residuals, slopes, leverages)
	for i, penalty := range p.penalties {
		meat.SetSym(i, i, meat.At(i, i)+p.noise*penalty)
	}
	covariance := mat.NewDense(size, size, nil)
	covariance.Product(&p.inverse, meat, &p.inverse)
	c.Covariance = covariance.RawMatrix().Data
	return c, nil
}

// A prior has, for each slope, the noise's variance over its own. inverse is that of the information with those penalties added.
type prior struct {
	penalties []float64
	noise     float64
	inverse   mat.SymDense
}

// learnPrior widens a modifier's prior as far as its score calls for, given the others', as in sparse Bayesian learning (Tipping and Faul 2003).
func (r *regression) learnPrior(residuals [][]float64) (*prior, error) {
	const rounds, chanceScore = 4, 2
	size, total := len(r.columns), floats.Dot(r.root, r.root)
	var squares float64
	mean := make([]float64, len(r.root))
	for _, residual := range residuals {
		squares += floats.Dot(residual, residual) / float64(len(residuals))
		floats.AddScaled(mean, 1/float64(len(residuals)), residual)
	}
	p, information, scores := &prior{penalties: slices.Repeat([]float64{1 / vaguePrior}, size)}, mat.NewSymDense(size, nil), mat.NewVecDense(size, nil)
	for i, a := range r.columns {
		scores.SetVec(i, floats.Dot(a, mean))
		for j, b := range r.columns[:i+1] {
			information.SetSym(i, j, floats.Dot(a, b))
		}
	}
	// A modifier that hardly varies where the treatment does has a wide error, but no wider a prior for that.
	usual := func(i int) float64 { return max(information.At(i%r.parts, i%r.parts), 1) }
	for i := r.parts; i < size; i++ {
		p.penalties[i] = usual(i) / 100
	}
	for round := 0; ; round++ {
		penalized := mat.NewSymDense(size, nil)
		penalized.AddSym(information, mat.NewDiagDense(size, p.penalties))
		var factors mat.Cholesky
		if !factors.Factorize(penalized) {
			return nil, errors.New("the treatment's effect could not be solved for")
		}
		_ = factors.InverseTo(&p.inverse) // it complains only of a poor condition, which the intervals then show
		var slopes mat.VecDense
		slopes.MulVec(&p.inverse, scores)
		if p.noise = max(squares-mat.Dot(&slopes, scores), 0) / total; round == rounds {
			return p, nil
		}
		for i := r.parts; i < size; i++ {
			own, score, width := 1/p.inverse.At(i, i)-p.penalties[i], slopes.AtVec(i)/p.inverse.At(i, i), r.priors[i]
			if excess := score*score/(own*p.noise) - chanceScore; excess > width && own > 1e-6*usual(i) {
				width = min(excess, vaguePrior*usual(i))
			}
			p.penalties[i] = max(own, usual(i)) / width
		}
	}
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
