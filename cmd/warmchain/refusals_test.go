package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warmchain/warmchain"
)

func TestWhatASamplerDoesNotAcceptIsRefusedBeforeAnyWork(t *testing.T) {
	job, folder := newSmallJob(t), filepath.Join(t.TempDir(), "run")
	refuse(t, job.args(folder, "--sampler", "metropolis", "--preconditioner", "gradient"), "--sampler metropolis", "no gradient")
	refuse(t, job.args(folder, "--energy-variance", "1e-300"), "--sampler mclmc", "1e-300")
	if _, err := os.Stat(folder); err == nil {
		t.Error("a refused fit made its folder")
	}
}

// contentsOf maps each file under a folder to its bytes.
func contentsOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if contents[path] = ""; err != nil || !entry.Type().IsRegular() {
			return err
		}
		bytes, err := os.ReadFile(path)
		contents[path] = string(bytes)
		return err
	}))
	return contents
}

func TestARefusedResumeChangesNothing(t *testing.T) {
	folder := newSmallJob(t).fit(t)
	before := contentsOf(t, folder)
	t.Setenv("PATH", t.TempDir())
	for _, flags := range []string{"--executor bogus", "--partition short", "--executor slurm"} {
		refuse(t, append([]string{"resume", folder, "--draws", "40"}, strings.Fields(flags)...), "--executor")
		if !maps.Equal(contentsOf(t, folder), before) {
			t.Fatalf("resume %s was refused, and changed the run", flags)
		}
	}
}

func TestTheLibraryNamesAFieldWhereTheCommandNamesAFlag(t *testing.T) {
	job := newSmallJob(t)
	_, err := warmchain.Fit(t.Context(), warmchain.Options{Data: job.data, Target: "y", Out: t.TempDir(), ValidationSize: new(500.0)})
	if !errors.Is(err, warmchain.ErrBadInput) || !strings.Contains(err.Error(), "ValidationSize") || strings.Contains(err.Error(), "--") {
		t.Errorf("the library says: %v", err)
	}
	refuse(t, job.args(t.TempDir(), "--val-size", "500"), "--val-size")
}

func TestNoOutputReplacesARunOrATable(t *testing.T) {
	job, other := newSmallJob(t), tableFile(t, "a,b\n1,2\n")
	home := filepath.Dir(job.data)
	t.Chdir(home)
	job.data = "rows.csv"
	succeed(t, job.args("run")...)
	check(t, os.CopyFS("second", os.DirFS("run")))
	check(t, os.Link("rows.csv", "hard.csv"))
	check(t, os.Link("run/manifest.wc", "hard.wc"))
	outs := []string{
		"rows.csv", "hard.csv", "hard.wc", "run", "run/manifest.wc", "run/tasks/new.wc", "run/tasks/../model.wcm",
		"run/study-results", "second/model.wcm",
	}
	if os.Symlink("rows.csv", "soft.csv") == nil && os.Symlink("run/tasks", "inside") == nil {
		outs = append(outs, "soft.csv", "inside/new", "inside/../warmchain.lock")
	}
	before := contentsOf(t, home)
	// From another folder, the table's name as it was typed leads nowhere.
	t.Chdir(t.TempDir())
	from := filepath.Join("..", filepath.Base(home)) + string(filepath.Separator)
	job.data = from + "rows.csv"
	for _, out := range outs {
		for _, command := range [][]string{
			{"predict", from + "run", other}, {"report", from + "run"},
			{"export", from + "run", "--format", "zarr"}, {"export", from + "run/model.wcm", "--format", "onnx"},
			append([]string{"cv", job.data, "--force"}, job.flags...),
		} {
			if command[0] != "cv" || out != "hard.wc" {
				refuse(t, append(command, "--out", from+out), "--out "+from+out)
			}
		}
	}
	refuse(t, job.args(from+"run/tasks/inner"), "keeps for itself")
	refuse(t, []string{"explore", "--out", from + "run/manifest.wc"}, "keeps for itself")
	if !maps.Equal(contentsOf(t, home), before) {
		t.Error("a refused command changed a file")
	}
}
