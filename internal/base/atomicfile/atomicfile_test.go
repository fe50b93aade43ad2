package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func writing(text string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	}
}

// Only Windows makes this hard.
func TestAFileThatIsBeingReadIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	if err := Write(path, writing("old", nil)); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	read := make(chan string, 1)
	time.AfterFunc(100*time.Millisecond, func() {
		text, _ := io.ReadAll(reader)
		_ = reader.Close()
		read <- string(text)
	})
	err = Write(path, writing("new", nil))
	text, _ := os.ReadFile(path)
	if old := <-read; err != nil || old != "old" || string(text) != "new" {
		t.Errorf("the reader got %q, and the file holds %q: %v", old, text, err)
	}
}

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "result")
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

func TestEveryFailureNamesThePathThatWasGiven(t *testing.T) {
	folder := t.TempDir()
	closed := func(w io.Writer) error { return w.(draft).file.Close() }
	for path, write := range map[string]func(io.Writer) error{
		filepath.Join(folder, "absent", "create"): writing("", nil),
		filepath.Join(folder, "write"):            func(w io.Writer) error { return errors.Join(closed(w), writing("text", nil)(w)) },
		filepath.Join(folder, "sync"):             closed,
		filepath.Join(folder, "rename"):           func(io.Writer) error { return os.MkdirAll(filepath.Join(folder, "rename", "inside"), 0o777) },
	} {
		if err := Write(path, write); err == nil || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), ".writing") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
