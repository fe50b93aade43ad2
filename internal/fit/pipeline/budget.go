package pipeline

import (
	"sync"
	"time"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/mlp"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/problem"
)

// Shares of a time budget. A run aims to end a little early, and its chains are cut short only
// when they would carry it past cutAt, which leaves room under the promised 1.1.
const (
	aimAt        = 0.97
	cutAt        = 1.03
	timingShare  = 0.01
	latestWarmup = 0.6 // of a chain's time
)

// Budget is a wall time for a whole run.
type Budget struct {
	Start   time.Time
	Total   time.Duration
	Threads int
	// Given has the counts that the user set, which are run in full; the others are plan.Open.
	Given plan.Counts

	closing time.Duration // expected of the model stage
}

func (b *Budget) at(share float64) time.Time {
	return b.Start.Add(time.Duration(share*float64(b.Total)) - b.closing)
}

// Resources measures this machine, and returns what the rest of the budget can buy.
func (b *Budget) Resources(settings plan.Settings, problem *problem.Problem) plan.Resources {
	// Time per row is flat, so a part of a large table tells the cost of all of it.
	const mostTimedRows = 50_000
	sampled := problem.Sampled()
	timed := sampled.AtMost(mostTimedRows)
	gradient := timeGradient(problem.Network, timed.Pack(problem.Network), b.Threads, time.Duration(timingShare*float64(b.Total)))
	costs := plan.CostsOf(problem.Network, settings.Sampling.Sampler, sampled.Len(), gradient*float64(sampled.Len())/float64(timed.Len()))
	b.closing = closingTime(settings, problem, costs.Gradient/float64(sampled.Len()), b.Threads)
	return plan.Resources{Seconds: max(time.Until(b.at(aimAt)).Seconds(), 0) * float64(b.Threads), Threads: b.Threads, Costs: costs}
}

// timeGradient gives the seconds of a gradient while all the threads compute one, from about the given time of that.
func timeGradient(spec mlp.Spec, data *mlp.Data, threads int, spend time.Duration) float64 {
	rates := make([]float64, threads)
	var group sync.WaitGroup
	for thread := range threads {
		group.Go(func() {
			posterior := mlp.NewPosterior(spec, data, 1)
			defer posterior.Close()
			position, gradient := spec.InitWeights(random.New(0, "timing")), make([]float64, spec.Dim())
			rate := func(spend time.Duration) float64 {
				start, calls := time.Now(), 0.0
				for calls == 0 || time.Since(start) < spend {
					posterior.LogDensity(position, gradient)
					calls++
				}
				return calls / time.Since(start).Seconds()
			}
			rate(spend / 3) // until the threads have settled on their cores
			rates[thread] = rate(spend * 2 / 3)
		})
	}
	group.Wait()
	return float64(threads) / floats.Sum(rates)
}

// closingTime estimates the model stage from the seconds that a gradient takes for each row.
func closingTime(settings plan.Settings, problem *problem.Problem, gradientPerRow float64, threads int) time.Duration {
	const (
		forwardShare  = 0.45  // of a gradient
		scoringPerRow = 15e-8 // for each draw
		checkPasses   = 2     // over all the draws
	)
	rows := problem.Rows
	kept := float64(max(settings.KeepDraws, min(plan.FewestKeptDraws(problem.Network, problem.Sampled().Len()), plan.DrawsInAll)))
	forward := forwardShare * gradientPerRow
	scoring := float64(rows.Counts.Test+rows.Check().Len()) * kept * (forward + scoringPerRow) / float64(threads)
	checking := float64(rows.Check().Len()) * checkPasses * plan.DrawsInAll * forward
	if settings.ChooseDraws {
		scoring *= 2 * plan.FewestChosenDraws / kept
		checking = float64(rows.Check().Len()+plan.ChoiceProbes(problem.Sampled().Len())) * plan.DrawsInAll * forward / float64(threads)
	}
	return time.Duration((scoring + checking) * float64(time.Second))
}

// planSampling gives the chains all the time that the warm start left.
func (p *Pipeline) planSampling(problem *problem.Problem, threads int) plan.Length {
	settings := p.Manifest.Settings
	counts := settings.Counts
	counts.Length = p.Budget.Given.Length
	p.Budget.Threads = threads
	return plan.FillLength(settings.Sampling.Sampler, counts, p.Budget.Resources(settings, problem))
}

// deadlines says when a chain that starts now must end its warm-up, and when it must end.
// A zero time is no deadline.
func (p *Pipeline) deadlines(chain int) (warmup, end time.Time) {
	budget := p.Budget
	if budget == nil {
		return warmup, end
	}
	wavesLeft := (p.Manifest.Settings.Counts.Chains-1)/budget.Threads - chain/budget.Threads + 1
	share := time.Until(budget.at(cutAt)) / time.Duration(wavesLeft)
	if budget.Given.Warmup == plan.Open {
		warmup = time.Now().Add(time.Duration(latestWarmup * float64(share)))
	}
	if budget.Given.Draws == plan.Open {
		end = time.Now().Add(share)
	}
	return warmup, end
}
