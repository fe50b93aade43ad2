package diag

import (
	"cmp"
	"fmt"
	"slices"
)

// Status says whether a chain belongs in the model.
type Status string

// Only healthy chains belong in the model.
const (
	Healthy Status = "healthy"
	Dying   Status = "dying"
	Stuck   Status = "stuck"
)

// Health is the status of one chain, with the reason unless it is healthy.
type Health struct {
	Index  int    `json:"index"`
	Status Status `json:"status"`
	Reason string `json:"reason"`
}

// Screen returns the health of each chain, in order. It reads only Chains, ConstantLPPD and Weight.
func Screen(in Input) []Health {
	typical := medianChain(in.Chains, in.Weight)
	return collect(in.Chains, func(c Chain) Health {
		if reason := whyStuck(c); reason != "" {
			return Health{c.Index, Stuck, reason}
		}
		if reason := whyDying(widen(c.RowLPPD), widen(in.ConstantLPPD), typical, in.Weight); reason != "" {
			return Health{c.Index, Dying, reason}
		}
		return Health{Index: c.Index, Status: Healthy}
	})
}

func whyStuck(c Chain) string {
	differs := func(draw []float32) bool { return !slices.Equal(draw, c.Predictions[0]) }
	switch {
	case float64(c.Moves) < stuckMoveShare*float64(c.Steps):
		return fmt.Sprintf("it moved on %d of its %d steps", c.Moves, c.Steps)
	case len(c.Predictions) >= minDraws && len(c.Predictions[0]) > 0 && !slices.ContainsFunc(c.Predictions, differs):
		return fmt.Sprintf("all its %d draws predict the same", len(c.Predictions))
	}
	return ""
}

func whyDying(rows, constant, typical []float64, w weights) string {
	if !allFinite(rows) {
		return "its predictive density is zero or not finite on some rows"
	}
	if gap, standardError := w.shortfall(rows, constant); gap > dyingErrors*standardError {
		return fmt.Sprintf("its LPPD, %.3f, is below a constant predictor's, %.3f", w.mean(rows), w.mean(constant))
	}
	if gap, standardError := w.shortfall(rows, typical); gap > max(dyingErrors*standardError, dyingGap) {
		return fmt.Sprintf("its LPPD, %.3f, is far below the median chain's, %.3f", w.mean(rows), w.mean(typical))
	}
	return ""
}

// medianChain returns the rows' LPPD under the median of the chains that move; of two middle ones, the better.
func medianChain(chains []Chain, w weights) []float64 {
	var scored [][]float64
	for _, c := range chains {
		if rows := widen(c.RowLPPD); len(rows) > 0 && allFinite(rows) && whyStuck(c) == "" {
			scored = append(scored, rows)
		}
	}
	if len(scored) == 0 {
		return nil
	}
	slices.SortStableFunc(scored, func(a, b []float64) int { return cmp.Compare(w.mean(a), w.mean(b)) })
	return scored[len(scored)/2]
}

func widen(values []float32) []float64 {
	return collect(values, func(x float32) float64 { return float64(x) })
}
