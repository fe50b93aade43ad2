package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"
	"github.com/warmchain/warmchain/internal/fit/timing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

const (
	anytimeDraws   = 2048 // over all chains
	runningPoints  = 20
	mostChainLines = 8
	earliest       = 1e-4 // seconds; a coarse clock reads 0 at first
)

// history is what one chain would have predicted at each of some times: the log density of each row.
type history struct {
	seconds   []float64
	densities [][]float32
	sampling  int // the first entry that averages draws
}

func (h *history) add(seconds float64, mean meanDensity) {
	h.seconds, h.densities = append(h.seconds, max(seconds, earliest)), append(h.densities, mean.RowLPPD())
}

// curve is LPPD, in the target's units, against time.
type curve struct{ seconds, lppd []float64 }

// anytimeCurves are those of single chains and of all together.
type anytimeCurves struct {
	rows              int
	chains            []curve
	pooled            curve
	trained, warmedUp float64 // when the two phases ended
	linear            float64
}

func (s *subject) anytime() (section, error) {
	if s.model == nil {
		return section{}, nil
	}
	curves, err := s.anytimeCurves()
	if err != nil {
		return section{}, err
	}
	legend := []chart.Key{keyOf("all chains together", chart.Blue), keyOf("single chains", chart.Grey)}
	rows := s.describeRows(curves.rows)
	if s.problem.LearnsTest() {
		rows += " (which the chains take in near the end of warm-up, so the curves flatter them from there on)"
	}
	return section{
		ID: "anytime", Title: "Anytime LPPD",
		Lead: fmt.Sprintf("What stopping early would have given, on %s. The clock is processor time with one core for each chain, "+
			"and the chains share the cost of every network that was trained.", rows),
		Figures: []figure{{
			Title: "From the start", Legend: legend, SVG: asFigure(curves.wholeRun()),
			Reading: "Higher is better, and the dashed line is the linear baseline. The shaded stretch is warm-up, with any training before it and sampling after it.",
		}, {
			Title: "During sampling", Legend: legend, SVG: asFigure(curves.whileSampling()),
			Reading: "The same curves, from the first draws on. If they still rise at the right edge, more draws would help: warmchain resume --draws adds them.",
		}},
	}, nil
}

func (s *subject) anytimeCurves() (*anytimeCurves, error) {
	const usualSnapshots = 30
	chains := s.healthy()
	perChain := min(max(anytimeDraws/len(chains), 8), 512)
	rows := s.rows.AtMost(s.affordable(len(chains)*(perChain+usualSnapshots), 100, min(mostShownRows, 1<<18/len(chains))))
	if !s.manifest.Schema.Independent() {
		rows = s.rows.AtMost(s.affordable(len(chains)*2*usualSnapshots*worlds, 100, mostWorldRows))
	}
	spent, err := s.spending()
	if err != nil {
		return nil, err
	}
	curves := &anytimeCurves{rows: rows.Len(), linear: s.linearLPPD(), trained: (spent.search + spent.candidates) / float64(len(chains))}
	var histories []*history
	for _, chain := range chains {
		h, err := s.history(chain, rows, curves.trained, perChain)
		if err != nil {
			return nil, err
		}
		histories = append(histories, h)
		curves.warmedUp = max(curves.warmedUp, h.seconds[h.sampling])
	}
	jacobian := s.jacobian(rows)
	trace := func(times []float64, members ...*history) curve {
		return curve{times, mapped(times, func(t float64) float64 { return pooledLPPD(members, t, rows.Weight) + jacobian })}
	}
	for _, h := range first(histories, mostChainLines) {
		curves.chains = append(curves.chains, trace(h.seconds, h))
	}
	times := slices.Concat(mapped(histories, func(h *history) []float64 { return h.seconds })...)
	slices.Sort(times)
	curves.pooled = trace(append(times[:1:1], spread(times, 120)...), histories...)
	return curves, nil
}

