package likelihood

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/model/formula"
)

// NegativeBinomial is for counts that vary more than a Poisson's: its variance is μ + μ²/r.
const NegativeBinomial Name = "negative-binomial"

var negativeBinomial = definition{
	name: NegativeBinomial, exposure: true,
	needs: poisson.needs, possible: isCount,
	configure: configureCounts,
	check:     Settings.checkLogLink,
	build:     func(s Settings) Family { return derive(s, negativeBinomialForm{poissonForm{s}}) },
	suits: func(s *survey) (int, string) {
		rank := 2
		if s.heapedAboveZero() {
			rank = 5 // it has no heaps
		}
		return ifSo(s.countLike(), rank), "the values are counts, which may vary more than a Poisson's"
	},
}

// negativeBinomialForm has the parameters μ and r. It observes a count as the Poisson does.
type negativeBinomialForm struct{ poissonForm }

func (negativeBinomialForm) traits() traits {
	return traits{outputs: meanAndDispersion, columns: 1, discrete: true}
}

func (n negativeBinomialForm) parameters(outputs []expr, offset expr) []expr {
	return append(n.poissonForm.parameters(outputs, offset), formula.Constant(1).Div(n.dispersion(outputs[1])))
}

// logDensity writes each Γ by Stirling's formula and its error δ:
//
//	r ln((y + r)/(μ + r)) + y ln(μ(y + r)/(y(μ + r))) − ½ ln((y + r)/r) + δ(y + r) − δ(r)
func (negativeBinomialForm) logDensity(parameters, columns []expr) expr {
	mean, r, y := parameters[0], parameters[1], columns[0]
	some, seen, expected := y.Max(formula.Constant(1)), y.Add(r), mean.Add(r)
	ratio, excess := seen.Div(expected), y.Sub(mean).Div(expected)
	// With y at 0 the second logarithm is multiplied away, and need only be finite.
	first, second := ratio.LogNearOne(excess), ratio.Mul(mean).Div(some).LogNearOne(excess.Mul(r).Div(some).Neg())
	return formula.Sum(r.Mul(first), y.Mul(second), seen.Div(r).Log().Times(-0.5), seen.StirlingError().Sub(r.StirlingError()))
}

func (n negativeBinomialForm) moments(parameters []expr) (mean, variance expr) {
	mean, variance = n.poissonForm.moments(parameters)
	return mean, variance.Add(mean.Square().Div(parameters[1]))
}

func (negativeBinomialForm) simulate(parameters []float64, rng *rand.Rand) float64 {
	rate := distuv.Gamma{Alpha: parameters[1], Beta: parameters[1] / parameters[0], Src: rng}.Rand()
	return distuv.Poisson{Lambda: rate, Src: rng}.Rand()
}

func (n negativeBinomialForm) newCurve(draws int) curve {
	parameters := formula.Inputs(0, 2)
	mean, r := parameters[0], parameters[1]
	growth := mean.Div(mean.Add(r))
	return newCounted(n, n.Target.Scale, draws, recurrence{zero: r.Mul(mean.Div(r).Log1p()).Neg().Exp(), first: r.Mul(growth), growth: growth})
}
