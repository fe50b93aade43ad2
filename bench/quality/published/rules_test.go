package main

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/fit/ensemble"
)

// specialists has an all-rounder, which greedy selection takes first, and two that do better together.
func specialists(pairs int, edge float32) ensemble.Densities {
	return ensemble.Densities{Log: [][]float32{
		slices.Repeat([]float32{0, 0}, pairs),
		slices.Repeat([]float32{edge, -5}, pairs),
		slices.Repeat([]float32{-5, edge}, pairs),
	}}
}

func TestSwapNeedsAStandardError(t *testing.T) {
	// Exchanging the all-rounder gains 0.89 on half the rows and loses 0.34 on the others.
	for pairs, want := range map[int][]int{2: {0, 1}, 50: {2, 1}} {
		d := specialists(pairs, 0.9)
		greedy := []int{0, 1}
		if got := swap(d, greedy); !slices.Equal(got, want) || !slices.Equal(greedy, []int{0, 1}) {
			t.Errorf("%d rows: %v became %v, want %v", 2*pairs, greedy, got, want)
		}
	}
}

func TestStackMatchesClosedForm(t *testing.T) {
	// Where each row has one possible member, the weights are the smoothed counts.
	for _, repeats := range []int{1, 1000} {
		d := ensemble.Densities{Log: [][]float32{
			slices.Repeat([]float32{0, 0, 0, -900}, repeats),
			slices.Repeat([]float32{-900, -900, -900, 0}, repeats),
		}}
		want := float64(repeats+priorRows) / float64(4*repeats+2*priorRows)
		if got := stack(d, []int{1, 0}); !floats.EqualApprox(got, []float64{want, 1 - want}, 1e-6) {
			t.Errorf("%d rows: weights %v, want %g first", 4*repeats, got, want)
		}
	}
}
