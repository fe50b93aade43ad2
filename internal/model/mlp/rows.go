package mlp

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/outcome"
)

// Rows are the network's inputs for some rows, with what is known of their outcomes.
type Rows struct {
	// X holds the inputs, row by row.
	X []float32
	outcome.Outcomes
}

// Append adds a row.
func (r *Rows) Append(x []float32, o outcome.Outcome) {
	r.X = append(r.X, x...)
	r.Outcomes.Append(o)
}

// Clear removes the rows, and keeps their memory for the next.
func (r *Rows) Clear() { *r = r.Slice(0, 0) }

// Slice returns consecutive rows, in the same memory.
func (r Rows) Slice(from, to int) Rows {
	return Rows{r.X[from*r.Width() : to*r.Width()], r.Outcomes.Slice(from, to)}
}

// Pick copies some rows.
func (r Rows) Pick(rows []int) Rows {
	x := make([]float32, 0, len(rows)*r.Width())
	for _, row := range rows {
		x = append(x, r.Row(row)...)
	}
	return Rows{x, r.Outcomes.Pick(rows)}
}

// Width is the number of inputs of a row.
func (r Rows) Width() int { return len(r.X) / max(r.Len(), 1) }

// Row is the inputs of one row.
func (r Rows) Row(row int) []float32 {
	width := len(r.X) / max(len(r.Y), 1) // Width would copy r
	return r.X[row*width:][:width]
}

// AtMost returns n evenly spread rows, or all if there are no more.
func (r Rows) AtMost(n int) Rows {
	if r.Len() <= n {
		return r
	}
	return r.Pick(pick.Spread(r.Len(), n))
}

// Typical returns at most n rows, spread evenly over the weight, so that rows which hardly count are hardly picked.
func (r Rows) Typical(n int) Rows {
	if r.Weight == nil {
		return r.AtMost(n)
	}
	reached := floats.CumSum(make([]float64, r.Len()), r.Weight)
	var rows []int
	for i := range min(n, r.Len()) {
		row, _ := slices.BinarySearch(reached, (float64(i)+0.5)/float64(min(n, r.Len()))*reached[len(reached)-1])
		rows = append(rows, row)
	}
	return r.Pick(slices.Compact(rows))
}

// Pack lays the rows out for a network, whose likelihood makes its own columns of the outcomes.
func (r Rows) Pack(spec Spec) *Data {
	return NewData(r.Width(), Table{X: r.X, Y: spec.Family().Observe(r.Outcomes), Weight: pick.Convert[float32](r.Weight)})
}
