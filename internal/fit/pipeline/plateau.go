package pipeline

import (
	"github.com/warmchain/warmchain/internal/fit/chainlog"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

const (
	// A chain is checked after each of so many equal parts of its draws, but the first and the last.
	plateauChecks = 8
	// Each half of the draws is scored by plateauDraws of them, and has at least fewestPlateauDraws.
	plateauDraws, fewestPlateauDraws = 32, 16
)

// A plateau ends a chain whose validation score has levelled off. It reads only the chain's own
// draws, so neither the clock, the threads nor a resume can change where.
type plateau struct {
	problem   *problem.Problem
	tolerance float64
}

// reached is asked after each draw.
func (p plateau) reached(draws *chainlog.Draws, planned int) bool {
	part := max(planned/plateauChecks, fewestPlateauDraws)
	if p.tolerance == 0 || draws.Len()%part != 0 || draws.Len() == part || draws.Len()+part > planned {
		return false
	}
	early, late, both := p.scoreHalves(draws.Spread(2 * plateauDraws))
	tolerance := p.tolerance
	if p.problem.Network.Classes > 0 {
		tolerance *= -both // a log loss is judged by its share, as a regression's LPPD is by its nature
	}
	return doublingGain(early, late, both) < tolerance
}

// doublingGain is what the later half of the draws added to the LPPD. An earlier half that was only lucky does not hide it.
func doublingGain(early, late, both float64) float64 { return both - min(early, (early+late)/2) }

func (p plateau) scoreHalves(draws [][]float32) (early, late, both float64) {
	rows := p.problem.Rows.Check()
	data, evaluator, logs := rows.Pack(p.problem.Network), mlp.NewEvaluator(p.problem.Network), make([]float32, rows.Len())
	var halves [2]ensemble.Mixture
	var all ensemble.Mixture
	for i, draw := range draws {
		evaluator.LogDensities(draw, data, logs)
		halves[2*i/len(draws)].Add(logs, 1)
		all.Add(logs, 1)
	}
	return halves[0].LPPD(rows.Weight), halves[1].LPPD(rows.Weight), all.LPPD(rows.Weight)
}
