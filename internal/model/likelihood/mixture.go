package likelihood

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/formula"
)

// Mixture is a weighted sum of Gaussians, for skewed or many-peaked outcomes. For a skewed target
// that is never negative they lie on a log scale.
const Mixture Name = "mixture"

const (
	mostComponents = 16
	// leastComponentScale, on the Link's scale, keeps a component from closing in on a few rows, which would stall the sampler.
	leastComponentScale = 0.01
	// Components start this many scales either side of the centre, since equal ones would never part.
	componentSpread = 0.6
	// fewestForMixture rows are needed before a mixture is worth trying.
	fewestForMixture = 200
	// With fewValues distinct values, a mixture could only put a component on each.
	fewValues = 8
	// The Link's centre is rounded to about this many steps to its scale.
	centreSteps = 8
)

var mixture = definition{
	name:   Mixture,
	advice: Advice{AnyShape: true},
	configure: func(s *survey, settings *Settings) {
		configureMixture(s, settings, s.amountLike(), s.least() == 0 && s.amountLike())
	},
	check: checkMixture,
	build: func(s Settings) Family { return derive(s, mixtureForm{s}) },
	suits: func(s *survey) (int, string) {
		enough := s.rows >= fewestForMixture && len(s.values) > fewValues
		if s.amountLike() {
			return ifSo(enough && s.least() > 0, 4), "the values are positive and skewed, perhaps with a heavy tail"
		}
		return ifSo(enough, 7), "the noise may be skewed or have several peaks"
	},
}

func configureMixture(s *survey, settings *Settings, onLogScale, withZero bool) {
	s.setRecording(settings)
	body := s.body
	if withZero {
		if body = s.setZeroHeap(settings); s.exposed() {
			body = s.setRate(settings)
		}
	}
	if onLogScale {
		s.setLogLink(settings, body)
		settings.Link.Scale = cmp.Or(body.mapped(math.Log).spread(), 1)
		// The narrowest component already spans so fine a step, and allowing for it takes a quarter of the work.
		if settings.Resolution/2 < leastComponentScale*settings.Link.Scale*body[0].Value {
			settings.Resolution = 0
		}
		if s.limitMean(settings, body); s.exposed() {
			settings.Widest = widestExposed(settings.Link.Scale)
		}
	} else {
		settings.Link = settings.Target
		settings.Link.Scale = cmp.Or(body.spread(), settings.Target.SD)
		// The median is one row's own target, which a model file need not give away.
		step := math.Exp2(math.Floor(math.Log2(settings.Link.Scale / centreSteps)))
		settings.Link.Centre = step * math.Round(body.quantile(0.5)/step)
		settings.High = max(settings.Link.Standardize(body[len(body)-1].Value), 1)
	}
	settings.Low = min(settings.Link.Standardize(body[0].Value), -1)
	switch {
	case s.rows < 500:
		settings.Components = 2
	case s.rows < 10_000:
		settings.Components = 3
	default:
		settings.Components = 5
	}
}

func checkMixture(s Settings) error {
	return cmp.Or(s.checkLink(),
		fault.Unless(s.Components >= 2 && s.Components <= mostComponents, "the mixture has %d components: it needs 2 to %d", s.Components, mostComponents))
}

// mixtureForm has a shared location and scale, and outputs that place each component relative to them. A prior
// that shrinks those leaves a location and a scale, with noise of one learned shape.
// The parameters are the components' locations, their scales and their log weights, on the Link's scale.
type mixtureForm struct{ Settings }

func (m mixtureForm) logged() bool { return m.Link.Transform != "" }

func (m mixtureForm) traits() traits {
	t := traits{outputs: []Output{{Name: "location"}, {Name: "log_scale", Shape: true}}, columns: 1}
	for _, role := range []string{"offset", "log_scale", "log_odds"} {
		for k := range m.Components {
			if k > 0 || role != "log_odds" {
				t.outputs = append(t.outputs, Output{Name: fmt.Sprintf("%s_%d", role, k+1), Shape: true})
			}
		}
	}
	if !m.logged() {
		t.origin = m.Link.Centre
	}
	return t
}

// parameters bounds each component's mean and not its median, so on a log scale no width can make it explode.
func (m mixtureForm) parameters(outputs []expr, offset expr) []expr {
	n, unit := m.Components, m.Link.Scale
	offsets, logScales, logOdds := outputs[2:][:n], outputs[2+n:][:n], outputs[2+2*n:]
	widest := math.Log((m.High - m.Low) / 2)
	if m.logged() {
		widest = math.Log(min((m.High-m.Low)/4, cmp.Or(m.Widest, 2.5)/unit))
	}
	const margin = 0.2
	narrowest := math.Log(leastComponentScale) + margin
	if !m.logged() {
		narrowest = max(narrowest, math.Log(m.Resolution/2/unit)+margin)
	}
	logScale := outputs[1].Plus(-0.3).Bound(-6, max(widest, 0), 0.5)
	scale := logScale.Exp()
	parameters := make([]expr, 2*n)
	for k := range n {
		start := componentSpread * (2*float64(k)/float64(n-1) - 1)
		location := m.bounded(outputs[0].Add(scale.Mul(offsets[k].Plus(start))))
		own := logScale.Add(logScales[k]).Bound(narrowest, max(widest, narrowest), margin).Exp()
		if m.logged() {
			variance := own.Square()
			if m.Resolution > 0 {
				variance = variance.Add(m.roundingVariance(location.Times(unit)).Times(1 / (unit * unit)))
				own = variance.Sqrt()
			}
			location = location.Sub(variance.Times(unit / 2)).Add(offset.Times(1 / unit))
		} else {
			location = location.Add(offset)
		}
		parameters[k], parameters[n+k] = location, own
	}
	return append(parameters, logSoftmax(append([]expr{formula.Constant(0)}, logOdds...))...)
}

func (m mixtureForm) possible(y float64) bool { return y > 0 || !m.logged() }

func (m mixtureForm) observe(y float64, columns []float64) float64 {
	columns[0] = m.Link.Standardize(y)
	return m.Link.LogJacobian(y) - math.Log(2*math.Pi)/2
}

func (m mixtureForm) logDensity(parameters, columns []expr) expr {
	n := m.Components
	terms := make([]expr, n)
	for k := range terms {
		location, scale, logWeight := parameters[k], parameters[n+k], parameters[2*n+k]
		terms[k] = logWeight.Sub(scale.Log()).Sub(columns[0].Sub(location).Div(scale).Square().Times(0.5))
	}
	return formula.LogSumExp(terms...)
}

func (m mixtureForm) moments(parameters []expr) (mean, variance expr) {
	n, unit := m.Components, m.Link.Scale
	means, variances := make([]expr, n), make([]expr, n)
	for k := range n {
		location, scale := parameters[k], parameters[n+k]
		means[k], variances[k] = location.Times(unit/m.Target.Scale), scale.Times(unit/m.Target.Scale).Square()
		if m.logged() {
			means[k], variances[k] = logNormalMoments(location.Times(unit).Plus(m.Link.Centre-math.Log(m.Target.Scale)), scale.Times(unit))
		}
	}
	return pooled(each(parameters[2*n:], expr.Exp), means, variances)
}

func (m mixtureForm) simulate(parameters []float64, rng *rand.Rand) float64 {
	k := choose(parameters[2*m.Components:], rng)
	return m.Link.Restore(parameters[k] + parameters[m.Components+k]*rng.NormFloat64())
}

func (m mixtureForm) newCurve(draws int) curve {
	return newNormalMixture(0, m.Link, m.Components, draws)
}
