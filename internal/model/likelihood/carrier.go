package likelihood

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// A Carrier moves a family's prediction by offsets that its bounds do not hold back, so that a trend can leave the
// range of the training targets. There is an offset for each output that is a location.
type Carrier struct {
	// Locations lists those outputs.
	Locations []int
	// Limits has one for each.
	Limits []Limits
	family Family
}

// Limits are in the units of an offset.
type Limits struct {
	// Unit is about the spread of the training targets.
	Unit float64
	// Doubt bounds the sd of an offset, and Offset its size. On a log scale more would make a mean explode.
	Doubt, Offset float64
	// Growth is the log of the factor by which an offset of 1 multiplies the mean, or 0 if it adds to the mean.
	Growth float64
}

// NewCarrier needs settings that are Open.
func NewCarrier(name Name, s Settings) Carrier {
	const unlimited, logDoubt, logOffset = 1e6, 1.5, 12
	c := Carrier{family: New(name, s)}
	for i, output := range c.family.Outputs() {
		if !output.Shape {
			c.Locations, c.Limits = append(c.Locations, i), append(c.Limits, Limits{1, unlimited, unlimited, 0})
		}
	}
	switch {
	case s.Link.Transform == predictive.Log:
		c.Limits[0] = Limits{s.Link.Scale, logDoubt, logOffset, 1}
	case s.Target.Transform != "" && s.DF > 0: // it has no mean to keep
		c.Limits[0] = Limits{1, logDoubt / s.Target.Scale, logOffset / s.Target.Scale, 0}
	case s.Target.Transform != "":
		c.Limits[0] = Limits{1, logDoubt / s.Target.Scale, logOffset / s.Target.Scale, s.Target.Scale}
	}
	return c
}

// Levels are the values, one for each location, that an offset adds to. Only the differences between classes have a meaning.
func (c Carrier) Levels(outputs []formula.Expr) []formula.Expr {
	levels := make([]expr, len(c.Locations))
	for i, output := range c.Locations {
		levels[i] = outputs[output]
	}
	switch f := c.family.(type) {
	case softmax:
		mean := formula.Sum(levels...).Times(1 / float64(f))
		return each(levels, func(level expr) expr { return level.Sub(mean) })
	case derived:
		levels[0] = f.level(outputs)
	}
	return levels
}

// level is the mean of all but the heaps, on the scale of the link. Grades that cannot be left move on their latent scale.
func (d derived) level(outputs []expr) expr {
	body := d.form
	if h, ok := body.(heaped); ok {
		body, outputs = h.body, outputs[:len(outputs)-len(h.Heaps)]
	}
	mean, _ := body.moments(body.parameters(outputs, formula.Constant(0)))
	switch {
	case d.FollowUp.Lifetimes(): // whose mean stops at the longest follow-up
		return d.logMean(outputs[0], formula.Constant(0))
	case len(d.Grades) > 0 && !d.hasRoom():
		return outputs[0]
	case d.Link.Transform != "":
		return mean.Log()
	case d.Link.Scale > 0:
		return mean.Times(d.Target.Scale / d.Link.Scale)
	}
	return mean
}

// Moved adds the offsets to the outputs, but for one that must be added after the family's bounds, which it returns.
func (c Carrier) Moved(outputs, offsets []formula.Expr) (moved []formula.Expr, unbounded formula.Expr) {
	moved, unbounded = slices.Clone(outputs), formula.Constant(0)
	for i, output := range c.Locations {
		if _, bounded := c.family.(derived); bounded && i == 0 {
			unbounded = offsets[0]
		} else {
			moved[output] = outputs[output].Add(offsets[i])
		}
	}
	return moved, unbounded
}

// Moments are Family.Moments after the offsets.
func (c Carrier) Moments(outputs, offsets []formula.Expr, exposure formula.Expr) Moments {
	moved, unbounded := c.Moved(outputs, offsets)
	if d, ok := c.family.(derived); ok {
		return d.movedMoments(moved, exposure, unbounded)
	}
	return c.family.Moments(moved, exposure)
}

// NewHeads returns a function that is Tile.Heads after the offsets, whose columns follow those of the outputs.
// Each goroutine needs its own.
func (c Carrier) NewHeads() func(columns []float32, rows int) []float32 {
	n := len(c.family.Outputs())
	inputs := formula.Inputs(0, n+len(c.Locations))
	results, unbounded := c.Moved(inputs[:n], inputs[n:])
	finish := func(heads []float32, _ int) []float32 { return heads }
	if d, ok := c.family.(derived); ok {
		results = d.heads(results, unbounded)
	} else {
		finish = c.family.NewTile().Heads
	}
	machine, heads := formula.Compile(len(inputs), results...).Fast(kernel.TileRows), kernel.Aligned(max(len(results), 2)*kernel.TileRows)
	return func(columns []float32, rows int) []float32 {
		for i := range inputs {
			copy(machine.Input(i), column(columns, i, rows))
		}
		machine.Run(rows)
		for i := range results {
			copy(column(heads, i, rows), machine.Result(i))
		}
		return finish(heads, kernel.Padded(rows))
	}
}

// farthestGrade bounds the steps by which grades can move, and so the values that a prediction lists.
const farthestGrade = 500

// leaveRoom lets grades that look like a rounded measurement pass the ends at which they thin out.
// A short scale, and an end that rows pile up at, are taken for limits. So is zero.
func (s *Settings) leaveRoom() {
	const longestRating, thin = 5, 0.75
	n := len(s.Grades)
	if n <= longestRating {
		return
	}
	first, last, step := s.Grades[0], s.Grades[n-1], s.gradeStep()
	for i, grade := range s.Grades {
		if math.Abs(grade.Value-first.Value-float64(i)*step) > 1e-6*step {
			return
		}
	}
	if first.Share < thin/float64(n) {
		if s.RoomBelow = farthestGrade; first.Value >= 0 {
			s.RoomBelow = int(min(first.Value/step+1e-6, farthestGrade))
		}
	}
	if last.Share < thin/float64(n) {
		s.RoomAbove = farthestGrade
	}
}

func (s Settings) hasRoom() bool { return s.Open && len(s.Grades) > 1 && s.RoomBelow+s.RoomAbove > 0 }

func (s Settings) gradeStep() float64 {
	return (s.Grades[len(s.Grades)-1].Value - s.Grades[0].Value) / float64(len(s.Grades)-1)
}
