package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExploreWritesOnePage(t *testing.T) {
	folder := t.TempDir()
	refuse(t, []string{"explore"}, "--out")
	refuse(t, []string{"explore", "--out", folder}, "is a folder")
	refuse(t, []string{"explore", "--out", filepath.Join(folder, "absent", "page.html")}, "no folder", "absent")

	path := filepath.Join(folder, "page.html")
	if got := succeed(t, "explore", "--out", path); !strings.Contains(got.stderr, path) {
		t.Errorf("the page is not named: %q", got.stderr)
	}
	page, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(page), `"ess_per_evaluation":0.`) {
		t.Errorf("the page holds no recordings (error %v)", err)
	}
}
