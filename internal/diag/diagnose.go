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
	adviseSimpler   = "Fit again with --hidden none: a linear model cannot overfit as a network can."
	adviseFamily    = "Fit again without --likelihood, --transform and --noise, so that the distribution is chosen to suit the target; " +
		"if it was, try --likelihood mixture."
	adviseNoTransform = "Fit again without --transform and --likelihood: a skewed target then gets a distribution whose mean stays in range."
	adviseRange       = "Fit again with --likelihood hurdle for amounts, or --likelihood negative-binomial for counts: neither goes below zero."
	adviseRecording   = "Fit again without --transform, --noise and --preset paper, so that recorded values get probabilities."
	adviseConfidence  = "Treat the probabilities with care, and fit again without --prior and --prior-sd, or with --hidden none."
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
	// suspicions are findings only if the predictions cannot clear them.
	suspicions []finding
}

// Diagnose screens the chains, measures the healthy ones, and reaches one verdict.
func Diagnose(in Input) Report {
	report := Report{
		Findings: []string{}, Notes: []string{}, RunningLPPD: []float64{},
		Chains: make([]ChainReport, len(in.Chains)), HeldOut: in.HeldOut, Partial: in.Partial,
		LinearLPPD: defined(in.Weight.mean(widen(in.LinearLPPD))), Calibration: calibrate(in), Predictions: describePredictions(in),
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
		r.checkExplosions()
		r.checkImpossibleValues()
		r.checkBaselines()
		r.checkBias()
		r.checkCoverage()
		r.checkPIT()
		r.checkConfidence()
	}
	r.weighSuspicions()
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

// suspect records a sampler's figure that may or may not have moved the predictions.
func (r *review) suspect(advice, format string, args ...any) {
	r.suspicions = append(r.suspicions, finding{Warn, fmt.Sprintf(format, args...), advice})
}

// weighSuspicions makes notes of them if enough held-out rows have found no fault.
func (r *review) weighSuspicions() {
	if len(r.findings) > 0 || !r.HeldOut || r.report.Calibration.Rows < clearingRows {
		r.findings = append(r.findings, r.suspicions...)
		return
	}
	for _, s := range r.suspicions {
		r.note("%s The predictions of held-out rows show no harm from it.", s.text)
	}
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
