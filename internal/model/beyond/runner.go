package beyond

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// A Runner predicts such rows. It holds scratch space, so each goroutine needs its own.
type Runner struct {
	*Plan
	predictor  *mlp.Predictor
	draws      [][]float32
	weights    []float64
	directions []likelihood.Direction
	// batches hold the rows without a new level and with one. They run apart, so that a row's bits do not depend on its neighbours.
	batches [2]batch
	*scratch
}

// scratch is made when the first such row is met.
type scratch struct {
	prober         *mlp.Prober
	outputs, heads int
	levels         *formula.Machine[float32] // of outputs
	doubts         *formula.Machine[float64] // of a distance, a tail, and each location's mean levels
	offsets        *formula.Machine[float32] // of a distance, and each location's slope, doubt and noise
	toHeads        func(columns []float32, rows int) []float32
	columns        []float32
	loadings       []float32
	carried        *formula.Machine[float32] // of a distance, and each direction's rise and noise
	edge           []float32
	noises         map[[2]int][]float64
	decks          map[int][]random.Deck
}

// A batch is one tile of probes.
type batch struct {
	x    []float32
	rows []strangeRow
}

type strangeRow struct {
	heads         []float32 // where its result goes
	first, probes int       // in the tile
	passed        []passedRange
	distance      float64 // the longest of theirs
	names         []int   // for each category, or nil
	ends          []passedEnd

	outputs []float32 // at the edge, with a column of draws for each
	means   []float64 // each location's Moments
}

type passedRange struct {
	index    int
	distance float64
}

// NewRunner shares the memory of the draws that the predictor was made with.
func (p *Plan) NewRunner(predictor *mlp.Predictor, draws [][]float32, weights []float64) *Runner {
	return &Runner{Plan: p, predictor: predictor, draws: draws, weights: weights, directions: p.Directions()}
}

// Mend takes the result of Predictor.Heads, and rewrites it for the rows of x that training did not cover.
func (r *Runner) Mend(x, heads []float32) {
	width := r.spec.Inputs
	perRow := len(heads) / (len(x) / width)
	for row := range len(x) / width {
		r.add(x[row*width:][:width], heads[row*perRow:][:perRow])
	}
	for i := range r.batches {
		r.run(&r.batches[i])
	}
}

func (r *Runner) add(x, heads []float32) {
	row := strangeRow{heads: heads, probes: 1}
	for i := range r.Ranges {
		if distance := r.distance(&r.Ranges[i], x); distance != 0 {
			row.passed, row.distance, row.probes = append(row.passed, passedRange{i, distance}), max(row.distance, math.Abs(distance)), 1+Strides
		}
	}
	for i := range r.Categories {
		if name := r.name(&r.Categories[i], x); name > 0 {
			if row.names == nil {
				row.names = make([]int, len(r.Categories))
			}
			row.names[i] = name
		}
	}
	if row.ends = r.passedEnds(x, len(r.draws)); row.passed == nil && row.names == nil && row.ends == nil {
		return
	}
	b := &r.batches[min(len(row.names), 1)]
	if len(b.x)/len(x)+row.probes > kernel.TileRows {
		r.run(b)
	}
	row.first = len(b.x) / len(x)
	for probe := range row.probes {
		b.x = append(b.x, x...)
		for _, passed := range row.passed {
			r.moveIn(b.x[len(b.x)-len(x):], &r.Ranges[passed.index], passed.distance, float64(probe)*math.Abs(passed.distance)/row.distance)
		}
		if row.passed != nil {
			r.contrast(b.x[len(b.x)-len(x):])
		}
	}
	b.rows = append(b.rows, row)
}

func (r *Runner) newScratch() *scratch {
	outputs, n := r.spec.Outputs(), len(r.Locations)
	inputs := formula.Inputs(0, 2+n*Moments)
	var doubts, offsets []formula.Expr
	for i := range n {
		doubts = append(doubts, r.Doubt(i, inputs[0], inputs[1], inputs[2+i*Moments:]), Slope(inputs[2+i*Moments:]))
		offsets = append(offsets, r.Offset(i, inputs[0], inputs[1+3*i], inputs[2+3*i], inputs[3+3*i]))
	}
	return &scratch{
		prober: r.predictor.NewProber(r.spec), outputs: outputs, heads: r.spec.Heads(), toHeads: r.NewHeads(),
		levels:  formula.Compile(outputs, r.Levels(formula.Inputs(0, outputs))...).Fast(kernel.TileRows),
		doubts:  formula.Compile(len(inputs), doubts...).Exact(1),
		offsets: formula.Compile(1+3*n, offsets...).Fast(len(r.draws)),
		carried: r.compileCarried().Fast(len(r.draws)),
		columns: make([]float32, (outputs+n)*kernel.TileRows), noises: map[[2]int][]float64{}, decks: map[int][]random.Deck{},
	}
}

