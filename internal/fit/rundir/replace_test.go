package rundir

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/envelope"
)

type label struct{ Text string }

func (*label) Arrays() envelope.Arrays { return nil }

func mustWork(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// labelled makes a locked run whose every file says text. result is its model, or a file of a study.
func labelled(t *testing.T, path, text string, result []string) *Dir {
	t.Helper()
	dir, err := Create(path, true)
	mustWork(t, err)
	mustWork(t, errors.Join(dir.Save("task", &label{text}), dir.Save(text, &label{text}), dir.SaveManifest(&label{text})))
	mustWork(t, os.MkdirAll(filepath.Dir(dir.Path(result...)), 0o777))
	mustWork(t, dir.Publish(dir.Path(result...), func(w io.Writer) error { _, err := io.WriteString(w, text); return err }))
	return dir
}

// labelAt is what all the files of the run at path say.
func labelAt(t *testing.T, path string, results map[string][]string) string {
	t.Helper()
	var manifest, task label
	dir, err := Open(path, &manifest)
	mustWork(t, err)
	mustWork(t, dir.Load("task", &task))
	result, err := dir.ReadFile(dir.Path(results[manifest.Text]...))
	if task != manifest || string(result) != manifest.Text {
		t.Fatalf("the %s run has the %s task and the result %q: %v", manifest.Text, task.Text, result, err)
	}
	return manifest.Text
}

// failingAfter lets that many renames and removals succeed while work runs.
func failingAfter(steps int, work func() error) error {
	realRename, realRemove := rename, removeAll
	defer func() { rename, removeAll = realRename, realRemove }()
	step := func(do func() error) error {
		if steps--; steps < 0 {
			return io.ErrClosedPipe
		}
		return do()
	}
	rename = func(from, to string) error { return step(func() error { return realRename(from, to) }) }
	removeAll = func(path string) error { return step(func() error { return realRemove(path) }) }
	return work()
}

func TestAStopAtAnyStepOfTheSwapLeavesOneWholeRun(t *testing.T) {
	fit, study := []string{ModelName}, []string{StudyName, "table.csv"}
	for _, results := range []map[string][]string{{"old": fit, "new": fit}, {"old": fit, "new": study}, {"old": study, "new": fit}, {"old": study, "new": study}} {
		for steps, done := 0, false; !done; steps++ {
			path := filepath.Join(t.TempDir(), "run")
			labelled(t, path, "old", results["old"]).Unlock()
			mustWork(t, os.WriteFile(filepath.Join(path, "notes.txt"), nil, 0o666))
			next := labelled(t, path, "new", results["new"])
			done = failingAfter(steps, next.MoveHome) == nil
			next.Unlock()
			if got := labelAt(t, path, results); (got == "old") != (steps == 0) {
				t.Errorf("after %d steps the run is the %s one", steps, got)
			}
			if results["old"][0] == ModelName && results["new"][0] == ModelName && !exists(filepath.Join(path, ModelName)) {
				t.Errorf("after %d steps there is no model file", steps)
			}

			again := path
			if steps == 0 {
				again = Replacement(path)
			}
			dir, err := Open(again, new(label))
			mustWork(t, err)
			mustWork(t, errors.Join(dir.Lock(), dir.MoveHome()))
			dir.Unlock()
			want := []string{manifestName, "notes.txt", results["new"][0], tasksName, lockName}
			slices.Sort(want)
			entries, err := os.ReadDir(path)
			mustWork(t, err)
			tidy := slices.EqualFunc(entries, want, func(entry os.DirEntry, name string) bool { return entry.Name() == name })
			if !tidy || exists(dir.TaskPath("old.wc")) || labelAt(t, path, results) != "new" {
				t.Errorf("taken up after %d steps, the folder holds %v, want %v", steps, entries, want)
			}
		}
	}
}

func TestAReplacementHoldsTheLockOfTheRunThatItReplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run")
	old := labelled(t, path, "old", []string{ModelName})
	old.Unlock()
	next := labelled(t, path, "new", []string{ModelName})
	defer next.Unlock()
	if _, err := Create(path, true); err == nil || !old.InUse() || !next.InUse() || Replacement(path) == "" {
		t.Errorf("a second replacement began: %v", err)
	}
}
