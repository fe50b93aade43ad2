package plan

// FewestChosenDraws give a row's epistemic sd to about a tenth, which the LPPD would hardly feel.
const FewestChosenDraws = 64

// ChoiceProbes is the number of simulated outcomes on which a model's draws are chosen.
func ChoiceProbes(rows int) int { return min(max(2*rows, 768), 1536) }

// choosesDraws leaves even thinning to the paper's recipe, and to a linear model, which is fitted for its epistemic sd.
func (o Options) choosesDraws() bool { return o.KeepDraws == KeepEnough && !o.paper() && !o.linear() }
