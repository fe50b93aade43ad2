package beyond

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// Past an end of a constrained column, each draw carries its last stride's rise on, times a positive factor that stands for
// the doubt. That rise is taken with the other constrained columns at their middles, so none can shrink it by growing.

const (
	// riseDoubt is the sd of the log of that factor, whose mean is 1.
	riseDoubt = 0.6
	// A curve that has levelled off may rise again. Its rise is leastRise, in the Unit of the Limits, and far less sure.
	leastRise, leastRiseDoubt = 0.02, 1.2
)

// An End is one of the two of a constrained column.
type End struct {
	// Column counts among the constrained ones, and Input among all the inputs.
	Column, Input int
	// Edge and Inner are the positions of the end and of one stride in from it. Side is 1 where the prediction is highest, and else −1.
	Edge, Inner, Side float32
	// Noise has a standard normal value for each draw.
	Noise []float64
}

func (p *Plan) ends() (ends []End) {
	for column, i := range p.inputs.Constrained() {
		in := &p.inputs[i]
		for at, edge := range []float64{in.Knots[0], in.Knots[len(in.Knots)-1]} {
			side := float64(2*at - 1)
			ends = append(ends, End{
				column, i, in.Of(edge), in.Of(edge - side*in.Stride()), float32(side) * float32(in.Order),
				p.strata.Normal(random.Key(0, "end", column, at)),
			})
		}
	}
	return ends
}

// Directions are those of the network's Steering.
func (p *Plan) Directions() []likelihood.Direction { return likelihood.Directions(p.spec.Family()) }

// Rise is the size of a location's offset at a distance past an End, given a draw's rise over the last stride and its noise.
func (p *Plan) Rise(location int, distance, rise, noise formula.Expr) formula.Expr {
	factor := func(sd float64) formula.Expr { return noise.Times(sd).Plus(-sd * sd / 2).Exp() }
	limits := p.Limits[location]
	rate := rise.Max(formula.Constant(0)).Mul(factor(riseDoubt)).Add(factor(leastRiseDoubt).Times(leastRise))
	return rate.Mul(Carried(distance)).Times(limits.Unit).Clamp(0, limits.Offset/2)
}

// LocationOf finds a direction among the Locations.
func (p *Plan) LocationOf(d likelihood.Direction) int { return slices.Index(p.Locations, d.Output) }

// compileCarried gives each direction's Rise, from a distance, the noise and the directions' rises.
func (p *Plan) compileCarried() *formula.Program {
	directions := p.Directions()
	inputs := formula.Inputs(0, 2+len(directions))
	var rises []formula.Expr
	for i, d := range directions {
		rises = append(rises, p.Rise(p.LocationOf(d), inputs[0], inputs[2+i], inputs[1]).Times(d.Sign))
	}
	return formula.Compile(len(inputs), rises...)
}

type passedEnd struct {
	index    int
	distance float64
	rises    []float32 // [direction][draw]
}

func (r *Runner) passedEnds(x []float32, draws int) (passed []passedEnd) {
	for i, end := range r.Ends {
		if distance := end.Side * (x[end.Input] - end.Edge); distance > 0 {
			passed = append(passed, passedEnd{i, float64(distance), make([]float32, len(r.directions)*draws)})
		}
	}
	return passed
}

// gatherEnds keeps one draw's rises.
func (r *Runner) gatherEnds(b *batch, draw int) {
	probes := len(b.x) / r.spec.Inputs
	for index, end := range r.Ends {
		var inner []float32
		for i := range b.rows {
			row := &b.rows[i]
			at := slices.IndexFunc(row.ends, func(passed passedEnd) bool { return passed.index == index })
			if at < 0 {
				continue
			}
			if inner == nil {
				r.edge = append(r.edge[:0], r.prober.Alone(end.Column, end.Edge, probes)...)
				inner = r.prober.Alone(end.Column, end.Inner, probes)
			}
			for direction := range r.directions {
				probe := direction*kernel.TileRows + row.first
				// A network that has overflowed knows no trend.
				if rise := end.Side * (r.edge[probe] - inner[probe]); rise*rise <= math.MaxFloat32 {
					row.ends[at].rises[direction*len(r.draws)+draw] = rise
				}
			}
		}
	}
}

// addEnds adds to the offsets that have just been worked out.
func (r *Runner) addEnds(row *strangeRow) {
	draws := len(r.draws)
	for _, passed := range row.ends {
		end := &r.Ends[passed.index]
		r.carried.Fill(0, passed.distance)
		for draw, noise := range end.Noise {
			r.carried.Input(1)[draw] = float32(noise)
		}
		for direction := range r.directions {
			copy(r.carried.Input(2+direction), passed.rises[direction*draws:][:draws])
		}
		r.carried.Run(draws)
		for direction, d := range r.directions {
			offsets := r.offsets.Result(r.LocationOf(d))
			for draw, rise := range r.carried.Result(direction)[:draws] {
				offsets[draw] += end.Side * rise
			}
		}
	}
}
