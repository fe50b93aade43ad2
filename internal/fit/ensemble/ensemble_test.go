package ensemble

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/random"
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
			if want := bruteLPPD(d, members); !(math.Abs(pick.LPPD-want) < 1e-9 && math.Abs(d.LPPD(members)-want) < 1e-6) {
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
	}
}

func TestFailedDensitiesLose(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	d := Densities{Log: [][]float32{{nan, nan, nan}, {0, inf, -inf}, {-3, -3, -inf}, {-2, -2, -inf}}}
	picks := d.Greedy(4)
	if got := indices(picks); !slices.Equal(got, []int{3, 1, 2, 0}) || !(picks[3].LPPD > logFloor) {
		t.Errorf("picks %v", picks)
	}
}

func BenchmarkGreedy(b *testing.B) {
	d := noisy(1, 100, 7500, 1, false)
	for b.Loop() {
		d.Greedy(4)
	}
}
