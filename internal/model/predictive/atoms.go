package predictive

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Atoms is the Curve of some values that each have a probability, and of a body that has the rest.
type Atoms struct {
	Values  []float64 // rising
	Chances []float64
	// Body is nil if the chances sum to 1.
	Body Curve
	// What the body has beyond Floor or Ceiling counts as lying there.
	Floor, Ceiling float64

	rest  float64   // the body's probability
	under []float64 // the part of it that lies below each value; rough if the body allows
}

// A roughCurve has a fast CDF that is within a few times roughError.
type roughCurve interface{ RoughCDF(y float64) float64 }

// Refresh must follow any change to the chances or the body.
func (a *Atoms) Refresh() {
	a.rest, a.under = 0, a.under[:0]
	if a.Body != nil {
		a.rest = max(1-floats.Sum(a.Chances), 0)
	}
	rough, isRough := a.Body.(roughCurve)
	for _, value := range a.Values {
		if isRough && a.rest > 0 {
			a.under = append(a.under, a.rest*rough.RoughCDF(value))
		} else {
			a.under = append(a.under, a.bodyBelow(value))
		}
	}
}

func (a *Atoms) bodyBelow(y float64) float64 {
	if a.rest == 0 {
		return 0
	}
	below, _ := a.Body.CDF(y)
	return a.rest * below
}

// CDF implements Curve.
func (a *Atoms) CDF(y float64) (below, atMost float64) {
	below = a.bodyBelow(y)
	atMost = below
	for i, value := range a.Values {
		if value < y {
			below += a.Chances[i]
		}
		if value <= y {
			atMost += a.Chances[i]
		}
	}
	switch {
	case y < a.Floor:
		return 0, 0
	case y > a.Ceiling:
		return 1, 1
	case y == a.Floor:
		below = 0
	case y == a.Ceiling:
		atMost = 1
	}
	return min(below, 1), min(atMost, 1)
}

// Quantile implements Curve.
func (a *Atoms) Quantile(p float64) float64 {
	const smallestTail = 1e-15
	low, high := a.Floor, a.Ceiling
	for i, value := range a.Values {
		under := a.under[i]
		if min(math.Abs(p-under), math.Abs(p-under-a.Chances[i])) < 10*roughError { // too close to call
			under = a.bodyBelow(value)
		}
		if p <= under {
			high = value
			break
		}
		if p <= under+a.Chances[i] {
			return value
		}
		low, p = value, p-a.Chances[i]
	}
	if a.rest == 0 {
		return low
	}
	return clamp(a.Body.Quantile(clamp(p/a.rest, smallestTail, 1-smallestTail)), low, high)
}

// CRPS is E|X − y| − E|X − X′|/2 (Gneiting and Raftery 2007), in which the body's terms add up to
// its own CRPS at y less its mean CRPS at the atoms.
func (a *Atoms) CRPS(y float64) float64 {
	held := clamp(y, a.Floor, a.Ceiling)
	sum := math.Abs(y - held)
	y = held
	for i, value := range a.Values {
		sum += a.Chances[i] * math.Abs(value-y)
		for j, smaller := range a.Values[:i] {
			sum -= a.Chances[i] * a.Chances[j] * (value - smaller)
		}
		if a.rest > 0 {
			sum -= a.rest * a.Chances[i] * a.Body.CRPS(value)
		}
	}
	if a.rest > 0 {
		sum += a.rest * (a.Body.CRPS(y) - a.rest*(a.beyond(a.Floor, 0)+a.beyond(a.Ceiling, 1)))
	}
	return clamp(sum, 0, math.MaxFloat64)
}

// beyond is the part of the body's CRPS that lies past a limit, where its CDF goes to end.
// By parts, that is ∫ 2|p − end|·|Quantile(p) − limit| dp over the levels that lie there.
func (a *Atoms) beyond(limit, end float64) (sum float64) {
	const negligible = 0.005 // the integral falls with its square
	if !finite(limit) {
		return 0
	}
	level, _ := a.Body.CDF(limit)
	if share := math.Abs(level - end); share > negligible {
		for i, node := range legendreNodes {
			sum += legendreWeights[i] * 2 * node * share * share * math.Abs(a.Body.Quantile(end+node*(level-end))-limit)
		}
	}
	return sum
}