func (r *Runner) run(b *batch) {
	if len(b.rows) == 0 {
		return
	}
	if r.scratch == nil {
		r.scratch = r.newScratch()
	}
	defer kernel.FlushDenormals().Restore()
	draws, n := len(r.draws), len(r.Locations)
	for i := range b.rows {
		b.rows[i].outputs, b.rows[i].means = make([]float32, r.outputs*draws), make([]float64, n*Moments)
	}
	var shift func(int, []float32)
	if b.rows[0].names != nil {
		shift = func(draw int, units []float32) { r.addCodes(b, draw, units) }
	}
	r.prober.Each(b.x, shift, func(draw int, outputs []float32) { r.gather(b, draw, outputs) })
	for i := range b.rows {
		r.finish(&b.rows[i])
	}
	clear(b.rows)
	b.x, b.rows = b.x[:0], b.rows[:0]
}

// addCodes shifts the first layer's units by one draw's codes for the rows' new levels.
func (r *Runner) addCodes(b *batch, draw int, units []float32) {
	sum := make([]float32, len(units)/kernel.TileRows)
	for i := range r.Categories {
		if !slices.ContainsFunc(b.rows, func(row strangeRow) bool { return row.names[i] > 0 }) {
			continue
		}
		c := &r.Categories[i]
		for len(r.decks[i]) < c.Rank {
			r.decks[i] = append(r.decks[i], r.Deck(c, len(r.decks[i])))
		}
		decks, last := r.decks[i], 0
		r.loadings = r.Loadings(r.loadings, c, r.draws[draw])
		for at := range b.rows {
			row := &b.rows[at]
			if name := row.names[i]; name == 0 {
				continue
			} else if name != last {
				copy(sum, r.loadings)
				for value, deck := range decks {
					code := float32(deck.Deal(name, draw))
					for unit, loading := range r.loadings[(1+value)*len(sum):][:len(sum)] {
						sum[unit] += code * loading
					}
				}
				last = name
			}
			for unit, value := range sum {
				for probe := range row.probes {
					units[unit*kernel.TileRows+row.first+probe] += value
				}
			}
		}
	}
}

// gather keeps what the rows need of one draw's outputs.
func (r *Runner) gather(b *batch, draw int, outputs []float32) {
	for output := range r.outputs {
		copy(r.levels.Input(output), outputs[output*kernel.TileRows:])
	}
	// Trends and doubt are taken before the constrained columns have their say, and so cannot undo it.
	r.levels.Run(len(b.x) / r.spec.Inputs)
	r.prober.Steer(len(b.x) / r.spec.Inputs)
	r.gatherEnds(b, draw)
	for i := range b.rows {
		row := &b.rows[i]
		for output := range r.outputs {
			row.outputs[output*len(r.draws)+draw] = outputs[output*kernel.TileRows+row.first]
		}
		for location := 0; location < len(r.Locations) && row.passed != nil; location++ {
			levels := r.levels.Result(location)[row.first:][:row.probes]
			if slices.ContainsFunc(levels, func(level float32) bool { return !(level*level <= math.MaxFloat32) }) {
				continue // a network that has overflowed knows no trend
			}
			slope := float64(levels[0]) - float64(levels[1])
			row.means[(location+1)*Moments-1] += r.weights[draw] * slope * slope
			for probe, level := range levels {
				row.means[location*Moments+probe] += r.weights[draw] * float64(level)
			}
		}
	}
}

// finish works out a row's offsets and heads, with the draws as the rows of a tile.
func (r *Runner) finish(row *strangeRow) {
	draws := len(r.draws)
	var length, tail float64
	for _, one := range row.passed {
		length = math.Hypot(length, one.distance)
	}
	for _, one := range row.passed {
		tail += r.Ranges[one.index].Tail(one.distance) * (one.distance / length) * (one.distance / length)
	}
	r.doubts.Fill(0, row.distance)
	r.doubts.Fill(1, tail)
	for i, mean := range row.means {
		r.doubts.Fill(2+i, mean)
	}
	r.doubts.Run(1)
	r.offsets.Fill(0, row.distance)
	for location := range r.Locations {
		r.offsets.Fill(1+3*location, r.doubts.Result(2*location + 1)[0])
		r.offsets.Fill(2+3*location, r.doubts.Result(2 * location)[0])
		r.mixNoise(r.offsets.Input(3+3*location), row.passed, length, location)
	}
	r.offsets.Run(draws)
	r.addEnds(row)
	for first := 0; first < draws; first += kernel.TileRows {
		count := min(kernel.TileRows, draws-first)
		for output := range r.outputs {
			copy(r.columns[output*kernel.TileRows:], row.outputs[output*draws+first:][:count])
		}
		for location := range r.Locations {
			copy(r.columns[(r.outputs+location)*kernel.TileRows:], r.offsets.Result(location)[first:][:count])
		}
		heads := r.toHeads(r.columns, count)
		for head := range r.heads {
			copy(row.heads[head*draws+first:][:count], heads[head*kernel.TileRows:])
		}
	}
}

// mixNoise weighs the noise of each range by its distance. length, the root of their squares' sum, keeps a variance of 1.
func (r *Runner) mixNoise(out []float32, passed []passedRange, length float64, location int) {
	clear(out)
	for _, one := range passed {
		key := [2]int{one.index, location}
		if r.noises[key] == nil {
			r.noises[key] = r.Noise(one.index, location)
		}
		for draw, value := range r.noises[key] {
			out[draw] += float32(one.distance / length * value)
		}
	}
}
