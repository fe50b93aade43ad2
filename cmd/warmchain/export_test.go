package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warmchain/warmchain"
)

func TestExportedModelPredictsAsItsRunAndIsASource(t *testing.T) {
	t.Parallel()
	job, out := newSmallJob(t), t.TempDir()
	folder, file := job.fit(t), filepath.Join(out, "model.wcm")
	succeed(t, "export", folder, "--format", "model", "--out", file)
	job.wantSamePredictions(t, file, folder)
	for _, format := range []string{"model", "onnx"} {
		fromRun := succeed(t, "export", folder, "--format", format, "--out", "-").stdout
		if fromFile := succeed(t, "export", file, "--format", format, "--out", "-").stdout; fromRun != fromFile || len(fromRun) < 1000 {
			t.Errorf("as %s, the run gives %d bytes and its model file %d other ones", format, len(fromRun), len(fromFile))
		}
	}
	succeed(t, "export", folder, "--format", "zarr", "--out", filepath.Join(out, "run.zarr"))
	_, err := os.Stat(filepath.Join(out, "run.zarr", "posterior", "hidden1_weight", "zarr.json"))
	check(t, err)

	for phrase, args := range map[string][]string{
		"--format is missing":   {folder, "--out", file},
		`"csv" is not known`:    {folder, "--format", "csv", "--out", file},
		"--out is missing":      {folder, "--format", "onnx"},
		"folder that fit wrote": {file, "--format", "zarr", "--out", filepath.Join(out, "other.zarr")},
		"standard output":       {folder, "--format", "zarr", "--out", "-"},
		"never replaced":        {folder, "--format", "zarr", "--out", out},
		"cannot create":         {folder, "--format", "zarr", "--out", filepath.Join(out, "no", "such")},
		"is a folder":           {folder, "--format", "model", "--out", out},
		"what it is made from":  {file, "--format", "onnx", "--out", file},
	} {
		refuse(t, append([]string{"export"}, args...), phrase)
	}
	job.wantSamePredictions(t, file, folder)
}

func TestVersionAndCompletion(t *testing.T) {
	wantPhrases(t, succeed(t, "--version").stdout, "warmchain version "+warmchain.Version())
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		wantPhrases(t, succeed(t, "completion", shell).stdout, "__complete")
	}
	if got := succeed(t, "__complete", "export", "run", "--format", "").stdout; !strings.HasPrefix(got, "model\nzarr\nonnx\n") {
		t.Errorf("--format completes to %q", got)
	}
}
