package likelihood

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Poisson is for counts whose variance is their mean.
const Poisson Name = "poisson"

// mostCount keeps the square of a count within float32.
const mostCount = 1e12

var poisson = definition{
	name: Poisson, exposure: true,
	advice: Advice{Wider: Alternative{NegativeBinomial, "it lets counts vary more"}},
	needs:  "whole numbers from 0 to 1e12", possible: isCount,
	configure: configureCounts,
	check:     Settings.checkLogLink,
	build:     func(s Settings) Family { return derive(s, poissonForm{s}) },
	suits: func(s *survey) (int, string) {
		// The negative binomial includes the Poisson, which is worth its own trials only if the counts vary little.
		mean, sd, _ := s.rates.moments()
		return ifSo(s.countLike() && sd*sd < 1.5*mean && !s.heapedAboveZero(), 1), "the values are counts"
	},
}

func isCount(y float64) bool { return y >= 0 && y <= mostCount && y == math.Trunc(y) }

func configureCounts(s *survey, settings *Settings) {
	settings.Grid = predictive.Grid{Step: 1}
	s.setLogLink(settings, s.rates)
}

// poissonForm has one parameter, the mean.
type poissonForm struct{ Settings }

func (poissonForm) traits() traits {
	return traits{outputs: meanAndDispersion[:1:1], columns: 1, discrete: true}
}

func (p poissonForm) parameters(outputs []expr, offset expr) []expr {
	return []expr{p.logMean(outputs[0], offset).Exp().Times(math.Exp(p.Link.Centre))}
}

func (poissonForm) possible(y float64) bool { return isCount(y) }

// observe returns the log probability of y when that is also the mean.
func (poissonForm) observe(y float64, columns []float64) float64 {
	columns[0] = y
	if y > 1e6 { // Stirling's formula, since the terms below would cancel
		return -math.Log(2*math.Pi*y) / 2
	}
	return y*math.Log(max(y, 1)) - y - logGamma(y+1)
}

// logDensity is y ln(μ/y) − (μ − y), whose terms stay small when the counts are large.
func (poissonForm) logDensity(parameters, columns []expr) expr {
	mean, y := parameters[0], columns[0]
	some := y.Max(formula.Constant(1))
	return y.Mul(mean.Div(some).LogNearOne(mean.Sub(some).Div(some))).Sub(mean.Sub(y))
}

func (p poissonForm) moments(parameters []expr) (mean, variance expr) {
	mean = parameters[0].Times(1 / p.Target.Scale)
	return mean, mean.Times(1 / p.Target.Scale)
}

func (poissonForm) simulate(parameters []float64, rng *rand.Rand) float64 {
	return distuv.Poisson{Lambda: parameters[0], Src: rng}.Rand()
}

func (p poissonForm) newCurve(draws int) curve {
	mean := formula.Inputs(0, 1)[0]
	return newCounted(p, p.Target.Scale, draws, recurrence{zero: mean.Neg().Exp(), first: mean, growth: formula.Constant(0)})
}
