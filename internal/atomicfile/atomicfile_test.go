package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "result")
	writing := func(text string, failure error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, failure)
		}
	}
	if err := Write(path, writing("old", nil)); err != nil {
		t.Fatal(err)
	}
	if err := Write(path, writing("new", io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v, want the writer's error", err)
	}
	text, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(folder)
	if string(text) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %q among %d entries", text, len(entries))
	}
}
