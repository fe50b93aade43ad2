package linear

import (
	"math"

	"github.com/warmchain/warmchain/internal/base/random"
)

// columns standardises the inputs, so that one penalty suits them all whatever their units.
type columns struct {
	centre []float64
	gain   []float64 // 1/sd, or 0 for a constant column
}

// standardise fills z with the standardised row and a final 1 for the intercept.
func (c columns) standardise(x []float32, z []float64) []float64 {
	for j, centre := range c.centre {
		z[j] = (float64(x[j]) - centre) * c.gain[j]
	}
	z[len(c.centre)] = 1
	return z
}

// sample is the rows that a fit uses. It reads the caller's values in place.
type sample struct {
	columns
	inputs       int
	x, y, weight []float32
	rows         []int
	weightScale  float64 // gives the rows' weights a mean of 1
}

// newSample keeps the rows that have weight: all of them, or a fixed random choice of limit.
func newSample(x []float32, inputs int, y, weight []float32, limit int) *sample {
	s := &sample{inputs: inputs, x: x, y: y, weight: weight, weightScale: 1, rows: make([]int, 0, len(y))}
	for row := range y {
		if s.weightOf(row) > 0 {
			s.rows = append(s.rows, row)
		}
	}
	if available := len(s.rows); available > limit {
		// Selection sampling keeps the rows in order, which keeps every later pass sequential.
		stream, kept := random.New(0, "linear rows"), s.rows[:0]
		for seen, row := range s.rows {
			if stream.IntN(available-seen) < limit-len(kept) {
				kept = append(kept, row)
			}
		}
		s.rows = kept
	}
	s.weightScale = float64(len(s.rows)) / s.totalWeight(s.rows)
	s.measureColumns()
	return s
}

func (s *sample) values(row int) []float32 { return s.x[row*s.inputs:][:s.inputs] }

func (s *sample) weightOf(row int) float64 {
	if s.weight == nil {
		return 1
	}
	return float64(s.weight[row]) * s.weightScale
}

func (s *sample) totalWeight(rows []int) (total float64) {
	for _, row := range rows {
		total += s.weightOf(row)
	}
	return total
}

// measureColumns sums about the first row, so that an offset costs no digits and a constant gives exactly 0.
func (s *sample) measureColumns() {
	s.centre, s.gain = make([]float64, s.inputs), make([]float64, s.inputs)
	if len(s.rows) == 0 {
		return
	}
	origin := s.values(s.rows[0])
	sums, squares := make([]float64, s.inputs), make([]float64, s.inputs)
	for _, row := range s.rows {
		share := s.weightOf(row) / float64(len(s.rows))
		for j, value := range s.values(row) {
			offset := float64(value) - float64(origin[j])
			sums[j] += share * offset
			squares[j] += share * offset * offset
		}
	}
	for j, offset := range sums {
		s.centre[j] = float64(origin[j]) + offset
		if variance := squares[j] - offset*offset; variance > 0 {
			s.gain[j] = 1 / math.Sqrt(variance)
		}
	}
}

// targetMoments returns the weighted mean of y and the sum of squares about it.
func (s *sample) targetMoments() (mean, squares float64) {
	for _, row := range s.rows {
		mean += s.weightOf(row) * float64(s.y[row])
	}
	mean /= float64(len(s.rows))
	for _, row := range s.rows {
		deviation := float64(s.y[row]) - mean
		squares += s.weightOf(row) * deviation * deviation
	}
	return mean, squares
}
