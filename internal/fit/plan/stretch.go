package plan

import (
	"math"

	"github.com/warmchain/warmchain/mcmc"
)

const (
	// usualInformation is the signal, in nats a row, for which the allowance is set.
	usualInformation = 1
	// mostExtraSeconds are what a clean table may add to its allowance. On a long table further steps are dear, and gain no more.
	mostExtraSeconds = 2.4
)

// mostStretch is 0 unless the chains are a network's MCLMC from trained starts, and their length is wholly open.
func mostStretch(settings Settings, given Length, rows RowCounts) float64 {
	if given != (Length{Open, Open, Open}) || !settings.Sampling.LongSteps || settings.ColdStart || len(settings.Cuts) > 0 {
		return 0
	}
	return 1 + mostExtraSeconds/Allowance(settings.Sampled(rows))
}

// ForSignal lengthens the chains of a clean table, and shortens those of a noisy one. Each nat narrows the noise, and with it
// the steps, by a factor of e; the chains make up for the root of that. They never get more draws.
func (l Length) ForSignal(information, mostStretch float64) Length {
	if !(information > 0) {
		information = 0
	}
	factor := min(math.Exp((information-usualInformation)/2), mostStretch)
	factor = max(factor, min(float64(mcmc.MCLMC.Traits().FewestSteps)/float64(l.Steps()), 1))
	sampling, thin := factor*float64(l.Draws*l.Thin), l.Thin
	if factor > 1 || thin > leastThin || sampling < fewestDraws*float64(thin) {
		thin = clamp(math.Ceil(sampling/float64(l.Draws)), 1, math.MaxInt32)
	}
	return Length{Warmup: int(factor * float64(l.Warmup)), Draws: clamp(sampling/float64(thin), 1, l.Draws), Thin: thin}
}
