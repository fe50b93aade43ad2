package diag

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/warmchain/warmchain/internal/base/plain"
)

const (
	textWidth   = 100
	curvePoints = 8
)

// WriteText writes the report for a terminal. It ends in the verdict and what to do next.
func (r Report) WriteText(w io.Writer) error {
	var text strings.Builder
	for _, table := range []func(io.Writer){r.writeChains, r.writePooled} {
		columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		table(columns)
		if err := columns.Flush(); err != nil {
			return err
		}
		text.WriteByte('\n')
	}
	writeList(&text, "Notes", r.Notes)
	writeList(&text, "Findings", r.Findings)
	writeWrapped(&text, "Verdict: ", string(r.Verdict)+". "+r.Summary)
	writeWrapped(&text, "Next:    ", r.Advice)
	_, err := io.WriteString(w, text.String())
	return err
}

func (r Report) writeChains(w io.Writer) {
	fmt.Fprintln(w, "Chain\tStatus\tDraws\tLPPD\tR-hat\tBulk ESS\tTail ESS\tMCSE\tAccept\tDivergent\tDepth\tE-BFMI")
	for _, c := range r.Chains {
		fmt.Fprintf(w, "%d\t%s\t%d\t%s\t%s\t%s\t%s\t%s\t%s\t%d\t%s\t%s\n", c.Index, c.Status, c.Draws,
			show("%.3f", c.LPPD), show("%.2f", c.RHat), show("%.0f", c.BulkESS), show("%.0f", c.TailESS),
			show("%.2g", c.MCSE), show("%.2f", c.Accept), max(c.Divergent, c.NonFinite), show("%.1f", c.TreeDepth), show("%.2f", c.EBFMI))
	}
	fmt.Fprintln(w, "R-hat, ESS and MCSE are of predictions, as medians over rows. LPPD and MCSE are standardised.")
}

func (r Report) writePooled(w io.Writer) {
	fmt.Fprintf(w, "Pooled LPPD\t%s", show("%.3f", r.LPPD))
	if r.LinearLPPD != nil {
		fmt.Fprintf(w, " (linear baseline %.3f)", *r.LinearLPPD)
	}
	fmt.Fprintln(w)
	if points := min(curvePoints, len(r.RunningLPPD)); points > 0 {
		fmt.Fprint(w, "Running LPPD\t")
		for i := 1; i <= points; i++ {
			fmt.Fprintf(w, "%.3f ", r.RunningLPPD[i*len(r.RunningLPPD)/points-1])
		}
		fmt.Fprintln(w, "(mean of single chains)")
	}
	fmt.Fprintf(w, "Monte Carlo error\t%s predictive sd\n", show("%.3f", r.RelativeMCSE))
	if r.Between.Spread != nil {
		fmt.Fprintf(w, "Between chains\t%.3f predictive sd (R-hat %s)\n", *r.Between.Spread, show("%.2f", r.Between.RHat))
	}
	r.writePredictions(w)
	for _, curve := range r.Survival {
		p := curve.Widest()
		fmt.Fprintf(w, "Survival, %s\t%s against Kaplan-Meier's %s ± %s at %s, the widest gap (%d rows, %d events)\n", curve.Name,
			plain.Percent(p.Predicted), plain.Percent(p.Observed), plain.Percent(p.StandardError), plain.Number(p.Time), curve.Rows, curve.Events)
	}
	c := r.Calibration
	if len(c.Coverage) > 0 {
		levels := collect(c.Coverage, func(at Coverage) string { return fmt.Sprintf("%.0f%%: %.1f%%", 100*at.Level, 100*at.Observed) })
		shares := collect(c.PITHistogram, func(count int) string { return fmt.Sprintf("%.0f%%", 100*float64(count)/float64(c.Rows)) })
		fmt.Fprintf(w, "Coverage\t%s (%d rows)\n", strings.Join(levels, ", "), c.Rows)
		if k := r.Checked; k.LaterCoverage != nil {
			fmt.Fprintf(w, "  of later rows\t90%%: %.1f%% (%d rows, up to %s ahead)\n", 100**k.LaterCoverage, k.LaterRows, k.Ahead)
		}
		if k := r.Checked; k.NewGroupCoverage != nil {
			fmt.Fprintf(w, "  of new groups\t90%%: %.1f%% (%s)\n", 100**k.NewGroupCoverage, plain.Count(k.NewGroups, "group"))
		}
		fmt.Fprintf(w, "PIT by tenths\t%s\n", strings.Join(shares, " "))
	}
	if c.ECE != nil {
		fmt.Fprintf(w, "Calibration error\t%.3f (%d rows)\n", *c.ECE, c.Rows)
	}
}

func (r Report) writePredictions(w io.Writer) {
	p := r.Predictions
	if p.Rows == 0 {
		return
	}
	if r.HeldOut {
		fmt.Fprintf(w, "Judged on\t%d test and %d validation rows, unseen by the draws that predict them\n", p.TestRows, p.Rows-p.TestRows)
	} else {
		fmt.Fprintf(w, "Judged on\t%d rows that the chains saw\n", p.Rows)
	}
	const compared = "%s\t%s (linear %s, constant %s)\n"
	fmt.Fprintf(w, compared, "Log score", show("%.3f", p.Model.LogScore), show("%.3f", p.Linear.LogScore), show("%.3f", p.Constant.LogScore))
	if p.Model.RMSE != nil {
		fmt.Fprintf(w, compared, "RMSE", amount(p.Model.RMSE), amount(p.Linear.RMSE), amount(p.Constant.RMSE))
		fmt.Fprintf(w, "Bias of the mean\t%s\n", amount(p.Bias))
	}
}

func show(format string, x *float64) string {
	if x == nil {
		return "-"
	}
	return fmt.Sprintf(format, *x)
}

// amount shows a figure in the target's units.
func amount(x *float64) string {
	if x == nil {
		return "-"
	}
	return plain.Number(*x)
}

func writeList(w io.Writer, title string, items []string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintln(w, title)
	for _, item := range items {
		writeWrapped(w, "  - ", item)
	}
	fmt.Fprintln(w)
}

// writeWrapped hangs a paragraph from its label, and keeps a quoted command on one line.
func writeWrapped(w io.Writer, label, paragraph string) {
	line, separator := label, ""
	for word := range strings.FieldsSeq(paragraph) {
		if len(line)+1+len(word) > textWidth && strings.Count(line, "`")%2 == 0 {
			fmt.Fprintln(w, line)
			line, separator = strings.Repeat(" ", len(label)), ""
		}
		line, separator = line+separator+word, " "
	}
	fmt.Fprintln(w, line)
}
