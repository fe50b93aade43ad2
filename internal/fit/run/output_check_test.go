package run

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// savedRun writes the manifest of a run in a folder.
func savedRun(t *testing.T, folder string, manifest record.Manifest) string {
	t.Helper()
	path := filepath.Join(folder, "run")
	run, err := record.Create(path, false, &manifest, new(problem.Split), nil)
	if err != nil {
		t.Fatal(err)
	}
	run.Close()
	return path
}

func touch(t *testing.T, elements ...string) string {
	t.Helper()
	path := filepath.Join(elements...)
	if err := os.WriteFile(path, []byte("x"), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARunKnowsItsTablesByEitherName(t *testing.T) {
	home := t.TempDir()
	typed, far, part := touch(t, home, "rows.csv"), touch(t, t.TempDir(), "test.csv"), touch(t, t.TempDir(), "part-0.parquet")
	run := savedRun(t, home, record.Manifest{Source: "rows.csv", Tables: []string{far, filepath.Dir(part)}})
	for path, refused := range map[string]bool{
		typed: true, far: true, part: true,
		touch(t, home, "other.csv"): false, touch(t, run, "report.html"): false, filepath.Join(home, "tasks"): false,
	} {
		if err := (Sources{Paths: []string{run}}).Check(path); fault.IsInput(err) != refused {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestARunIsNotReplacedWithItsTableInIt(t *testing.T) {
	run := savedRun(t, t.TempDir(), record.Manifest{})
	for table, refused := range map[string]bool{touch(t, run, "tasks", "rows.csv"): true, touch(t, run, "rows.csv"): false} {
		if err := (Sources{Paths: []string{table}}).CheckNewRun(run, true); fault.IsInput(err) != refused {
			t.Errorf("%s: %v", table, err)
		}
	}
}
