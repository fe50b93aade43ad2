package study

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/chart"
)

const figureWidth = 640

// shortestTime keeps a clock that has not ticked yet on a log axis.
const shortestTime = 1e-6

// Figure is one picture of a study. It holds none of a user's text.
type Figure struct {
	// Name is that of its files, without the extension.
	Name  string
	Title string
	// Caption says how to read it.
	Caption string
	chart.Figure
}

// Figures lists the pictures of a study, in the paper's order.
func (r *Results) Figures() []Figure {
	return []Figure{
		{"curves", "Each run through its three phases (Figure 1)",
			"Each line is a run, coloured by its final LPPD. Colours that are already in order in the inset, " +
				"at the end of the warm start, mean that the start predicts the chain.",
			r.curvesChart().Sized(figureWidth, 380)},
		{"proxy", "Proxy LPPD against final LPPD",
			"Each point is a run. The more the cloud rises to the right, the more there is to gain by choosing starts on the validation rows. " +
				"A dying or stuck chain is orange, and a cross at the edge is off the scale.",
			r.proxyChart().Sized(figureWidth, 340)},
		{"distances", "Distances within and between runs (Figure 2)",
			"Each cell compares the predictions of two steps. Dark blocks on the diagonal mean that a chain stays nearer " +
				"to itself than to any other. A thin line parts each run's warm-up from its sampling.",
			r.distancesChart().Sized(figureWidth, 560)},
		{"phases", "Time in each phase",
			"Each bar is the mean CPU time of a run, and each dot is one run. The shorter the warm start, the less more candidates cost.",
			r.phasesChart().Sized(figureWidth, 210)},
		{"anytime", "Anytime LPPD of baseline and method (Figures 3 and 4)",
			"Each line is the mean LPPD of the draws made so far on M cores. More candidates start later, " +
				"and have paid for themselves once their line is above the baseline's.",
			r.anytimeFigure(figureWidth, 320)},
		{"table", "Final LPPD by chains and candidates (Table 1)",
			"Each point is the mean of the trials, with one standard deviation either side. A line that rises means that more candidates give a better posterior.",
			r.tableChart().Sized(figureWidth, 340)},
	}
}

// bulk spans the values, except any so far below the rest that it would flatten the picture.
func bulk(values []float64) (low, high float64) {
	sorted := slices.Sorted(slices.Values(values))
	high, middle := sorted[len(sorted)-1], stat.Quantile(0.5, stat.Empirical, sorted, nil)
	first, _ := slices.BinarySearch(sorted, middle-max(5*(high-middle), 0.25))
	return sorted[first], high
}
