package main

import (
	"strings"
	"testing"
)

// outcome is what a user sees of one command.
type outcome struct {
	status         int
	stdout, stderr string
}

// execute runs the program in this process.
func execute(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// succeed runs the program and stops the test unless it exits 0.
func succeed(t *testing.T, args ...string) outcome {
	t.Helper()
	got := execute(t, "", args...)
	if got.status != exitDone {
		t.Fatalf("%v exited %d:\n%s", args, got.status, got.stderr)
	}
	return got
}

// refuse runs the program and wants exit status 2, with each phrase in the message.
func refuse(t *testing.T, args []string, phrases ...string) {
	t.Helper()
	got := execute(t, "", args...)
	if got.status != exitBadInput {
		t.Errorf("%v exited %d, want %d:\n%s", args, got.status, exitBadInput, got.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(got.stderr, phrase) {
			t.Errorf("%v does not say %q:\n%s", args, phrase, got.stderr)
		}
	}
}

func TestUsageMistakesExitWithStatus2(t *testing.T) {
	refuse(t, []string{"--no-such-flag"}, "--no-such-flag", "--help")
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range commands() {
		if help := succeed(t, command.Name(), "--help").stdout; !strings.Contains(help, "Examples:") {
			t.Errorf("%s has no example:\n%s", command.Name(), help)
		}
	}
}
