package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/pick"
)

const mostCandidateDots = 300

func (s *subject) candidates() (section, error) {
	built := section{ID: "candidates", Title: "Candidates"}
	switch {
	case s.manifest.Settings.ColdStart:
		built.Lead = "Each chain started from a draw of the prior, so no network was trained or chosen."
		return built, nil
	case s.manifest.Settings.From != "":
		built.Lead = "Each chain started from a draw of the run at " + s.manifest.Settings.From + ", so no network was trained or chosen."
		return built, nil
	case s.selection == nil:
		return section{}, nil
	}
	densities, err := s.run.CandidateDensities()
	if err != nil {
		return built, err
	}
	chosen, jacobian := s.selection.Candidates, s.jacobian(s.problem.Rows.Scoring().AtMost(len(densities.Log[0])))
	lppdOf := func(members ...int) float64 { return densities.LPPD(members) + jacobian }
	ranked := indices(len(densities.Log))
	alone := mapped(ranked, func(candidate int) float64 { return lppdOf(candidate) })
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(alone[b], alone[a]) })
	together := mapped(s.selection.ProxyLPPD, func(proxy float64) float64 { return proxy + jacobian })

	built.Lead = fmt.Sprintf("Of %s, %d went on to start a chain. Each in turn was the one that most raised the LPPD, on the %s rows, of those already chosen.",
		count(len(ranked), "trained network"), len(chosen), s.scoringKind())
	if len(chosen) == len(ranked) {
		built.Lead = fmt.Sprintf("With %s for as many chains, there was nothing to choose: raise --candidates for a choice.", count(len(ranked), "trained network"))
	}
	built.Figures = []figure{{
		Title: "Each network alone", SVG: asFigure(s.ranking(ranked, alone)), Legend: []chart.Key{keyOf("chosen", chart.Blue), keyOf("not chosen", chart.Grey)},
		Reading: "The chosen need not be the best alone: a network that is right where the others are wrong adds more. Very poor networks are off the scale.",
	}, {
		Title: "The chosen together", Legend: []chart.Key{keyOf("as chosen", chart.Blue), keyOf("the best alone, together", chart.Grey)},
		SVG:     asFigure(s.growth(together, func(n int) float64 { return lppdOf(ranked[:n]...) })),
		Reading: "The LPPD after each choice. The gap to the grey line is what choosing for the group gained over taking the best single networks.",
	}}
	choices := table{
		Head:    []string{"Chain", "Candidate", "Rank alone", "LPPD alone", "Gain", "Epochs", "Learning rate", "Batch", "Weight decay"},
		Reading: "Gain is the change in the group's LPPD when the network joined it." + firstOf(len(chosen), "chains"),
	}
	for chain, candidate := range first(chosen, mostTableRows) {
		network, err := s.run.Candidate(candidate)
		if err != nil {
			return built, err
		}
		gain := undefined
		if chain > 0 && chain < len(together) {
			gain = formatted("%+.4f", together[chain]-together[chain-1])
		}
		choices.Rows = append(choices.Rows, cells(
			whole(chain), whole(candidate), whole(slices.Index(ranked, candidate)+1), number(alone[candidate]), gain, whole(network.BestEpoch),
			fmt.Sprintf("%.2g", network.Hyper.Rate), whole(network.Hyper.Batch), fmt.Sprintf("%.2g", network.Hyper.WeightDecay)))
	}
	built.Tables = []table{choices}
	return built, nil
}

func (s *subject) ranking(ranked []int, alone []float64) *chart.Chart {
	c := chart.New("rank", s.scoringKind()+" LPPD")
	c.X.Scale = chart.Whole
	var x, y [2][]float64
	for rank, candidate := range ranked {
		group := 0
		if slices.Contains(s.selection.Candidates, candidate) {
			group = 1
		}
		x[group], y[group] = append(x[group], float64(rank+1)), append(y[group], alone[candidate])
	}
	c.Dots(spread(x[0], mostCandidateDots), spread(y[0], mostCandidateDots), chart.Grey, 2.8)
	c.Dots(spread(x[1], mostCandidateDots), spread(y[1], mostCandidateDots), chart.Blue, 3.8)
	best, usual := quantile(alone, 1), quantile(alone, 0.5)
	c.Y.Min = max(c.Y.Min, min(usual-max(5*(best-usual), 1), quantile(y[1], 0)))
	return c
}

func (s *subject) growth(together []float64, bestAlone func(n int) float64) *chart.Chart {
	c := chart.New("networks in the group", s.scoringKind()+" LPPD")
	c.X.Scale = chart.Whole
	var x, chosen, ranked []float64
	for _, i := range slices.Compact(append([]int{0}, pick.Spread(len(together), 16)...)) {
		if i < len(together) {
			x, chosen, ranked = append(x, float64(i+1)), append(chosen, together[i]), append(ranked, bestAlone(i+1))
		}
	}
	c.Line(x, ranked, chart.Grey, 1.5)
	c.Dots(x, ranked, chart.Grey, 2.5)
	c.Line(x, chosen, chart.Blue, 2)
	c.Dots(x, chosen, chart.Blue, 3)
	return c
}
