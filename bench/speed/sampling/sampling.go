// Package sampling times one chain, for the benchmarks.
package sampling

import (
	"context"
	"time"

	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/speed"
	"github.com/warmchain/warmchain/mcmc"
)

// Chain is one chain's draws and what they cost, warm-up included.
type Chain struct {
	Draws           [][]float64
	Gradients       int
	Divergent       int // after warm-up
	Total, InTarget time.Duration
}

// Run runs one chain from the problem's position on one thread.
func Run(ctx context.Context, p speed.Problem, config mcmc.Config, draws int) (Chain, error) {
	target := &timedTarget{Posterior: mlp.NewPosterior(p.Spec, p.Data, 1)}
	defer target.Close()
	start := time.Now()
	positions, stats, err := mcmc.Sample(ctx, target, p.Position, config, draws)
	s := Chain{Draws: positions, Gradients: target.calls, Total: time.Since(start), InTarget: target.spent}
	for _, step := range stats {
		if step.Divergent {
			s.Divergent++
		}
	}
	return s, err
}

type timedTarget struct {
	*mlp.Posterior
	calls int
	spent time.Duration
}

func (t *timedTarget) LogDensity(position, gradient []float64) float64 {
	start := time.Now()
	value := t.Posterior.LogDensity(position, gradient)
	t.calls, t.spent = t.calls+1, t.spent+time.Since(start)
	return value
}
