package predictive

import (
	"math"
	"strconv"
)

const (
	// gridSlack, in steps, lets a value that was printed with few digits count as on the grid.
	gridSlack = 1e-3
	// Over more steps than mostCRPSSteps, rounding no longer changes the CRPS.
	mostCRPSSteps = 256
)

// Grid holds the values Origin + k·Step, for whole k. With no Step it holds all values.
type Grid struct {
	Origin float64 `json:"origin"`
	Step   float64 `json:"step"`
}

// Holds reports whether y is on a grid that has a step.
func (g Grid) Holds(y float64) bool {
	return math.Abs(math.Remainder(g.steps(y), 1)) <= gridSlack
}

// Nearest rounds y to a grid that has a step.
func (g Grid) Nearest(y float64) float64 { return g.at(math.Round(g.steps(y))) }

func (g Grid) steps(y float64) float64 { return (y - g.Origin) / g.Step }

// at is the value so many steps from the origin, without the error that makes 3 × 0.1 miss 0.3.
func (g Grid) at(steps float64) float64 {
	y := saturate(g.Origin + steps*g.Step)
	if y != math.Trunc(y) {
		y, _ = strconv.ParseFloat(strconv.FormatFloat(y, 'g', 15, 64), 64)
	}
	return y + 0 // not −0
}

// edge is the upper end of what rounds to the value so many steps from the origin.
func (g Grid) edge(steps float64) float64 { return g.Origin + (steps+0.5)*g.Step }

// nearest rounds y to the grid, but not down and out of the distribution's range.
func (m Mixture) nearest(y float64) float64 {
	if m.Grid.Step == 0 {
		return y
	}
	steps := math.Ceil(m.Grid.steps(y) - 0.5)
	if m.Outside(m.Grid.at(steps)) {
		steps++
	}
	return m.Grid.at(steps)
}

// rounded is the Curve of a value that is rounded to a mixture's grid.
type rounded struct {
	exact   Curve
	mixture Mixture
}

func (r rounded) atMost(steps float64) float64 {
	if !r.mixture.Kind.Possible(r.mixture.Grid.at(steps)) {
		return 0
	}
	_, p := r.exact.CDF(r.mixture.Grid.edge(steps))
	return p
}

func (r rounded) CDF(y float64) (below, atMost float64) {
	grid := r.mixture.Grid
	steps := math.Floor(grid.steps(y) + gridSlack)
	if atMost = r.atMost(steps); grid.Holds(y) {
		return min(r.atMost(steps-1), atMost), atMost
	}
	return atMost, atMost
}

func (r rounded) Quantile(p float64) float64 { return r.mixture.nearest(r.exact.Quantile(p)) }

func (r rounded) CRPS(y float64) float64 {
	const tail = 2 * tabulatedTail
	grid := r.mixture.Grid
	low, high := r.Quantile(tail), r.Quantile(1-tail)
	first, steps := math.Round(grid.steps(low)), math.Round((high-low)/grid.Step)
	if !(steps <= mostCRPSSteps) {
		return r.exact.CRPS(y)
	}
	sum := max(low-y, 0) + max(y-high, 0)
	for k := range int(steps) {
		sum += flatCRPS(r.atMost(first+float64(k)), low+float64(k)*grid.Step, low+float64(k+1)*grid.Step, y)
	}
	return saturate(sum)
}

// flatCRPS is the part of the CRPS between two values, where the CDF is constant.
func flatCRPS(cdf, from, to, y float64) float64 {
	split := clamp(y, from, to)
	return cdf*cdf*(split-from) + (1-cdf)*(1-cdf)*(to-split)
}
