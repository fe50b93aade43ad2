package beyond

import (
	"math"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/model/formula"
)

// A row that lies outside is evaluated at the edge, and at each of Strides further in, which together cross the range.
// Distances count such strides. If several of its numbers are outside, they move together, in proportion to their distances.
const (
	Strides = 4
	// Farthest bounds a distance. Float32 tells no more of an input that is smoothly bounded.
	Farthest = 100
)

// A Range is that of one feature.
type Range struct {
	dataset.Edges
	inputs    []int // the first is ordinary
	low, high float32
}

// Stride is in the feature's units.
func (r *Range) Stride() float64 { return (r.High - r.Low) / Strides }

// Tail is the length, in strides, of the one that a signed distance has passed.
func (r *Range) Tail(distance float64) float64 {
	if distance < 0 {
		return Strides * r.Tails[0]
	}
	return Strides * r.Tails[1]
}

// distance is negative below the range, and 0 within it.
func (p *Plan) distance(r *Range, row []float32) float64 {
	value := row[r.inputs[0]]
	if value >= r.low && value <= r.high {
		return 0
	}
	x := p.inputs[r.inputs[0]].Inverse(value)
	return min(max((x-min(max(x, r.Low), r.High))/r.Stride(), -Farthest), Farthest)
}

// moveIn sets a row's inputs to those of a point so many strides inside the edge that it has passed.
func (p *Plan) moveIn(row []float32, r *Range, distance, strides float64) {
	edge := r.High
	if distance < 0 {
		edge = r.Low
	}
	for _, i := range r.inputs {
		row[i] = p.inputs[i].Of(edge - math.Copysign(strides, distance)*r.Stride())
	}
}

// Noise has a standard normal value for each draw. All the rows that pass one of the Ranges share it, so they move together.
func (p *Plan) Noise(ofRange, location int) []float64 {
	return p.strata.Normal(random.Key(0, "beyond", ofRange, location))
}

// Carried is how many strides a slope is carried on: all of them for one range, and never more than two ranges,
// so that a wild value does not give a wild mean.
func Carried(distance formula.Expr) formula.Expr { return distance.Bound(0, Strides, Strides) }

// The doubt about a slope, over the first stride. It grows as that of a random walk.
const (
	// These are shares of the slope, so that even a straight line may end. Classes lose confidence instead of gaining it.
	slopeDoubt, classSlopeDoubt = 0.1, 0.5
	// These are in the Unit of the location's Limits, for a column that did nothing within its range.
	leastDoubt, leastClassDoubt = 0.03, 0.15
)

// bendWeights favour the changes of slope that are nearest the edge.
var bendWeights = [Strides - 1]float64{0.6, 0.3, 0.1}

// Moments counts what Slope and Doubt take of a location: the posterior mean of its level at the edge and at each
// stride inwards, and then the mean square of the change over the first stride.
const Moments = Strides + 2

// Slope is the mean slope at the edge, times the share of its mean square that the draws agree on.
// They disagree where the way in leads through rows unlike any in training, and then there is no trend to carry on.
func Slope(moments []formula.Expr) formula.Expr {
	mean := moments[0].Sub(moments[1])
	return mean.Mul(mean.Square().Div(moments[Moments-1].Max(mean.Square()).Plus(1e-30)))
}

// Doubt is the sd of a location's offset.
//
// The slope is taken for a random walk, whose steps are as large as its changes within the range. If those have the
// mean square b², its integral over t strides, from the last secant, has the variance b²t²(1 + t)/2.
// What the draws disagree on, and the part of a trend that Carried leaves out, count as doubt too.
//
// Over a thin tail, of so many strides, a network levels off for want of rows. So the slope may as well be the one where the tail begins,
// and the edge itself may be off by what the two slopes make of half the tail.
func (p *Plan) Doubt(location int, distance, tail formula.Expr, levels []formula.Expr) formula.Expr {
	ofSlope, least, limits := slopeDoubt, leastDoubt, p.Limits[location]
	if p.spec.Classes > 0 {
		ofSlope, least = classSlopeDoubt, leastClassDoubt
	}
	slope, t := levels[0].Sub(levels[1]), Carried(distance)
	rate := slope.Times(ofSlope).Square().Plus(least * limits.Unit * least * limits.Unit)
	for i, weight := range bendWeights {
		rate = rate.Add(levels[i].Sub(levels[i+1].Times(2)).Add(levels[i+2]).Square().Times(weight / 2))
	}
	lost := slope.Neg()
	for i := range Strides { // between the two strides that are nearest the tail's beginning
		apart := tail.Clamp(0, Strides-1).Plus(-float64(i))
		lost = lost.Add(levels[i].Sub(levels[i+1]).Mul(apart.Max(apart.Neg()).Neg().Plus(1).Clamp(0, 1)))
	}
	disputed := levels[Moments-1].Max(slope.Square()).Sub(slope.Square()).Add(slope.Sub(Slope(levels)).Square())
	variance := formula.Sum(disputed.Mul(t.Square()), rate.Mul(t.Square()).Mul(t.Plus(1)), slope.Mul(distance.Sub(t)).Square().Times(0.5),
		lost.Mul(t.Add(tail.Times(0.5).Mul(t.Clamp(0, 1)))).Square())
	return variance.Sqrt().Bound(0, limits.Doubt/2, limits.Doubt/2)
}

// Offset is what one draw adds to its level at the edge. On a log scale doubt would raise the mean, by exp(doubt²/2), and that is taken off.
func (p *Plan) Offset(location int, distance, slope, doubt, noise formula.Expr) formula.Expr {
	most := p.Limits[location].Offset
	spread := doubt.Mul(noise.Sub(doubt.Times(p.Limits[location].Growth / 2)))
	return slope.Mul(Carried(distance)).Add(spread).Clamp(-most, most)
}
