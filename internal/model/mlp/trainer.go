package mlp

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Adam's constants (Kingma and Ba 2015).
const (
	beta1       = 0.9
	usualBeta2  = 0.999
	adamEpsilon = 1e-8
)

// stepRadix splits the step count into two digits that float32 holds exactly.
const stepRadix = 1 << 24

// Step holds the settings of one epoch.
type Step struct {
	// Batch is the most rows in one update. The epoch is cut into the fewest batches that allows,
	// all of nearly one size, so that no small last batch adds noise.
	Batch int
	// The learning rate moves linearly from RateFrom, at the first update, towards RateTo.
	RateFrom, RateTo float64
	// WeightDecay shrinks every parameter by this times the learning rate in each update.
	WeightDecay float64
	// Beta2 is the memory of Adam's second moment. With 0 it is the usual 0.999.
	Beta2 float64
	// Dropout, below 1, is the probability that a hidden unit is dropped for a row.
	Dropout float64
	// Clip, if positive, limits the norm of the gradient.
	Clip float64
	// Key alone decides the order of the rows and the dropout masks.
	Key uint64
	// Stop, once it is closed, ends the epoch after the update in hand.
	Stop <-chan struct{}
}

// A Trainer minimises the mean negative log likelihood with AdamW. One goroutine may use it.
type Trainer struct {
	dim        int
	constant   float64
	meanWeight float64
	pass       *pass
	gatherer   gatherer
	order      []int32
	source     rand.PCG
	update     kernel.AdamStep

	// These vectors are padded with zeros for the kernel.
	weights, mean, square, gradient []float32
	// shifts are the parameters of the effects, which only Settle moves.
	shifts []float32
	steps  int64
}

// NewTrainer returns a Trainer that starts from a copy of start.
func NewTrainer(spec Spec, data *Data, start []float64) *Trainer {
	data.mustFit(spec.layout())
	mustMatch("parameters", len(start), spec.Dim())
	start, shifts := start[:spec.NetworkDim()], start[spec.NetworkDim():]
	size := kernel.Padded(len(start))
	t := &Trainer{
		shifts: pick.Convert[float32](shifts), dim: len(start), constant: spec.Family().Constant(), meanWeight: data.totalWeight / float64(data.rows),
		pass: newPass(spec), gatherer: data.gatherer(),
		order:   make([]int32, data.rows),
		weights: kernel.Aligned(size), mean: kernel.Aligned(size),
		square: kernel.Aligned(size), gradient: kernel.Aligned(size),
	}
	for i, x := range start {
		t.weights[i] = float32(x)
	}
	return t
}

// Epoch visits every row once and returns the mean loss that the updates saw. It skips an update
// whose loss or gradient is not finite, and returns NaN if it skipped them all.
func (t *Trainer) Epoch(step Step) (meanLoss float64) {
	if !allFinite(t.weights) {
		return math.NaN()
	}
	defer kernel.FlushDenormals().Restore()
	random.Reseed(&t.source, step.Key)
	shuffle(t.order, &t.source)
	t.pass.SetDropout(step.Dropout, &t.source)

	rows := len(t.order)
	batches := ceilDiv(rows, max(1, min(step.Batch, rows)))
	var sum, weight float64
	for b := range batches {
		select {
		case <-step.Stop:
			return math.NaN()
		default:
		}
		batch := t.order[b*rows/batches : (b+1)*rows/batches]
		// The batch's expected weight, unlike its actual weight, keeps the gradient unbiased.
		batchWeight := float64(len(batch)) * t.meanWeight
		logLikelihood := t.batchGradient(batch)
		norm := math.Sqrt(kernel.Dot(t.gradient, t.gradient)) / batchWeight
		if !isFinite(logLikelihood) || !isFinite(norm) {
			continue
		}
		scale := -1 / batchWeight
		if step.Clip > 0 && norm > step.Clip {
			scale *= step.Clip / norm
		}
		rate := step.RateFrom + (step.RateTo-step.RateFrom)*float64(b)/float64(batches)
		t.descend(scale, rate, step.WeightDecay, cmp.Or(step.Beta2, usualBeta2))
		sum += logLikelihood
		weight += batchWeight
	}
	return -sum/weight - t.constant
}

