package fault

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

var inPython = Names(map[Option]string{"seed": "random_state", "val-size": "val_size", "task classification": "Classifier", "task": "100%d"})

func TestOptionsAreSpelledAndUsersTextIsNot(t *testing.T) {
	seed := Input("set {seed}")
	for _, c := range []struct {
		err            error
		flags, spelled string
	}{
		{Input("%s: lower {val-size} or {hidden}", "{seed} --seed"), "{seed} --seed: lower --val-size or --hidden", "{seed} --seed: lower val_size or --hidden"},
		{Input("%s%s", Option("seed"), Phrase("; 5% of {val-size}")), "--seed; 5% of --val-size", "random_state; 5% of val_size"},
		{Input(`send {"a": {}} {{seed}} { or }{`), `send {"a": {}} {--seed} { or }{`, `send {"a": {}} {random_state} { or }{`},
		{Input("{task classification}, {task regression}, %d", 3), "--task classification, --task regression, 3", "Classifier, 100%d regression, 3"},
		{Errorf("{seed}: %w", seed), "--seed: set --seed", "random_state: set random_state"},
		{fmt.Errorf("--seed.csv: %w", seed), "--seed.csv: set --seed", "--seed.csv: set random_state"},
		{errors.Join(seed, io.EOF, seed), "set --seed\nEOF\nset --seed", "set random_state\nEOF\nset random_state"},
	} {
		if c.err.Error() != c.flags || Spell(c.err, inPython) != c.spelled {
			t.Errorf("got %q and %q, want %q and %q", c.err, Spell(c.err, inPython), c.flags, c.spelled)
		}
		if back := Spell(fmt.Errorf("fold 1: %w", Spelled(c.err, inPython)), Names(nil)); back != "fold 1: "+c.flags {
			t.Errorf("spelled again, %q is %q", c.flags, back)
		}
	}
}

func TestSpellingKeepsWhatAnErrorMatches(t *testing.T) {
	if err := Spelled(Input("{seed}: %w", io.EOF), inPython); !IsInput(err) || !errors.Is(err, io.EOF) {
		t.Errorf("%v lost its mark or its cause", err)
	}
	if IsInput(Errorf("{seed}")) || !IsInput(Errorf("%w", Input("no"))) {
		t.Error("Errorf changed whether the input is at fault")
	}
	if Spelled(nil, inPython) != nil || Spelled(io.EOF, inPython) != io.EOF { //nolint:errorlint // identity is the point
		t.Error("an error with nothing to spell was wrapped")
	}
}
