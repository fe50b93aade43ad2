package study

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/random"
)

func logsOf(densities ...float64) []float32 {
	var logs []float32
	for _, density := range densities {
		logs = append(logs, float32(math.Log(density)))
	}
	return logs
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// lppdOf is Equation 4 for two rows whose mean densities are known.
func lppdOf(a, b float64) float64 { return math.Log(a*b) / 2 }

// tinyExperiment has eight runs, two rows in each part and two trials: forwards and backwards.
//
// On the validation rows run 2 is best alone (0.6·0.4) and run 1 next (0.7·0.3), but run 5 suits
// run 2 better (0.4·0.65 against 0.65·0.35). On the test rows run 0 is best, and is never chosen.
// Run i trains for i+1 seconds. Its chain has one draw after 10 seconds and four after 20.
func tinyExperiment() *experiment {
	validation := [][2]float64{{.1, .1}, {.7, .3}, {.6, .4}, {.2, .2}, {.3, .3}, {.2, .9}, {.1, .2}, {.2, .1}}
	first := [][2]float64{{.5, .5}, {.1, .3}, {.2, .2}, {.1, .1}, {.1, .1}, {.3, .1}, {.1, .4}, {.2, .3}}
	final := [][2]float64{{.9, .9}, {.3, .5}, {.4, .6}, {.2, .2}, {.3, .3}, {.8, .2}, {.5, .1}, {.1, .7}}
	e := &experiment{orders: [][]int{{0, 1, 2, 3, 4, 5, 6, 7}, {7, 6, 5, 4, 3, 2, 1, 0}}}
	for run := range validation {
		e.validation.Log = append(e.validation.Log, logsOf(validation[run][:]...))
		e.traces = append(e.traces, &trace{
			Draws: 4, Seconds: PhaseSeconds{WarmStart: float64(run + 1)}, Checkpoints: []checkpoint{{1, 10}, {4, 20}},
			running: logsOf(first[run][0], first[run][1], final[run][0], final[run][1]), final: logsOf(final[run][:]...),
		})
	}
	return e
}

func TestTrialsMatchAWorkedCase(t *testing.T) {
	want := []struct {
		chains, multiplier int
		selected           [][]int
		lppd               [2]float64
		first, last        float64 // seconds
	}{
		{1, 1, [][]int{{0}, {7}}, [2]float64{lppdOf(.9, .9), lppdOf(.1, .7)}, 8 + 10, 8 + 20},
		// One core trains for 1+2+3+4 or 8+7+6+5 seconds.
		{1, 4, [][]int{{2}, {5}}, [2]float64{lppdOf(.4, .6), lppdOf(.8, .2)}, 26 + 10, 26 + 20},
		{1, 8, [][]int{{2}, {2}}, [2]float64{lppdOf(.4, .6), lppdOf(.4, .6)}, 36 + 10, 36 + 20},
		{2, 1, [][]int{{0, 1}, {6, 7}}, [2]float64{lppdOf(.6, .7), lppdOf(.3, .4)}, 7 + 10, 8 + 20},
		// Two cores train for 1+3+5+7 and 2+4+6+8 seconds, or for 18 each.
		{2, 4, [][]int{{2, 5}, {2, 5}}, [2]float64{lppdOf(.6, .4), lppdOf(.6, .4)}, 20 + 10, 20 + 20},
		{4, 1, [][]int{{0, 1, 2, 3}, {4, 5, 6, 7}}, [2]float64{lppdOf(.45, .55), lppdOf(.425, .325)}, 5 + 10, 8 + 20},
	}
	table, trials, err := tinyExperiment().cells(t.Context(), 2)
	if err != nil || len(table) != len(want) {
		t.Fatalf("%d cells, want %d: %v", len(table), len(want), err)
	}
	var baseline float64
	for i, w := range want {
		cell, anytime := table[i], trials[i].Anytime
		if cell.Chains != w.chains || cell.Multiplier != w.multiplier || !reflect.DeepEqual(trials[i].Selected, w.selected) {
			t.Errorf("cell %d is %+v with runs %v, want %+v", i, cell, trials[i].Selected, w)
		}
		mean := (w.lppd[0] + w.lppd[1]) / 2
		if w.multiplier == 1 {
			baseline = mean
		}
		near(t, "the mean", cell.LPPDMean, mean, 1e-6)
		near(t, "the sd", cell.LPPDSD, math.Abs(w.lppd[0]-w.lppd[1])/math.Sqrt2, 1e-6)
		near(t, "the gain", cell.GainMean, mean-baseline, 1e-6)
		near(t, "the first time", anytime[0].Seconds, w.first, 0)
		near(t, "the last time", anytime[len(anytime)-1].Seconds, w.last, 0)
		near(t, "the end of the curve", anytime[len(anytime)-1].LPPDMean, mean, 1e-6)
	}
	// After 17 seconds runs 0 and 1 have a draw each; in the other trial only run 6 has one.
	near(t, "the start of the curve", trials[3].Anytime[0].LPPDMean, (lppdOf(.3, .4)+lppdOf(.1, .4))/2, 1e-6)
}

func TestChainsCountByTheDrawsThatTheyHaveMade(t *testing.T) {
	team := tinyExperiment().schedule([]int{0, 1}, []int{0, 1})
	// Run 0 has its four draws after 21 seconds, when run 1 still has one.
	near(t, "the LPPD", new(pool).lppd(partsAt(team, 21.5)), lppdOf((4*.9+.1)/5, (4*.9+.3)/5), 1e-6)
}

func TestPoolMatchesLogSumExp(t *testing.T) {
	const rows = 101
	rng := random.New(1, "pool")
	parts, share := []part{{draws: 1}, {draws: 2048}, {draws: 1_000_000_000}}, make([]float64, rows)
	var even, weighted float64
	for row := range rows {
		var terms []float64
		for i := range parts {
			// Far apart, and in some rows all too small for a float64.
			log := float32(-60*rng.Float64() - 900*float64(row%2))
			parts[i].logs = append(parts[i].logs, log)
			terms = append(terms, float64(log)+math.Log(float64(parts[i].draws)/1_000_002_049))
		}
		share[row] = float64(row) / (rows * (rows - 1) / 2)
		even, weighted = even+floats.LogSumExp(terms)/rows, weighted+share[row]*floats.LogSumExp(terms)
	}
	near(t, "the LPPD", new(pool).lppd(parts), even, 1e-5)
	near(t, "the weighted LPPD", (&pool{scoring: scoring{share, 2}}).lppd(parts), weighted+2, 1e-5)
}

func TestShufflesAreSeededAndFair(t *testing.T) {
	orders := shuffles(3, 4)
	if !reflect.DeepEqual(orders, shuffles(3, 4)) || reflect.DeepEqual(orders, shuffles(4, 4)) {
		t.Error("the shuffles do not follow the seed")
	}
	var firsts [4]float64
	for _, order := range orders {
		firsts[order[0]]++
	}
	for _, count := range firsts {
		near(t, "the number of trials that a run leads", count, 25, 3.5*math.Sqrt(100*.25*.75))
	}
}

func TestCheckpointsRiseFromTheFirstDrawToTheLast(t *testing.T) {
	for _, draws := range []int{1, 2, 33, 500, 2048, 999_999_937} {
		counts := checkpointCounts(draws)
		if counts[0] != 1 || counts[len(counts)-1] != draws || !slices.IsSorted(counts) {
			t.Errorf("%d draws have checkpoints %v", draws, counts)
		}
	}
}

// generatedExperiment has runs of differing quality, with the given number of validation and of test rows.
func generatedExperiment(runs, rows int) *experiment {
	rng := random.New(1, "generated")
	e := &experiment{orders: shuffles(1, runs)}
	for range runs {
		quality := 0.1 * rng.NormFloat64()
		logs := func(n int) []float32 {
			values := make([]float32, n)
			for i := range values {
				values[i] = float32(quality - rng.ExpFloat64())
			}
			return values
		}
		t := &trace{Draws: 2048, Seconds: PhaseSeconds{1 + rng.Float64(), 10, 200}}
		for _, draws := range checkpointCounts(t.Draws) {
			t.Checkpoints = append(t.Checkpoints, checkpoint{draws, 10 + 0.1*float64(draws)})
		}
		t.running = logs(rows * len(t.Checkpoints))
		t.final = t.rowsAt(len(t.Checkpoints) - 1)
		e.traces, e.validation.Log = append(e.traces, t), append(e.validation.Log, logs(rows))
	}
	return e
}

// BenchmarkTrials is the paper's Protein experiment in size.
func BenchmarkTrials(b *testing.B) {
	e := generatedExperiment(100, 7500)
	for b.Loop() {
		if _, _, err := e.cells(b.Context(), 1); err != nil {
			b.Fatal(err)
		}
	}
}
