package likelihood

import (
	"math"

	"github.com/warmchain/warmchain/internal/model/formula"
)

// With an exposure, a hurdle's amount is the sum of events that come at a rate. If x of them are expected, then
//
//	P(0) = e⁻ˣ,  and the mean of the rest is that of one event times x/(1 − e⁻ˣ),
//
// so the whole mean is that of one event times x, which is proportional to the exposure.

const (
	// rateSD is the standard deviation of the log of a waiting time, which an output of 1 stands for.
	rateSD = 1.28
	// A rate stays within about these logs of the usual one.
	lowestRate, highestRate = -12, 6
	// Below fewEvents, 1 − e⁻ˣ cancels in float32.
	fewEvents = 0.1
)

// exposed is the form's parameters at an exposure, given as the log of its ratio to the usual one.
func (d derived) exposed(outputs []expr, offset, logExposure expr) []expr {
	if h, ok := d.form.(heaped); ok && h.Rate > 0 {
		return h.ofEvents(outputs, offset, logExposure)
	}
	return d.form.parameters(outputs, offset.Add(logExposure))
}

// ofEvents takes the last output for the rate, and the others for the size of one event.
func (h heaped) ofEvents(outputs []expr, offset, logExposure expr) []expr {
	body, own := split(outputs, 1)
	logEvents := own[0].Times(rateSD).Bound(lowestRate, highestRate, 1).Plus(math.Log(h.Rate)).Add(logExposure)
	events := logEvents.Exp()
	given := logEventsGivenAny(events)
	// Zero is never impossible.
	return append(h.body.parameters(body, offset.Add(given)), logEvents.Sub(given), events.Bound(0, farthestLogit, farthestLogit/2).Neg())
}

// logEventsGivenAny is ln(x/(1 − e⁻ˣ)), by its series below fewEvents.
func logEventsGivenAny(x expr) expr {
	series := func(x expr) expr { return x.Times(0.5).Sub(x.Square().Times(1.0 / 24)) }
	many := x.Clamp(fewEvents, math.MaxFloat32)
	closed := many.Div(formula.Constant(1).Sub(many.Clamp(0, 2*farthestLogit).Neg().Exp())).Log()
	return closed.Add(series(x.Clamp(-1, fewEvents)).Sub(series(formula.Constant(fewEvents))))
}

// setRate finds the rate at which the rows' exposures would give as many zeros as they have.
// It returns the positive amounts, each over the number of events that it probably holds.
func (s *survey) setRate(settings *Settings) tally {
	const halvings = 50
	o, zeros := s.outcomes, settings.Heaps[0].Share
	exposures := newTally(o.Exposure, o.Weight)
	low, high := -math.Log(exposureRange), math.Log(exposureRange)
	for range halvings {
		settings.Rate = math.Exp((low + high) / 2)
		var expected float64
		for _, exposure := range exposures {
			expected += exposure.Share * math.Exp(-settings.Rate*exposure.Value/s.exposure)
		}
		if expected > zeros {
			low = (low + high) / 2
		} else {
			high = (low + high) / 2
		}
	}
	sizes := make([]float64, o.Len())
	for row, y := range o.Y {
		events := settings.Rate * o.Exposure[row] / s.exposure
		sizes[row] = y * -math.Expm1(-events) / events
	}
	return newTally(sizes, o.Weight).without(func(l Level) bool { return l.Value == 0 })
}

// widestExposed limits a component's sd, given that of the log of the amounts. Most of a wide log-normal's mean
// comes from beyond the largest amount that was seen, where no row can deny it, and a total is made of means.
func widestExposed(spread float64) float64 { return max(spread/2, 0.75) }
