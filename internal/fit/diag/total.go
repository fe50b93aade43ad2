package diag

import (
	"math"

	"github.com/warmchain/warmchain/internal/base/plain"
)

// Total compares the sum of some held-out rows' outcomes with its prediction. It is for a target that is never negative.
type Total struct {
	Rows     int     `json:"rows"`
	Observed float64 `json:"observed"`
	Mean     float64 `json:"mean"`
	Q5       float64 `json:"q5"`
	Q95      float64 `json:"q95"`
	// Tail is the probability of a total as far out as the observed one, on its side.
	Tail float64 `json:"tail"`
}

// checkTotal finds what checkBias must pass over: where a few large outcomes make the sum, only its own distribution says how far it may stray.
func (r *review) checkTotal() {
	t := r.Total
	if t == nil || t.Rows < fewestCompared {
		return
	}
	r.report.Total = t
	const text = "%s adds up to %s over %d held-out rows, and the model expected %s (90%% interval %s to %s)."
	args := []any{r.Target.Name, plain.Number(t.Observed), t.Rows, plain.Number(t.Mean), plain.Number(t.Q5), plain.Number(t.Q95)}
	switch missed := t.Tail < totalChance && math.Abs(t.Mean-t.Observed) > biasShare*t.Observed; {
	case missed && !r.biased:
		remedy := r.betterDistribution()
		if r.report.Checked.LaterRows > 0 {
			remedy = distrustTheFuture
		}
		r.find(Warn, remedy, "The total is wrong: "+text, args...)
	case r.Setup.Exposed:
		r.note(text, args...)
	}
}
