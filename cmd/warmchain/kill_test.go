package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// moment is when a process dies: Delay after a stage has come as far as Position, in tasks.
// The zero moment never comes.
type moment struct {
	Stage    string
	Position float64
	Delay    time.Duration
}

// runUntilKilled continues the run in its first argument, saves and prints every step, and takes a
// SIGKILL at the moment in its second. A result that is due after that moment is left half written,
// so that the stage is the intended one however busy the machine is.
func runUntilKilled() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	var doom moment
	must(json.Unmarshal([]byte(os.Args[2]), &doom))
	run, err := record.Open(os.Args[1])
	must(err)
	must(run.Dir.Lock())
	self, err := os.FindProcess(os.Getpid())
	must(err)
	armed := false
	reach := func(stage string, position float64) {
		if !armed && stage == doom.Stage && position >= doom.Position {
			armed = true
			time.AfterFunc(doom.Delay, func() { must(self.Kill()) })
		}
	}
	tasks := pipeline.New(run)
	tasks.SaveEvery = 0
	tasks.OnAdvance = func(advance pipeline.Advance) {
		must(json.NewEncoder(os.Stdout).Encode(advance))
		reach(advance.Stage, float64(advance.Task)+advance.Fraction)
	}
	run.Dir.WriteFile = func(path string, write func(io.Writer) error) error {
		return atomicfile.Write(path, func(w io.Writer) error {
			if armed && filepath.Ext(path) == ".wc" && !strings.Contains(filepath.Base(path), "checkpoint") {
				_ = write(fullDisk{w})
				time.Sleep(time.Hour)
			}
			return write(w)
		})
	}
	for _, stage := range tasks.Stages() {
		reach(stage.Name, 0)
		must(executor.Local(context.Background(), []executor.Stage{stage}, 1))
	}
	os.Exit(0)
}

// work is what processes reported of their steps.
type work struct{ epochs, gradients, longestStep int }

func (w *work) runUntil(t *testing.T, folder string, doom moment) {
	t.Helper()
	encoded, err := json.Marshal(doom)
	check(t, err)
	cmd := subprocess(t, "doomed", folder, string(encoded))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if killed := err != nil; stderr.Len() > 0 || killed != (doom != moment{}) {
		t.Fatalf("at %+v the process ended with %v: %s", doom, err, &stderr)
	}
	var last pipeline.Advance
	for line := range strings.Lines(string(output)) {
		var advance pipeline.Advance
		check(t, json.Unmarshal([]byte(line), &advance))
		if advance.Task != last.Task {
			last.Gradients = 0
		}
		if advance != last && (advance.Stage == pipeline.StageSearch || advance.Stage == pipeline.StageCandidates) {
			w.epochs++
		}
		w.gradients += advance.Gradients - last.Gradients
		w.longestStep = max(w.longestStep, advance.Gradients-last.Gradients)
		last = advance
	}
}

// randomMoments spreads 20 kills over all the stages, in order.
func randomMoments(key string) []moment {
	rng := random.New(7, key)
	var moments []moment
	for _, stage := range []struct {
		name     string
		kills    int
		from, to float64
	}{
		{pipeline.StageSearch, 3, 0, 1.9}, {pipeline.StageCandidates, 3, 2, 3.9}, {pipeline.StageSelection, 2, 0, 0},
		{pipeline.StageSampling, 10, 0, 1.95}, {pipeline.StageModel, 2, 0, 0},
	} {
		positions := make([]float64, stage.kills)
		for i := range positions {
			positions[i] = stage.from + rng.Float64()*(stage.to-stage.from)
		}
		slices.Sort(positions)
		for _, position := range positions {
			moments = append(moments, moment{stage.name, position, time.Duration(rng.Int64N(int64(2 * time.Millisecond)))})
		}
	}
	return moments
}

func TestTwentyKillsChangeNoPredictionAndLoseOneStepEach(t *testing.T) {
	for _, sampler := range []string{"mclmc", "nuts", "hmc", "mala", "metropolis"} {
		t.Run(sampler, func(t *testing.T) {
			job := newSmallJob(t, "--sampler", sampler)
			unbroken := job.fit(t)
			var once, killed work
			once.runUntil(t, unstarted(t, unbroken), moment{})

			folder, kills := unstarted(t, unbroken), map[string]int{}
			for _, doom := range randomMoments(sampler) {
				killed.runUntil(t, folder, doom)
				kills[doom.Stage]++
				if status := statusOf(t, folder); status.Stage != doom.Stage || status.State != "stopped" || len(status.Warnings) > 0 {
					t.Fatalf("after a kill at %+v the status is %+v", doom, status)
				}
			}
			succeed(t, "resume", folder)
			job.wantSamePredictions(t, folder, unbroken)
			if got, want := runFiles(t, folder), runFiles(t, unbroken); !slices.Equal(got, want) {
				t.Errorf("the folder holds %v, want %v", got, want)
			}

			gradientsTwice, epochsTwice := killed.gradients-once.gradients, killed.epochs-once.epochs
			report := fmt.Sprintf("done twice: %d of %d gradients (the longest step has %d), %d of %d epochs",
				gradientsTwice, once.gradients, once.longestStep, epochsTwice, once.epochs)
			t.Log(report)
			if once.gradients == 0 || gradientsTwice < 0 || gradientsTwice > kills[pipeline.StageSampling]*once.longestStep ||
				epochsTwice < 0 || epochsTwice > kills[pipeline.StageSearch]+kills[pipeline.StageCandidates] {
				t.Errorf("a kill should lose one step at most; %s", report)
			}
		})
	}
}
