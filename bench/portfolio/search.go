package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/fit/plan"
)

const (
	// halving is η of successive halving (Jamieson and Talwalkar 2016).
	halving     = 3
	mostMembers = 3
	// leastGain, in mean log loss, is what one more member must add to pay for its trials.
	leastGain = 0.005
)

// start joins the random configurations, as the best that was known before the search.
var start = plan.Configuration{Width: 16, Depth: 3, CurveRank: 2, LevelRank: 4, InputScale: 0.05, HiddenScale: 2, Rate: 0.02, PriorShare: 0.1}

func draw(rng *rand.Rand, n int) (drawn []plan.Configuration) {
	for range n {
		drawn = append(drawn, plan.Configuration{
			Width: pick(rng, 8, 16, 24, 32), Depth: pick(rng, 2, 3, 4),
			CurveRank: pick(rng, 0, 1, 2, 4), LevelRank: pick(rng, 2, 4, 8),
			InputScale: pick(rng, 0.01, 0.05, 0.2), HiddenScale: pick(rng, 1.0, 2, 6),
			Rate: pick(rng, 0.01, 0.02, 0.04), PriorShare: pick(rng, 0.03, 0.1, 0.3),
		})
	}
	return drawn
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func effortIn(round int) float64 { return *effort * math.Pow(halving, float64(round)) }

// entrant is a configuration with its loss on each table.
type entrant struct {
	plan.Configuration
	losses []float64
}

// search is successive halving by the mean loss, and then a greedy portfolio of the last round's entrants.
func search(field []plan.Configuration, rounds int, losses func(c plan.Configuration, round int) ([]float64, error)) ([]plan.Configuration, error) {
	var entrants []entrant
	for _, c := range field {
		entrants = append(entrants, entrant{Configuration: c})
	}
	for round := range rounds {
		if round > 0 {
			entrants = entrants[:(len(entrants)+halving-1)/halving]
		}
		for i := range entrants {
			var err error
			if entrants[i].losses, err = losses(entrants[i].Configuration, round); err != nil {
				return nil, err
			}
		}
		slices.SortStableFunc(entrants, func(a, b entrant) int { return cmp.Compare(stat.Mean(a.losses, nil), stat.Mean(b.losses, nil)) })
	}
	return greedy(entrants), nil
}

// greedy starts from the first entrant, and adds whichever most lowers the mean over tables of the best loss so far (Feurer et al. 2022).
func greedy(entrants []entrant) []plan.Configuration {
	portfolio, best := []plan.Configuration{entrants[0].Configuration}, slices.Clone(entrants[0].losses)
	gain := func(e entrant) (sum float64) {
		for table, loss := range e.losses {
			sum += max(best[table]-loss, 0)
		}
		return sum / float64(len(best))
	}
	for len(portfolio) < mostMembers {
		next := slices.MaxFunc(entrants, func(a, b entrant) int { return cmp.Compare(gain(a), gain(b)) })
		if gain(next) < leastGain {
			break
		}
		portfolio = append(portfolio, next.Configuration)
		for table, loss := range next.losses {
			best[table] = min(best[table], loss)
		}
	}
	return portfolio
}
