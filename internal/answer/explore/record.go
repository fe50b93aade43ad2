package explore

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/mcmc"
)

const (
	replayedIterations  = 300
	measuredEvaluations = 16_000
	longestTrail        = 12
	maxDepth            = 8
)

// What happened in an iteration, as the page knows it.
const (
	stayed byte = iota
	moved
	diverged
)

// run is one sampler at one step size: its first iterations, and figures from all of it.
type run struct {
	Frames       fractions `json:"frames"` // the start, then the position after each iteration
	Outcomes     []byte    `json:"outcomes"`
	Trails       fractions `json:"trails"` // on a plane, some of the points that each iteration evaluated
	TrailLengths []byte    `json:"trail_lengths"`
	Costs        []int     `json:"costs"` // evaluations by each iteration

	Accept           float64  `json:"accept"`
	Divergent        float64  `json:"divergent"`
	ESSPerEvaluation *float64 `json:"ess_per_evaluation"` // of the worst quantity; null for a stuck chain
	Spread           float64  `json:"spread"`             // sd of the draws over the true sd, at its worst
}

// spy notes where a sampler looks.
type spy struct {
	mcmc.Target
	watching bool
	seen     [][]float64
}

func (s *spy) LogDensity(position, gradient []float64) float64 {
	if s.watching {
		s.seen = append(s.seen, slices.Clone(position))
	}
	return s.Target.LogDensity(position, gradient)
}

// columns collects rows as one series for each quantity.
type columns [][]float64

func (c *columns) add(row []float64) {
	if *c == nil {
		*c = make(columns, len(row))
	}
	for i, value := range row {
		(*c)[i] = append((*c)[i], value)
	}
}

// config has no warm-up, so the step size stays as given.
func (s *scene) config(sampler mcmc.Sampler, stepSize float64, seed uint64) mcmc.Config {
	return mcmc.Config{
		Sampler:           sampler,
		Seed:              random.Key(seed, "explore "+s.Name+" "+string(sampler)),
		StepSize:          stepSize,
		MaxDepth:          maxDepth,
		PathLength:        s.length,
		DecoherenceLength: s.length,
	}
}

func record(s *scene, sampler mcmc.Sampler, stepSize float64, seed uint64) (run, error) {
	target := &spy{Target: s.target}
	chain, err := mcmc.NewChain(target, s.start, s.config(sampler, stepSize, seed))
	if err != nil {
		return run{}, err
	}
	var r run
	var measured columns
	r.Frames.add(s.draw(s.start)...)
	evaluations := 0
	for evaluations < measuredEvaluations || chain.Iteration() < replayedIterations {
		replayed := chain.Iteration() < replayedIterations
		target.watching, target.seen = replayed && s.Shading != nil, nil
		stats := chain.Step()
		if replayed {
			r.addIteration(s, chain.Position(), stats, target.seen)
		}
		measured.add(s.measure(chain.Position()))
		evaluations += stats.Evaluations
		r.Accept += stats.Accept
		if stats.Divergent {
			r.Divergent++
		}
	}
	r.Accept /= float64(chain.Iteration())
	r.Divergent /= float64(chain.Iteration())
	r.summarise(measured, s.sd, evaluations)
	return r, nil
}

func (r *run) addIteration(s *scene, position []float64, stats mcmc.Stats, seen [][]float64) {
	outcome := stayed
	if stats.Divergent {
		outcome = diverged
	} else if stats.Moved {
		outcome = moved
	}
	r.Frames.add(s.draw(position)...)
	r.Outcomes = append(r.Outcomes, outcome)
	r.Costs = append(r.Costs, stats.Evaluations)
	kept := min(len(seen), longestTrail)
	r.TrailLengths = append(r.TrailLengths, byte(kept))
	for i := range kept {
		r.Trails.add(s.draw(seen[(i+1)*len(seen)/kept-1])...)
	}
}

func (r *run) summarise(measured columns, sd []float64, evaluations int) {
	least := math.Inf(1)
	r.Spread = 1
	for i, column := range measured {
		least = min(least, diag.BulkESS([][]float64{column}))
		if spread := stat.StdDev(column, nil) / sd[i]; math.Abs(spread-1) > math.Abs(r.Spread-1) {
			r.Spread = spread
		}
	}
	if !math.IsNaN(least) {
		r.ESSPerEvaluation = new(least / float64(evaluations))
	}
}
