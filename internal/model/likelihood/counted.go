package likelihood

import (
	"slices"
	"sync"

	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

const (
	// mostCounted counts are stepped through. Beyond them, integrating is quicker.
	mostCounted = 192
	// countedTail is as far as float32's running products are trusted.
	countedTail = 5e-5
)

// A recurrence gives the probability of each count from that of the one before (Panjer 1981):
// P(0) = zero, and P(k + 1) = P(k)·(first + k·growth)/(k + 1). Its inputs are a form's parameters.
type recurrence struct{ zero, first, growth expr }

// counted is the curve of a count. It steps through the counts only as far as it is asked to,
// and leaves large counts and far tails to an integral.
type counted struct {
	start                        *formula.Machine[float32]
	chances, factors, next, ones []float32 // one for each draw
	weights                      []float32
	atMost                       []float64 // of the counts so far; empty if P(0) is beyond float32

	far        func() curve
	farLoaded  bool
	farWeights []float64
	parameters [][]float32
}

func newCounted(f form, unit float64, draws int, r recurrence) curve {
	column := func() []float32 { return kernel.Aligned(kernel.Padded(draws)) }
	return &counted{
		start:   formula.Compile(len(f.traits().outputs), r.zero, r.first, r.growth).Fast(draws),
		chances: column(), factors: column(), next: column(), weights: column(),
		ones: slices.Repeat([]float32{1}, kernel.Padded(draws)),
		far:  sync.OnceValue(func() curve { return newIntegrated(f, unit, draws) }),
	}
}

func (c *counted) load(weights []float64, parameters [][]float32) {
	defer kernel.FlushDenormals().Restore()
	draws := len(weights)
	c.farWeights, c.parameters, c.farLoaded, c.atMost = weights, parameters, false, c.atMost[:0]
	for i, parameter := range parameters {
		padding := c.start.Input(i)[copy(c.start.Input(i), parameter):]
		copy(padding, c.ones)
	}
	c.start.Run(draws)
	copy(c.chances, c.start.Result(0))
	copy(c.factors, c.start.Result(1))
	copy(c.next, c.ones)
	for draw, weight := range weights {
		if c.weights[draw] = float32(weight); !(c.chances[draw] > 1e-30) {
			return
		}
	}
	c.atMost = append(c.atMost, kernel.Dot(c.weights, c.chances))
}

// extend steps on until enough holds for the last count and its CDF, and reports whether it got there.
func (c *counted) extend(enough func(count, atMost float64) bool) bool {
	defer kernel.FlushDenormals().Restore()
	for last := len(c.atMost) - 1; last >= 0 && last < mostCounted; last++ {
		if enough(float64(last), c.atMost[last]) {
			return true
		}
		kernel.Mul.Apply(c.chances, c.chances, c.factors)
		kernel.Div.Apply(c.chances, c.chances, c.next)
		kernel.Add.Apply(c.factors, c.factors, c.start.Result(2))
		kernel.Add.Apply(c.next, c.next, c.ones)
		c.atMost = append(c.atMost, c.atMost[last]+kernel.Dot(c.weights, c.chances))
	}
	return false
}

func (c *counted) integral() curve {
	if !c.farLoaded {
		c.far().load(c.farWeights, c.parameters)
		c.farLoaded = true
	}
	return c.far()
}

// CDF is asked only about the edges between counts, as the integral's is.
func (c *counted) CDF(y float64) (below, atMost float64) {
	if y < 0 {
		return 0, 0
	}
	if y < mostCounted && c.extend(func(count, _ float64) bool { return count+1 > y }) {
		if p := c.atMost[int(y)]; p < 1-countedTail {
			return p, p
		}
	}
	return c.integral().CDF(y)
}

func (c *counted) Quantile(level float64) float64 {
	if level < 1-countedTail && c.extend(func(_, atMost float64) bool { return atMost >= level }) {
		count, _ := slices.BinarySearch(c.atMost, level)
		return float64(count)
	}
	return c.integral().Quantile(level)
}

// CRPS is asked for only when the counts span too many steps to be summed.
func (c *counted) CRPS(y float64) float64 { return c.integral().CRPS(y) }
