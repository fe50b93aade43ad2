package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
)

func TestChainsStopOnceTheirScoreHasLevelledOff(t *testing.T) {
	job := newSmallJob(t)
	job.flags = strings.Fields("--target y --test-size 20 --val-size 50 --noise 0.5 --hidden 8,8 --trials 0 --chains 2 --candidates 2 --epochs 100 --effort 0.1")
	fit := func(flags ...string) (folder string, result warmchain.Result) {
		folder = filepath.Join(t.TempDir(), "run")
		check(t, json.Unmarshal([]byte(succeed(t, job.args(folder, append(flags, "--json")...)...).stdout), &result))
		return folder, result
	}
	stopped, early := fit("--threads", "2")
	if len(early.Cuts) == 0 {
		t.Fatalf("no chain stopped early on 120 rows: %+v", early.Counts)
	}

	resumed := unstarted(t, stopped)
	new(work).runUntil(t, resumed, moment{Stage: pipeline.StageSampling, Position: 0.4})
	succeed(t, "resume", resumed, "--threads", "1")
	job.wantSamePredictions(t, resumed, stopped)

	early.Cuts = nil
	_, whole := fit(strings.Fields(repeatFlags(early.Counts, func(string) bool { return false }))...)
	if len(whole.Cuts) > 0 || whole.Gradients <= early.Gradients {
		t.Errorf("--draws was given, but the chains made %d gradients against %d, and were cut at %v", whole.Gradients, early.Gradients, whole.Cuts)
	}
	if loss := whole.Test.LPPD - early.Test.LPPD; loss > 0.02 {
		t.Errorf("stopping cost %.3f of LPPD", loss)
	}
}
