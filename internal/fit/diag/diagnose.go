package diag

import (
	"fmt"
	"slices"
	"strings"
)

type finding struct {
	verdict Verdict
	text    string
	remedy  Remedy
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
	// shifted says that the held-out rows differ from those that the chains saw.
	shifted bool
	// biased says that the mean has been found to be so.
	biased bool
}

// Diagnose screens the chains, measures the healthy ones, and reaches one verdict.
func Diagnose(in Input) Report {
	report := Report{
		Findings: []string{}, Remedies: []Remedy{}, Notes: []string{}, RunningLPPD: []float64{},
		Chains: make([]ChainReport, len(in.Chains)), HeldOut: in.HeldOut, Partial: in.Partial,
		LinearLPPD: defined(in.Weight.mean(widen(in.LinearLPPD))), Calibration: calibrate(in), Predictions: describePredictions(in),
		Checked: describeChecked(in), Survival: describeSurvival(in),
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
	r.checkLeaks()
	r.checkCensoring()
	if len(r.healthy) > 0 {
		r.pool()
		r.checkColdStart()
		r.checkLength()
		r.checkAgreement()
		r.checkSteps()
		r.checkEnergy()
		r.checkConstraints()
		for _, check := range r.predictionChecks() {
			check()
		}
		r.checkNovelRows()
		r.checkIntervals()
		r.checkConfidence()
	}
	r.weighSuspicions()
	r.conclude()
	report.Summary += report.Checked.sentence()
	return report
}

// predictionChecks are those of probabilities for classes, of survival for lifetimes, and of means and limits for a number.
func (r *review) predictionChecks() []func() {
	if len(r.Target.Classes) > 0 {
		return []func(){r.checkClassBias, r.checkBaselines}
	}
	if r.Times != nil {
		return []func(){r.checkSurvival, r.checkBaselines, r.noteFollowUp}
	}
	return []func(){r.checkExplosions, r.checkImpossibleValues, r.checkBias, r.checkTotal, r.checkBaselines}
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

func (r *review) find(verdict Verdict, remedy Remedy, format string, args ...any) {
	r.findings = append(r.findings, finding{verdict, fmt.Sprintf(format, args...), remedy})
}

// warnOfSampler records a sampler's figure that may or may not have moved the predictions.
func (r *review) warnOfSampler(remedy Remedy, format string, args ...any) {
	r.suspicions = append(r.suspicions, finding{Warn, fmt.Sprintf(format, args...), remedy})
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
		report.Verdict, report.Summary, report.Advice = OK, r.clearance(), nothingToChange
		return
	}
	var advised []Remedy
	for _, verdict := range []Verdict{Fail, Warn} {
		for _, f := range r.findings {
			if f.verdict != verdict {
				continue
			}
			if len(report.Findings) == 0 {
				report.Verdict = verdict
			}
			report.Findings, report.Remedies = append(report.Findings, f.text), append(report.Remedies, f.remedy)
			// The remedy for a failure comes alone: the warnings are usually its symptoms.
			if verdict == report.Verdict && !slices.ContainsFunc(advised, f.remedy.repeats) {
				advised = append(advised, f.remedy)
			}
		}
	}
	opening := "Use this run with care. "
	if report.Verdict == Fail {
		opening = "Do not rely on this run. "
	}
	report.Summary = opening + report.Findings[0]
	report.Advice = strings.Join(collect(advised, func(r Remedy) string { return r.Advice }), " ")
}

// clearance says how much an ok rests on.
func (r *review) clearance() string {
	const passed = "The predictions have settled, and no check found a fault"
	switch rows := r.report.Calibration.Rows; {
	case !r.HeldOut:
		return passed + ", but no held-out rows could test them."
	case rows < clearingRows:
		return fmt.Sprintf("%s, but %s can show only a gross one.", passed, r.report.JudgedRows())
	default:
		return fmt.Sprintf("%s on %s.", passed, r.report.JudgedRows())
	}
}
