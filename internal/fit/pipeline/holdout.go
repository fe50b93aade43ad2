package pipeline

import "slices"

// About holdoutDraws positions are kept over all the chains, and at least fewestHoldoutDraws of each.
const holdoutDraws, fewestHoldoutDraws = 96, 4

// A holdoutPhase is the first part of a warm-up, in which the chain sees only the training rows.
// Positions from its second half are a posterior that the validation rows can judge.
type holdoutPhase struct {
	steps, draws int
	// next is the posterior that the chain samples afterwards.
	next sharedTarget
}

func newHoldoutPhase(share float64, warmup, chains int, next sharedTarget) *holdoutPhase {
	return &holdoutPhase{int(share * float64(warmup)), max(holdoutDraws/chains, fewestHoldoutDraws), next}
}

// blocksOfBoth lets a stopwatch count the work on the training rows, and that on all the rows.
func blocksOfBoth(first, second sharedTarget) func() (own, all int) {
	return func() (own, all int) {
		own, all = first.Blocks()
		laterOwn, laterAll := second.Blocks()
		return own + laterOwn, all + laterAll
	}
}

// keeps reports whether the position after so many steps is kept. The last one is kept when the holdout phase ends.
func (h *holdoutPhase) keeps(step int) bool {
	left, gap := h.steps-step, max(h.steps/2/h.draws, 1)
	return left > 0 && left <= h.steps/2 && left%gap == 0 && left/gap < h.draws
}

func (t *samplingTask) keepHoldoutDraw() {
	t.chain.HoldoutDraws = append(t.chain.HoldoutDraws, t.weights()...)
}

// endHoldout switches the validation rows on, and reports whether the chain can go on.
func (t *samplingTask) endHoldout() bool {
	t.keepHoldoutDraw()
	position, weights := slices.Clone(t.sampler.Position()), t.weights()
	t.target.sharedTarget, t.holdoutPhase, t.chain.HoldoutEnded = t.holdoutPhase.next, nil, true
	t.settle(position, weights)
	if err := t.sampler.SetTargetAt(t.target, position); err != nil {
		t.chain.Failure = err.Error()
	}
	return t.chain.Failure == ""
}
