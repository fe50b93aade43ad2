package suggest

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/model"
)

// fewestWins is the share of draws in which a row must beat the batch to be more than a long shot.
const fewestWins = 0.05

// seeker raises the expected best outcome of the batch, over the draws, one row at a time (Wilson, Hutter and
// Deisenroth 2018). The first row has the best mean. Each later one wins in draws where the earlier ones do not.
type seeker struct {
	values  [][]float64 // [candidate][draw]
	average float64
	floor   float64 // below every value
	best    []float64
}

func (r *Request) newSeeker(ctx context.Context, rows model.Rows, average float64, threads int) (*seeker, error) {
	s := &seeker{values: make([][]float64, rows.Len()), average: average, floor: math.Inf(1)}
	if err := r.eachRow(ctx, rows, threads, func(row, _ int, values []float64) { s.values[row] = slices.Clone(values) }); err != nil {
		return nil, err
	}
	for _, values := range s.values {
		s.floor = min(s.floor, floats.Min(values))
	}
	s.best = slices.Repeat([]float64{s.floor}, len(r.model.Draws))
	return s, nil
}

func (s *seeker) gain(candidate int) (sum float64) {
	for draw, value := range s.values[candidate] {
		if value > s.best[draw] {
			sum += value - s.best[draw]
		}
	}
	return sum
}

func (s *seeker) take(candidate int) float64 {
	for draw, value := range s.values[candidate] {
		s.best[draw] = max(s.best[draw], value)
	}
	return stat.Mean(s.values[candidate], nil) - s.average
}

func (s *seeker) spent(candidate int) bool {
	wins := 0
	for draw, value := range s.values[candidate] {
		if value > s.best[draw] {
			wins++
		}
	}
	if float64(wins) >= fewestWins*float64(len(s.best)) {
		return false
	}
	s.best = slices.Repeat([]float64{s.floor}, len(s.best))
	return true
}
