package likelihood

import (
	"cmp"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	// A heap is a value that has heapShare of the weight, heapRows rows, and heapRatio times the rows of the values around it.
	heapShare, heapRows, heapRatio = 0.03, 10, 4
	mostHeaps                      = 6
	// finestCell, as a share of the target's spread, is the narrowest step that predictions are rounded to or compared on.
	finestCell = 0.02
	// With fewer than fewestForRange rows, a sample may well only happen to be positive or whole.
	fewestForRange = 30
	// exposureRange bounds an exposure's ratio to the usual one, so that float32 holds the mean.
	exposureRange = 1e9
)

// A survey is what the values of a target say about how it was recorded and where it can lie.
type survey struct {
	outcomes outcome.Outcomes
	rows     int
	values   tally
	// rates are the values at the usual exposure, which is 0 without one.
	rates    tally
	exposure float64
	// heaps and body part the rates.
	heaps, body tally
	// grid holds all the values, if it has a step. tied says that most rows of the body share their value with others.
	grid predictive.Grid
	tied bool
	// linear is the Request's.
	linear bool
}

// newSurvey needs targets that vary.
func newSurvey(t Targets, request Request) *survey {
	s := &survey{outcomes: t.Outcomes, values: newTally(t.Y, t.Weight), linear: request.Linear}
	s.rows, s.rates = s.values.rows(), s.values
	if t.Exposure != nil {
		s.exposure, _, _ = newTally(t.Exposure, t.Weight).moments()
		rates := make([]float64, len(t.Y))
		for row, y := range t.Y {
			rates[row] = y / t.Exposure[row] * s.exposure
		}
		s.rates = newTally(rates, t.Weight)
	}
	s.findHeaps()
	s.tied = 2*len(s.body) <= s.body.rows()
	s.grid = findGrid(s.values, s.tied)
	return s
}

func (s *survey) least() float64 { return s.values[0].Value }
func (s *survey) exposed() bool  { return s.exposure > 0 }

// heapedAboveZero passes over small counts that only tower above the tail that follows them.
func (s *survey) heapedAboveZero() bool {
	return slices.ContainsFunc(s.heaps, func(heap Level) bool {
		at, _ := findLevel(s.values, heap.Value)
		return heap.Value > 0 && (at == 0 || heap.rows > s.values[at-1].rows)
	})
}

// findHeaps finds none with an exposure, under which only zero stays where it is.
func (s *survey) findHeaps() {
	const neighbours = 4
	s.body = s.rates
	for i, level := range s.values {
		if level.Share < heapShare || level.rows < heapRows || len(s.values) <= neighbours || s.exposed() {
			continue
		}
		var around []int
		for _, other := range s.values[min(max(i-neighbours/2, 0), len(s.values)-neighbours-1):][:neighbours+1] {
			around = append(around, other.rows)
		}
		// The third largest passes over the value itself, and over one more heap beside it.
		if slices.Sort(around); level.rows >= heapRatio*around[neighbours-2] {
			s.heaps = append(s.heaps, level)
		}
	}
	for len(s.heaps) > mostHeaps {
		smallest := slices.MinFunc(s.heaps, func(a, b Level) int { return cmp.Compare(a.Share, b.Share) })
		s.heaps = s.heaps.without(func(l Level) bool { return l == smallest })
	}
	if body := s.rates.without(func(l Level) bool { return slices.Contains(s.heaps, l) }); len(body) >= 2 {
		s.body = body
	} else {
		s.heaps = nil
	}
}

// findGrid tries the smallest gap, which only ties can vouch for, and then powers of ten.
func findGrid(values tally, tied bool) predictive.Grid {
	const mostSteps = 1e9 // beyond which float64 is too coarse to tell
	first, last := values[0].Value, values[len(values)-1].Value
	gap := last - first
	for i := 1; i < len(values); i++ {
		gap = min(gap, values[i].Value-values[i-1].Value)
	}
	power := math.Floor(math.Log10(gap * 1.001))
	var grids []predictive.Grid
	if step := (last - first) / math.Round((last-first)/gap); tied {
		grids = append(grids, predictive.Grid{Step: predictive.Grid{Step: math.Pow(10, power-6)}.Nearest(step)}, predictive.Grid{Origin: first, Step: step})
	}
	for finer := range 3 {
		grids = append(grids, predictive.Grid{Step: math.Pow(10, power-float64(finer))})
	}
	for _, grid := range grids {
		if (last-first)/grid.Step < mostSteps && !slices.ContainsFunc(values, func(l Level) bool { return !grid.Holds(l.Value) }) {
			return grid
		}
	}
	return predictive.Grid{}
}

