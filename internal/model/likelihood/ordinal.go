package likelihood

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Ordinal is for grades: a logistic variable with a location and a scale, cut into the levels (McCullagh 1980).
const Ordinal Name = "ordinal"

const (
	mostLevels = 64
	// With more than mostGrades levels, an ordinal model is not tried unless it is named.
	mostGrades = 20
)

var ordinal = definition{
	name:      Ordinal,
	configure: configureOrdinal,
	check: func(s Settings) error {
		return fault.Unless(len(s.Grades) >= 2 && len(s.Grades) <= mostLevels,
			"the target has %d distinct values, and {likelihood} ordinal takes 2 to %d: use mixture or negative-binomial", len(s.Grades), mostLevels)
	},
	build: func(s Settings) Family {
		if s.hasRoom() {
			return derive(s, movedGrades{ordinalForm{s}})
		}
		return derive(s, ordinalForm{s})
	},
	suits: func(s *survey) (int, string) {
		rank := 3
		if last := s.values[len(s.values)-1]; !s.countLike() || last.Share > heapShare {
			rank = 0 // counts would thin out towards their largest value
		}
		return ifSo(len(s.values) <= mostGrades && s.rows >= max(fewestForRange, 5*len(s.values)), rank), fmt.Sprintf("there are only %d distinct values", len(s.values))
	},
}

// configureOrdinal includes a grade that no row has, if it lies on the grid between others.
func configureOrdinal(s *survey, settings *Settings) {
	settings.Grades, settings.Resolution = slices.Clone(s.values), s.values.typicalGap()
	first, last := s.least(), s.values[len(s.values)-1].Value
	if step := s.grid.Step; step > 0 && (last-first)/step < min(2*float64(len(s.values)), mostLevels) {
		for i := len(s.values) - 1; i > 0; i-- {
			for missing := s.values[i].Value - step; missing > s.values[i-1].Value+step/2; missing -= step {
				settings.Grades = slices.Insert(settings.Grades, i, Level{Value: s.grid.Nearest(missing)})
			}
		}
	}
	total := float64(s.rows) + float64(len(settings.Grades))/2
	for i, level := range settings.Grades { // half a row more for each level
		settings.Grades[i].Share = (level.Share*float64(s.rows) + 0.5) / total
	}
}

// ordinalForm has an output for each gap between cuts, so that each level can have its own shape.
// The parameters are the log odds of being at or below each level but the last.
type ordinalForm struct{ Settings }

func (o ordinalForm) traits() traits {
	t := traits{outputs: []Output{{Name: "location"}}, columns: len(o.Grades), origin: o.Target.Centre, discrete: true}
	if len(o.Grades) > 2 {
		t.outputs = append(t.outputs, Output{Name: "log_scale", Shape: true})
	}
	for _, level := range o.Grades[1 : len(o.Grades)-1] {
		t.outputs = append(t.outputs, Output{Name: fmt.Sprintf("log_width_of_%v", level.Value), Shape: true})
	}
	return t
}

// parameters starts from the cuts that give the training shares, and builds outwards from the one nearest the median.
func (o ordinalForm) parameters(outputs []expr, offset expr) []expr {
	usual, middle := make([]float64, len(o.Grades)-1), 0
	for i := range usual {
		if usual[i] = math.Log(totalShare(o.Grades[:i+1]) / totalShare(o.Grades[i+1:])); math.Abs(usual[i]) < math.Abs(usual[middle]) {
			middle = i
		}
	}
	width := func(level int) expr {
		return outputs[1+level].Bound(-4, 4, 1).Exp().Times(usual[level] - usual[level-1])
	}
	cuts := make([]expr, len(usual))
	cuts[middle] = outputs[0].Add(offset).Times(-logitSD).Plus(usual[middle])
	for i := middle + 1; i < len(cuts); i++ {
		cuts[i] = cuts[i-1].Add(width(i))
	}
	for i := middle - 1; i >= 0; i-- {
		cuts[i] = cuts[i+1].Sub(width(i + 1))
	}
	if len(cuts) == 1 {
		return cuts
	}
	return each(cuts, outputs[1].Bound(-4, 2, 0.5).Neg().Exp().Mul)
}

func (o ordinalForm) possible(y float64) bool {
	_, found := findLevel(o.Grades, y)
	return found
}

func (o ordinalForm) observe(y float64, columns []float64) float64 {
	at, _ := findLevel(o.Grades, y)
	columns[at] = 1
	return 0
}

// logDensity uses σ(b) − σ(a) = σ(b)·σ(−a)·(1 − e^(a − b)), which does not cancel in the tails.
// The first level has no lower cut a, and the last no upper cut b.
func (o ordinalForm) logDensity(cuts, marks []expr) expr {
	const rounding = 1e-7
	zero, one := formula.Constant(0), formula.Constant(1)
	a, b := dot(marks[1:], cuts), dot(marks, cuts)
	hasLower, hasUpper := one.Sub(marks[0]), one.Sub(marks[len(cuts)])
	inner := hasLower.Mul(hasUpper)
	between := one.Sub(a.Sub(b).Mul(inner).Exp().Mul(inner)).Plus(rounding).Log()
	return between.Sub(hasLower.Mul(formula.LogSumExp(zero, a))).Sub(hasUpper.Mul(formula.LogSumExp(zero, b.Neg())))
}

func (o ordinalForm) moments(cuts []expr) (mean, variance expr) {
	return o.momentsAt(cuts, func(level int) expr { return formula.Constant(o.Target.Standardize(o.Grades[level].Value)) })
}

func (o ordinalForm) momentsAt(cuts []expr, value func(level int) expr) (mean, variance expr) {
	var chances, values []expr
	below := formula.Constant(0)
	for i := range o.Grades {
		atMost := formula.Constant(1)
		if i < len(cuts) {
			atMost = logistic(cuts[i])
		}
		chances, values = append(chances, atMost.Sub(below).Max(formula.Constant(0))), append(values, value(i))
		below = atMost
	}
	return pooled(chances, values, nil)
}

func (o ordinalForm) simulate(cuts []float64, rng *rand.Rand) float64 {
	u := rng.Float64()
	at, _ := slices.BinarySearch(cuts, math.Log(u/(1-u)))
	return o.Grades[at].Value
}

func (o ordinalForm) newCurve(draws int) curve {
	values, cuts := valuesOf(o.Grades), len(o.Grades)-1
	return &gradeCurve{
		predictive.Atoms{Values: values, Chances: make([]float64, len(values)), Floor: values[0], Ceiling: values[cuts]},
		formula.Compile(1, logistic(formula.Inputs(0, 1)[0])).Fast(draws),
	}
}

func logistic(logOdds expr) expr {
	return formula.Constant(1).Div(logOdds.Clamp(-2*farthestLogit, 2*farthestLogit).Neg().Exp().Plus(1))
}

type gradeCurve struct {
	predictive.Atoms
	logistic *formula.Machine[float32]
}

func (c *gradeCurve) load(weights []float64, cuts [][]float32) {
	var below float64
	for level, logOdds := range cuts {
		copy(c.logistic.Input(0), logOdds)
		c.logistic.Run(len(weights))
		atMost := weightedSum(weights, c.logistic.Result(0))
		c.Chances[level], below = max(atMost-below, 0), atMost
	}
	c.Chances[len(cuts)] = max(1-below, 0)
	c.Refresh()
}
