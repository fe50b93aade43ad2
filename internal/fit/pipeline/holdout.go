package pipeline

import (
	"slices"

	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// Over all the chains, about holdoutDraws positions are kept for the validation rows and testDraws for the test rows,
// and at least fewestHoldoutDraws of each chain.
const holdoutDraws, testDraws, fewestHoldoutDraws = 96, 384, 4

// A phase is a stretch of a chain in which it sees the same rows. All but the last lie in the warm-up and hold
// some rows out: positions from the second half of such a phase are a posterior that those rows can judge.
type phase struct {
	rows   mlp.Rows
	target sharedTarget
	// It runs from step start to step end, and keeps so many draws. kept and ended point into the chain's record.
	start, end, draws int
	kept              *[]float32
	ended             *bool
}

// phasesLeft starts with the phase that the chain is in. The caller closes their targets.
func (p *Pipeline) phasesLeft(t *samplingTask, threads executor.Threads) (phases []phase) {
	settings, problem, chain := p.Manifest.Settings, t.problem, t.chain
	add := func(next phase, packed func() *mlp.Data) {
		next.target, next.draws = p.posterior(problem.Network, next.rows, packed, threads), max(next.draws/settings.Counts.Chains, fewestHoldoutDraws)
		phases = append(phases, next)
	}
	validated, tested := int(settings.HoldoutShare*float64(t.length.Warmup)), int(settings.TestShare*float64(t.length.Warmup))
	if settings.HoldoutShare > 0 && !chain.HoldoutEnded {
		add(phase{rows: problem.Rows.Training(), end: validated, draws: holdoutDraws, kept: &chain.HoldoutDraws, ended: &chain.HoldoutEnded}, problem.PackedTraining)
	}
	if settings.TestShare > 0 && !chain.TestEnded {
		add(phase{rows: problem.BeforeTest(), start: validated, end: tested, draws: testDraws, kept: &chain.TestDraws, ended: &chain.TestEnded}, problem.PackedBeforeTest)
	}
	add(phase{rows: problem.Sampled()}, problem.PackedSampled)
	return phases
}

// blocksOf lets a stopwatch count the work of all the phases.
func blocksOf(phases []phase) func() (own, all int) {
	return func() (own, all int) {
		for _, phase := range phases {
			moreOwn, more := phase.target.Blocks()
			own, all = own+moreOwn, all+more
		}
		return own, all
	}
}

// keeps reports whether the position after so many steps is kept. The last one is kept when the phase ends.
func (h phase) keeps(step int) bool {
	half := (h.end - h.start) / 2
	left, gap := h.end-step, max(half/h.draws, 1)
	return left > 0 && left <= half && left%gap == 0 && left/gap < h.draws
}

func (t *samplingTask) keepHoldoutDraw() {
	kept := t.phases[0].kept
	*kept = append(*kept, t.weights()...)
}

// endPhase switches the next rows on, and reports whether the chain can go on.
func (t *samplingTask) endPhase() bool {
	t.keepHoldoutDraw()
	position, weights := slices.Clone(t.sampler.Position()), t.weights()
	*t.phases[0].ended, t.phases = true, t.phases[1:]
	t.target.sharedTarget = t.phases[0].target
	t.settle(position, weights)
	if err := t.sampler.SetTargetAt(t.target, position); err != nil {
		t.chain.Failure = err.Error()
	}
	return t.chain.Failure == ""
}
