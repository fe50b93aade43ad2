package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

// roleVariable turns the test binary into another program, so that tests of processes need no build.
const roleVariable = "WARMCHAIN_TEST_ROLE"

func init() {
	switch os.Getenv(roleVariable) {
	case "warmchain":
		main()
	case "doomed":
		runUntilKilled()
	}
}

func subprocess(t *testing.T, role string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

// background is the program in a process of its own.
type background struct {
	*exec.Cmd
	stderr strings.Builder
}

func startProgram(t *testing.T, args ...string) *background {
	t.Helper()
	program := &background{Cmd: subprocess(t, "warmchain", args...)}
	program.Stderr = &program.stderr
	check(t, program.Start())
	t.Cleanup(func() { _ = program.Wait() })
	return program
}

// wantExit waits for the end of the process, and wants each phrase on its standard error.
func (b *background) wantExit(t *testing.T, status int, phrases ...string) {
	t.Helper()
	_ = b.Wait()
	if got := b.ProcessState.ExitCode(); got != status {
		t.Fatalf("%v exited %d, want %d:\n%s", b.Args[1:], got, status, &b.stderr)
	}
	wantPhrases(t, b.stderr.String(), phrases...)
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// smallJob is a table and every count of a fit to it, so that no default decides a test's cost.
type smallJob struct {
	data  string
	flags []string
}

func newSmallJob(t *testing.T, flags ...string) smallJob {
	t.Helper()
	rng, text := random.New(1, "small job"), "a,b,y\n"
	for range 120 {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		text += fmt.Sprintf("%.3f,%.3f,%.3f\n", a, b, math.Sin(a)+b/2+0.3*rng.NormFloat64())
	}
	data := filepath.Join(t.TempDir(), "rows.csv")
	check(t, os.WriteFile(data, []byte(text), 0o666))
	const counts = "--target y --hidden 4 --inputs standard --trials 2 --candidates 4 --chains 2 --epochs 16 --warmup 40 --draws 12 --thin 2"
	return smallJob{data, append(strings.Fields(counts), flags...)}
}

func (j smallJob) args(folder string, flags ...string) []string {
	return lastOfEach(slices.Concat([]string{"fit", j.data, "--out", folder}, j.flags, flags))
}

// fit makes an unbroken run.
func (j smallJob) fit(t *testing.T, flags ...string) (folder string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "run")
	succeed(t, j.args(folder, flags...)...)
	return folder
}

func (j smallJob) wantSamePredictions(t *testing.T, folder, unbroken string) {
	t.Helper()
	got, want := succeed(t, "predict", folder, j.data), succeed(t, "predict", unbroken, j.data)
	if got.stdout != want.stdout || strings.Count(got.stdout, "\n") != 121 || strings.Contains(got.stderr, "partial") {
		t.Errorf("the predictions are not those of an unbroken run:\n%.300s\nwant\n%.300s\n%s", got.stdout, want.stdout, got.stderr)
	}
}

func copyRun(t *testing.T, folder string) string {
	t.Helper()
	copied := filepath.Join(t.TempDir(), "run")
	check(t, os.CopyFS(copied, os.DirFS(folder)))
	return copied
}

// unstarted copies a run as it was before its first task.
func unstarted(t *testing.T, folder string) string {
	t.Helper()
	copied := copyRun(t, folder)
	for _, name := range runFiles(t, copied) {
		if !irreplaceable(name) {
			check(t, os.Remove(filepath.Join(copied, name)))
		}
	}
	return copied
}

func irreplaceable(name string) bool {
	return slices.Contains([]string{"manifest.wc", "rows.wc"}, filepath.Base(name))
}

// runFiles lists the files of a run that hold data, relative to its folder.
func runFiles(t *testing.T, folder string) []string {
	t.Helper()
	tasks, err := os.ReadDir(filepath.Join(folder, "tasks"))
	check(t, err)
	names := []string{"manifest.wc", "model.wcm"}
	for _, entry := range tasks {
		names = append(names, filepath.Join("tasks", entry.Name()))
	}
	return names
}

func statusOf(t *testing.T, folder string) (status warmchain.Status) {
	t.Helper()
	check(t, json.Unmarshal([]byte(succeed(t, "status", folder, "--json").stdout), &status))
	return status
}
