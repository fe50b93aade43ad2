package report

import (
	"context"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/study"
)

// largestSVG is in bytes. A figure of so many runs that it is larger goes in as a PNG.
const largestSVG = 300_000

// studyPage reads only the study's results, and never its chains, of which there may be a thousand.
func studyPage(ctx context.Context, run *record.Run) (page, error) {
	s, err := newSubject(ctx, run, 1)
	if err != nil {
		return page{}, err
	}
	stages := study.Stages(pipeline.New(run))
	finished, err := stages[len(stages)-1].Done(0)
	if err != nil {
		return page{}, err
	}
	if !finished {
		s.warnings = s.manifest.Warnings
		s.diagnosis = diag.Report{Verdict: diag.Warn, Partial: true, Summary: "The study has not finished, so it has no table or figures yet."}
		return s.page("A study of ", s.progress, s.about)
	}
	results, err := study.Load(run)
	if err != nil {
		return page{}, err
	}
	s.warnings, s.diagnosis = results.Warnings, studyVerdict(results)
	f := findings{s, results}
	return s.page("A study of ", f.scores, f.claims, f.figures, s.about)
}

func studyVerdict(results *study.Results) diag.Report {
	if len(results.Unhealthy) == 0 {
		return diag.Report{Verdict: diag.OK, Summary: fmt.Sprintf("All %d runs finished, and no chain is dying or stuck.", results.Runs)}
	}
	return diag.Report{
		Verdict: diag.Warn,
		Summary: fmt.Sprintf("Dying or stuck chains, which count as they are: %d of %d.", len(results.Unhealthy), results.Runs),
		Findings: mapped(results.Unhealthy, func(chain diag.Health) string {
			return fmt.Sprintf("Run %d is %s: %s", chain.Index, chain.Status, chain.Reason)
		}),
	}
}

type findings struct {
	*subject
	*study.Results
}

func (f findings) scores() (section, error) {
	t := table{
		Head: []string{"Chains (M)"},
		Reading: "Mean ± standard deviation over the trials; higher is better, and the best of each row is bold. " +
			"The baseline takes the first M runs, and the other columns choose M from c·M by proxy LPPD.",
	}
	var best float64
	for _, entry := range f.Table {
		if entry.Multiplier == 1 {
			t.Rows, best = append(t.Rows, cells(whole(entry.Chains))), entry.LPPDMean
		}
		if entry.Chains == 1 {
			t.Head = append(t.Head, "c = "+whole(entry.Multiplier))
		}
		row := &t.Rows[len(t.Rows)-1]
		next := cell{Text: formatted("%.3f", entry.LPPDMean) + " ± " + formatted("%.3f", entry.LPPDSD)}
		if entry.LPPDMean >= best {
			for i := range *row {
				(*row)[i].Class = ""
			}
			best, next.Class = entry.LPPDMean, "best"
		}
		*row = append(*row, next)
	}
	t.Head[1] = "Baseline"
	for i, row := range t.Rows {
		t.Rows[i] = append(row, slices.Repeat(cells(undefined), len(t.Head)-len(row))...)
	}
	kind, linear := "Standardised test LPPD", f.problem.Baseline.Linear.LPPDStandardized
	if f.classification() {
		kind, linear = "Test LPPD", f.problem.Baseline.Linear.LPPD
	}
	return section{
		ID: "scores", Title: "Scores", Tables: []table{t},
		Lead: fmt.Sprintf("%s, from %d %s runs of %s warm-up and %s sampling steps. The linear baseline scores %s.",
			kind, f.Runs, f.Sampler, whole(f.Warmup), whole(f.Draws*f.Thin), formatted("%.3f", linear)),
	}, nil
}

func (f findings) claims() (section, error) {
	rows := mapped(f.Claims(), func(claim study.Claim) []cell { return cells(claim.Claim, claim.Evidence) })
	return section{ID: "claims", Title: "Claims", Tables: []table{{Head: []string{"The paper's claim", "What this study measured"}, Rows: rows, Class: "text"}}}, nil
}

func (f findings) figures() (section, error) {
	built := section{ID: "figures", Title: "Figures", Wide: true}
	for _, drawing := range f.Figures() {
		svg := drawing.Themed()
		shown := figure{Title: drawing.Title, Reading: drawing.Caption, SVG: template.HTML(svg)}
		if len(svg) > largestSVG {
			png, err := drawing.PNG()
			if err != nil {
				return built, err
			}
			shown.SVG, shown.PNG = "", template.URL("data:image/png;base64,"+base64.StdEncoding.EncodeToString(png))
		}
		built.Figures = append(built.Figures, shown)
	}
	return built, nil
}
