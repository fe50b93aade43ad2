package study

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Claim is one of the paper's four claims, with what a study measured for it.
type Claim struct {
	Claim    string
	Evidence string
}

// Claims gives the evidence in words, and leaves the verdict to the reader.
func (s *Summary) Claims() []Claim {
	seconds := s.CPUSeconds
	rising, steps := 0, 0
	for i, cell := range s.Table {
		if cell.Multiplier > 1 {
			steps++
			if cell.LPPDMean > s.Table[i-1].LPPDMean {
				rising++
			}
		}
	}
	rises := fmt.Sprintf("the mean rises at %d of the table's %d steps in c", rising, steps)
	if steps == 0 {
		rises = "this needs at least 4 runs"
	}
	return []Claim{
		{"The start predicts the chain", "the rank correlation of proxy and final LPPD is " + s.RankCorrelation.text()},
		{"Runs differ more than their own draws do", fmt.Sprintf("the mean W2 distance is %s between runs and %s within them",
			format("%.3g", s.Wasserstein.Between), format("%.3g", s.Wasserstein.Within))},
		{"Sampling dominates the cost", fmt.Sprintf("a run spends %s on its warm start, %s on warm-up and %s on sampling",
			duration(seconds.WarmStart), duration(seconds.Warmup), duration(seconds.Sampling))},
		{"LPPD rises with c", rises},
	}
}

func (c Correlation) text() string {
	if c.Low == nil {
		return format("%.2f", c.Spearman)
	}
	return fmt.Sprintf("%.2f (95%% interval %.2f to %.2f)", *c.Spearman, *c.Low, *c.High)
}

func format(verb string, x *float64) string {
	if x == nil {
		return "undefined"
	}
	return fmt.Sprintf(verb, *x)
}

func duration(seconds float64) string {
	if seconds >= 100 {
		return fmt.Sprintf("%.0f s", seconds)
	}
	return plain(seconds, 3) + " s"
}

// plain rounds to some significant digits, and never writes an exponent.
func plain(x float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func multiplierName(multiplier int) string {
	if multiplier == 1 {
		return "baseline (c = 1)"
	}
	return fmt.Sprintf("c = %d", multiplier)
}

// WriteText writes Table 1, laid out as in the paper, and the evidence for each claim.
func (s *Summary) WriteText(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%d %s runs of %d + %d steps, on %d test rows.\n", s.Runs, s.Sampler, s.Warmup, s.Draws*s.Thin, s.Rows.Test)
	fmt.Fprintf(&text, "%s of M chains chosen from c·M candidates, mean ± sd of %d trials:\n\n", s.lppdLabel(), trialCount)
	rows := [][]string{{"M"}}
	for _, cell := range s.Table {
		if cell.Chains == 1 {
			rows[0] = append(rows[0], multiplierName(cell.Multiplier))
		}
		if cell.Multiplier == 1 {
			rows = append(rows, []string{strconv.Itoa(cell.Chains)})
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], fmt.Sprintf("%.3f ± %.3f", cell.LPPDMean, cell.LPPDSD))
	}
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(append(row, slices.Repeat([]string{"-"}, len(rows[0])-len(row))...), "\t"))
	}
	_ = table.Flush()
	text.WriteString("\nThe paper's claims, and what this study measured (times are CPU time):\n")
	for _, claim := range s.Claims() {
		fmt.Fprintf(&text, "  - %q: %s.\n", claim.Claim, claim.Evidence)
	}
	if len(s.Unhealthy) > 0 {
		fmt.Fprintf(&text, "Dying or stuck chains, which count as they are: %d of %d.\n", len(s.Unhealthy), s.Runs)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (s *Summary) lppdLabel() string {
	if s.Task == "classification" {
		return "Test LPPD"
	}
	return "Standardised test LPPD"
}
