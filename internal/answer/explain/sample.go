package explain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/model"
)

// mostBalanced bounds the rows that a sample is balanced against.
const mostBalanced = 1 << 15

// representative returns about n equally weighted rows that stand for all the weighted ones. Some row must have weight.
// A small table of equal weights gives each row equally often.
//
// A random sample would leave every effect off by the error of its mean. So a much larger, even sample is halved
// again and again, each time keeping whichever of two rows better holds the inputs' means (Dwivedi and Mackey 2021).
func representative(m *model.Model, rows model.Rows, n int) model.Rows {
	evenly := func(picked []int) model.Rows {
		some := rows.Pick(picked)
		some.Weight = nil
		return some
	}
	if count := rows.Len(); rows.Weight == nil && count > 2*mostBalanced { // spares lists as long as the table
		rows = rows.Pick(pick.Spread(count, mostBalanced))
	}
	weights := rows.Weight
	if weights == nil {
		weights = slices.Repeat([]float64{1}, rows.Len())
	}
	var counted []int
	for row, weight := range weights {
		if weight > 0 {
			counted = append(counted, row)
		}
	}
	if len(counted) <= n && !slices.ContainsFunc(counted, func(row int) bool { return weights[row] != weights[counted[0]] }) {
		return evenly(slices.Repeat(counted, (n+len(counted)/2)/len(counted)))
	}
	size := n
	for size < min(16*len(counted), mostBalanced) {
		size *= 2
	}
	reached, picked := floats.CumSum(make([]float64, len(weights)), weights), make([]int, size)
	for i := range picked {
		picked[i], _ = slices.BinarySearch(reached, (float64(i)+0.5)/float64(size)*reached[len(reached)-1])
	}
	b := newBalance(m, rows, picked)
	for len(picked) > n {
		floats.Scale(0.5, b.excess) // what the last halving left, which this one can make up for
		for i := range len(picked) / 2 {
			picked[i] = b.choose(picked[2*i], picked[2*i+1])
		}
		picked = picked[:len(picked)/2]
	}
	return evenly(picked)
}

// balance sums, over pairs, half the kept row less half the dropped one. A number counts in its sds, and a label as 0 or 1.
type balance struct {
	model  *model.Model
	rows   model.Rows
	first  []int // each input's place in excess
	perSD  []float64
	excess []float64
}

func newBalance(m *model.Model, rows model.Rows, picked []int) *balance {
	b, values := &balance{model: m, rows: rows}, make([]float64, len(picked))
	for i, in := range m.Inputs {
		for at, row := range picked {
			values[at] = float64(rows.Row(row)[i])
		}
		b.first, b.perSD = append(b.first, len(b.excess)), append(b.perSD, 1/math.Max(stat.StdDev(values, nil), 1e-30))
		b.excess = append(b.excess, 0)
		if in.Levels > 0 {
			b.excess = append(b.excess, make([]float64, in.Entries())...)
		} else if m.IsName(i) { // all the new ones count as one
			b.excess = append(b.excess, make([]float64, max(int(slices.Max(values))+1, 0))...)
		}
	}
	return b
}

func (b *balance) choose(first, second int) int {
	var lean float64
	b.difference(first, second, func(at int, by float64) { lean += b.excess[at] * by })
	if lean > 0 {
		first, second = second, first
	}
	b.difference(first, second, func(at int, by float64) { b.excess[at] += by / 2 })
	return first
}

func (b *balance) difference(first, second int, visit func(at int, by float64)) {
	other := b.rows.Row(second)
	for i, x := range b.rows.Row(first) {
		switch {
		case x == other[i]:
		case b.model.Inputs[i].Levels > 0:
			visit(b.first[i]+int(x), 1)
			visit(b.first[i]+int(other[i]), -1)
		case b.model.IsName(i):
			visit(b.first[i]+max(int(x)+1, 0), 1)
			visit(b.first[i]+max(int(other[i])+1, 0), -1)
		default:
			visit(b.first[i], (float64(x)-float64(other[i]))*b.perSD[i])
		}
	}
}
