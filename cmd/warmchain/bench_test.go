package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

func runBench(t *testing.T, flags string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = run(t.Context(), lastOfEach(strings.Fields("bench --duration 1ms --rows 200 "+flags)), nil, &out, &errs)
	return status, out.String(), errs.String()
}

func TestBenchReportsItsFigures(t *testing.T) {
	for _, flags := range []string{"", "--hidden none", "--activation tanh --likelihood student-t", "--likelihood categorical --threads 2"} {
		status, stdout, stderr := runBench(t, "--json "+flags)
		var result map[string]any
		if err := json.Unmarshal([]byte(stdout), &result); err != nil || status != exitDone {
			t.Fatalf("%q: status %d, %v, %s", flags, status, err, stderr)
		}
		for _, key := range []string{"ms_per_gradient", "gflops", "peak_gflops"} {
			if value, _ := result[key].(float64); value <= 0 || result["kernel"] == nil {
				t.Errorf("%q: no %s or kernel in %s", flags, key, stdout)
			}
		}
	}
	if _, stdout, _ := runBench(t, ""); !strings.Contains(stdout, "514 parameters") {
		t.Errorf("text:\n%s", stdout)
	}
}

func TestBenchRefusesBadFlags(t *testing.T) {
	for flags, cause := range map[string]string{
		"--rows 0": "--rows", "--features -1": "--features", "--rows 2000000000": "2 GB", "--threads 0": "--threads",
		"--duration 0s": "--duration", "--hidden 16,x": "16,x", "--hidden 0": "0", "--activation step": "step",
	} {
		if status, stdout, stderr := runBench(t, flags); status != exitBadInput || stdout != "" || !strings.Contains(stderr, cause) {
			t.Errorf("%s: status %d, %q, %q", flags, status, stdout, stderr)
		}
	}
}

func TestBenchTimesEachKernel(t *testing.T) {
	status, stdout, stderr := runBench(t, "--default --kernel all")
	for _, name := range kernel.Names() {
		if status != exitDone || !strings.Contains(stdout, "Kernel    "+name+"\n") {
			t.Errorf("no figures for %s: %s%s", name, stdout, stderr)
		}
	}
	if status, _, stderr := runBench(t, "--kernel go,abacus"); status != exitBadInput || !strings.Contains(stderr, "abacus") {
		t.Errorf("an unknown kernel gave status %d: %s", status, stderr)
	}
}
