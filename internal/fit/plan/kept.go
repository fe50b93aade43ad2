package plan

import "github.com/warmchain/warmchain/internal/model/mlp"

// FewestChosenDraws give a row's epistemic sd to about a tenth, which the LPPD would hardly feel.
const FewestChosenDraws = 64

// FewestChosen keeps more for effects: the doubt about a new group or a later time lies between the draws, where no known row shows it.
func FewestChosen(network mlp.Spec) int {
	if network.EffectsDim() > 0 {
		return 4 * FewestChosenDraws
	}
	return FewestChosenDraws
}

// ChoiceProbes is the number of simulated outcomes on which a model's draws are chosen.
func ChoiceProbes(rows int) int { return min(max(2*rows, 768), 1536) }

// choosesDraws leaves even thinning to the paper's recipe, and to a linear model, which is fitted for its epistemic sd.
func (o Options) choosesDraws() bool { return o.KeepDraws == KeepEnough && !o.paper() && !o.linear() }
