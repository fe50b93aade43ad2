package likelihood

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	// logitSD is the standard deviation of the logistic distribution, which an output of 1 stands for.
	logitSD = 1.8
	// farthestLogit bounds log odds, so that nothing is ever impossible.
	farthestLogit = 12
	// never is a log probability that adds nothing to a sum.
	never = -1e30
)

// heaped gives each of some values a probability of its own, and the rest to a body.
// Its parameters are the body's, then the log probability of the body, and then that of each heap.
type heaped struct {
	Settings
	body form
}

func (h heaped) traits() traits {
	t := h.body.traits()
	for _, heap := range h.Heaps {
		t.outputs = append(t.outputs, Output{Name: fmt.Sprintf("log_odds_of_%v", heap.Value)})
	}
	if h.Rate > 0 {
		t.outputs[len(t.outputs)-1].Name = "log_rate"
	}
	t.columns += len(h.Heaps) + 2
	return t
}

// split parts the body's values from the n that follow them.
func split[T any](all []T, n int) (body, own []T) {
	return all[: len(all)-n : len(all)-n], all[len(all)-n:]
}

// logSoftmax turns log odds into log probabilities.
func logSoftmax(logits []expr) []expr {
	total := formula.LogSumExp(logits...)
	logs := make([]expr, len(logits))
	for i, logit := range logits {
		logs[i] = logit.Sub(total)
	}
	return logs
}

func (h heaped) parameters(outputs []expr, offset expr) []expr {
	if h.Rate > 0 {
		return h.ofEvents(outputs, offset, formula.Constant(0))
	}
	body, own := split(outputs, len(h.Heaps))
	logits, rest := []expr{formula.Constant(0)}, 1-totalShare(h.Heaps)
	for i, heap := range h.Heaps {
		logits = append(logits, own[i].Times(logitSD).Plus(math.Log(heap.Share/rest)).Bound(-farthestLogit, farthestLogit, 1))
	}
	return append(h.body.parameters(body, offset), logSoftmax(logits)...)
}

func (h heaped) possible(y float64) bool {
	_, heap := findLevel(h.Heaps, y)
	return heap || h.body.possible(y)
}

// observe adds a mark for the body, a term that goes with it, and a mark for each heap.
// On a grid the body too can give a heap's value, with its density there times the step.
func (h heaped) observe(y float64, columns []float64) float64 {
	body, own := split(columns, len(h.Heaps)+2)
	at, heap := findLevel(h.Heaps, y)
	if !heap {
		own[0] = 1
		return h.body.observe(y, body)
	}
	own[1], own[2+at] = never, 1
	if h.overlaps() && h.body.possible(y) {
		own[1] = h.body.observe(y, body) + math.Log(h.Grid.Step)
	}
	return 0
}

func (h heaped) overlaps() bool {
	return h.Grid.Step > 0 && slices.ContainsFunc(h.Heaps, func(heap Level) bool { return h.body.possible(heap.Value) })
}

func (h heaped) logDensity(parameters, columns []expr) expr {
	bodyParameters, logs := split(parameters, len(h.Heaps)+1)
	bodyColumns, own := split(columns, len(h.Heaps)+2)
	fromBody, fromHeap := h.body.logDensity(bodyParameters, bodyColumns).Add(logs[0]), dot(own[2:], logs[1:])
	if !h.overlaps() {
		return fromHeap.Add(own[0].Mul(fromBody))
	}
	return formula.LogSumExp(fromBody.Add(own[1]), fromHeap.Add(own[0].Times(never)))
}

// limits are the ends of the target's range where a heap lies, and otherwise infinite.
func (h heaped) limits() (floor, ceiling float64) {
	floor, ceiling = math.Inf(-1), math.Inf(1)
	if h.Floored {
		floor = h.Heaps[0].Value
	}
	if h.Capped {
		ceiling = h.Heaps[len(h.Heaps)-1].Value
	}
	return floor, ceiling
}

func (h heaped) moments(parameters []expr) (mean, variance expr) {
	body, logs := split(parameters, len(h.Heaps)+1)
	scaled := func(y float64) expr { return formula.Constant((y - h.traits().origin) / h.Target.Scale) }
	floor, ceiling := h.limits()
	mean, variance = h.body.moments(body)
	means := []expr{mean.Max(scaled(floor)).Min(scaled(ceiling))}
	for _, heap := range h.Heaps {
		means = append(means, scaled(heap.Value))
	}
	return pooled(each(logs, expr.Exp), means, []expr{variance})
}

func (h heaped) simulate(parameters []float64, rng *rand.Rand) float64 {
	body, logs := split(parameters, len(h.Heaps)+1)
	if part := choose(logs, rng); part > 0 {
		return h.Heaps[part-1].Value
	}
	floor, ceiling := h.limits()
	return min(max(h.body.simulate(body, rng), floor), ceiling)
}

func (h heaped) newCurve(draws int) curve {
	c := &heapedCurve{body: h.body.newCurve(draws), weights: make([]float64, draws)}
	c.Values, c.Chances, c.Body = valuesOf(h.Heaps), make([]float64, len(h.Heaps)), c.body
	c.Floor, c.Ceiling = h.limits()
	return c
}

type heapedCurve struct {
	predictive.Atoms
	exponentials
	body    curve
	weights []float64 // of the draws, given that the value is from the body
}

func (c *heapedCurve) load(weights []float64, parameters [][]float32) {
	body, logs := split(parameters, len(c.Values)+1)
	var total, rest float64
	for part, logChances := range slices.Backward(logs) {
		rest = c.weigh(c.weights, weights, logChances)
		if total += rest; part > 0 {
			c.Chances[part-1] = rest
		}
	}
	floats.Scale(1/total, c.Chances) // for float32's rounding
	floats.Scale(1/rest, c.weights)
	c.body.load(c.weights, body)
	c.Refresh()
}
