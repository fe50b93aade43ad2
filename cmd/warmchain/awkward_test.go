package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/model"
)

func TestAScaledOrShiftedColumnFitsAsWell(t *testing.T) {
	want := fitBriefly(t, cleanTable(t)).Test.RMSEStandardized
	for name, line := range map[string]func(point) string{
		"huge target":   func(p point) string { return fmt.Sprintf("%g,%g,%.0f", p.x, p.z, 1e9*p.y) },
		"offset target": func(p point) string { return fmt.Sprintf("%g,%g,%.5f", p.x, p.z, 1e9+p.y) },
		"epoch seconds": func(p point) string { return fmt.Sprintf("%.5f,%g,%.5f", 1.7e9+p.x, p.z, p.y) },
		"tiny feature":  func(p point) string { return fmt.Sprintf("%g,%g,%.5f", 1e-200*p.x, p.z, p.y) },
	} {
		table := waveTable(t, "x,z,y", line)
		run := fitBriefly(t, table)
		if got := run.Test.RMSEStandardized; got > 1.3*want {
			t.Errorf("%s: standardised RMSE %.3f, and %.3f for the clean table", name, got, want)
		}
		means := finiteNumbers(t, run.predicted(t, table)["mean"])
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(means)))); distinct < 150 {
			t.Errorf("%s: only %d of 160 printed means differ", name, distinct)
		}
	}
}

func TestIdleColumnsAreDroppedWithANote(t *testing.T) {
	run := fitBriefly(t, waveTable(t, "x,z,y,same,blank", func(p point) string { return cleanLine(p) + ",0.1," }))
	wantPhrases(t, run.notices, "same", "blank", "dropped")
	if want := fitBriefly(t, cleanTable(t)).Test.LPPD; run.Test.LPPD != want {
		t.Errorf("LPPD %v, and %v without those columns", run.Test.LPPD, want)
	}
}

func TestAnOutlierIsNamedAndStudentTFitsTheRest(t *testing.T) {
	table := waveTable(t, "x,z,y", func(p point) string {
		if p.row == 40 {
			p.y = 99999
		}
		return cleanLine(p)
	})
	clean := cleanTable(t)
	gaussian := fitBriefly(t, table, "--test", clean)
	wantPhrases(t, strings.Join(gaussian.Warnings, "\n"), "line 42", "--likelihood student-t")
	if math.IsNaN(gaussian.Test.LPPD + gaussian.Test.RMSE + gaussian.Test.CRPS) {
		t.Errorf("scores %+v", gaussian.Test)
	}
	if robust := fitBriefly(t, table, "--test", clean, "--likelihood", "student-t"); robust.Test.RMSE > 0.2 {
		t.Errorf("under Student-t the other rows have RMSE %.3f, and their noise is 0.1", robust.Test.RMSE)
	}
}

func TestNoiselessRowsGetNarrowFiniteIntervals(t *testing.T) {
	table := waveTable(t, "x,y", func(p point) string { return fmt.Sprintf("%g,%g", p.x, 2*p.x) })
	sds := finiteNumbers(t, fitBriefly(t, table).predicted(t, table)["sd"])
	if slices.Min(sds) <= 0 || slices.Max(sds) > 0.2 {
		t.Errorf("sd from %v to %v, for a target that spans 10", slices.Min(sds), slices.Max(sds))
	}
}

func TestNumericLabelsAreClassesOnRequest(t *testing.T) {
	table := waveTable(t, "x,z,y", func(p point) string { return fmt.Sprintf("%g,%g,%d", p.x, p.z, []int{2, 10, 30}[p.row/54]) })
	run := fitBriefly(t, table, "--task", "classification")
	if got := succeed(t, "predict", run.folder, table).stdout; !strings.HasPrefix(got, "label,p_2,p_10,p_30,entropy,mutual_information,log_density,flags\n") {
		t.Errorf("predict starts %.80q", got)
	}
	if run.Test.Accuracy < 0.9 {
		t.Errorf("accuracy %v on classes that x separates", run.Test.Accuracy)
	}
	wantPhrases(t, fitBriefly(t, table).notices, "--task classification")
	refuse(t, slices.Concat([]string{"fit", table, "--out", t.TempDir(), "--task", "classification", "--noise", "1"}, briefly), "--noise", "regression")
}

func TestCategoriesAndGapsGoFromFitToPredict(t *testing.T) {
	run := fitBriefly(t, waveTable(t, "id,x,site,y", func(p point) string {
		x, site := fmt.Sprint(p.x), []string{"hill", `"Port, east"`}[p.row%2]
		if p.row%20 == 3 {
			x = ""
		}
		return fmt.Sprintf("%05d,%s,%s,%.5f", p.row, x, site, p.y+2*float64(p.row%2))
	}), "--ignore", "id")
	got := run.predicted(t, textFile(t, "new.csv", "site,note,X ,id\nhill,a,1.5,00901\n\"Port, east\",b,1.5,00902\nvalley,c,1.5,00903\nhill,d,,00904\nhill,e,1e30,00905\n"), "--keep", "id")
	if want := []string{"", "", "unseen:site", "imputed:x", "out_of_range:x"}; !slices.Equal(got["flags"], want) || got["id"][0] != "00901" {
		t.Errorf("flags %q and ids %q", got["flags"], got["id"])
	}
	if means := finiteNumbers(t, got["mean"]); math.Abs(means[1]-means[0]-2) > 0.5 {
		t.Errorf("the sites differ by %.2f, want 2", means[1]-means[0])
	}
}

func TestMeansStayNearTheDataOnALogScale(t *testing.T) {
	table := waveTable(t, "x,z,y", func(p point) string { p.y = math.Exp(3 * p.y); return cleanLine(p) })
	run := fitBriefly(t, table, "--transform", "log")
	saved, err := model.Load(run.modelFile())
	check(t, err)
	// The log target spans about 8, so no draw's noise can raise its mean above its median by more than about e².
	if sigma := saved.Spec.MaxNoise * saved.Target.Scale; sigma > 2.5 {
		t.Errorf("the noise of the log target may reach %.1f", sigma)
	}
	if highest := slices.Max(finiteNumbers(t, run.predicted(t, table)["mean"])); highest > 400 {
		t.Errorf("a mean of %v, for a target under 250", highest)
	}
}

func TestLog1pKeepsQuantilesInRange(t *testing.T) {
	table := waveTable(t, "x,y", func(p point) string { return fmt.Sprintf("%g,%.0f", p.x, 30*max(p.y, 0)) })
	got := fitBriefly(t, table, "--transform", "log1p").predicted(t, table)
	if lowest, highest := slices.Min(finiteNumbers(t, got["q5"])), slices.Max(finiteNumbers(t, got["q50"])); lowest < -1 || highest < 20 || highest > 60 {
		t.Errorf("lowest q5 %v and highest median %v, for a target from 0 to about 45", lowest, highest)
	}
}
