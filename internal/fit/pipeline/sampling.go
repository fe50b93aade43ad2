package pipeline

import (
	"context"
	"math"
	"time"

	"github.com/warmchain/warmchain/internal/fit/chainlog"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/problem"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

func (p *Pipeline) runChain(ctx context.Context, index int, threads executor.Threads) error {
	settings := p.Manifest.Settings
	length, extended, err := p.Length()
	if err != nil {
		return err
	}
	chain, err := p.Chain(index)
	if err != nil {
		return err
	}
	if chain == nil {
		chain = &chainlog.Chain{Index: index}
	}
	problem, err := p.Problem()
	if err != nil {
		return err
	}
	task := &samplingTask{
		problem: problem, chain: chain, length: length, extended: extended, sampling: settings.Sampling,
		target: &abortable{ctx: ctx},
		watch:  p.startStopwatch(&chain.Timing),
		cut:    plan.Cut{Warmup: length.Warmup, Steps: math.MaxInt},
	}
	defer task.watch.stop()
	if !extended {
		task.plateau = plateau{problem, settings.Plateau}
	}
	task.warmupDeadline, task.deadline = p.deadlines(index)
	for _, cut := range settings.Cuts {
		if cut.Chain == index {
			task.cut = cut
		}
	}
	task.phases = p.phasesLeft(task, threads)
	for _, phase := range task.phases {
		defer phase.target.Close()
	}
	task.target.sharedTarget, task.watch.blocks = task.phases[0].target, blocksOf(task.phases)
	if err := p.startSampler(task); err != nil {
		return err
	}
	return p.drive(ctx, record.TaskName(record.ChainKind, index), task)
}

// sharedTarget is a posterior whose evaluations a team of goroutines shares.
type sharedTarget interface {
	mcmc.Target
	Precondition(information []float32)
	Weights(position []float64) []float32
	Place(position []float64, weights []float32)
	Blocks() (own, all int)
	Close()
}

// posterior packs the rows only for a sampler that reads them all in every step.
func (p *Pipeline) posterior(network mlp.Spec, rows mlp.Rows, packed func() *mlp.Data, threads executor.Threads) sharedTarget {
	if batch := p.Manifest.Settings.Sampling.Batch; batch > 0 {
		return mlp.NewMinibatch(network, rows, batch, threads)
	}
	return mlp.NewGrowingPosterior(network, packed(), threads)
}

func (p *Pipeline) startSampler(task *samplingTask) (err error) {
	chain, settings, spec := task.chain, p.Manifest.Settings, task.problem.Network
	if chain.Sampler != nil {
		task.target.Precondition(chain.Information)
		task.sampler, err = mcmc.RestoreChain(task.target, chain.Sampler)
		return err
	}
	start, err := p.startOf(chain.Index, spec)
	if err != nil {
		return err
	}
	weights := pick.Convert[float32](start)
	task.settle(start, weights)
	sampling := settings.Sampling
	if batches, ok := task.target.sharedTarget.(*mlp.Minibatch); ok && sampling.NoiseFollowsSignal {
		sampling = sampling.ForSignal(batches.Information(spec, weights))
	}
	config := sampling.Config(task.length.Warmup, random.Key(settings.Seed, record.ChainKind, chain.Index))
	if task.sampler, err = mcmc.NewChain(task.target, start, config); err != nil {
		chain.Failure = err.Error()
	}
	return nil
}

func (p *Pipeline) startOf(chain int, spec mlp.Spec) ([]float64, error) {
	settings := p.Manifest.Settings
	if settings.ColdStart {
		return spec.PriorDraw(random.New(settings.Seed, "cold start", chain)), nil
	}
	var selection ensemble.Selection
	if err := p.Need(record.SelectionName, &selection); err != nil {
		return nil, err
	}
	network, err := p.Candidate(selection.Candidates[chain])
	return pick.Convert[float64](network.Best), err
}

// abortable lets a long step be abandoned: once armed and out of time, it has no finite density.
type abortable struct {
	sharedTarget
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
	return a.sharedTarget.LogDensity(position, gradient)
}

func (a *abortable) SelectBatch(seed uint64, batch int) {
	if target, ok := a.sharedTarget.(mcmc.MinibatchTarget); ok {
		target.SelectBatch(seed, batch)
	}
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && time.Until(deadline) <= 0 }

type samplingTask struct {
	problem  *problem.Problem
	chain    *chainlog.Chain
	length   plan.Length
	extended bool
	sampling plan.Sampling
	target   *abortable
	sampler  *mcmc.Chain
	watch    *stopwatch
	// phases are those that are left. In the last, the chain sees all its rows.
	phases  []phase
	plateau plateau

	// A budget cuts the chain by the clock; cut repeats such a run by its counts.
	warmupDeadline, deadline time.Time
	cut                      plan.Cut

	last      mcmc.Stats
	gradients int // in this process
	err       error
}

func (t *samplingTask) weights() []float32 { return t.target.Weights(t.sampler.Position()) }

// settle fits the effects among the weights to the rows that the chain now sees, and moves the position there.
func (t *samplingTask) settle(position []float64, weights []float32) {
	if t.problem.Network.EffectsDim() == 0 {
		return
	}
	t.chain.Information = mlp.Settle(t.problem.Network, weights, t.phases[0].rows)
	t.target.Precondition(t.chain.Information)
	t.target.Place(position, weights)
}

func (t *samplingTask) finished() bool { return t.err != nil || t.chain.Reached(t.length, t.extended) }

func (t *samplingTask) step(context.Context) {
	chain := t.chain
	endsWarmup := !chain.WarmedUp && (chain.Warmup >= t.cut.Warmup || passed(t.warmupDeadline))
	for len(t.phases) > 1 && (endsWarmup || chain.Warmup >= t.phases[0].end) {
		if !t.endPhase() {
			return
		}
	}
	if endsWarmup {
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
		if t.phases[0].keeps(chain.Warmup) {
			t.keepHoldoutDraw()
		}
		if chain.Trail.Due(chain.Warmup) {
			chain.Trail.Add(chain.Warmup, t.watch.lap(), t.weights())
		}
		return
	}
	chain.Steps++
	chain.Moves += count(stats.Moved)
	chain.Divergent += count(stats.Divergent)
	chain.NonFinite += count(stats.NonFinite)
	chain.MaxDepthHits += count(stats.TreeDepth >= t.sampling.MaxDepth)
	if chain.Steps%t.length.Thin == 0 {
		addDraw(&chain.Draws, t.weights(), stats, t.watch.lap())
		chain.Ended = chain.Ended || t.plateau.reached(&chain.Draws, t.length.Draws)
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
		addDraw(&t.chain.Draws, t.weights(), t.last, t.watch.lap())
	}
}

// transition takes one step. A trajectory can take minutes, so one that is
// interrupted or out of time is abandoned, and the sampler is put back as it was.
func (t *samplingTask) transition() (stats mcmc.Stats, completed bool) {
	if !t.sampling.Sampler.Traits().Trajectory {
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
	return Advance{StageSampling, t.chain.Index, t.chain.Fraction(t.length, t.extended), t.gradients}
}

func (t *samplingTask) record() (rundir.Record, error) {
	t.watch.lap()
	if t.err == nil && t.sampler != nil {
		t.chain.Sampler, t.err = t.sampler.MarshalBinary()
	}
	return t.chain, t.err
}

func (p *Pipeline) chainDone(index int) (bool, error) {
	length, extended, err := p.Length()
	if err != nil {
		return false, err
	}
	chain, err := record.Find[chainlog.Chain](p.Run, record.TaskName(record.ChainKind, index))
	return chain != nil && chain.Reached(length, extended), err
}

func addDraw(d *chainlog.Draws, weights []float32, stats mcmc.Stats, cpuSeconds float64) {
	d.Weights = append(d.Weights, weights...)
	d.LogDensity = append(d.LogDensity, stats.LogDensity)
	d.Energy = append(d.Energy, stats.Energy)
	d.Accept = append(d.Accept, stats.Accept)
	d.StepSize = append(d.StepSize, stats.StepSize)
	d.CPUSeconds = append(d.CPUSeconds, cpuSeconds)
	d.TreeDepth = append(d.TreeDepth, int32(stats.TreeDepth))
	d.Evaluations = append(d.Evaluations, int32(stats.Evaluations))
	d.Divergent = append(d.Divergent, int32(count(stats.Divergent)))
}

func count(happened bool) int {
	if happened {
		return 1
	}
	return 0
}
