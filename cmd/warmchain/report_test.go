package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReportWritesAPageOrAPictureAndSparesTheRun(t *testing.T) {
	t.Parallel()
	job := newSmallJob(t)
	folder := job.fit(t)
	for name, start := range map[string]string{"report.html": "<!doctype html>", "report.PNG": "\x89PNG"} {
		out := filepath.Join(folder, name)
		succeed(t, "report", folder, "--out", out)
		succeed(t, "report", folder, "--out", out)
		if contents, err := os.ReadFile(out); !strings.HasPrefix(string(contents), start) {
			t.Errorf("%s starts with %.20q: %v", name, contents, err)
		}
	}
	for _, name := range runFiles(t, folder) {
		refuse(t, []string{"report", folder, "--out", filepath.Join(folder, name)}, "what it is made from")
	}
	refuse(t, []string{"report", folder}, "--out is missing")
	refuse(t, []string{"report", filepath.Join(folder, "model.wcm"), "--out", "-"}, "folder that fit wrote")
	refuse(t, []string{"report", t.TempDir(), "--out", "-"})
	wantPhrases(t, succeed(t, "report", unstarted(t, folder), "--out", "-").stdout, "The work is partial")
}
