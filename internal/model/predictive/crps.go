package predictive

import "math"

const (
	// crpsTail is the probability left outside the integral on each side.
	crpsTail = 1e-7
	// crpsTolerance bounds the relative error estimate. That describes the panels before their
	// last halving, so the error of a smooth mixture is about a hundred times smaller.
	crpsTolerance = 5e-4
	maxPanels     = 2048
	// On a log scale, a wider panel than this changes too much for the quadrature rule.
	widestLogPanel = 4
)

// Gauss–Legendre rule on [0, 1].
var (
	legendreNodes   = [...]float64{0.046910077030668, 0.230765344947158, 0.5, 0.769234655052842, 0.953089922969332}
	legendreWeights = [...]float64{0.118463442528095, 0.239314335249683, 0.284444444444444, 0.239314335249683, 0.118463442528095}
)

// crpsIntegral finds ∫(F(x) − [x ≥ y])² dx over the target's units, in time linear in the draws.
// It halves the panel with the largest error until a quintic through each panel's ends follows F,
// then integrates the quintics. F is monotonic, so no narrow mode can hide between two points.
type crpsIntegral struct {
	row    *components
	target Target
	reach  float64 // the noise's quantile at 1 − crpsTail
	y      float64 // on the network's scale
	panels []panel
}

type panel struct {
	left, middle, right point
	value, err          float64
}

// of returns the CRPS at y of the mixture that is loaded in c.row.
func (c *crpsIntegral) of(y float64) float64 {
	c.y = clamp(c.target.Standardize(y), -farthest, farthest)
	low, _ := c.row.bracket(-c.reach)
	_, high := c.row.bracket(c.upperReach())
	outside := c.width(min(c.y, low), low) + c.width(high, max(c.y, high))
	c.panels = append(c.panels[:0], c.panel(c.row.at(low), c.row.at(high)))
	for {
		value, err, worst := outside, 0.0, 0
		for i := range c.panels {
			value += c.panels[i].value
			err += c.panels[i].err
			if c.panels[i].err > c.panels[worst].err {
				worst = i
			}
		}
		if !(err > crpsTolerance*value) || len(c.panels) == maxPanels {
			return saturate(value)
		}
		p := c.panels[worst]
		c.panels[worst] = c.panel(p.left, p.middle)
		c.panels = append(c.panels, c.panel(p.middle, p.right))
	}
}

// upperReach goes further on a log scale, where the growing units weight the upper tail.
func (c *crpsIntegral) upperReach() float64 {
	if c.target.Transform == "" {
		return c.reach
	}
	return c.reach + 3
}

// width is the length in target units of [a, b] on the network's scale.
func (c *crpsIntegral) width(a, b float64) float64 {
	t := c.target
	if t.Transform == "" || a == b {
		return saturate(t.Scale * (b - a))
	}
	return saturate(math.Exp(t.Centre+t.Scale*b)) * -math.Expm1(t.Scale*(a-b))
}

func (c *crpsIntegral) panel(left, right point) panel {
	h := right.x - left.x
	middle := c.row.at(left.x + h/2)
	p := panel{left: left, middle: middle, right: right, value: c.integrate(left, middle) + c.integrate(middle, right)}

	miss := math.Abs(right.cdf - left.cdf)
	if c.target.Transform == "" || c.target.Scale*h < widestLogPanel {
		cdf, rate := interpolate(left, right).at(0.5)
		miss = min(miss, max(math.Abs(cdf-middle.cdf), math.Abs(rate-h*middle.density)/4))
	}
	var gap float64 // the largest |F − [x ≥ y]| in the panel
	if left.x < c.y {
		gap = right.cdf
	}
	if right.x > c.y {
		gap = max(gap, 1-left.cdf)
	}
	if middle.x > left.x && middle.x < right.x {
		p.err = 2 * gap * miss * c.width(left.x, right.x)
	}
	return p
}

// integrate covers [left.x, right.x], in two parts if y is inside.
func (c *crpsIntegral) integrate(left, right point) float64 {
	curve := interpolate(left, right)
	split := clamp(c.y, left.x, right.x)
	part := func(a, b, step float64) float64 {
		if a == b {
			return 0
		}
		var sum, total float64
		for i, node := range legendreNodes {
			x, weight := a+node*(b-a), legendreWeights[i]
			if c.target.Transform != "" { // dy/dx, relative to its value at the last node
				weight *= math.Exp(c.target.Scale * (node - legendreNodes[len(legendreNodes)-1]) * (b - a))
			}
			cdf, _ := curve.at((x - left.x) / (right.x - left.x))
			gap := clamp(cdf, left.cdf, right.cdf) - step
			sum += weight * gap * gap
			total += weight
		}
		return sum / total * c.width(a, b)
	}
	return part(left.x, split, 0) + part(split, right.x, 1)
}

// quintic holds the coefficients of a polynomial on [0, 1], lowest first.
type quintic [6]float64

// interpolate matches the CDF and two derivatives at both points.
func interpolate(left, right point) quintic {
	h := right.x - left.x
	rate, bend := h*left.density, h*h*left.slope/2
	a := right.cdf - left.cdf - rate - bend
	b := h*right.density - rate - 2*bend
	c := h*h*right.slope/2 - bend
	return quintic{left.cdf, rate, bend, 10*a - 4*b + c, -15*a + 7*b - 2*c, 6*a - 3*b + c}
}

func (q quintic) at(t float64) (value, rate float64) {
	for i := len(q) - 1; i >= 0; i-- {
		rate = rate*t + value
		value = value*t + q[i]
	}
	return value, rate
}
