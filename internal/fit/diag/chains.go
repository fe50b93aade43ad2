package diag

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/mcmc"
)

// probe is one chain's predictions of one row: means, or probabilities of the true class.
type probe struct {
	trace                []float64
	mean, variance, mcse float64
	noise                float64 // a variance
}

func (p probe) predictiveVariance() float64 { return p.noise + p.variance }

// studied is a chain together with what has been worked out about it.
type studied struct {
	Chain
	probes []probe
	report *ChainReport
}

func probesOf(c Chain) []probe {
	if len(c.Predictions) == 0 {
		return nil
	}
	probes := make([]probe, len(c.Predictions[0]))
	for row := range probes {
		p := &probes[row]
		p.trace = collect(c.Predictions, func(draw []float32) float64 { return float64(draw[row]) })
		if len(c.Noise) > 0 {
			p.noise = square(float64(c.Noise[row]))
		} else {
			p.trace = collect(p.trace, math.Exp)
			p.noise = max(mean(collect(p.trace, func(x float64) float64 { return x * (1 - x) })), square(leastClassNoise))
		}
		p.mean, p.variance = stat.PopMeanVariance(p.trace, nil)
		p.mcse = MCSE([][]float64{p.trace})
	}
	return probes
}

func describeChain(c Chain, health Health, probes []probe, w weights) ChainReport {
	// RHat halves each half again, which cuts the chain in four.
	rhat := collect(probes, func(p probe) float64 { return RHat(split([][]float64{p.trace})) })
	bulk := collect(probes, func(p probe) float64 { return BulkESS([][]float64{p.trace}) })
	tail := collect(probes, func(p probe) float64 { return TailESS([][]float64{p.trace}) })
	report := ChainReport{
		Health: health, Sampler: c.Sampler, Draws: len(c.Predictions), Steps: c.Steps,
		RHat: defined(median(rhat)), MaxRHat: defined(quantile(rhat, 1)),
		BulkESS: defined(median(bulk)), MinBulkESS: defined(quantile(bulk, 0)), TailESS: defined(median(tail)),
		MCSE:      defined(median(collect(probes, func(p probe) float64 { return p.mcse }))),
		Divergent: c.Divergent, NonFinite: c.NonFinite, MaxDepthHits: c.MaxDepthHits,
		LPPD: defined(w.mean(widen(c.RowLPPD))), RunningLPPD: []float64{},
	}
	if allFinite(c.RunningLPPD) {
		report.RunningLPPD = append(report.RunningLPPD, c.RunningLPPD...)
	}
	traits := mcmc.Sampler(c.Sampler).Traits()
	if traits.Adjusted {
		report.Accept = defined(mean(c.Accept))
	}
	if traits.Tree {
		report.TreeDepth = defined(mean(collect(c.TreeDepth, func(depth int) float64 { return float64(depth) })))
	}
	if traits.Trajectory { // E-BFMI judges a full redraw of the momentum
		report.EBFMI = defined(EBFMI(c.Energy))
	}
	return report
}

// byRow regroups the chains' probes as [row][chain], over the rows that they all have.
func byRow(chains []studied) [][]probe {
	rows := make([][]probe, slices.Min(collect(chains, func(c studied) int { return len(c.probes) })))
	for row := range rows {
		rows[row] = collect(chains, func(c studied) probe { return c.probes[row] })
	}
	return rows
}

func meansOf(row []probe) []float64 { return collect(row, func(p probe) float64 { return p.mean }) }

// pooledSD is the predictive standard deviation of all the chains together.
func pooledSD(row []probe) float64 {
	return math.Sqrt(mean(collect(row, probe.predictiveVariance)) + stat.PopVariance(meansOf(row), nil))
}

// relativeMCSE adds the errors within chains: each is taken to sample its own mode.
func relativeMCSE(row []probe) float64 {
	return floats.Norm(collect(row, func(p probe) float64 { return p.mcse }), 2) / float64(len(row)) / pooledSD(row)
}

// compareChains says how far two or more chains differ, and records each one's distance from the rest.
func compareChains(chains []studied, rows [][]probe) Between {
	overRows := func(f func([]probe) float64) *float64 { return defined(median(collect(rows, f))) }
	for i, c := range chains {
		c.report.Distance = overRows(func(row []probe) float64 {
			others := median(slices.Delete(meansOf(row), i, i+1))
			return math.Abs(row[i].mean-others) / math.Sqrt(row[i].predictiveVariance())
		})
	}
	return Between{
		RHat: overRows(func(row []probe) float64 {
			return RHat(collect(row, func(p probe) []float64 { return p.trace }))
		}),
		Spread: overRows(func(row []probe) float64 { return stat.PopStdDev(meansOf(row), nil) / pooledSD(row) }),
		Reach: overRows(func(row []probe) float64 {
			within := mean(collect(row, func(p probe) float64 { return p.variance }))
			return math.Sqrt(within / stat.Variance(meansOf(row), nil))
		}),
	}
}

// pooledRowLPPD mixes the chains' densities equally.
func pooledRowLPPD(chains []studied) []float64 {
	var mixture ensemble.Mixture
	rows := slices.Min(collect(chains, func(c studied) int { return len(c.RowLPPD) }))
	for _, c := range chains {
		mixture.Add(c.RowLPPD[:rows], 1)
	}
	return widen(mixture.RowLPPD())
}

// meanCurve averages the chains' running LPPD at the resolution of the coarsest.
func meanCurve(chains []studied) []float64 {
	curve := make([]float64, slices.Min(collect(chains, func(c studied) int { return len(c.report.RunningLPPD) })))
	for i := range curve {
		curve[i] = mean(collect(chains, func(c studied) float64 {
			return c.RunningLPPD[(i+1)*len(c.RunningLPPD)/len(curve)-1]
		}))
	}
	return curve
}

// lateDrift is the change of a running LPPD over its last quarter.
func lateDrift(curve []float64) float64 {
	if len(curve) < 2 {
		return math.NaN()
	}
	last := len(curve) - 1
	return curve[last] - curve[last-max(1, len(curve)/4)]
}

// climbing reports whether a log density is still on its way up to the posterior's bulk.
func climbing(logDensity []float64) bool {
	quarter := len(logDensity) / 4
	if quarter < minDraws {
		return false
	}
	late, spread := stat.MeanStdDev(logDensity[len(logDensity)-quarter:], nil)
	return late-mean(logDensity[:quarter]) > climbingRise*spread
}
