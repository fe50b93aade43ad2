package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

// A trial calls one routine with random sizes and values. The same seed gives the same call.
type trial struct {
	t   *testing.T
	set *routines
	rng *rand.Rand
	// Buffers touch the guard page after them if atEnd, and otherwise the one before.
	atEnd               bool
	inputs, units, rows int
	step                int // of the set under test, which the twin is given too
	buffers, guards     [][]float32
}

const guardValue = -12345

func newTrial(t *testing.T, set *routines, step, seed int) *trial {
	rng := random.New(1, "trial", seed)
	return &trial{
		t: t, set: set, step: step, rng: rng, atEnd: seed%2 == 0,
		inputs: 1 + rng.IntN(19), units: 1 + rng.IntN(19), rows: Lanes * (1 + rng.IntN(TileRows/Lanes)),
	}
}

// guarded returns n zeros with a guard page on one side and guard values on the other.
func (c *trial) guarded(n int) []float32 {
	room := fenced(c.t, n)
	values, guard := room[:n:n], room[n:]
	if c.atEnd {
		guard, values = room[:len(room)-n], room[len(room)-n:]
	}
	for i := range guard {
		guard[i] = guardValue
	}
	c.guards = append(c.guards, guard)
	return values
}

// vector returns n random values, which are compared afterwards.
func (c *trial) vector(n int) []float32 {
	values := c.guarded(n)
	for i := range values {
		values[i] = float32(c.rng.NormFloat64())
	}
	c.buffers = append(c.buffers, values)
	return values
}

func (c *trial) tile(columns int) []float32 { return c.vector(columns * TileRows) }

// slope returns a tile or, half the time, nil.
func (c *trial) slope(columns int) []float32 {
	if c.rng.IntN(2) == 0 {
		return nil
	}
	return c.tile(columns)
}

func mapped(values []float32, f func(float32) float32) []float32 {
	for i, value := range values {
		values[i] = f(value)
	}
	return values
}

func rectify(x float32) float32 { return max(x, 0) }

// widen spreads normal values from tiny to far beyond the range of exp.
func widen(x float32) float32 { return 4 * x * x * x * x * x }

// testShape has limits that many of the random scales exceed.
var testShape = ScaleShape{MinLogSigma: -1, MaxLogSigma: 1.5, InverseDF: 0.25, Power: 2.5}