func (s *subject) linearLPPD() float64 {
	if linear := s.problem.Baseline.Linear; linear != nil {
		return linear.LPPD
	}
	return stat.Mean(mapped(s.problem.Baseline.LinearLPPD, widen), s.rows.Weight) + s.jacobian(s.rows)
}

// history follows a chain from its network's training, which is stretched to end at the given time.
func (s *subject) history(chain *chainlog.Chain, rows mlp.Rows, trained float64, draws int) (*history, error) {
	h, newMean := new(history), s.meanDensities(rows)
	follow := func(trail timing.Trail, offset, stretch float64) {
		for i, seconds := range trail.CPUSeconds {
			snapshot := newMean()
			snapshot.Add(trail.At(i))
			h.add(offset+stretch*seconds, snapshot)
		}
	}
	if s.selection != nil && chain.Index < len(s.selection.Candidates) {
		network, err := s.run.Candidate(s.selection.Candidates[chain.Index])
		if err != nil {
			return nil, err
		}
		follow(network.Trail, 0, trained/max(network.Timing.CPUSeconds, earliest))
	}
	follow(chain.Trail, trained, 1)
	h.sampling = len(h.seconds)
	mean, picked := newMean(), pick.Spread(chain.Draws.Len(), draws)
	next := 1.0
	for i, draw := range picked {
		mean.Add(chain.Draws.At(draw))
		if float64(i+1) >= next || i == len(picked)-1 {
			h.add(trained+chain.Draws.CPUSeconds[draw], mean)
			next = min(2*next, next+float64(len(picked))/runningPoints)
		}
	}
	return h, s.ctx.Err()
}

// pooledLPPD is Equation 4 for an equal mixture of the chains as they stood at a time.
func pooledLPPD(histories []*history, seconds float64, weight []float64) float64 {
	var mixture ensemble.Mixture
	for _, h := range histories {
		if reached, _ := slices.BinarySearch(h.seconds, math.Nextafter(seconds, math.Inf(1))); reached > 0 {
			mixture.Add(h.densities[reached-1], 1)
		}
	}
	if mixture.Count() == 0 {
		return math.NaN()
	}
	return mixture.LPPD(weight)
}

func (c curve) from(seconds float64) curve {
	at, _ := slices.BinarySearch(c.seconds, seconds)
	return curve{c.seconds[at:], c.lppd[at:]}
}

// draw shows the curves from a time on.
func (a *anytimeCurves) draw(c *chart.Chart, from float64) {
	for _, chain := range a.chains {
		part := chain.from(from)
		c.Line(part.seconds, part.lppd, chart.Faded(chart.Grey, 0.6), 0.8)
	}
	part := a.pooled.from(from)
	last := len(part.lppd) - 1
	c.Line(part.seconds, part.lppd, chart.Blue, 2.2)
	c.Dots(part.seconds[last:], part.lppd[last:], chart.Blue, 3)
}

func (a *anytimeCurves) wholeRun() *chart.Chart {
	c := chart.New("processor seconds for each chain", "LPPD")
	c.X.Scale = chart.Log
	start, end := a.pooled.seconds[0], slices.Max(a.pooled.seconds)
	// A cold chain starts far below anything of interest.
	high := max(quantile(a.pooled.lppd, 1), a.linear)
	low := min(a.pooled.lppd[len(a.pooled.lppd)-1], a.linear, max(quantile(a.pooled.lppd, 0.1), high-1))
	low -= max((high-low)/12, 0.1)
	c.Bar(max(a.trained, start), max(a.warmedUp, start), 2*low-high, 2*high-low, chart.Faded(chart.Orange, 0.1))
	c.Guide(start, a.linear, end, a.linear)
	a.draw(c, 0)
	c.X.Min, c.X.Max, c.Y.Min, c.Y.Max = start, end, low, high
	return c
}

func (a *anytimeCurves) whileSampling() *chart.Chart {
	c := chart.New("processor seconds for each chain", "LPPD")
	a.draw(c, a.warmedUp)
	return c
}
