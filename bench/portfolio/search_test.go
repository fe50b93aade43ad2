package main

import (
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/plan"
)

func TestTheSearchDropsTheWorstAndAddsWhatComplementsTheBest(t *testing.T) {
	// By width: 1 is the best on average, 2 is nearly its copy, and 3 wins where they lose.
	losses := map[int][]float64{1: {0, 0, 0.3}, 2: {0, 0.01, 0.3}, 3: {0.2, 0.2, 0}}
	var field []plan.Configuration
	for width := 9; width > 0; width-- {
		field = append(field, plan.Configuration{Width: width})
	}
	var finalists []int
	portfolio, err := search(field, 2, func(c plan.Configuration, round int) ([]float64, error) {
		if round == 1 {
			finalists = append(finalists, c.Width)
		}
		if own, good := losses[c.Width]; good {
			return own, nil
		}
		return []float64{1, 1, 1}, nil
	})
	if want := []plan.Configuration{{Width: 1}, {Width: 3}}; err != nil || !slices.Equal(portfolio, want) || !slices.Equal(finalists, []int{1, 2, 3}) {
		t.Errorf("the finalists are %v and the portfolio %v: %v", finalists, portfolio, err)
	}
}