var trials = map[string]func(c *trial){
	"forward": func(c *trial) {
		c.set.forward(c.tile(c.units), c.tile(c.inputs), c.vector((c.inputs+1)*c.units),
			c.inputs, c.units, roundUp(c.rows, c.step), c.rng.IntN(2) == 0)
	},
	"backward": func(c *trial) {
		c.set.backward(mapped(c.tile(c.inputs), rectify), c.tile(c.units), c.vector(c.inputs*c.units),
			c.slope(c.inputs), c.inputs, c.units, roundUp(c.rows, c.step))
	},
	"outer and fold": func(c *trial) {
		size := (c.inputs + 1) * c.units
		sums, padded := c.guarded(size*c.set.sumLanes), c.guarded(Padded(size)*c.set.sumLanes)
		for range 2 {
			c.set.outer(sums, c.tile(c.units), c.tile(c.inputs), c.inputs, c.units, c.rows)
		}
		copy(padded, sums)
		c.set.fold(c.vector(Padded(size)), padded)
		c.set.fold(c.vector(Padded(size)), padded) // zeros, if the first cleared the sums
	},
	"expand and contract": func(c *trial) {
		entries, rank, width := c.inputs, 1+c.rng.IntN(5), c.step*(1+c.units/2)
		codes, loadings := c.vector(entries*rank), c.vector(rank*width)
		c.set.tables.expand(c.vector(entries*width), codes, loadings, entries, rank, width)
		c.set.tables.contract(c.vector(entries*rank), c.vector(rank*width), c.vector(entries*width), codes, loadings, entries, rank, width)
	},
	"locate, lookup and scatter": func(c *trial) {
		const entries = 20
		tables, width := 1+c.inputs/4, c.step*(1+c.units/2)
		curves, offsets, shares := c.rng.IntN(tables+1), make([]int32, tables*TileRows), c.tile(tables)
		for t := range tables {
			positions := mapped(c.vector(c.rows), func(float32) float32 { return float32(c.rng.IntN(8*(entries-1))) / 8 })
			c.set.tables.locate(offsets[t*TileRows:], shares[t*TileRows:], positions, t*entries*width, width, c.rows)
		}
		c.set.tables.lookup(c.vector(c.rows*width), c.vector(tables*entries*width), offsets, shares, curves, tables-curves, width, c.rows)
		c.set.tables.scatter(c.vector(tables*entries*width), c.vector(c.rows*width), offsets, shares, curves, tables-curves, width, c.rows)
	},
	"scatter bundles": func(c *trial) {
		const entries = 5
		width, bundles := c.step*(1+c.units/2), make([]bundle, c.inputs)
		for i := range bundles {
			bundles[i] = bundle{offset: int32(width * c.rng.IntN(entries-1)), column: TileRows * c.rng.Int32N(2)}
			for r := range bundles[i].rows {
				bundles[i].rows[r] = uint8(min(c.rng.IntN(TileRows+30), TileRows))
			}
		}
		c.set.tables.scatterBundles(c.vector(entries*width), c.vector((TileRows+1)*width), c.vector(2*TileRows+1), bundles, width)
	},
	"bend and add product": func(c *trial) {
		set, rank, rows := c.set.tables, 1+c.rng.IntN(mostBendRank), roundUp(c.rows, c.step)
		if set.bend == nil {
			set = twinTables
		}
		positions := mapped(c.vector(rows), func(float32) float32 { return float32(c.rng.IntN(8*(mostBendKnots-1)+1)) / 8 })
		set.bend(c.tile(rank), c.vector(rows), positions, c.vector(rank*bendStride), rank, rows)
		set.addProduct(c.tile(c.units), c.tile(c.inputs), c.vector(c.inputs*c.units), c.units, c.inputs, rows)
	},
	"add transposed": func(c *trial) {
		width := Padded(c.units)
		c.set.tables.transpose(c.vector(c.rows*width), c.tile(width), width, TileRows, width, c.rows)
		c.set.tables.addTransposed(c.tile(width), c.vector(c.rows*width), TileRows, width, c.rows, width)
		c.set.tables.addTransposed(c.vector(c.rows*width), c.tile(width), width, TileRows, width, c.rows)
	},
	"tanh":       func(c *trial) { c.set.tanh(mapped(c.tile(c.units), widen), c.tile(c.units), c.units, c.rows) },
	"silu":       func(c *trial) { c.set.silu(mapped(c.tile(c.units), widen), c.tile(c.units), c.units, c.rows) },
	"cubic-silu": func(c *trial) { c.set.cubic(mapped(c.tile(c.units), widen), c.tile(c.units), c.units, c.rows) },
	"drop": func(c *trial) {
		var p Pass
		p.SetDropout(c.rng.Float64(), rand.NewPCG(c.rng.Uint64(), 1))
		for range 2 {
			c.set.drop(c.tile(c.units), c.slope(c.units), c.units, c.rows, &p.mask)
		}
	},
	"gaussian": func(c *trial) { c.set.gaussian(c.vector(c.rows), c.tile(2), c.tile(2), c.rows, &testShape) },
	"student":  func(c *trial) { c.set.student(c.vector(c.rows), c.tile(2), c.tile(2), c.rows, &testShape) },
	"softmax and categorical": func(c *trial) {
		heads, targets := mapped(c.tile(c.units), widen), c.tile(2)
		mapped(column(targets, 0), func(float32) float32 { return float32(c.rng.IntN(c.units + 1)) })
		c.set.logSoftmax(heads, c.units, c.rows)
		c.set.categorical(c.vector(c.rows), heads, targets, c.units, c.rows)
	},
	"exp": func(c *trial) { c.set.exp(c.vector(c.rows)) },
	"columnwise": func(c *trial) {
		for op, apply := range c.set.columnwise {
			a, b := c.vector(c.rows), c.vector(c.rows)
			if Op(op) == Sqrt || Op(op) == Log {
				mapped(a, func(x float32) float32 { return exp32(10 * x) })
			}
			a[0] = float32(math.NaN())
			apply(c.vector(c.rows), a, b)
			apply(a, a, b)
		}
	},
	"normal sums": func(c *trial) {
		c.set.normalSums(c.vector(4*Lanes), mapped(c.vector(c.rows), widen), c.vector(c.rows), c.vector(c.rows))
	},
	"dot": func(c *trial) {
		sum := c.set.dot(c.vector(c.rows), c.vector(c.rows))
		c.vector(1)[0] = float32(sum)
	},
	"adam": func(c *trial) {
		step := AdamStep{Scale: -0.7, MeanRate: 0.1, SquareRate: 0.3, Shrink: 0.9, Rate: 0.2, Epsilon: 0.05}
		c.set.adam(c.vector(c.rows), c.vector(c.rows), mapped(c.vector(c.rows), rectify), c.vector(c.rows), &step)
	},
	"gather": func(c *trial) {
		width, order := Padded(c.inputs), make([]int32, c.rows)
		for r := range order {
			order[r] = c.rng.Int32N(int32(c.units))
		}
		c.set.gather(c.tile(width), c.vector(c.units*width), order, width)
	},
}

// The comparison covers inputs and unused rows too, so a stray write within a buffer also fails.
func TestRoutinesMatchTheirTwinsAndStayInTheirBuffers(t *testing.T) {
	for _, set := range supported {
		for name, call := range trials {
			for seed := range 120 {
				t.Run(fmt.Sprint(set.name, "/", name, "/", seed), func(t *testing.T) {
					got, want := newTrial(t, set, set.step, seed), newTrial(t, &twin, set.step, seed)
					call(got)
					call(want)
					got.compare(want)
				})
			}
		}
	}
}

func (c *trial) compare(want *trial) {
	for b, buffer := range c.buffers {
		for i, value := range buffer {
			x, y := float64(value), float64(want.buffers[b][i])
			if math.IsNaN(x) != math.IsNaN(y) || math.Abs(x-y) > 2e-5*(1+math.Abs(y)) {
				c.t.Fatalf("%d inputs, %d units, %d rows: buffer %d has %g at %d, want %g", c.inputs, c.units, c.rows, b, x, i, y)
			}
		}
	}
	for g, guard := range c.guards {
		for _, value := range guard {
			if value != guardValue {
				c.t.Fatalf("guard %d was overwritten with %g", g, value)
			}
		}
	}
}
