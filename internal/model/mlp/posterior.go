package mlp

import (
	"math"
	"runtime"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

const (
	// blockRows is the number of rows whose gradient is summed in float32. It never depends on
	// the number of threads, and so neither does any result.
	blockRows = 10 * kernel.TileRows
	// waveValues bounds the memory that holds blocks' gradients until they are added in order.
	waveValues = 1 << 18
	// mostSorted bounds the positions in embeddings that a Posterior sorts, at about 4 bytes each.
	mostSorted = 1 << 23
)

// Posterior is the log posterior density of a network's parameters, up to the evidence.
// One goroutine at a time may use it.
type Posterior struct {
	spec     Spec
	data     *Data
	bins     []*kernel.Bins // of each tile; nil where it is not sorted
	prior    prior
	constant float64 // normalising constants of the likelihood and the prior

	// effects is nil for a model without any.
	effects *sampledEffects

	threads     func() int
	mostThreads int
	passes      []*pass
	team        *team
	results     []blockResult // one for each block of a wave

	// The current job, which the team reads.
	weights    []float32
	evaluation int // counts from 1
	backward   bool
	firstBlock int

	ownBlocks, allBlocks int
}

type blockResult struct {
	logLikelihood float64
	gradient      []float32
}

// NewPosterior returns the posterior given data. Up to threads goroutines share each evaluation,
// and the result has the same bits for any number of them. Call Close to release them.
func NewPosterior(spec Spec, data *Data, threads int) *Posterior {
	return NewGrowingPosterior(spec, data, func() int { return threads })
}

// NewGrowingPosterior is NewPosterior with a number of threads that is asked before each evaluation, and may rise.
func NewGrowingPosterior(spec Spec, data *Data, threads func() int) *Posterior {
	p := newPosterior(spec, data, threads)
	if data.rows*(len(spec.Curves)+len(spec.Levels)) <= mostSorted {
		for i := range p.bins {
			p.bins[i] = p.passes[0].Sort(data.tile(i * kernel.TileRows))
		}
	}
	return p
}

// newPosterior allows the rows to change between evaluations.
func newPosterior(spec Spec, data *Data, threads func() int) *Posterior {
	data.mustFit(spec.layout())
	dim, prior := spec.Dim(), spec.prior()
	p := &Posterior{
		spec: spec, data: data, bins: make([]*kernel.Bins, ceilDiv(data.rows, kernel.TileRows)),
		prior:    prior,
		constant: data.totalWeight*spec.Family().Constant() + prior.constant(),
		threads:  threads, mostThreads: max(min(ceilDiv(data.rows, blockRows), runtime.GOMAXPROCS(0)), 1),
		weights: kernel.Aligned(dim),
	}
	p.effects = newSampledEffects(spec, data)
	p.startTeam(1)
	return p
}

// startTeam makes a team of this many threads, with their buffers.
func (p *Posterior) startTeam(threads int) {
	for len(p.passes) < threads {
		p.passes = append(p.passes, newPass(p.spec))
	}
	wave := 1
	if threads > 1 {
		wave = min(ceilDiv(p.data.rows, blockRows), max(8*threads, waveValues/p.passes[0].networkDim))
	}
	for len(p.results) < wave {
		p.results = append(p.results, blockResult{gradient: kernel.Aligned(kernel.Padded(p.passes[0].networkDim))})
	}
	p.team = newTeam(threads, patienceFor(p.spec.FLOPs(blockRows)), p.runBlock)
}

// Dim returns the number of parameters.
func (p *Posterior) Dim() int { return len(p.weights) }

// Close ends the goroutines that share the work. It may be called more than once.
func (p *Posterior) Close() {
	p.team.close()
	p.mostThreads = 1
}

// LogDensity returns the log likelihood summed over rows plus the log prior, and fills gradient.
// A position that is not finite in float32 gives NaN.
//
// The kernel sees the position rounded to float32, and the gradient corrects the value for that
// to first order. A nil gradient skips the backward pass, and with it this small correction.
func (p *Posterior) LogDensity(position, gradient []float64) float64 {
	mustMatch("parameters", len(position), len(p.weights))
	p.writeWeights(p.weights, position)
	if !allFinite(p.weights) {
		for i := range gradient {
			gradient[i] = math.NaN()
		}
		return math.NaN()
	}
	value := p.logLikelihood(gradient)
	var rounding float64
	for i, g := range gradient[:min(len(gradient), p.passes[0].networkDim)] {
		rounding += g * (position[i] - float64(p.weights[i]))
	}
	if p.effects != nil {
		value += p.effects.logPrior(position, gradient)
	}
	return value + rounding + p.prior.logDensity(position, gradient) + p.constant
}

// logLikelihood runs the blocks in waves, and adds their results in index order.
func (p *Posterior) logLikelihood(gradient []float64) (sum float64) {
	if threads := min(p.threads(), p.mostThreads); threads > len(p.passes) {
		p.team.close()
		p.startTeam(threads)
	}
	p.evaluation++
	p.backward = gradient != nil
	if p.backward {
		mustMatch("gradient values", len(gradient), len(p.weights))
		clear(gradient)
	}
	blocks := ceilDiv(p.data.rows, blockRows)
	for p.firstBlock = 0; p.firstBlock < blocks; p.firstBlock += len(p.results) {
		wave := p.results[:min(len(p.results), blocks-p.firstBlock)]
		p.team.run(len(wave))
		p.allBlocks += len(wave)
		for _, result := range wave {
			sum += result.logLikelihood
			for i, g := range result.gradient[:min(len(gradient), p.passes[0].networkDim)] {
				gradient[i] += float64(g)
			}
		}
	}
	return sum
}

// Blocks counts the blocks of rows evaluated so far: by the calling goroutine, and with its helpers.
func (p *Posterior) Blocks() (own, all int) { return p.ownBlocks, p.allBlocks }

func (p *Posterior) runBlock(member, index int) {
	if member == 0 {
		p.ownBlocks++
	}
	defer kernel.FlushDenormals().Restore()
	pass, start := p.passes[member], (p.firstBlock+index)*blockRows
	if pass.evaluation != p.evaluation {
		pass.Load(p.weights)
		pass.evaluation = p.evaluation
	}
	var sum float64
	for first := start; first < min(start+blockRows, p.data.rows); first += kernel.TileRows {
		if first+kernel.TileRows < p.data.rows {
			next, _ := p.data.tile(first + kernel.TileRows)
			pass.Expect(next)
		}
		tile, rows := p.data.tile(first)
		pass.Forward(tile, rows)
		_, weighted := pass.Score()
		sum += weighted
		if p.backward {
			if p.effects != nil {
				p.effects.keep(first, pass.Outputs())
			}
			pass.Backward(p.bins[first/kernel.TileRows])
		}
	}
	p.results[index].logLikelihood = sum
	if p.backward {
		pass.TakeGradient(p.results[index].gradient)
	}
}

// allFinite is needed because an activation can hide a weight that is not finite.
func allFinite(values []float32) bool { return isFinite(kernel.Dot(values, values)) }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
