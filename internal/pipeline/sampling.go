package pipeline

import (
	"context"
	"math"
	"time"

	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/plan"
	"github.com/warmchain/warmchain/internal/random"
	"github.com/warmchain/warmchain/internal/rundir"
	"github.com/warmchain/warmchain/mcmc"
)

func (r *Run) runChain(ctx context.Context, index int, threads executor.Threads) error {
	settings := r.Manifest.Settings
	length, extended, err := r.Length()
	if err != nil {
		return err
	}
	chain, err := r.Chain(index)
	if err != nil {
		return err
	}
	if chain == nil {
		chain = &Chain{Index: index}
	}
	posterior := mlp.NewGrowingPosterior(settings.Network, r.sampled(), threads)
	defer posterior.Close()
	task := &samplingTask{
		chain: chain, length: length, extended: extended, sampling: settings.Sampling,
		target: &abortable{Target: posterior, ctx: ctx},
		watch:  r.startStopwatch(&chain.Timing),
		cut:    plan.Cut{Warmup: length.Warmup, Steps: math.MaxInt},
	}
	defer task.watch.stop()
	task.warmupDeadline, task.deadline = r.deadlines(index)
	for _, cut := range settings.Cuts {
		if cut.Chain == index {
			task.cut = cut
		}
	}
	if err := r.startSampler(task); err != nil {
		return err
	}
	return r.drive(ctx, TaskName(chainKind, index), task)
}

func (r *Run) startSampler(task *samplingTask) (err error) {
	chain, settings := task.chain, r.Manifest.Settings
	if chain.Sampler != nil {
		task.sampler, err = mcmc.RestoreChain(task.target, chain.Sampler)
		return err
	}
	start, err := r.startOf(chain.Index)
	if err != nil {
		return err
	}
	config := settings.Sampling.Config(task.length.Warmup, random.Key(settings.Seed, chainKind, chain.Index))
	if task.sampler, err = mcmc.NewChain(task.target, start, config); err != nil {
		chain.Failure = err.Error()
	}
	return nil
}

func (r *Run) startOf(chain int) ([]float64, error) {
	settings := r.Manifest.Settings
	if settings.ColdStart {
		return settings.Network.PriorDraw(random.New(settings.Seed, "cold start", chain)), nil
	}
	var selection Selection
	if err := r.need(selectionName, &selection); err != nil {
		return nil, err
	}
	network, err := r.Candidate(selection.Candidates[chain])
	return doubles(network.Best), err
}

// abortable lets a long step be abandoned: once armed and out of time, it has no finite density.
type abortable struct {
	mcmc.Target
	ctx      context.Context
	deadline time.Time
	armed    bool
	aborted  bool
}

func (a *abortable) LogDensity(position, gradient []float64) float64 {
	if a.armed && (a.ctx.Err() != nil || passed(a.deadline)) {
		a.aborted = true
		return math.NaN()
	}
	return a.Target.LogDensity(position, gradient)
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && time.Until(deadline) <= 0 }

type samplingTask struct {
	chain    *Chain
	length   plan.Length
	extended bool
	sampling plan.Sampling
	target   *abortable
	sampler  *mcmc.Chain
	watch    *stopwatch

	// A budget cuts the chain by the clock; cut repeats such a run by its counts.
	warmupDeadline, deadline time.Time
	cut                      plan.Cut

	last      mcmc.Stats
	gradients int // in this process
	err       error
}

func (t *samplingTask) finished() bool { return t.err != nil || t.chain.reached(t.length, t.extended) }

func (t *samplingTask) step() {
	chain := t.chain
	if !chain.WarmedUp && (chain.Warmup >= t.cut.Warmup || passed(t.warmupDeadline)) {
		t.sampler.EndWarmup()
		chain.WarmedUp, chain.WarmupCPUSeconds = true, t.watch.lap()
	}
	if chain.WarmedUp && !t.extended && (chain.Steps >= t.cut.Steps || passed(t.currentDeadline())) {
		t.endEarly()
		return
	}
	stats, completed := t.transition()
	if !completed {
		return
	}
	t.last = stats
	t.gradients += stats.Evaluations
	chain.Gradients += stats.Evaluations
	if !chain.WarmedUp {
		chain.Warmup++
		if chain.Trail.due(chain.Warmup) {
			chain.Trail.add(chain.Warmup, t.watch.lap(), singles(t.sampler.Position()))
		}
		return
	}
	chain.Steps++
	chain.Moves += count(stats.Moved)
	chain.Divergent += count(stats.Divergent)
	chain.NonFinite += count(stats.NonFinite)
	chain.MaxDepthHits += count(t.sampling.Sampler == mcmc.NUTS && stats.TreeDepth >= t.sampling.MaxDepth)
	if chain.Steps%t.length.Thin == 0 {
		chain.Draws.add(t.sampler.Position(), stats, t.watch.lap())
	}
}

// currentDeadline spares the first step after warm-up, without which the chain would have nothing to give.
func (t *samplingTask) currentDeadline() time.Time {
	switch {
	case !t.chain.WarmedUp:
		return t.warmupDeadline
	case t.chain.Steps == 0:
		return time.Time{}
	}
	return t.deadline
}

// endEarly keeps the present position if the chain has no draw yet, so that its work is not lost.
func (t *samplingTask) endEarly() {
	t.chain.Ended = true
	if t.chain.Draws.Len() == 0 {
		t.chain.Draws.add(t.sampler.Position(), t.last, t.watch.lap())
	}
}

// transition takes one step. A trajectory of NUTS or HMC can take minutes, so one that is
// interrupted or out of time is abandoned, and the sampler is put back as it was.
func (t *samplingTask) transition() (stats mcmc.Stats, completed bool) {
	if t.sampling.Sampler != mcmc.NUTS && t.sampling.Sampler != mcmc.HMC {
		return t.sampler.Step(), true
	}
	var before []byte
	if before, t.err = t.sampler.MarshalBinary(); t.err != nil {
		return stats, false
	}
	t.target.armed, t.target.aborted, t.target.deadline = true, false, t.currentDeadline()
	stats = t.sampler.Step()
	t.target.armed = false
	if t.target.aborted {
		t.sampler, t.err = mcmc.RestoreChain(t.target, before)
	}
	return stats, !t.target.aborted
}

func (t *samplingTask) advance() Advance {
	return Advance{StageSampling, t.chain.Index, t.chain.fraction(t.length, t.extended), t.gradients}
}

func (t *samplingTask) record() (rundir.Record, error) {
	t.watch.lap()
	if t.err == nil && t.sampler != nil {
		t.chain.Sampler, t.err = t.sampler.MarshalBinary()
	}
	return t.chain, t.err
}
