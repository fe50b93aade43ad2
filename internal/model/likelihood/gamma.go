package likelihood

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/model/formula"
)

// Gamma is for positive amounts, whose sd is the mean over the root of the shape k.
const Gamma Name = "gamma"

var gamma = definition{
	name: Gamma, exposure: true,
	needs: "values above 0 (hurdle allows zeros)", possible: isPositive,
	configure: func(s *survey, settings *Settings) {
		s.setRecording(settings)
		s.setLogLink(settings, s.body)
	},
	check: Settings.checkLogLink,
	build: func(s Settings) Family { return derive(s, gammaForm{s}) },
	suits: func(s *survey) (int, string) {
		return ifSo(s.least() > 0 && s.amountLike(), 5), "the values are positive and skewed"
	},
}

func isPositive(y float64) bool { return y > 0 }

// gammaForm has the parameters ln μ, less the Link's centre, and k.
type gammaForm struct{ Settings }

func (gammaForm) traits() traits { return traits{outputs: meanAndDispersion, columns: 1} }

func (g gammaForm) parameters(outputs []expr, offset expr) []expr {
	logMean := g.logMean(outputs[0], offset)
	return []expr{logMean, formula.Constant(1).Div(g.dispersion(outputs[1]).Add(g.roundingVariance(logMean)))}
}

func (gammaForm) possible(y float64) bool { return isPositive(y) }

func (g gammaForm) observe(y float64, columns []float64) float64 {
	columns[0] = math.Log(y) - g.Link.Centre
	return -math.Log(y) - math.Log(2*math.Pi)/2
}

// logDensity is k(u − eᵘ + 1) + ½ ln k − δ(k), with u = ln(y/μ) and δ the error of Stirling's formula.
func (gammaForm) logDensity(parameters, columns []expr) expr {
	u, k := columns[0].Sub(parameters[0]), parameters[1]
	return k.Mul(u.Sub(u.Exp().Plus(-1))).Add(k.Log().Times(0.5).Sub(k.StirlingError()))
}

func (g gammaForm) moments(parameters []expr) (mean, variance expr) {
	mean = parameters[0].Plus(g.Link.Centre - math.Log(g.Target.Scale)).Exp()
	return mean, mean.Square().Div(parameters[1])
}

func (g gammaForm) simulate(parameters []float64, rng *rand.Rand) float64 {
	k := parameters[1]
	return max(math.Exp(g.Link.Centre+parameters[0])*distuv.Gamma{Alpha: k, Beta: k, Src: rng}.Rand(), math.SmallestNonzeroFloat64)
}

func (g gammaForm) newCurve(draws int) curve { return newIntegrated(g, g.Target.Scale, draws) }
