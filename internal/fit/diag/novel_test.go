package diag

import (
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

// Each of 12 clusters shares half of its noise's variance. Noise that is 1.6 times as large is covered 70% of the time.
func TestLowCoverageOfLaterRowsOrNewGroupsIsNotOK(t *testing.T) {
	const runs = 60
	for name, mark := range map[string]func(r *Row, cluster int){
		"later rows": func(r *Row, cluster int) { r.Period = cluster },
		"new groups": func(r *Row, cluster int) { r.Group, r.NewGroup = cluster, cluster },
	} {
		alarms := map[float64]int{}
		for seed := range uint64(runs) {
			for _, scale := range []float64{1, 1.6} {
				report := Diagnose(examined(seed, 360, func(i int, r *Row) {
					if r.Test {
						r.Y = r.Model.Mean + scale*(r.Y-r.Model.Mean+random.New(seed, "cluster", i/30).NormFloat64())/math.Sqrt2
						mark(r, 1+i/30)
					}
				}))
				if report.Verdict != OK {
					alarms[scale]++
				} else if covered := report.Calibration.observed(0.9); covered < novelCoverage {
					t.Errorf("%s: ok with a coverage of %.2f", name, covered)
				}
			}
		}
		if alarms[1] > runs/6 || alarms[1.6] < runs*9/10 {
			t.Errorf("%s: of %d runs, %d true models warn and %d that are too sure", name, runs, alarms[1], alarms[1.6])
		}
	}
}

func TestLaterRowsCannotHideNewGroups(t *testing.T) {
	report := Diagnose(examined(1, 1000, func(i int, r *Row) {
		if r.Period = 1 + i%6; i < 60 {
			r.Y, r.Period, r.Group, r.NewGroup = r.Model.Mean+2*(r.Y-r.Model.Mean), 0, 1+i/10, 1+i/10
		}
	}))
	if c := report.Checked; report.Verdict == OK || report.Advice != distrustNewGroups.Advice || c.NewGroups != 6 || c.LaterRows != 940 {
		t.Errorf("%s %s %+v", report.Summary, report.Advice, c)
	}
}