// batchGradient returns the rows' weighted log likelihood, and leaves its gradient in t.gradient.
func (t *Trainer) batchGradient(batch []int32) (sum float64) {
	t.pass.loadNetwork(t.weights)
	t.pass.shifts = t.shifts
	for rows := range slices.Chunk(batch, kernel.TileRows) {
		t.pass.Forward(t.gatherer.Tile(rows), len(rows))
		_, weighted := t.pass.Score()
		sum += weighted
		t.pass.Backward(nil)
	}
	t.pass.TakeGradient(t.gradient)
	return sum
}

// descend makes one AdamW update, taking scale times t.gradient as the gradient of the loss.
func (t *Trainer) descend(scale, rate, decay, beta2 float64) {
	t.steps++
	meanBias := 1 - power(beta1, t.steps)
	rootBias := math.Sqrt(1 - power(beta2, t.steps))
	t.update = kernel.AdamStep{
		Scale: float32(scale), MeanRate: 1 - beta1, SquareRate: float32(1 - beta2), Shrink: float32(1 - rate*decay),
		Rate: float32(rate * rootBias / meanBias), Epsilon: float32(adamEpsilon * rootBias),
	}
	t.update.Apply(t.weights, t.mean, t.square, t.gradient)
}

// power returns xⁿ by squaring, several times faster than math.Pow.
func power(x float64, n int64) float64 {
	result := 1.0
	for ; n > 0; n, x = n>>1, x*x {
		if n&1 == 1 {
			result *= x
		}
	}
	return result
}

// shuffle fills order with a random permutation, by the inside-out form of Fisher and Yates's
// method. Each draw serves two rows; scaling 32 bits without rejection favours no row by more
// than len(order)/2³².
func shuffle(order []int32, source *rand.PCG) {
	var bits uint64
	for i := range order {
		if i&1 == 0 {
			bits = source.Uint64()
		}
		j := (bits & math.MaxUint32) * uint64(i+1) >> 32
		bits >>= 32
		order[i] = order[j]
		order[j] = int32(i)
	}
}

// Weights returns a copy of the parameters.
func (t *Trainer) Weights() []float32 { return slices.Concat(t.weights[:t.dim], t.shifts) }

// Settle fits the effects to some rows, given the network as it is.
func (t *Trainer) Settle(rows ...*Data) {
	weights := t.Weights()
	t.pass.SetDropout(0, nil)
	t.pass.settle(weights, rows)
	copy(t.shifts, weights[t.dim:])
}

// State returns a copy of the weights, Adam's two moments, the step count and the effects.
func (t *Trainer) State() []float32 {
	count := []float32{float32(t.steps / stepRadix), float32(t.steps % stepRadix)}
	return slices.Concat(t.weights[:t.dim], t.mean[:t.dim], t.square[:t.dim], count, t.shifts)
}

// Restore returns to a State, after which training repeats exactly. On error it changes nothing.
func (t *Trainer) Restore(state []float32) error {
	if want := 3*t.dim + 2 + len(t.shifts); len(state) != want {
		return fmt.Errorf("the optimiser's state has %d values, but this network needs %d", len(state), want)
	}
	count := state[3*t.dim:][:2]
	for _, digit := range count {
		if !within(float64(digit), 0, stepRadix-1) || digit != float32(int32(digit)) {
			return fmt.Errorf("the optimiser's state has a damaged step count (%g)", digit)
		}
	}
	for i, part := range [][]float32{t.weights, t.mean, t.square} {
		copy(part, state[i*t.dim:(i+1)*t.dim])
	}
	copy(t.shifts, state[3*t.dim+2:])
	t.steps = int64(count[0])*stepRadix + int64(count[1])
	return nil
}
