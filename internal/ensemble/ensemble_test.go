package ensemble

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/random"
)

// noisy gives log densities of the given spread; at 1000, most ratios between them underflow.
func noisy(seed uint64, candidates, rows int, spread float64, weighted bool) Densities {
	stream := random.New(seed, "densities")
	d := Densities{Log: make([][]float32, candidates)}
	for range rows {
		for c := range d.Log {
			d.Log[c] = append(d.Log[c], float32(spread*stream.NormFloat64()))
		}
		if weighted {
			d.Weight = append(d.Weight, float32(stream.ExpFloat64()))
		}
	}
	return d
}

// bruteLPPD is Equation 3 as it is written.
func bruteLPPD(d Densities, members []int) float64 {
	var sum, total float64
	for row := range d.Log[0] {
		var logs []float64
		for _, member := range members {
			logs = append(logs, float64(d.Log[member][row]))
		}
		weight := 1.0
		if d.Weight != nil {
			weight = float64(d.Weight[row])
		}
		sum, total = sum+weight*(floats.LogSumExp(logs)-math.Log(float64(len(members)))), total+weight
	}
	return sum / total
}

func indices(picks []Pick) (members []int) {
	for _, pick := range picks {
		members = append(members, pick.Index)
	}
	return members
}

func TestEachGreedyStepMatchesBruteForce(t *testing.T) {
	for seed := range uint64(60) {
		d := noisy(seed, 2+int(seed%11), 1+int(seed*seed), []float64{0.1, 3, 1000}[seed%3], seed%2 == 0)
		var members []int
		for _, pick := range d.Greedy(6) {
			for candidate := range d.Log {
				if !slices.Contains(members, candidate) && bruteLPPD(d, append(members, candidate)) > pick.LPPD+1e-9 {
					t.Fatalf("seed %d: after %v, %d beats %+v", seed, members, candidate, pick)
				}
			}
			if slices.Contains(members, pick.Index) {
				t.Fatalf("seed %d: %d picked twice", seed, pick.Index)
			}
			members = append(members, pick.Index)
			if want := bruteLPPD(d, members); !(math.Abs(pick.LPPD-want) < 1e-9 && math.Abs(d.LPPD(members)-want) < 1e-9) {
				t.Fatalf("seed %d: %v scores %g and %g, want %g", seed, members, pick.LPPD, d.LPPD(members), want)
			}
		}
		if len(members) != min(6, len(d.Log)) {
			t.Fatalf("seed %d: %d picks", seed, len(members))
		}
	}
}

func TestTiesGoToTheLowestIndex(t *testing.T) {
	for _, row := range [][]float32{{-1, -2}, {}} {
		d := Densities{Log: [][]float32{row, row, row}}
		if got := indices(d.Greedy(2)); !slices.Equal(got, []int{0, 1}) {
			t.Errorf("picked %v", got)
		}
		if got := d.Swap([]int{2, 1}); !slices.Equal(got, []int{2, 1}) {
			t.Errorf("swapped to %v", got)
		}
		if got := d.Stack([]int{0, 1}); !floats.EqualApprox(got, []float64{0.5, 0.5}, 1e-12) {
			t.Errorf("weights %v", got)
		}
	}
}

func TestFailedDensitiesLose(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	d := Densities{Log: [][]float32{{nan, nan, nan}, {0, inf, -inf}, {-3, -3, -inf}, {-2, -2, -inf}}}
	picks := d.Greedy(4)
	if got := indices(picks); !slices.Equal(got, []int{3, 1, 2, 0}) || !(picks[3].LPPD > logFloor) {
		t.Errorf("picks %v", picks)
	}
	if weights := d.Stack([]int{0, 3}); !(weights[0] < weights[1]) {
		t.Errorf("weights %v", weights)
	}
}

// specialists has an all-rounder, which greedy selection takes first, and two that do better together.
func specialists(pairs int, edge float32) Densities {
	return Densities{Log: [][]float32{
		slices.Repeat([]float32{0, 0}, pairs),
		slices.Repeat([]float32{edge, -5}, pairs),
		slices.Repeat([]float32{-5, edge}, pairs),
	}}
}

func TestSwapNeedsAStandardError(t *testing.T) {
	// Exchanging the all-rounder gains 0.89 on half the rows and loses 0.34 on the others.
	for pairs, want := range map[int][]int{2: {0, 1}, 50: {2, 1}} {
		d := specialists(pairs, 0.9)
		greedy := indices(d.Greedy(2))
		if got := d.Swap(greedy); !slices.Equal(got, want) || !slices.Equal(greedy, []int{0, 1}) {
			t.Errorf("%d rows: %v became %v, want %v", 2*pairs, greedy, got, want)
		}
	}
}

func TestStackMatchesClosedForm(t *testing.T) {
	// Where each row has one possible member, the weights are the smoothed counts.
	for _, repeats := range []int{1, 1000} {
		d := Densities{Log: [][]float32{
			slices.Repeat([]float32{0, 0, 0, -900}, repeats),
			slices.Repeat([]float32{-900, -900, -900, 0}, repeats),
		}}
		want := float64(repeats+priorRows) / float64(4*repeats+2*priorRows)
		if got := d.Stack([]int{1, 0}); !floats.EqualApprox(got, []float64{want, 1 - want}, 1e-6) {
			t.Errorf("%d rows: weights %v, want %g first", 4*repeats, got, want)
		}
	}
}

func TestStackMaximisesItsObjective(t *testing.T) {
	d := noisy(1, 2, 200, 1, true)
	var total, squares float64
	for row, weight := range d.Weight {
		d.Log[0][row] += 0.3
		total, squares = total+float64(weight), squares+float64(weight*weight)
	}
	objective := func(w float64) float64 {
		value := priorRows * math.Log(w*(1-w))
		for row, weight := range d.Weight {
			density := w*math.Exp(float64(d.Log[0][row])) + (1-w)*math.Exp(float64(d.Log[1][row]))
			value += float64(weight) * total / squares * math.Log(density)
		}
		return value
	}
	if w := d.Stack([]int{0, 1})[0]; !(objective(w) > max(objective(w-1e-3), objective(w+1e-3))) {
		t.Errorf("%g is not the maximum", w)
	}
}

func BenchmarkGreedy(b *testing.B) {
	d := noisy(1, 100, 7500, 1, false)
	for b.Loop() {
		d.Greedy(4)
	}
}
