package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWhatASamplerDoesNotAcceptIsRefusedBeforeAnyWork(t *testing.T) {
	job, folder := newSmallJob(t), filepath.Join(t.TempDir(), "run")
	refuse(t, job.args(folder, "--sampler", "metropolis", "--preconditioner", "gradient"), "--sampler metropolis", "no gradient")
	refuse(t, job.args(folder, "--energy-variance", "1e-300"), "--sampler mclmc", "1e-300")
	if _, err := os.Stat(folder); err == nil {
		t.Error("a refused fit made its folder")
	}
}
