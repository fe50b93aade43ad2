package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/model/modeltest"
)

// tableFile writes text to new.csv in a folder of its own.
func tableFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "new.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantFileText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %.80q, %v; want %.80q", path, got, err, want)
	}
}

func TestPredictFlags(t *testing.T) {
	model := modeltest.Save(t, modeltest.Regression())
	flags := []string{"--keep", "id,site", "--quantiles", "0.025,0.975", "--samples", "1", "--threads", "2"}
	want := succeed(t, append([]string{"predict", model, tableFile(t, "id,x,z,site\n007,1.234,,hill\n")}, flags...)...)
	if !strings.HasPrefix(want.stdout, "id,site,mean,sd,sd_aleatoric,sd_epistemic,q2.5,q97.5,sample_1,flags\n007,hill,") ||
		!strings.Contains(want.stderr, "1 of 1 rows") {
		t.Errorf("got %+v", want)
	}
	got := execute(t, "id|x|z|site\n007|1,234||hill\n", append([]string{"predict", model, "-", "--decimal", "comma", "--quiet"}, flags...)...)
	if got.stdout != want.stdout || got.stderr != "" {
		t.Errorf("standard input gives %+v, and the file %+v", got, want)
	}
	if got := succeed(t, "predict", model, tableFile(t, "x,z,site\n"), "--quantiles", "none"); got.stdout != "mean,sd,sd_aleatoric,sd_epistemic,flags\n" {
		t.Errorf("a table with no rows gives %q", got.stdout)
	}
}

func TestPredictRefusals(t *testing.T) {
	model, data := modeltest.Save(t, modeltest.Regression()), tableFile(t, modeltest.Table(3))
	refuse(t, []string{"predict", data, data}, "not a warmchain model file")
	refuse(t, []string{"predict", model + "x", data}, "model.wcmx")
	refuse(t, []string{"predict", t.TempDir(), data}, "run")
	refuse(t, []string{"predict", model, data + "x"}, "new.csvx")
	refuse(t, []string{"predict", model, data, "--quantiles", "half"}, `"half"`)
	refuse(t, []string{"predict", model, data, "--date-order", "ymd"}, "dmy")
	refuse(t, []string{"predict", model, data, "--out", t.TempDir()}, "is a folder")
	refuse(t, []string{"predict", model, data, "--out", filepath.Join(data+"x", "p.csv")}, "no folder")
}

func TestPredictOutNeverDestroysAFile(t *testing.T) {
	model, data := modeltest.Save(t, modeltest.Regression()), tableFile(t, modeltest.Table(300))
	out := tableFile(t, "earlier")
	refuse(t, []string{"predict", model, tableFile(t, modeltest.Table(300)+"1,big,1,hill\n"), "--out", out}, "line 302")
	wantFileText(t, out, "earlier")
	if left, _ := os.ReadDir(filepath.Dir(out)); len(left) != 1 {
		t.Errorf("the failure left %v", left)
	}
	refuse(t, []string{"predict", model, data, "--out", data}, "would replace")
	refuse(t, []string{"predict", model, data, "--out", model}, "would replace")
	wantFileText(t, data, modeltest.Table(300))

	if runtime.GOOS == "windows" {
		t.Skip("the rest needs symbolic links and permission bits")
	}
	for link, target := range map[string]string{data + ".link": data, out + ".link": out} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	refuse(t, []string{"predict", model, data, "--out", data + ".link"}, "would replace")
	succeed(t, "predict", model, data, "--out", out+".link")
	wantFileText(t, out, succeed(t, "predict", model, data).stdout)
	if info, err := os.Stat(out); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v, %v", info, err)
	}
}

func TestPredictEndsQuietlyAtAClosedPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal("no pipe", err)
	}
	defer func() { _ = writer.Close() }()
	var stderr strings.Builder
	args := []string{"predict", modeltest.Save(t, modeltest.Regression()), "-"}
	if status := run(t.Context(), args, strings.NewReader(modeltest.Table(5000)), writer, &stderr); status != exitDone || stderr.Len() > 0 {
		t.Errorf("exited %d, saying %q", status, &stderr)
	}
}

func TestAPartialModelIsAnnounced(t *testing.T) {
	m := modeltest.Regression()
	m.Info.Partial = true
	for _, command := range []string{"predict", "evaluate"} {
		if got := succeed(t, command, modeltest.Save(t, m), tableFile(t, modeltest.Table(3, "20"))); !strings.Contains(got.stderr, "partial") {
			t.Errorf("%s said %q", command, got.stderr)
		}
	}
}

func TestEvaluatePrintsTheTasksScores(t *testing.T) {
	data := tableFile(t, modeltest.Table(30, "20", "21", ""))
	for model, want := range map[string]string{
		modeltest.Save(t, modeltest.Regression()):           "bias constant_mae constant_rmse coverage90 coverage90_split crps gaussian_nll_standardized lppd lppd_standardized mae r2 rmse rmse_standardized rows",
		modeltest.Save(t, modeltest.Classifier("20", "21")): "accuracy auc average_precision base_rate brier constant_accuracy constant_brier constant_lppd ece lppd precision recall rows",
	} {
		var scores map[string]float64
		if err := json.Unmarshal([]byte(succeed(t, "evaluate", model, data, "--json").stdout), &scores); err != nil {
			t.Fatal(err)
		}
		if keys := strings.Join(slices.Sorted(maps.Keys(scores)), " "); keys != want || scores["rows"] != 20 {
			t.Errorf("got %v", scores)
		}
		text := succeed(t, "evaluate", model, data)
		for key := range scores {
			if !strings.Contains(text.stdout, key+" ") || !strings.Contains(text.stderr, "no target: 10") {
				t.Errorf("%s or the note is not in %+v", key, text)
			}
		}
		refuse(t, []string{"evaluate", model, tableFile(t, modeltest.Table(3))}, `no column "y"`)
	}
}
