package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// studyArgs study a generated table with a number y and a class, and write to a new folder.
func studyArgs(t *testing.T, flags string) (args []string, out string) {
	t.Helper()
	text := "x,y,class\n"
	for i := range 120 {
		x := float64(i)/30 - 2
		y := math.Sin(2*x) + 0.3*math.Sin(float64(i*i))
		text += fmt.Sprintf("%.3f,%.3f,%s\n", x, y, []string{"low", "mid", "high"}[int(y+1.5)])
	}
	data := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(data, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	out = filepath.Join(t.TempDir(), "study")
	return append([]string{"study", data, "--out", out, "--trials", "1", "--epochs", "40"}, strings.Fields(flags)...), out
}

func TestResumePrintsWhatStudyPrints(t *testing.T) {
	args, out := studyArgs(t, "--target y --ignore class --runs 4 --preset paper --sampler mclmc --warmup 100 --draws 5 --thin 10")
	text := succeed(t, args...).stdout
	for _, phrase := range []string{"4 mclmc runs of 100 + 50 steps", "baseline (c = 1)", "c = 4", "rank correlation", "between runs"} {
		if !strings.Contains(text, phrase) {
			t.Errorf("study does not say %q:\n%s", phrase, text)
		}
	}
	if again := succeed(t, "resume", out).stdout; again != text {
		t.Errorf("resume prints\n%s\nand study\n%s", again, text)
	}
	saved, err := os.ReadFile(filepath.Join(out, "study-results", "summary.json"))
	if printed := succeed(t, "resume", out, "--json").stdout; err != nil || printed != string(saved) {
		t.Errorf("resume prints\n%s\nand the folder holds\n%s: %v", printed, saved, err)
	}
	refuse(t, args, "--force")
}

func TestStudyOfClassesWithTheFewestRunsAndDraws(t *testing.T) {
	args, _ := studyArgs(t, "--target class --ignore y --runs 2 --hidden 4 --sampler nuts --warmup 0 --draws 1 --json")
	var got struct {
		Table       []map[string]float64
		Wasserstein struct{ Within, Between *float64 }
	}
	if err := json.Unmarshal([]byte(succeed(t, args...).stdout), &got); err != nil || len(got.Table) != 2 {
		t.Fatalf("the table is %v: %v", got.Table, err)
	}
	// There is one way to pick both runs.
	one, both := got.Table[0], got.Table[1]
	if both["chains"] != 2 || both["multiplier"] != 1 || both["lppd_mean"] >= 0 || both["lppd_sd"] != 0 || one["lppd_sd"] <= 0 {
		t.Errorf("the table is %v", got.Table)
	}
	if w := got.Wasserstein; w.Within != nil || w.Between == nil || *w.Between <= 0 || *w.Between > 1 {
		t.Errorf("the distances are %+v", w)
	}
}

func TestStudyRefusesWhatMakesNoSense(t *testing.T) {
	for _, flags := range []string{
		"--runs 1", "--runs 1001", "--chains 2", "--candidates 2", "--budget 5s", "--cuts 0:1:1", "--init prior",
		"--sample-on train+validation", "--keep-draws all", "--val-size 0", "--test-size 0",
	} {
		args, out := studyArgs(t, "--target y "+flags)
		refuse(t, args, strings.Fields(flags)[0])
		if _, err := os.Stat(out); err == nil {
			t.Errorf("%s left a folder", flags)
		}
	}
}
