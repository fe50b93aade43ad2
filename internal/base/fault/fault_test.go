package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestInputSurvivesWrappingAndKeepsItsCause(t *testing.T) {
	err := fmt.Errorf("fold 2: %w", Input("reading a.csv: %w", fs.ErrNotExist))
	if !IsInput(err) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v lost its mark or its cause", err)
	}
	if want := "fold 2: reading a.csv: file does not exist"; err.Error() != want {
		t.Errorf("message %q, want %q", err, want)
	}
	if IsInput(fs.ErrNotExist) {
		t.Error("an unmarked error counts as bad input")
	}
}
