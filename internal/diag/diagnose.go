package diag

import (
	"fmt"
	"slices"
	"strings"
)

// What to do next. Findings with one remedy share a sentence, which is then given once.
const (
	adviseNothing   = "Nothing needs changing: the model is ready for `warmchain predict`."
	adviseResume    = "Finish the run with `warmchain resume RUN`."
	adviseLonger    = "Sample for longer: `warmchain resume RUN --draws N`, or fit again with a larger --budget."
	adviseWarmStart = "Fit again with --init warm, or with a much longer --warmup."
	adviseWarmup    = "Fit again with a longer --warmup, or with another --sampler."
	adviseChains    = "Fit again with more --candidates and --chains, so that no single chain matters."
	adviseSimpler   = "The data may be close to linear: compare --hidden none, or try a smaller --prior-sd."
	adviseNoise     = "Check the noise model: try --likelihood student-t for outliers or --transform log for a " +
		"skewed target, and leave --noise unset."
	adviseWide = "The intervals err on the safe side. If the target has almost no noise, its scale is at the floor and " +
		"nothing needs changing; otherwise try --likelihood student-t, and leave --noise unset."
	adviseConfidence = "Treat the probabilities with care, and try more --chains or another --prior-sd."
)

type finding struct {
	verdict      Verdict
	text, advice string
}

// review gathers the evidence on one run and what is made of it.
type review struct {
	Input
	report   *Report
	healthy  []studied
	rowLPPD  []float64 // of the healthy chains together
	findings []finding
}

// Diagnose screens the chains, measures the healthy ones, and reaches one verdict.
func Diagnose(in Input) Report {
	report := Report{
		Findings: []string{}, Notes: []string{}, RunningLPPD: []float64{},
		Chains: make([]ChainReport, len(in.Chains)), HeldOut: in.HeldOut, Partial: in.Partial,
		LinearLPPD: defined(in.Weight.mean(widen(in.LinearLPPD))), Calibration: calibrate(in),
	}
	r := review{Input: in, report: &report}
	for i, health := range Screen(in) {
		chain := studied{in.Chains[i], probesOf(in.Chains[i]), &report.Chains[i]}
		*chain.report = describeChain(chain.Chain, health, chain.probes, in.Weight)
		if health.Status == Healthy && len(chain.Predictions) > 0 {
			r.healthy = append(r.healthy, chain)
		}
	}
	r.checkCompleteness()
	if len(r.healthy) > 0 {
		r.pool()
		r.checkColdStart()
		r.checkLength()
		r.checkAgreement()
		r.checkSteps()
		r.checkEnergy()
		r.checkBaseline()
		r.checkCoverage()
		r.checkConfidence()
	}
	r.conclude()
	return report
}

func (r *review) pool() {
	rows := byRow(r.healthy)
	r.rowLPPD = pooledRowLPPD(r.healthy)
	r.report.LPPD = defined(r.Weight.mean(r.rowLPPD))
	r.report.RunningLPPD = meanCurve(r.healthy)
	r.report.RelativeMCSE = defined(median(collect(rows, relativeMCSE)))
	if len(r.healthy) > 1 {
		r.report.Between = compareChains(r.healthy, rows)
	}
}

func (r *review) find(verdict Verdict, advice, format string, args ...any) {
	r.findings = append(r.findings, finding{verdict, fmt.Sprintf(format, args...), advice})
}

func (r *review) note(format string, args ...any) {
	r.report.Notes = append(r.report.Notes, fmt.Sprintf(format, args...))
}

// severity is Fail if the worse limit was passed too, and otherwise Warn.
func severity(fails bool) Verdict {
	if fails {
		return Fail
	}
	return Warn
}

func (r *review) conclude() {
	report := r.report
	if len(r.findings) == 0 {
		report.Verdict, report.Advice = OK, adviseNothing
		report.Summary = "The predictions have settled, and no check found a fault."
		return
	}
	var advice []string
	for _, verdict := range []Verdict{Fail, Warn} {
		for _, f := range r.findings {
			if f.verdict != verdict {
				continue
			}
			if len(report.Findings) == 0 {
				report.Verdict = verdict
			}
			report.Findings = append(report.Findings, f.text)
			// The remedy for a failure comes alone: the warnings are usually its symptoms.
			if verdict == report.Verdict && !slices.Contains(advice, f.advice) {
				advice = append(advice, f.advice)
			}
		}
	}
	opening := "Use this run with care. "
	if report.Verdict == Fail {
		opening = "Do not rely on this run. "
	}
	report.Summary, report.Advice = opening+report.Findings[0], strings.Join(advice, " ")
}
