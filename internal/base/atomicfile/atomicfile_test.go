package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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