// setRecording gives a continuous family the resolution, the grid and the heaps.
func (s *survey) setRecording(settings *Settings) {
	if s.exposed() {
		return
	}
	settings.Resolution = s.grid.Step
	if s.tied {
		settings.Resolution = max(s.grid.Step, s.body.typicalGap())
		if s.grid.Step >= finestCell*s.values.spread() {
			settings.Grid = s.grid
		}
	}
	if settings.Heaps = s.heaps; len(s.heaps) > 0 {
		settings.Floored, settings.Capped = s.heaps[0] == s.values[0], s.heaps[len(s.heaps)-1] == s.values[len(s.values)-1]
	}
}

// setZeroHeap makes zero a heap, however rare it is, and returns the body without it.
func (s *survey) setZeroHeap(settings *Settings) tally {
	if _, found := findLevel(settings.Heaps, 0); !found {
		zero := Level{Share: 0.5 / float64(s.rows) * totalShare(s.body)}
		if s.least() == 0 {
			zero.Share = s.values[0].Share
		}
		settings.Heaps = append([]Level{zero}, settings.Heaps...)
	}
	settings.Floored = true
	return s.body.without(func(l Level) bool { return l.Value == 0 })
}

// setLogLink centres a log link on the mean of some values, and bounds it by their range.
func (s *survey) setLogLink(settings *Settings, values tally) {
	const lowest = -12 // a mean may lie far below the least value that was seen
	mean, sd, _ := values.moments()
	dispersion := max(sd/mean*sd/mean, leastDispersion)
	settings.Link = predictive.Target{Transform: predictive.Log, Centre: math.Log(mean), Scale: math.Sqrt(math.Log1p(dispersion)), SD: settings.Target.SD}
	settings.Low = lowest / settings.Link.Scale
	s.limitMean(settings, values)
	settings.Dispersion = max(min(dispersion/2, 1), leastDispersion)
}

// limitMean keeps a log link from turning an unusual row into an explosive mean. A network's link starts
// to flatten where the values thin out. A linear model's is exact over all of them, as in a GLM.
func (s *survey) limitMean(settings *Settings, values tally) {
	largest := values[len(values)-1].Value
	knee, beyond := values.quantile(0.99), 0.25
	if s.linear {
		knee, beyond = largest, 0.5
	}
	settings.High = max(settings.Link.Standardize(knee), 1)
	settings.Margin = max(settings.Link.Standardize(largest)-settings.High, 0)*settings.Link.Scale + beyond
}

// countLike is false for whole numbers that vary less than a Poisson's, or are so large that they are amounts.
func (s *survey) countLike() bool {
	if slices.ContainsFunc(s.values, func(l Level) bool { return !isCount(l.Value) }) {
		return false
	}
	mean, sd, _ := s.values.moments()
	return s.exposed() || s.rows >= fewestForRange && sd*sd > 0.7*mean && s.values.quantile(0.5) <= 1000 && s.grid.Step <= 1
}

// amountLike says that zero looks like a limit: no value is below it, and the others lean towards it.
func (s *survey) amountLike() bool {
	positive := s.body.without(func(l Level) bool { return l.Value <= 0 })
	if s.least() < 0 || len(positive) < 2 {
		return false
	}
	mean, sd, skewness := positive.moments()
	chance := 2 * math.Sqrt(6/float64(positive.rows())) // two standard errors of a Gaussian sample's skewness
	return s.exposed() || s.rows >= fewestForRange && skewness > max(0.25, chance) && mean < 10*sd
}
