package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// movedGrades is the ordinal form with room beyond its ends. Its last parameter is the number of steps by which
// an offset moves all the grades. A fraction of a step is the chance of one more.
type movedGrades struct{ ordinalForm }

func (m movedGrades) parameters(outputs []expr, offset expr) []expr {
	return append(m.ordinalForm.parameters(outputs, formula.Constant(0)), offset.Times(m.Target.Scale/m.gradeStep()).Clamp(-farthestGrade, farthestGrade))
}

// logDensity is that of grades that have not moved, as in training. A prediction asks its curve about others.
func (m movedGrades) logDensity(parameters, marks []expr) expr {
	return m.ordinalForm.logDensity(parameters[:len(parameters)-1], marks)
}

// ends are the least and the most steps from the first grade.
func (m movedGrades) ends() (low, high int) { return -m.RoomBelow, len(m.Grades) - 1 + m.RoomAbove }

func (m movedGrades) valueAt(place int) float64 {
	if place >= 0 && place < len(m.Grades) {
		return m.Grades[place].Value
	}
	return predictive.Grid{Origin: m.Grades[0].Value, Step: m.gradeStep()}.Nearest(m.Grades[0].Value + float64(place)*m.gradeStep())
}

func (m movedGrades) moments(parameters []expr) (mean, variance expr) {
	cuts, steps := split(parameters, 1)
	low, high := m.ends()
	return m.momentsAt(cuts, func(level int) expr {
		return steps[0].Plus(float64(level)).Clamp(float64(low), float64(high)).Times(m.gradeStep() / m.Target.Scale).Plus(m.Target.Standardize(m.Grades[0].Value))
	})
}

func (m movedGrades) simulate(parameters []float64, rng *rand.Rand) float64 {
	cuts, steps := split(parameters, 1)
	place, _ := findLevel(m.Grades, m.ordinalForm.simulate(cuts, rng))
	low, high := m.ends()
	return m.valueAt(min(max(place+int(math.Floor(steps[0]+rng.Float64())), low), high))
}

func (m movedGrades) newCurve(draws int) curve {
	return &movedCurve{form: m, still: m.ordinalForm.newCurve(draws)}
}

func anyMoved(parameters [][]float32) bool {
	return slices.ContainsFunc(parameters[len(parameters)-1], func(steps float32) bool { return steps != 0 })
}

type movedCurve struct {
	predictive.Curve // still or moved
	form             movedGrades
	still            curve
	moved            predictive.Atoms
}

func (c *movedCurve) load(weights []float64, parameters [][]float32) {
	cuts, steps := split(parameters, 1)
	if c.Curve = c.still; !anyMoved(parameters) {
		c.still.load(weights, cuts)
		return
	}
	low, high := c.form.ends()
	held := func(place int) int { return min(max(place, low), high) }
	first, last := held(int(math.Floor(float64(slices.Min(steps[0]))))), held(int(math.Floor(float64(slices.Max(steps[0]))))+len(cuts)+1)
	a := &c.moved
	a.Values, a.Chances = a.Values[:0], a.Chances[:0]
	for place := first; place <= last; place++ {
		a.Values, a.Chances = append(a.Values, c.form.valueAt(place)), append(a.Chances, 0)
	}
	for draw, weight := range weights {
		whole, below := math.Floor(float64(steps[0][draw])), 0.0
		fraction := float64(steps[0][draw]) - whole
		for level := range len(cuts) + 1 {
			atMost := 1.0
			if level < len(cuts) {
				atMost = max(1/(1+math.Exp(-float64(cuts[level][draw]))), below)
			}
			a.Chances[held(level+int(whole))-first] += weight * (atMost - below) * (1 - fraction)
			a.Chances[held(level+int(whole)+1)-first] += weight * (atMost - below) * fraction
			below = atMost
		}
	}
	a.Floor, a.Ceiling = a.Values[0], a.Values[last-first]
	a.Refresh()
	c.Curve = a
}
