package export

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/run"
)

const runRows, runDraws, runUnits = 50, 10, 3

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// weightedRun has three chains, which saw every row, and a log transform.
func weightedRun(t *testing.T) *record.Run {
	t.Helper()
	rng, text := random.New(1, "zarr table"), "a,b,w,y\n"
	for row := range runRows {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		text += fmt.Sprintf("%.3f,%.3f,%d,%.4f\n", a, b, 1+row%3, math.Exp(3+a-b/2+0.2*rng.NormFloat64()))
	}
	job := run.Job{Out: filepath.Join(t.TempDir(), "run")}
	job.OpenData = func() (*table.Reader, error) {
		return table.NewReader("rows", strings.NewReader(text), table.Options{})
	}
	job.Columns.Target, job.Columns.Weight, job.TestSize, job.ValidationSize = "y", "w", new(0.0), new(0.0)
	job.Transform, job.Inputs, job.Hidden, job.Activation = "log", "standard", []int{runUnits}, "relu"
	job.Trials, job.Candidates, job.Chains, job.Epochs = new(0), 3, 3, 50
	job.Sampler, job.Warmup, job.Draws, job.Thin = "nuts", new(40), runDraws, 1
	_, err := run.Create(t.Context(), job)
	noError(t, err)
	saved, err := record.Open(job.Out)
	noError(t, err)
	return saved
}

func exported(t *testing.T, run *record.Run, mostValues int) (folder, notes string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "run.zarr")
	noError(t, writeZarr(t.Context(), run, folder, 1, mostValues, func(text string) { notes += text + "\n" }))
	return folder, notes
}

// readArray reads an array by the root's copy of its metadata, and wants the given shape.
func readArray[T element](t *testing.T, folder, name string, shape ...int) []T {
	t.Helper()
	var root struct {
		Consolidated struct {
			Metadata map[string]struct{ Shape []int }
		} `json:"consolidated_metadata"`
	}
	contents, err := os.ReadFile(filepath.Join(folder, "zarr.json"))
	noError(t, errors.Join(err, json.Unmarshal(contents, &root)))
	if got := root.Consolidated.Metadata[name].Shape; !slices.Equal(got, shape) {
		t.Fatalf("%s has the shape %v, want %v", name, got, shape)
	}
	chunks, _ := filepath.Glob(filepath.Join(folder, name, "c.*"))
	var all []byte
	for _, chunk := range chunks {
		contents, err := os.ReadFile(chunk)
		noError(t, err)
		all = append(all, contents...)
	}
	size := 1
	for _, n := range shape {
		size *= n
	}
	values := make([]T, size)
	if used, err := binary.Decode(all, binary.LittleEndian, values); err != nil || used != len(all) {
		t.Fatalf("%s has %d bytes for %d values: %v", name, len(all), size, err)
	}
	return values
}

func TestExportedWeightsGiveTheExportedLikelihood(t *testing.T) {
	const kept = 20
	run := weightedRun(t)
	folder, notes := exported(t, run, 3*runDraws*kept)
	if !strings.Contains(notes, "20 evenly spread rows of the 50") {
		t.Errorf("the notes are %q", notes)
	}
	dense := func(name string, draw int, in []float64, units int) (out []float64) {
		weights := readArray[float32](t, folder, "posterior/"+name+"_weight", 3, runDraws, units, len(in))[draw*units*len(in):]
		for unit, bias := range readArray[float32](t, folder, "posterior/"+name+"_bias", 3, runDraws, units)[draw*units:][:units] {
			out = append(out, float64(bias))
			for i, x := range in {
				out[unit] += float64(weights[unit*len(in)+i]) * x
			}
		}
		return out
	}
	got := readArray[float32](t, folder, "log_likelihood/y", 3, runDraws, kept)
	y, weight := readArray[float64](t, folder, "observed_data/y", kept), readArray[float64](t, folder, "constant_data/weight", kept)
	problem, err := run.Problem()
	noError(t, err)
	target := problem.Target
	for i, row := range readArray[int32](t, folder, "log_likelihood/row", kept) {
		draw, x := (7*i)%(3*runDraws), problem.Rows.Training().Row(int(row))
		hidden := dense("hidden1", draw, []float64{float64(x[0]), float64(x[1])}, runUnits)
		for unit := range hidden {
			hidden[unit] = max(hidden[unit], 0)
		}
		out := dense("output", draw, hidden, 2)
		want := weight[i] * distuv.LogNormal{Mu: target.Centre + target.Scale*out[0], Sigma: target.Scale * math.Exp(out[1])}.LogProb(y[i])
		if math.Abs(float64(got[draw*kept+i])-want) > 1e-3 {
			t.Errorf("row %d of draw %d has the log likelihood %v, want %v", row, draw, got[draw*kept+i], want)
		}
	}
	chain, err := run.Chain(2)
	noError(t, err)
	if lp := readArray[float64](t, folder, "sample_stats/lp", 3, runDraws); !slices.Equal(lp[2*runDraws:], chain.Draws.LogDensity) {
		t.Errorf("lp ends in %v, want %v", lp[2*runDraws:], chain.Draws.LogDensity)
	}
}

