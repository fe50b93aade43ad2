package suite

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAJournalRemembersFitsAndSurvivesALineCutShort(t *testing.T) {
	path, computed := filepath.Join(t.TempDir(), "journal"), 0
	ask := func(fit string, want float64) {
		t.Helper()
		journal, err := OpenJournal(path)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := journal.remembered(fit, func() (float64, error) { computed++; return want, nil }); got != want || err != nil {
			t.Fatalf("%s gives %g, %v", fit, got, err)
		}
	}
	ask("a", 1)
	ask("b", 2)
	info, _ := os.Stat(path)
	if err := os.Truncate(path, info.Size()-3); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		ask("a", 1)
		ask("b", 2)
	}
	if computed != 3 {
		t.Errorf("%d fits were computed, want a once and b twice", computed)
	}
}
