package diag

import (
	"math"

	"github.com/warmchain/warmchain/internal/base/plain"
)

// A bias is how far the mean prediction of some rows lies from their mean outcome.
type bias struct {
	rows                int
	predicted, observed float64
	// clear says that it is beyond noise, and large enough to matter.
	clear bool
}

func (b bias) gap() float64 { return b.predicted - b.observed }

// checkBias also asks the rows that the chains saw: they are many, and a mean that misses even those is wrong.
func (r *review) checkBias() {
	if b, remedy := r.clearBias(r.biasOfMean, r.betterDistribution()); b.clear {
		r.biased = true
		r.find(Warn, remedy, "The mean is biased: over %d rows the predictions average %s, and %s averages %s.",
			b.rows, plain.Number(b.predicted), r.Target.Name, plain.Number(b.observed))
	}
}

func (r *review) checkClassBias() {
	for class, name := range r.Target.Classes {
		if b, remedy := r.clearBias(func(rows []Row, _ bool) bias { return biasOfClass(rows, class) }, r.saferModel()); b.clear {
			r.find(Warn, remedy, "The probabilities are biased: over %d rows %q is given %.1f%%, and happens in %.1f%%.", b.rows, name, 100*b.predicted, 100*b.observed)
			return
		}
	}
}

// clearBias blames the rows, and not the model, for a bias that the seen rows do not share.
func (r *review) clearBias(measure func(rows []Row, heldOut bool) bias, remedy Remedy) (bias, Remedy) {
	var holdout, seen bias
	if len(r.Seen) >= fewestCompared {
		seen = measure(r.Seen, false)
	}
	if len(r.Holdout) >= fewestCompared {
		holdout = measure(r.Holdout, r.HeldOut)
	}
	switch {
	case !holdout.clear:
		return seen, remedy
	case seen.rows > 0 && !seen.clear && seen.gap()/holdout.gap() < sharedBias:
		r.shifted = true
		return holdout, trainOnSuchRows
	}
	return holdout, remedy
}

func (r *review) biasOfMean(rows []Row, heldOut bool) bias {
	sd, w := r.Target.SD, weightsOf(rows)
	misses := collect(rows, func(row Row) float64 { return (row.Model.Mean - row.Y) / sd })
	miss, observed := w.mean(misses), meanOver(rows, func(row Row) float64 { return row.Y })
	standardError := max(w.errorOfMean(misses)*widening(rows, misses), min(sharedDoubt(rows), r.Target.span())/sd)
	// A sample that lacks its few huge values has too low a mean, and too small a spread to show it.
	// Rows that the model was fitted to give it no such excuse.
	if miss > 0 && heldOut {
		standardError = max(standardError, noiseOver(rows, func(row Row) float64 {
			return square(min(math.Hypot(row.Aleatoric, row.Epistemic), r.Target.span()) / sd)
		}))
	}
	matters := biasSDs
	if r.Target.Least >= 0 {
		matters = min(matters, biasShare*observed/sd)
	}
	return bias{len(rows), observed + sd*miss, observed, math.Abs(miss) > max(studentised(biasErrors, w)*standardError, matters)}
}

func biasOfClass(rows []Row, class int) bias {
	predicted := meanOver(rows, func(row Row) float64 { return row.Probabilities[class] })
	observed := shareOf(rows, func(row Row) bool { return int(row.Y) == class })
	// The larger share sets the noise, so that a few rows of a rare class prove nothing.
	noise := noiseOver(rows, func(Row) float64 { return max(predicted*(1-predicted), observed*(1-observed)) }) *
		widening(rows, collect(rows, func(row Row) float64 { return row.Probabilities[class] - indicator(int(row.Y) == class) }))
	matters := max(biasShare*min(observed, 1-observed), leastClassBias)
	return bias{len(rows), predicted, observed, math.Abs(predicted-observed) > max(classBiasErrors*noise, matters)}
}