func TestUnequalAndUnhealthyChains(t *testing.T) {
	run := weightedRun(t)
	change := func(index int, apply func(*chainlog.Chain)) {
		chain, err := run.Chain(index)
		noError(t, err)
		apply(chain)
		noError(t, run.Dir.Save(record.TaskName("chain", index), chain))
	}
	change(0, func(c *chainlog.Chain) { c.Moves = 0 })
	change(2, func(c *chainlog.Chain) {
		d := &c.Draws
		c.Ended, d.Weights = true, d.Weights[:8*len(d.At(0))]
		d.LogDensity, d.Energy, d.Accept, d.StepSize, d.CPUSeconds = d.LogDensity[:8], d.Energy[:8], d.Accept[:8], d.StepSize[:8], d.CPUSeconds[:8]
		d.TreeDepth, d.Evaluations, d.Divergent = d.TreeDepth[:8], d.Evaluations[:8], d.Divergent[:8]
	})
	folder, notes := exported(t, run, mostLogLikelihoods)
	readArray[bool](t, folder, "sample_stats/diverging", 2, 8)
	if chains := readArray[int32](t, folder, "posterior/chain", 2); !slices.Equal(chains, []int32{1, 2}) {
		t.Errorf("the chains are %v", chains)
	}
	if !strings.Contains(notes, "0 (stuck)") || !strings.Contains(notes, "first 8 draws of 2 chains, 16 of the 18") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestLargestRectangle(t *testing.T) {
	for _, c := range []struct {
		lengths       []int
		chains, draws int
	}{{[]int{5}, 1, 5}, {[]int{100, 90, 95}, 3, 90}, {[]int{100, 2, 100}, 2, 100}, {[]int{100, 50}, 2, 50}} {
		var chains []*chainlog.Chain
		for _, n := range c.lengths {
			chains = append(chains, &chainlog.Chain{Draws: chainlog.Draws{LogDensity: make([]float64, n)}})
		}
		if got := largestRectangle(chains); len(got.chains) != c.chains || got.draws != c.draws {
			t.Errorf("%v gives %d chains of %d draws", c.lengths, len(got.chains), got.draws)
		}
	}
}

func TestZarrReplacesOnlyItsOwnExport(t *testing.T) {
	run := weightedRun(t)
	export := func(ctx context.Context, folder string) error { return Zarr(ctx, run, folder, 1, func(string) {}) }
	folder, _ := exported(t, run, 3*runDraws)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := export(cancelled, folder); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled export gives %v", err)
	}
	readArray[float64](t, folder, "observed_data/y", 1)
	noError(t, errors.Join(export(t.Context(), folder), export(t.Context(), t.TempDir())))
	readArray[float64](t, folder, "observed_data/y", runRows)
	if left, _ := os.ReadDir(filepath.Dir(folder)); len(left) != 1 {
		t.Errorf("beside the export are %v", left)
	}

	foreign, plain := t.TempDir(), t.TempDir()
	for out, file := range map[string]string{
		folder: filepath.Join(folder, "posterior", "notes.txt"), foreign: filepath.Join(foreign, "zarr.json"),
		run.Dir.Path(): run.Dir.Path("notes.txt"), filepath.Join(plain, "file"): filepath.Join(plain, "file"),
	} {
		noError(t, os.WriteFile(file, []byte("{}"), 0o666))
		if err := export(t.Context(), out); !fault.IsInput(err) {
			t.Errorf("an export over %s gives %v", file, err)
		}
		if contents, _ := os.ReadFile(file); string(contents) != "{}" {
			t.Errorf("%s is lost", file)
		}
	}
}
